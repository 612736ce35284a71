package numeric

import (
	"crypto/md5"  //nolint:gosec // SQL's md5 function.
	"crypto/sha1" //nolint:gosec // SQL's sha1 function.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"hash/crc32"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("hash",
		builtin.Func{Name: "md5", Params: "data", Help: "The MD5 digest, in hexadecimal.", Bind: digest(map[int64]func() hash.Hash{0: md5.New})},
		builtin.Func{Name: "sha1", Aliases: []string{"sha"}, Params: "data", Help: "The SHA-1 digest, in hexadecimal.", Bind: digest(map[int64]func() hash.Hash{0: sha1.New})},
		builtin.Func{
			Name: "sha2", Params: "data, bits", Help: "The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; NULL for other sizes.",
			Bind: digest(map[int64]func() hash.Hash{0: sha256.New, 224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}),
		},
		builtin.Func{Name: "crc32", Params: "data", Help: "The CRC-32 checksum, as a bigint.", Bind: builtin.Overloads(
			builtin.Sig{Args: builtin.Takes(builtin.Binary), Returns: types.LongType, Total: true, Kernel: builtin.Rows(checksum)},
		)},
	)
}

func checksum(out *vector.Vector, args []*vector.Vector, i int) error {
	out.SetInt(i, int64(crc32.ChecksumIEEE(args[0].BytesAt(i))))
	return nil
}

// digest binds a function whose second argument picks the algorithm; without one it is 0.
func digest(algorithms map[int64]func() hash.Hash) func(*builtin.Call) (expr.Expr, error) {
	start := func(*expr.Env) expr.Kernel {
		var sum []byte
		states := map[int64]hash.Hash{}
		for size, algorithm := range algorithms {
			states[size] = algorithm()
		}
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			var size int64
			if len(args) > 1 {
				size = args[1].Int(i)
			}
			state := states[size]
			if state == nil {
				return builtin.ErrNull
			}
			state.Reset()
			state.Write(args[0].BytesAt(i))
			sum = state.Sum(sum[:0])
			out.EndBytes(i, hex.AppendEncode(out.Bytes, sum))
			return nil
		})
	}
	return func(c *builtin.Call) (expr.Expr, error) {
		err := c.Expect(builtin.Binary, builtin.Int)
		call := c.Apply(types.StringType, expr.Function{Strict: true, Total: true, New: start})
		call.Null = call.Null || len(c.Args) > 1
		return call, err
	}
}
