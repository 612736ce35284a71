package inflate

import "math/bits"

// An entry says what a code word stands for. From the low end it has the word's length in a byte, the count of the
// extra bits after the word in four bits, flags, and a value in the high half. Zero stands for no word.
type entry uint32

// The flags of an entry.
const (
	isLiteral entry = 1 << (12 + iota)
	isBase          // of a length or a distance, to which the extra bits are added
	isEnd
)

const (
	longestWord = 15
	tableBits   = 10 // Longer words are rare, and a larger table takes longer to fill for each block.
	mostSymbols = 288
)

// What the symbols of each alphabet stand for (RFC 1951, 3.2.5). Those that may not occur have no flag.
var literalSymbols, distanceSymbols, lengthSymbols = func() (literals, distances, lengths [mostSymbols]entry) {
	for i := range entry(256) {
		literals[i], lengths[i] = i<<16|isLiteral, i<<16|isLiteral
	}
	literals[256], literals[285] = isEnd, 258<<16|isBase
	for i, base := entry(0), entry(3); i < 28; i++ {
		extra := max(i/4, 1) - 1
		literals[257+i], base = base<<16|isBase|extra<<8, base+1<<extra
	}
	for i, base := entry(0), entry(1); i < 30; i++ {
		extra := max(i/2, 1) - 1
		distances[i], base = base<<16|isBase|extra<<8, base+1<<extra
	}
	return literals, distances, lengths
}()

// code is a canonical Huffman code.
type code struct {
	table  [1 << tableBits]entry // by the next bits of input, for the short words
	counts [longestWord + 1]int  // of the words of each length
	sorted [mostSymbols]entry    // in the order of their words
}

// set makes the code in which the symbols have words of the given lengths. It fails if there are not so many words.
func (c *code) set(lengths []uint8, symbols *[mostSymbols]entry) bool {
	clear(c.counts[:])
	for _, n := range lengths {
		c.counts[n]++
	}
	var next [longestWord + 2]int
	for n, free := 1, 1; n <= longestWord; n++ {
		if free = 2*free - c.counts[n]; free < 0 {
			return false
		}
		next[n+1] = next[n] + c.counts[n]
	}
	for symbol, n := range lengths {
		if n > 0 {
			c.sorted[next[n]] = symbols[symbol] | entry(n)
			next[n]++
		}
	}
	// The table doubles for each length, as a shorter word is there whatever the bit after it.
	c.table[0] = 0
	for n, word, rest := 1, uint16(0), c.sorted[:]; n <= tableBits; n, word = n+1, word<<1 {
		copy(c.table[1<<(n-1):], c.table[:1<<(n-1)])
		for _, e := range rest[:c.counts[n]] {
			c.table[bits.Reverse16(word)>>(16-n)] = e
			word++
		}
		rest = rest[c.counts[n]:]
	}
	return true
}

// search returns the entry of the word that the input starts with, however long it is.
func (c *code) search(input uint64) entry {
	rank, shorter := 0, 0 // the word's place among those of its length, and how many are shorter
	for _, count := range c.counts[1:] {
		if rank, input = rank<<1|int(input&1), input>>1; rank < count {
			return c.sorted[shorter+rank]
		}
		rank, shorter = rank-count, shorter+count
	}
	return 0
}
