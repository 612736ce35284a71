package vector

import (
	"math"
	"runtime"
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
)

// The methods here move rows between vectors of the same layout; their types
// may differ in names and nullability. Sources may be dictionary-encoded.

// CopyRow sets row i to a deep copy of src's row j.
func (v *Vector) CopyRow(i int, src *Vector, j int) {
	if src.IsNull(j) {
		v.SetNull(i)
		return
	}
	if v.Nulls != nil {
		v.Nulls[i] = false
	}
	if src.Dict != nil {
		src, j = src.Dict, int(src.Codes()[j])
	}
	switch v.Layout {
	case Bytes:
		value := src.BytesAt(j)
		v.Expect(int64(len(value)))
		v.SetBytes(i, value)
	case List:
		start := v.Kids[0].Len
		from, to := src.Range(j)
		for k, kid := range v.Kids {
			kid.AppendRange(src.Kids[k], from, to)
		}
		v.EndList(i, start)
	case Struct:
		for k, kid := range v.Kids {
			kid.CopyRow(i, src.Kids[k], j)
		}
	default:
		w := v.Layout.Width()
		copy(v.Data[i*w:(i+1)*w], src.Data[j*w:])
	}
}

// AppendRow adds a deep copy of src's row j.
func (v *Vector) AppendRow(src *Vector, j int) { v.CopyRow(v.Grow(1), src, j) }

// Row returns a deep copy of row i as a vector of its own.
func (v *Vector) Row(i int) *Vector {
	row := New(v.Type)
	row.AppendRow(v, i)
	return row
}

// AppendRange adds a deep copy of src's rows from up to to.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	if from == to {
		return
	}
	at := v.Grow(to - from)
	if src.Dict != nil {
		take(v.Data[at*v.Layout.Width():], src.Dict.Data, src.Codes()[from:to], v.Layout.Width())
	} else {
		v.copyRange(at, src, from, to)
	}
	if src.Nulls != nil {
		copy(v.NullMask()[at:], src.Nulls[from:to])
	}
	v.adopt(at, src.values())
}

// AppendRows adds a deep copy of the rows of src that sel lists, or of all if sel is nil.
func (v *Vector) AppendRows(src *Vector, sel []int32) {
	if sel == nil {
		v.AppendRange(src, 0, src.Len)
		return
	}
	at := v.Grow(len(sel))
	v.takeRows(at, src, sel)
	v.adopt(at, src.values())
}

// Gather makes v flat, with the rows of src that sel lists, or all if sel is nil.
// It borrows src's strings and list elements, so v is good only as long as src is.
func (v *Vector) Gather(src *Vector, sel []int32) {
	if sel == nil {
		v.Slice(src, 0, src.Len)
		return
	}
	v.Reset(len(sel))
	v.takeRows(0, src, sel)
	v.share(src.values())
	v.Const = src.Const
	v.warm(src.Dict)
}

// Pick is Gather, except that a dictionary vector stays one.
func (v *Vector) Pick(src *Vector, sel []int32) {
	if src.Dict == nil {
		v.Gather(src, sel)
		return
	}
	if sel == nil {
		sel = Sequence(src.Len)
	}
	takeOf(v.ResetCodes(src.Dict, len(sel)), src.Codes(), sel)
	if src.Nulls != nil {
		takeOf(v.NullMask(), src.Nulls, sel)
	}
}

// Slice is Gather of the rows from up to to.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.Reset(to - from)
	if src.Dict != nil {
		take(v.Data, src.Dict.Data, src.Codes()[from:to], v.Layout.Width())
		if src.Nulls != nil {
			copy(v.NullMask(), src.Nulls[from:to])
		}
	} else {
		v.copyRange(0, src, from, to)
	}
	v.share(src.values())
	v.Const = src.Const
	v.warm(src.Dict)
}

// warm loads the start of each string that v has taken from a large dictionary, such as a column of a join's table.
// Here the cache misses overlap, where a kernel would wait for each in turn.
func (v *Vector) warm(dict *Vector) {
	const cacheBytes = 1 << 20
	if dict == nil || len(dict.Bytes) < cacheBytes {
		return
	}
	var sum byte
	bytes, last := dict.Bytes, uint32(len(dict.Bytes)-1)
	for _, s := range Values[Span](v) {
		sum += bytes[min(s.Off, last)]
	}
	runtime.KeepAlive(sum)
}

