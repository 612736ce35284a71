//go:build purego || !amd64

package record

func findPlaces(places []uint32, text []byte, from int, a, b byte) int {
	return findPlacesByWords(places, text, from, a, b)
}
