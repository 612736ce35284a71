package inflate

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	fastgzip "github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"
)

// content returns stretches of noise, of bytes so skewed that they get long code words, and of copies of any reach.
func content(r *rand.Rand, size int) (plain []byte) {
	for len(plain) < size {
		n := 1 + r.IntN(1<<r.IntN(11))
		kind, distance := r.IntN(8), 1+r.IntN(max(min(len(plain), 1<<r.IntN(16)), 1))
		for range n {
			switch {
			case kind == 0:
				plain = append(plain, byte(r.Uint32()))
			case kind < 4 || distance > len(plain):
				plain = append(plain, byte(r.ExpFloat64()*3))
			default:
				plain = append(plain, plain[len(plain)-distance])
			}
		}
	}
	return plain[:size]
}

func compress(t testing.TB, plain []byte, level int, header gzip.Header) []byte {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, level)
	require.NoError(t, err)
	w.Header = header
	_, err = w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

func TestEveryKindOfBlock(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		var plain, packed []byte
		for range 1 + r.IntN(2) {
			member, header := content(r, r.IntN(1<<r.IntN(19))), gzip.Header{}
			if r.IntN(4) == 0 {
				header = gzip.Header{Name: "name", Comment: "comment", Extra: []byte{1, 0, 2}}
			}
			plain, packed = append(plain, member...), append(packed, compress(t, member, r.IntN(9)-2, header)...)
		}
		got := make([]byte, len(plain)+1)
		require.NoError(t, Gzip(got[1:], packed))
		require.True(t, bytes.Equal(plain, got[1:]))
		require.Error(t, Gzip(got, packed))
		require.Error(t, Gzip(got[1:], packed[:len(packed)-1]))
		if len(plain) > 0 {
			require.Error(t, Gzip(got[2:], packed))
		}
	}
}

// FuzzGzip checks that we read what the library reads, and that what we accept has its checksum.
func FuzzGzip(f *testing.F) {
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 300 {
		packed := compress(f, content(r, 1<<(i%12)), 1, gzip.Header{})
		packed[r.IntN(len(packed))] ^= 1 << r.IntN(8)
		f.Add(packed[:len(packed)-r.IntN(len(packed))*(i%2)])
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		var want []byte
		library, err := gzip.NewReader(bytes.NewReader(packed))
		if err == nil {
			want, err = io.ReadAll(library)
		}
		got := make([]byte, len(want))
		if ours := Gzip(got, packed); ours == nil || err == nil {
			require.NoError(t, ours)
			require.True(t, bytes.Equal(want, got))
		}
	})
}

// BenchmarkPages decodes a page of random 64-bit keys and one of words, with our decoder and with the library's.
func BenchmarkPages(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	var keys, words []byte
	for range 1 << 17 {
		keys = binary.LittleEndian.AppendUint64(keys, r.Uint64N(200_000))
		words = fmt.Appendf(words, "%x ", uint32(r.ExpFloat64()*300)*2654435761)
	}
	var reader fastgzip.Reader
	library := func(dst, src []byte) error {
		require.NoError(b, reader.Reset(bytes.NewReader(src)))
		_, err := io.ReadFull(&reader, dst)
		return err
	}
	for page, plain := range map[string][]byte{"keys": keys, "words": words} {
		packed := compress(b, plain, gzip.DefaultCompression, gzip.Header{})
		for name, decode := range map[string]func(dst, src []byte) error{"ours": Gzip, "library": library} {
			b.Run(page+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(plain)))
				for b.Loop() {
					require.NoError(b, decode(plain, packed))
				}
			})
		}
	}
}
