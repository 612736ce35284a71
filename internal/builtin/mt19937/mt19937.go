// Package mt19937 is the Mersenne Twister MT19937, from which Spark draws UUIDs
// and shuffles. It is not offered to users and may change.
package mt19937

// Source is one sequence of numbers.
type Source struct {
	words [624]uint32
	next  int
}

// New seeds by the generator's array method, with the seed's high and low halves.
func New(seed int64) *Source {
	t := &Source{}
	w, key := &t.words, [...]uint32{uint32(seed >> 32), uint32(seed)}
	spread := func(i int) uint32 { return w[i-1] ^ w[i-1]>>30 }
	w[0] = 19650218
	for i := 1; i < len(w); i++ {
		w[i] = 1812433253*spread(i) + uint32(i)
	}
	for step, i := 0, 1; step < 2*len(w)-1; step++ {
		if step < len(w) {
			w[i] = w[i] ^ spread(i)*1664525 + key[step%2] + uint32(step%2)
		} else {
			w[i] = w[i] ^ spread(i)*1566083941 - uint32(i)
		}
		if i++; i == len(w) {
			w[0], i = w[i-1], 1
		}
	}
	w[0] = 1 << 31
	return t
}

// Word returns 32 random bits.
func (t *Source) Word() uint32 {
	w, i := &t.words, t.next
	t.next = (i + 1) % len(w)
	y := w[i]&(1<<31) | w[t.next]&^(1<<31)
	y = w[(i+397)%len(w)] ^ y>>1 ^ y&1*0x9908b0df
	w[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below returns a number from 0 up to n, drawn as Java's Random.nextInt draws it.
func (t *Source) Below(n int32) int32 {
	for {
		bits := int32(t.Word() >> 1)
		if n&(n-1) == 0 {
			return int32(int64(n) * int64(bits) >> 31)
		}
		if bits-bits%n+(n-1) >= 0 { // Otherwise it lies in the last, incomplete run of n.
			return bits % n
		}
	}
}
