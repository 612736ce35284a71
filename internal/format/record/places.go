package record

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// sparePlaces is how many the assembly may write past the last that it finds.
const sparePlaces = 16

// AppendPlaces adds the offsets, from one on, at which text has either of two bytes.
func AppendPlaces(places []uint32, text []byte, from int, a, b byte) []uint32 {
	const piece = 4 << 10 // so that the room for the worst case stays small
	for ; from < len(text); from += piece {
		places = slices.Grow(places, piece+sparePlaces)
		n := findPlaces(places[len(places):cap(places)], text[:min(from+piece, len(text))], from, a, b)
		places = places[:len(places)+n]
	}
	return places
}

// findPlacesByWords writes the offsets that AppendPlaces adds, and returns their number.
func findPlacesByWords(places []uint32, text []byte, from int, a, b byte) (n int) {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for ; from+8 <= len(text); from += 8 {
		word := binary.LittleEndian.Uint64(text[from:])
		x, y := word^ones*uint64(a), word^ones*uint64(b)
		for hits := ^((x&lows+lows|x)&(y&lows+lows|y) | lows); hits != 0; hits &= hits - 1 {
			places[n] = uint32(from + bits.TrailingZeros64(hits)/8)
			n++
		}
	}
	for ; from < len(text); from++ {
		if text[from] == a || text[from] == b {
			places[n] = uint32(from)
			n++
		}
	}
	return n
}
