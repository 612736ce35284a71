package exec

import "github.com/gosql-engine/gosql/internal/vector"

// absent, in a list of rows, stands for a row of NULLs.
const absent = -1

// padding gathers by a list of rows in which some may be absent.
type padding struct {
	rows   []int32 // with 0 for absent
	absent []int32 // the places of those
}

// set takes the list, which it overwrites.
func (p *padding) set(rows []int32) {
	p.rows, p.absent = rows, p.absent[:0]
	for k, row := range rows {
		if row == absent {
			rows[k], p.absent = 0, append(p.absent, int32(k))
		}
	}
}

func (p *padding) gather(out, src *vector.Vector) {
	if src.Len == 0 {
		out.Reset(len(p.rows))
	} else {
		out.Gather(src, p.rows)
	}
	p.mark(out)
}

// mark makes the absent rows of out NULL.
func (p *padding) mark(out *vector.Vector) {
	if len(p.absent) > 0 {
		nulls := out.NullMask()
		for _, k := range p.absent {
			nulls[k] = true
		}
		out.Const = false
	}
}
