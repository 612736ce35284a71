package parquet

import "github.com/gosql-engine/gosql/internal/vector"

// flatColumn reads a leaf that no list lies above, so that an entry is a row.
type flatColumn struct{ *leafReader }

func (c flatColumn) read(skip int64, n int, sel []int32) (*vector.Vector, error) {
	err := c.skipRows(skip)
	if err == nil {
		err = c.nextPage()
	}
	var v *vector.Vector
	switch {
	case err != nil:
	case n <= c.left:
		v, err = c.piece(n, sel)
	default:
		v, err = c.join(n)
	}
	if err != nil {
		return nil, c.locate(err)
	}
	return v, nil
}

// skipRows passes over rows, and over whole pages without reading them.
func (c flatColumn) skipRows(n int64) error {
	for n > 0 && n >= int64(c.left) {
		n -= int64(c.left)
		h, err := c.nextHeader()
		if c.left = h.values; err == nil && n < int64(h.values) {
			err = c.load(h)
		}
		if err != nil {
			return err
		}
	}
	for n > 0 {
		const most = 4096 // bounds the scratch memory
		step := int(min(n, most))
		valid, err := c.takeRows(step)
		if err == nil {
			err = c.skip(valid)
		}
		if err != nil {
			return err
		}
		n -= int64(step)
	}
	return nil
}

// takeRows reads the levels of n rows of the page, and counts those with a value. If some lack one, c.nulls says which.
func (c flatColumn) takeRows(n int) (valid int, err error) {
	if c.left -= n; c.leaf.maxDef == 0 || c.defs.takeRun(n, c.leaf.maxDef) {
		return n, nil
	}
	c.nulls = vector.Resize(c.nulls, n)
	if c.leaf.maxDef == 1 {
		return c.defs.readNulls(c.nulls)
	}
	if c.defLevels, err = c.defs.appendLevels(c.defLevels[:0], n, c.leaf.maxDef); err != nil {
		return 0, err
	}
	return n - markBelow(c.nulls, c.defLevels, c.leaf.maxDef), nil
}

// piece reads n rows of the current page.
func (c flatColumn) piece(n int, sel []int32) (*vector.Vector, error) {
	valid, err := c.takeRows(n)
	if err != nil {
		return nil, err
	}
	v := c.vector(pieceSlot, c.typ)
	return v, c.values.read(v, n, c.nulls, valid, sel)
}

// join reads n rows that lie in several pages. They stay codes unless some page has none.
func (c flatColumn) join(n int) (*vector.Vector, error) {
	flat, coded := c.vector(joinedSlot, c.typ), c.vector(codesSlot, c.typ)
	flat.Reset(0)
	coded.Reset(0)
	for done := 0; done < n; {
		if err := c.nextPage(); err != nil {
			return nil, err
		}
		piece, err := c.piece(min(n-done, c.left), nil)
		if err != nil {
			return nil, err
		}
		if piece.Dict != nil && flat.Len == 0 {
			if done == 0 {
				coded.ResetCodes(piece.Dict, n)
			}
			if copy(coded.Codes()[done:], piece.Codes()); piece.Nulls != nil {
				copy(coded.NullMask()[done:], piece.Nulls)
			}
		} else {
			if flat.Len == 0 {
				err = c.appendTo(flat, coded, done, 0)
			}
			if err == nil {
				err = c.appendTo(flat, piece, piece.Len, 0)
			}
			if err != nil {
				return nil, err
			}
		}
		done += piece.Len
	}
	if flat.Len == 0 {
		return coded, nil
	}
	return flat, nil
}
