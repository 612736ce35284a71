package decimal

import (
	"encoding/binary"
	"math/bits"
)

// The functions here print eight digits at a time, and so may write up to seven bytes past what they add.

const zeroDigits = 0x3030303030303030

// eightDigits returns the digits of an n below 10^8, one to a byte, with the first in the lowest.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x7f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

// appendWord adds the lowest n bytes of a word.
func appendWord(dst []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+n]
}

// AppendInt is strconv.AppendInt for base 10.
func AppendInt(dst []byte, n int64) []byte {
	if n < 0 {
		return AppendPadded(append(dst, '-'), -uint64(n), 1)
	}
	return AppendPadded(dst, uint64(n), 1)
}

// AppendPadded adds n, with zeros before it if it has fewer digits than width, which is 1 or more.
func AppendPadded(dst []byte, n uint64, width int) []byte {
	if n >= 1e8 || width > 8 {
		dst, n, width = AppendPadded(dst, n/1e8, max(width-8, 1)), n%1e8, 8
	}
	digits := eightDigits(n)
	zeros := min(bits.TrailingZeros64(digits)/8, 8-width)
	return appendWord(dst, (digits|zeroDigits)>>(8*zeros&63), 8-zeros)
}

// AppendFraction adds the digits after the point of n/10^8, up to the last that is not zero. It adds at least one.
func AppendFraction(dst []byte, n uint64) []byte {
	digits := eightDigits(n)
	return appendWord(dst, digits|zeroDigits, 8-bits.LeadingZeros64(digits|1)/8)
}