// Repeat makes v a Const vector of n copies of src's row j, borrowing as Gather does.
func (v *Vector) Repeat(src *Vector, j, n int) {
	v.Reset(n)
	if n == 0 {
		return
	}
	if src.IsNull(j) {
		Fill(v.NullMask(), true)
	}
	if src.Dict != nil {
		src, j = src.Dict, int(src.Codes()[j])
	}
	w := v.Layout.Width()
	for done := copy(v.Data, src.Data[j*w:(j+1)*w]); done < len(v.Data); {
		done += copy(v.Data[done:], v.Data[:done])
	}
	if v.Layout == Struct {
		for k, kid := range v.Kids {
			kid.Repeat(src.Kids[k], j, n)
		}
	} else {
		v.share(src)
	}
	v.Const = true
}

// Scatter sets row rows[k] to a deep copy of row k of src, for every k.
func (v *Vector) Scatter(rows []int32, src *Vector) {
	if !v.Layout.IsFixed() || src.Dict != nil {
		for k, i := range rows {
			v.CopyRow(int(i), src, k)
		}
		return
	}
	put(v.Data, src.Data, rows, v.Layout.Width())
	if src.Nulls != nil {
		putOf(v.NullMask(), src.Nulls, rows)
	} else if v.Nulls != nil {
		for _, i := range rows {
			v.Nulls[i] = false
		}
	}
}

// Flat returns v if it is flat, and otherwise its values gathered into *scratch, which it makes on first use.
func (v *Vector) Flat(scratch **Vector) *Vector {
	if v.Dict == nil {
		return v
	}
	if *scratch == nil {
		*scratch = New(v.Type)
	}
	(*scratch).Gather(v, nil)
	return *scratch
}

// values returns the vector that v's spans point into.
func (v *Vector) values() *Vector {
	if v.Dict != nil {
		return v.Dict
	}
	return v
}

// copyRange writes rows from at on with src's values, leaving spans to point into src.
func (v *Vector) copyRange(at int, src *Vector, from, to int) {
	w := v.Layout.Width()
	copy(v.Data[at*w:], src.Data[from*w:to*w])
	if src.Nulls != nil {
		copy(v.NullMask()[at:], src.Nulls[from:to])
	}
	if v.Layout == Struct {
		for k, kid := range v.Kids {
			kid.copyRange(at, src.Kids[k], from, to)
		}
	}
}

// takeRows is copyRange for a selection.
func (v *Vector) takeRows(at int, src *Vector, sel []int32) {
	w := v.Layout.Width()
	if src.Dict != nil {
		var codes [256]int32
		for done := 0; done < len(sel); done += len(codes) {
			part := sel[done:min(done+len(codes), len(sel))]
			takeOf(codes[:], src.Codes(), part)
			take(v.Data[(at+done)*w:], src.Dict.Data, codes[:len(part)], w)
		}
	} else {
		take(v.Data[at*w:], src.Data, sel, w)
	}
	if src.Nulls != nil {
		takeOf(v.NullMask()[at:], src.Nulls, sel)
	}
	if v.Layout == Struct {
		for k, kid := range v.Kids {
			kid.takeRows(at, src.Kids[k], sel)
		}
	}
}

// share borrows what the spans taken from src point into.
func (v *Vector) share(src *Vector) {
	switch v.Layout {
	case Bytes:
		v.Borrow(src.Bytes)
	case List:
		v.BorrowKids(src.Kids...)
	case Struct:
		for k, kid := range v.Kids {
			kid.share(src.Kids[k])
		}
	default:
	}
}

