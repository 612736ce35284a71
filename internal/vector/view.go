package vector

import "slices"

// View makes b show rows of src, a flat batch with no selection, without
// copying. Its columns then share src's memory, so b is used for nothing but
// views. Start with the zero Batch.
func (b *Batch) View(src *Batch, from, to int) {
	b.Cols, b.Len, b.Sel = viewAll(b.Cols, src.Cols, from, to), to-from, nil
}

func viewAll(views, columns []*Vector, from, to int) []*Vector {
	for i, src := range columns {
		if i == len(views) {
			views = append(views, &Vector{})
		}
		v, w, kids := views[i], src.Layout.Width(), src.Kids
		if src.Layout == Struct {
			kids = viewAll(v.Kids, src.Kids, from, to)
		}
		*v = Vector{Type: src.Type, Layout: src.Layout, Len: to - from, Data: src.Data[from*w : to*w], Bytes: src.Bytes, Kids: kids}
		if src.Nulls != nil {
			v.Nulls = src.Nulls[from:to]
		}
	}
	return views
}

// Chunks calls f with views of rows from up to to, at most size at a time.
func (b *Batch) Chunks(view *Batch, from, to, size int, f func(*Batch) error) error {
	for ; from < to; from += size {
		view.View(b, from, min(from+size, to))
		if err := f(view); err != nil {
			return err
		}
	}
	return nil
}

// Reserve makes room for more rows, and for bytes of strings.
func (v *Vector) Reserve(rows, bytes int) {
	if v.Truncate(v.Grow(rows)); bytes > 0 {
		v.Bytes = slices.Grow(v.Bytes, bytes+packSlack)
	}
}

// Used returns the bytes that the values of a batch that borrows nothing take up.
func (b *Batch) Used() int64 { return used(b.Cols) }

func used(columns []*Vector) (size int64) {
	for _, v := range columns {
		size += v.Used()
	}
	return size
}

// Used returns the bytes that the values of a vector that borrows nothing take up.
func (v *Vector) Used() int64 { return int64(len(v.Data)+len(v.Nulls)+len(v.Bytes)) + used(v.Kids) }
