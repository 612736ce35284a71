package sqldb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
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
	scratch []*vector.Vector
	args    []any // of the statement that is being filled
	size    int
}

// newLoader checks that the rows fit the table that is loaded.
func (w *write) newLoader(ctx context.Context) (*loader, error) {
	columns, err := w.to.control.describe(ctx, w.to.into().String())
	if err != nil {
		return nil, err
	}
	width := len(w.schema)
	l := &loader{write: w, full: min(w.batchSize, maxMarkers/width) * width, scratch: make([]*vector.Vector, width)}
	for _, f := range w.schema {
		at := indexOf(columns, f.Name)
		if at < 0 {
			return nil, w.noColumn(columns, f.Name)
		}
		l.binders = append(l.binders, newBinder(f.Type, columns[at], w.settings))
	}
	l.form = &insertForm{into: w.to.into(), columns: w.schema.Names()}
	if w.upsert {
		l.form.onDuplicate, err = w.onDuplicate(ctx)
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
		l.args = append(l.args, nil)
		return nil
	}
	value := l.binders[column](v, row)
	if value == nil {
		return types.Errorf("NUMERIC_VALUE_OUT_OF_RANGE",
			"MySQL has no NaN or infinity, and the column %s has one", quote(l.schema[column].Name))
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

// onDuplicate returns the clause that makes an INSERT into the table an upsert by its primary key.
func (w *write) onDuplicate(ctx context.Context) (string, error) {
	key, err := w.to.control.column(ctx, "Column_name",
		"SHOW KEYS FROM "+w.to.into().String()+" WHERE Key_name = 'PRIMARY'")
	if err != nil {
		return "", err
	}
	if len(key) == 0 {
		return "", errors.New("an upsert needs a primary key; for a new table, give the option primaryKey")
	}
	var sets []string
	for _, name := range key {
		if _, ok := fieldOf(w.schema, name); !ok {
			return "", fmt.Errorf("an upsert needs the primary key's column %s", quote(name))
		}
		// The clause also fires on a row that only shares some other unique key. An overflow then fails the statement.
		const guard = "%[1]s = IF(%[2]d + (%[1]s <> VALUES(%[1]s)), %[1]s, %[1]s)"
		sets = append(sets, fmt.Sprintf(guard, quote(name), int64(math.MaxInt64)))
	}
	for _, f := range w.schema {
		if !slices.ContainsFunc(key, func(name string) bool { return strings.EqualFold(name, f.Name) }) {
			sets = append(sets, fmt.Sprintf("%[1]s = VALUES(%[1]s)", quote(f.Name)))
		}
	}
	return " ON DUPLICATE KEY UPDATE " + strings.Join(sets, ", "), nil
}