// adopt copies in what the spans taken from src, from row at on, point to.
func (v *Vector) adopt(at int, src *Vector) {
	if v.Layout.IsFixed() {
		return
	}
	if v.Layout == Struct {
		for k, kid := range v.Kids {
			kid.adopt(at, src.Kids[k])
		}
		return
	}
	spans := Values[Span](v)[at:]
	if v.Nulls != nil {
		for i, null := range v.Nulls[at:] {
			if null {
				spans[i] = Span{}
			}
		}
	}
	run, total, isRun := runOf(spans)
	if v.Layout == Bytes && isRun {
		start := len(v.Bytes)
		v.adoptBytes([]Span{run}, src.Bytes, total)
		layOut(spans, start)
		return
	}
	if v.Layout == Bytes {
		v.adoptBytes(spans, src.Bytes, total)
		return
	}
	if isRun {
		layOut(spans, v.Kids[0].Len)
		for k, kid := range v.Kids {
			kid.AppendRange(src.Kids[k], int(run.Off), int(run.Off+run.Len))
		}
		return
	}
	v.Kids[0].Expect(4 * int64(total))
	rows, start := make([]int32, 0, total), v.Kids[0].Len
	for i, s := range spans {
		spans[i].Off = uint32(start + len(rows))
		for j := range s.Len {
			rows = append(rows, int32(s.Off+j))
		}
	}
	for k, kid := range v.Kids {
		kid.AppendRows(src.Kids[k], rows)
	}
}

// runOf returns the total length of the spans. If each that is not empty starts where the one before it ends,
// it also returns the span of them all.
func runOf(spans []Span) (run Span, total int, ok bool) {
	for len(spans) > 0 && spans[0].Len == 0 {
		spans = spans[1:]
	}
	if len(spans) == 0 {
		return run, 0, true
	}
	for i, s := range spans {
		if s.Len != 0 && int(s.Off) != int(spans[0].Off)+total {
			return run, total + int(totalLength(spans[i:])), false
		}
		total += int(s.Len)
	}
	return Span{spans[0].Off, uint32(total)}, total, true
}

// layOut makes the spans follow each other from start on.
func layOut(spans []Span, start int) {
	for i, s := range spans {
		spans[i].Off = uint32(start)
		start += int(s.Len)
	}
}

func (v *Vector) adoptBytes(spans []Span, from []byte, total int) {
	const short = 16 // a string up to this long is moved as one block, which may run past its end
	end := len(v.Bytes)
	if uint64(end+total) > math.MaxUint32-short {
		panic(errTooLarge)
	}
	if need := total + short; v.recycled {
		recycle.Grow(&v.Bytes, end+need)
	} else if cap(v.Bytes)-end < need {
		v.Expect(int64(max(need, end)))
		v.Bytes = slices.Grow(v.Bytes, max(need, end))
	}
	to := v.Bytes[:end+total+short]
	for i, s := range spans {
		if s.Len <= short && int(s.Off)+short <= len(from) {
			*(*[short]byte)(to[end:]) = [short]byte(from[s.Off:])
		} else {
			copy(to[end:], from[s.Off:s.Off+s.Len])
		}
		spans[i].Off = uint32(end)
		end += int(s.Len)
	}
	v.Bytes = to[:end]
}

// take sets dst[k] = src[sel[k]] on values of the given width.
func take(dst, src []byte, sel []int32, width int) {
	switch width {
	case 1:
		takeOf(dst, src, sel)
	case 2:
		takeOf(reinterpret[uint16](dst), reinterpret[uint16](src), sel)
	case 4:
		takeOf(reinterpret[uint32](dst), reinterpret[uint32](src), sel)
	case 8:
		takeOf(reinterpret[uint64](dst), reinterpret[uint64](src), sel)
	case 16:
		takeOf(reinterpret[[2]uint64](dst), reinterpret[[2]uint64](src), sel)
	}
}

func takeOf[T any](dst, src []T, sel []int32) {
	dst = dst[:len(sel)]
	for k, i := range sel {
		dst[k] = src[i]
	}
}

// put sets dst[rows[k]] = src[k] on values of the given width.
func put(dst, src []byte, rows []int32, width int) {
	switch width {
	case 1:
		putOf(dst, src, rows)
	case 2:
		putOf(reinterpret[uint16](dst), reinterpret[uint16](src), rows)
	case 4:
		putOf(reinterpret[uint32](dst), reinterpret[uint32](src), rows)
	case 8:
		putOf(reinterpret[uint64](dst), reinterpret[uint64](src), rows)
	case 16:
		putOf(reinterpret[[2]uint64](dst), reinterpret[[2]uint64](src), rows)
	}
}

func putOf[T any](dst, src []T, rows []int32) {
	src = src[:len(rows)]
	for k, i := range rows {
		dst[i] = src[k]
	}
}
