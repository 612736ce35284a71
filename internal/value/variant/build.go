package variant

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/types"
)

// AppendNull adds the variant null.
func AppendNull(dst []byte) []byte { return append(dst, byte(Null)) }

// AppendInt adds a Bool, Long, Date or timestamp.
func AppendInt(dst []byte, kind Kind, n int64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, byte(kind)), uint64(n))
}

// AppendBool adds a Bool.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return AppendInt(dst, Bool, 1)
	}
	return AppendInt(dst, Bool, 0)
}

// AppendFloat adds a Float or Double.
func AppendFloat(dst []byte, kind Kind, f float64) []byte {
	return AppendInt(dst, kind, int64(math.Float64bits(f)))
}

// AppendDecimal adds a Decimal.
func AppendDecimal(dst []byte, unscaled decimal.Int128, scale int) []byte {
	for ; scale > 0 && unscaled.Lo%2 == 0; scale-- {
		tenth, rest := unscaled.QuoRem(decimal.FromInt64(10))
		if !rest.IsZero() {
			break
		}
		unscaled = tenth
	}
	return append(binary.LittleEndian.AppendUint64(AppendInt(dst, Decimal, int64(unscaled.Lo)), uint64(unscaled.Hi)), byte(scale))
}

// AppendText adds a String or Binary.
func AppendText(dst []byte, kind Kind, text string) []byte {
	return append(binary.LittleEndian.AppendUint32(append(dst, byte(kind)), uint32(len(text))), text...)
}

// Builder makes arrays and objects. It is for one goroutine, and its zero value is ready.
type Builder struct {
	// AllowDuplicates has the last of a repeated key win, which is otherwise an error.
	AllowDuplicates bool
	members         []member
}

type member struct {
	key   string
	value Value
}

// Begin starts an Array or Object, whose values, or keys and values, the caller appends.
func Begin(dst []byte, kind Kind) []byte { return AppendText(dst, kind, "") }

// End finishes the Array or Object that was begun at start.
func (b *Builder) End(dst []byte, start int) ([]byte, error) {
	var err error
	if Kind(dst[start]) == Object {
		dst, err = b.sortMembers(dst, start)
	}
	binary.LittleEndian.PutUint32(dst[start+1:], uint32(len(dst)-start-header))
	return dst, err
}

func (b *Builder) sortMembers(dst []byte, start int) ([]byte, error) {
	b.members = b.members[:0]
	sorted := true
	for key, value := range view(dst[start:]).Members() {
		sorted = sorted && (len(b.members) == 0 || b.members[len(b.members)-1].key < key)
		b.members = append(b.members, member{key, value})
	}
	if sorted {
		return dst, nil
	}
	slices.SortStableFunc(b.members, func(x, y member) int { return strings.Compare(x.key, y.key) })
	end := len(dst) // the members are copied behind the object in order, and then moved over it
	for i, m := range b.members {
		if i+1 == len(b.members) || b.members[i+1].key != m.key {
			dst = append(AppendText(dst, String, m.key), m.value...)
		} else if !b.AllowDuplicates {
			return dst[:end], types.Errorf("VARIANT_DUPLICATE_KEY",
				"an object has the key %.100q twice; see spark.sql.variant.allowDuplicateKeys", m.key)
		}
	}
	return append(dst[:start+header], dst[end:]...), nil
}

// AppendJSON reads the scanner's next value and adds it. The caller checks the scanner for syntax errors.
func (b *Builder) AppendJSON(dst []byte, s *jsontext.Scanner) (_ []byte, err error) {
	start := len(dst)
	var failure error
	switch s.Peek() {
	case jsontext.String:
		return AppendText(dst, String, s.Text()), nil
	case jsontext.Bool:
		return AppendBool(dst, s.Bool()), nil
	case jsontext.Number:
		text, whole := s.Number()
		return appendNumber(dst, text, whole), nil
	case jsontext.Array:
		dst = Begin(dst, Array)
		for s.Enter(); s.NextElement(); failure = cmp.Or(failure, err) {
			dst, err = b.AppendJSON(dst, s)
		}
	case jsontext.Object:
		dst = Begin(dst, Object)
		for s.Enter(); s.NextMember(); failure = cmp.Or(failure, err) {
			dst, err = b.AppendJSON(AppendText(dst, String, s.Key()), s)
		}
	default:
		s.Skip()
		return AppendNull(dst), nil
	}
	dst, err = b.End(dst, start)
	return dst, cmp.Or(failure, err)
}

// appendNumber adds a Long if it can, else a Decimal unless the number has an exponent, else a Double.
func appendNumber(dst []byte, text string, whole bool) []byte {
	if whole {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return AppendInt(dst, Long, n)
		}
	}
	if d, ok := decimal.Scan(text); ok && !strings.ContainsAny(text, "eE") && max(d.Precision(), d.Scale()) <= decimal.MaxDigits {
		unscaled, _ := d.Unscaled(d.Scale())
		return AppendDecimal(dst, unscaled, d.Scale())
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range, it is an infinity
	return AppendFloat(dst, Double, f)
}
