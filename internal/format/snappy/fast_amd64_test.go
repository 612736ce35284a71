//go:build !purego

package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"
)

// TestEveryKernelTakesAnyData keeps one kernel for a whole block, whichever would be chosen. Every other block is damaged.
func TestEveryKernelTakesAnyData(t *testing.T) {
	if !accelerated {
		t.Skip("there is no AVX2")
	}
	r := rand.New(rand.NewPCG(5, 5))
	for round := range 1200 {
		block, _ := randomBlock(r, 600)
		if round%8 > 1 {
			block = s2.EncodeSnappyBetter(nil, numbers(r, 1+r.IntN(1<<r.IntN(15))))
		}
		size, n := binary.Uvarint(block)
		if round%2 == 1 {
			block[n+r.IntN(min(len(block)-n, 1<<r.IntN(12)))] = byte(r.Uint32())
		}
		want, wantErr := s2.Decode(nil, block)
		for _, k := range []kernel{decodeShort, decodeLong, decodeWords, decodeRuns} {
			guard := bytes.Repeat([]byte{0xA5}, 256)
			memory := append(make([]byte, size), guard...)
			err := decodeElements(memory[:size], block[n:], fastDecoder{kernel: k, until: len(block)})
			require.Equal(t, guard, memory[size:])
			if err == nil || round%2 == 0 {
				require.NoError(t, err)
				require.NoError(t, wantErr)
				require.True(t, bytes.Equal(want, memory[:size]))
			}
		}
	}
}
