package text

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("misc",
		builtin.Func{
			Name: "aes_encrypt", Params: "expr, key[, mode[, padding[, iv[, aad]]]]",
			Help: "The value encrypted with AES in the mode GCM (the default), CBC or ECB. The initialization vector, random unless given, comes first.", Bind: bindEncrypt,
		},
		builtin.Func{Name: "aes_decrypt", Params: "expr, key[, mode[, padding[, aad]]]", Help: "The value that aes_encrypt was given.", Bind: bindDecrypt},
		builtin.Func{
			Name: "try_aes_decrypt", Params: "expr, key[, mode[, padding[, aad]]]", Help: "Like aes_decrypt, but NULL where that fails.",
			Bind: func(c *builtin.Call) (expr.Expr, error) {
				e, err := bindDecrypt(c)
				return &expr.Try{Arg: e}, err
			},
		},
	)
}

func bindEncrypt(c *builtin.Call) (expr.Expr, error) {
	call, err := bindAES(c, 6, func(s *aesSetup, dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		return s.encrypt(dst, args[0].BytesAt(i), args[4].BytesAt(i))
	})
	if err != nil {
		return nil, err
	}
	// Two rows must never share a random vector, as they would if the call were folded.
	mode, _ := c.Constant(2)
	iv, _ := c.Constant(4)
	call.Fn.Volatile = (iv == nil || iv.Str(0) == "") && (mode == nil || !strings.EqualFold(mode.Str(0), "ECB"))
	return call, nil
}

func bindDecrypt(c *builtin.Call) (expr.Expr, error) {
	return bindAES(c, 5, func(s *aesSetup, dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		plain, ok := s.decrypt(dst, args[0].BytesAt(i))
		if !ok {
			return nil, types.Errorf("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR",
				"the value was not encrypted with this key, mode and additional data, or is damaged")
		}
		return plain, nil
	})
}

// bindAES binds a function of so many arguments, of which the last is the additional data.
func bindAES(
	c *builtin.Call, arguments int, run func(s *aesSetup, dst []byte, args []*vector.Vector, i int) ([]byte, error),
) (*expr.Call, error) {
	for k, text := range []string{"GCM", "DEFAULT", "", ""}[:arguments-2] {
		c.Default(k+2, expr.Str(text), text)
	}
	if err := c.Expect(builtin.Binary, builtin.Binary, builtin.String, builtin.String, builtin.Binary); err != nil {
		return nil, err
	}
	call := c.Apply(types.BinaryType, expr.Function{Strict: true, New: func(*expr.Env) expr.Kernel {
		keys := lastUsed[*aesSetup]{make: newAESSetup}
		return appending(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
			s, err := keys.get(args[1].Str(i))
			if err == nil {
				err = s.choose(args[2].Str(i), args[3].Str(i), args[arguments-1].BytesAt(i))
			}
			if err != nil {
				return nil, err
			}
			return run(s, dst, args, i)
		})
	}})
	call.Null = true
	return call, nil
}

// aesSetup is a key, and the mode and additional data of the current row.
type aesSetup struct {
	block  cipher.Block
	gcm    cipher.AEAD
	mode   string
	ivSize int
	aad    []byte
}

func newAESSetup(key string) (*aesSetup, error) {
	block, err := aes.NewCipher([]byte(key))
	if err != nil {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH",
			"an AES key has 16, 24 or 32 bytes, but this has %d", len(key))
	}
	gcm, err := cipher.NewGCM(block)
	return &aesSetup{block: block, gcm: gcm}, err
}

func (s *aesSetup) choose(mode, padding string, aad []byte) error {
	s.mode, s.aad = builtin.Keyword(mode), aad
	switch s.mode + " " + builtin.Keyword(padding) {
	case "GCM DEFAULT", "GCM NONE":
		s.ivSize = s.gcm.NonceSize()
	case "CBC DEFAULT", "CBC PKCS":
		s.ivSize = aes.BlockSize
	case "ECB DEFAULT", "ECB PKCS":
		s.ivSize = 0
	default:
		return types.Errorf("UNSUPPORTED_FEATURE.AES_MODE",
			"the mode %q with the padding %q is not supported: use GCM with NONE, or CBC or ECB with PKCS", mode, padding)
	}
	if len(aad) > 0 && s.mode != "GCM" {
		return types.Errorf("UNSUPPORTED_FEATURE.AES_MODE_AAD",
			"the mode %s takes no additional authenticated data", s.mode)
	}
	return nil
}

func (s *aesSetup) encrypt(dst, plain, iv []byte) ([]byte, error) {
	switch {
	case len(iv) == 0:
		iv = make([]byte, s.ivSize)
		rand.Read(iv) // It never fails.
	case s.ivSize == 0:
		return nil, types.Errorf("UNSUPPORTED_FEATURE.AES_MODE_IV", "the mode %s takes no initialization vector", s.mode)
	case len(iv) != s.ivSize:
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
			"an initialization vector for %s has %d bytes, but this has %d", s.mode, s.ivSize, len(iv))
	}
	if dst = append(dst, iv...); s.mode == "GCM" {
		return append(dst, s.gcm.Seal(nil, iv, plain, s.aad)...), nil
	}
	blocks := slices.Concat(plain, pkcsPadding(aes.BlockSize-len(plain)%aes.BlockSize))
	if s.mode == "CBC" {
		cipher.NewCBCEncrypter(s.block, iv).CryptBlocks(blocks, blocks)
	} else {
		for block := range slices.Chunk(blocks, aes.BlockSize) {
			s.block.Encrypt(block, block)
		}
	}
	return append(dst, blocks...), nil
}

func pkcsPadding(n int) []byte { return bytes.Repeat([]byte{byte(n)}, n) }

func (s *aesSetup) decrypt(dst, encrypted []byte) ([]byte, bool) {
	if len(encrypted) < s.ivSize {
		return nil, false
	}
	iv, blocks := encrypted[:s.ivSize], slices.Clone(encrypted[s.ivSize:])
	switch {
	case s.mode == "GCM":
		plain, err := s.gcm.Open(blocks[:0], iv, blocks, s.aad)
		return append(dst, plain...), err == nil
	case len(blocks) == 0 || len(blocks)%aes.BlockSize != 0:
		return dst, len(blocks) == 0
	case s.mode == "CBC":
		cipher.NewCBCDecrypter(s.block, iv).CryptBlocks(blocks, blocks)
	default:
		for block := range slices.Chunk(blocks, aes.BlockSize) {
			s.block.Decrypt(block, block)
		}
	}
	n := int(blocks[len(blocks)-1])
	plain, padded := bytes.CutSuffix(blocks, pkcsPadding(n))
	return append(dst, plain...), padded && 1 <= n && n <= aes.BlockSize
}
