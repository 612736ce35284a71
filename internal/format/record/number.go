package record

import (
	"encoding/binary"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/vector"
)

// NumberAt is [ShortNumber] for a span of text. It reads up to eight digits at once, which takes no branch for each.
func NumberAt(text []byte, s vector.Span) (unscaled int64, scale int, ok bool) {
	const zeros, pastNine, highs = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	if s.Len-1 >= 8 || int(s.Off)+8 > len(text) || text[s.Off] == '-' {
		return ShortNumber(View(text[s.Off:][:s.Len]))
	}
	// The last digit goes to the highest byte, and zeros come before the first.
	digits := (binary.LittleEndian.Uint64(text[s.Off:]) ^ zeros) << ((64 - 8*s.Len) & 63)
	if others := (digits + pastNine | digits) & highs; others != 0 {
		point := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(digits>>point) != '.'^'0' || point == 56 {
			return 0, 0, false
		}
		before := uint64(1)<<point - 1
		digits, scale = digits&^(before<<8|0xff)|(digits&before)<<8, 7-point/8
	}
	twos := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := twos * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(fours * (10000<<32 + 1) >> 32), scale, true
}
