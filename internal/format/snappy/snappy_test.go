package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"
)

// randomBlock returns a block with elements of every kind, length and reach, and what it stands for.
func randomBlock(r *rand.Rand, elements int) (block, plain []byte) {
	longest, farthest := 1<<r.IntN(7), 1<<r.IntN(13)
	for range elements {
		length, offset := 1+r.IntN(longest), 1+r.IntN(min(farthest, max(len(plain), 1)))
		switch kind := r.IntN(50); {
		case kind < 15 || len(plain) == 0:
			if kind == 0 {
				length += r.IntN(300)
			}
			if length <= 60 {
				block = append(block, byte(length-1)<<2)
			} else {
				block = binary.LittleEndian.AppendUint16(append(block, 61<<2), uint16(length-1))
			}
			for range length {
				plain = append(plain, byte(r.Uint32()))
			}
			block = append(block, plain[len(plain)-length:]...)
			continue
		case kind < 30 && offset < 2048:
			length = 4 + length%8
			block = append(block, byte(offset>>8<<5|(length-4)<<2|copy1), byte(offset))
		case kind < 49:
			block = binary.LittleEndian.AppendUint16(append(block, byte((length-1)<<2|copy2)), uint16(offset))
		default:
			block = binary.LittleEndian.AppendUint32(append(block, byte((length-1)<<2|copy4)), uint32(offset))
		}
		for range length {
			plain = append(plain, plain[len(plain)-offset])
		}
	}
	return append(binary.AppendUvarint(nil, uint64(len(plain))), block...), plain
}

// decodeBetweenGuards runs our own loop, whatever the block's ratio, and checks that it writes only to its output.
func decodeBetweenGuards(t *testing.T, block []byte, size int) ([]byte, error) {
	if !accelerated {
		dst := make([]byte, size)
		return dst, Decode(dst, block)
	}
	guard := bytes.Repeat([]byte{0xA5}, 256)
	memory := append(append(bytes.Clone(guard), make([]byte, size)...), guard...)
	dst := memory[len(guard):][:size]
	_, n := binary.Uvarint(block)
	err := decodeElements(dst, block[n:], fastDecoder{})
	require.Equal(t, guard, memory[:len(guard)])
	require.Equal(t, guard, memory[len(guard)+size:])
	return dst, err
}

func TestEveryKindOfElement(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		block, plain := randomBlock(r, 1+r.IntN(2000))
		got, err := decodeBetweenGuards(t, block, len(plain))
		require.NoError(t, err)
		require.Equal(t, plain, got)
		require.Error(t, Decode(got[1:], block))
		require.Error(t, Decode(got, block[:len(block)-1]))
	}
}

// numbers returns 64-bit keys, from a random byte on: scattered, rising, or rising and each a few times in a row.
func numbers(r *rand.Rand, n int) []byte {
	plain, kind, key := make([]byte, r.IntN(8)), r.IntN(3), uint64(0)
	limit := uint64(1) << (8 + r.IntN(24))
	for len(plain) < 8*n {
		if key += 1 + r.Uint64N(9); kind == 0 {
			key = r.Uint64N(limit)
		}
		for range 1 + kind/2*r.IntN(12) {
			plain = binary.LittleEndian.AppendUint64(plain, key)
		}
	}
	return plain
}

// agreeWithLibrary checks that whatever we accept, the portable decoder reads alike. It also accepts S2's additions.
func agreeWithLibrary(t *testing.T, block []byte) (accepted bool) {
	size, err := s2.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return false
	}
	got, err := decodeBetweenGuards(t, block, size)
	if err != nil {
		return false
	}
	want, err := s2.Decode(nil, block)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))
	return true
}

func TestColumnsOfNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 30 {
		require.True(t, agreeWithLibrary(t, s2.EncodeSnappy(nil, append(numbers(r, 20_000), numbers(r, 20_000)...))))
	}
}

func TestDamagedBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	outcomes := map[bool]int{}
	for range 2000 {
		block, _ := randomBlock(r, 200)
		block[r.IntN(len(block))] = byte(r.Uint32())
		outcomes[agreeWithLibrary(t, block)]++
	}
	require.Greater(t, min(outcomes[true], outcomes[false]), 200)
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(8) {
		block, _ := randomBlock(rand.New(rand.NewPCG(seed, 3)), 150)
		f.Add(block)
	}
	f.Fuzz(func(t *testing.T, block []byte) { agreeWithLibrary(t, block) })
}

// BenchmarkKeys decodes a page of random 64-bit keys, with our loop and with the portable one.
func BenchmarkKeys(b *testing.B) {
	r := rand.New(rand.NewPCG(4, 4))
	var plain []byte
	for range 1 << 17 {
		plain = binary.LittleEndian.AppendUint64(plain, r.Uint64N(200_000))
	}
	block := s2.EncodeSnappy(nil, plain)
	portable := func(dst, src []byte) error {
		_, err := s2.Decode(dst, src)
		return err
	}
	for name, decode := range map[string]func(dst, src []byte) error{"ours": Decode, "portable": portable} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				require.NoError(b, decode(plain, block))
			}
		})
	}
}
