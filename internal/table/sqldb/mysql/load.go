package mysql

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/internal/vector"
)

const (
	maxMarkers = 1<<16 - 1 // in a prepared statement
	// statementBytes ends a statement early, well inside any usual max_allowed_packet.
	statementBytes = 1 << 20
)

// loader cuts the rows of a write into INSERT statements.
type loader struct {
	*write
	ctx     context.Context
	form    *insertForm
	full    int // the values in a statement that has all its rows
	binders []binder
	sent    []bool // for each column, whether the statements have it
	scratch []*vector.Vector
	args    []any // of the statement that is being filled
	size    int
}

// newLoader checks that the rows fit the table that is loaded.
func (w *write) newLoader(ctx context.Context) (*loader, error) {
	columns, err := w.to.control.definedColumns(ctx, w.to.into())
	if err != nil {
		return nil, err
	}
	l := &loader{write: w, form: &insertForm{into: w.to.into()}, scratch: make([]*vector.Vector, len(w.schema))}
	for _, f := range w.schema {
		c, ok := columnNamed(columns, f.Name)
		if !ok {
			return nil, w.NoColumn(namesOf(columns), f.Name)
		}
		l.sent = append(l.sent, !c.generated)
		if c.generated {
			l.binders = append(l.binders, generatedBinder(c.Column))
			continue
		}
		l.binders = append(l.binders, newBinder(f.Type, c.Column, w.to.inserters.offset, w.settings))
		l.form.columns = append(l.form.columns, f.Name)
	}
	width := len(l.form.columns)
	if width == 0 {
		return nil, sqldb.ErrOnlyGenerated
	}
	l.full = min(w.BatchSize, maxMarkers/width) * width
	if w.Upsert {
		l.form.onDuplicate, err = w.onDuplicate(ctx, l.form.columns)
	}
	return l, err
}

// Write sends each statement as it fills.
func (l *loader) Write(b *vector.Batch) error {
	if l.superseded {
		return nil
	}
	flat := make([]*vector.Vector, len(b.Cols))
	for c, v := range b.Cols {
		flat[c] = v.Flat(&l.scratch[c])
	}
	for _, row := range b.Live() {
		for c, v := range flat {
			if err := l.bind(c, v, int(row)); err != nil {
				return err
			}
		}
		if len(l.args) == l.full || l.size >= statementBytes {
			if err := l.send(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) bind(column int, v *vector.Vector, row int) error {
	if v.IsNull(row) {
		if l.sent[column] {
			l.args = append(l.args, nil)
		}
		return nil
	}
	value, err := l.binders[column](v, row)
	if err != nil {
		return l.wrap(l.ctx, err)
	}
	l.args = append(l.args, value)
	l.size += 32
	if v.Layout == vector.Bytes {
		l.size += len(v.BytesAt(row))
	}
	return nil
}

func (l *loader) send() error {
	err := l.to.inserters.start(insert{l.form, l.args}, l.to.connections())
	l.args, l.size = make([]any, 0, len(l.args)), 0
	return l.wrap(l.ctx, err)
}

// Buffered counts the statement that is being filled, and those that may be on their way.
func (l *loader) Buffered() int64 { return int64(l.size + l.to.inserters.count()*statementBytes) }

// Finish waits for the server to take every row, so that a bad one fails the statement before it commits to any table.
func (l *loader) Finish() ([]table.Part, error) {
	if len(l.args) > 0 {
		if err := l.send(); err != nil {
			return nil, err
		}
	}
	return nil, l.wrap(l.ctx, l.to.inserters.wait())
}

// onDuplicate returns the clause that makes an INSERT of some columns an upsert by the primary key.
func (w *write) onDuplicate(ctx context.Context, columns []string) (string, error) {
	key, err := w.to.control.column(ctx, "Column_name",
		"SHOW KEYS FROM "+w.to.into().String()+" WHERE Key_name = 'PRIMARY'")
	if err != nil {
		return "", err
	}
	if err := w.CheckUpsert(key, columns); err != nil {
		return "", err
	}
	var sets []string
	for _, name := range key {
		// The clause also fires on a row that only shares some other unique key. An overflow then fails the statement.
		const guard = "%[1]s = IF(%[2]d + (%[1]s <> VALUES(%[1]s)), %[1]s, %[1]s)"
		sets = append(sets, fmt.Sprintf(guard, quote(name), int64(math.MaxInt64)))
	}
	for _, name := range columns {
		if !sqldb.HasName(key, name) {
			sets = append(sets, fmt.Sprintf("%[1]s = VALUES(%[1]s)", quote(name)))
		}
	}
	return " ON DUPLICATE KEY UPDATE " + strings.Join(sets, ", "), nil
}
