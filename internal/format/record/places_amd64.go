//go:build !purego

package record

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../tools/asmgen . -kernel marks -out ../../format/record/places_amd64.s

// findPlaces is [findPlacesByWords]. It needs room for a place for each byte, and [sparePlaces] more.
func findPlaces(places []uint32, text []byte, from int, a, b byte) (n int) {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		end := from + (len(text)-from)&^63
		n, from = markBlocks(places[:end-from+sparePlaces], text[:end], from, a, b), end
	}
	return n + findPlacesByWords(places[n:], text, from, a, b)
}

// markBlocks is findPlaces for a multiple of 64 bytes.
//
//go:noescape
func markBlocks(places []uint32, text []byte, from int, a, b byte) int
