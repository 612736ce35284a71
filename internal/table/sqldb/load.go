package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const (
	maxMarkers = 1<<16 - 1 // in a prepared statement
	// statementBytes ends a statement early, well inside any usual max_allowed_packet.
	statementBytes = 1 << 20
)

// loader inserts rows through one transaction on each of its connections.
type loader struct {
	*write
	head, tail string     // of the INSERT, around its rows
	full       int        // the values in a statement that has all its rows
	statements chan []any // closed only once every row has been sent

	ctx     context.Context // ends if a connection fails
	group   *errgroup.Group
	binders []binder
	scratch []*vector.Vector
	args    []any // of the statement that is being filled
	size    int
}

// load starts the connections that insert into a table. None commits before [loader.commit].
func (w *write) load(ctx context.Context, scope *table.Scope, into tableName) (*loader, error) {
	columns, err := w.control.describe(ctx, into.String())
	if err != nil {
		return nil, err
	}
	binders := make([]binder, len(w.schema))
	for i, f := range w.schema {
		at := indexOf(columns, f.Name)
		if at < 0 {
			return nil, w.noColumn(columns, f.Name)
		}
		binders[i] = newBinder(f.Type, columns[at], w.settings)
	}
	l := &loader{
		write: w, head: fmt.Sprintf("INSERT INTO %s (%s) VALUES ", into, quoteAll(w.schema.Names())),
		full: min(w.batchSize, maxMarkers/len(w.schema)) * len(w.schema), statements: make(chan []any),
	}
	connections := w.partitions
	if w.upsert {
		connections = 1 // so that the last row with a key wins
		if l.tail, err = w.onDuplicate(ctx, into); err != nil {
			return nil, err
		}
	}
	l.binders, l.scratch = binders, make([]*vector.Vector, len(binders))
	ctx, cancel := context.WithCancel(ctx)
	l.group, l.ctx = errgroup.WithContext(ctx)
	for range connections {
		l.group.Go(func() error { return parallel.Guard(func() error { return l.insert(l.ctx) }) })
	}
	scope.OnEnd(func() {
		cancel()
		_ = l.group.Wait() // What matters has been returned by Write or by commit.
	})
	return l, nil
}

// Write cuts rows into statements.
func (l *loader) Write(b *vector.Batch) error {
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
	select {
	case l.statements <- l.args:
		l.args, l.size = make([]any, 0, len(l.args)), 0
		return nil
	case <-l.ctx.Done():
		return l.failed(context.Background(), "write "+l.from, l.group.Wait())
	}
}

func (l *loader) Buffered() int64 { return int64(l.size) }

func (l *loader) Finish() ([]table.Part, error) {
	if len(l.args) == 0 {
		return nil, nil
	}
	return nil, l.send()
}

func (l *loader) commit() error {
	close(l.statements)
	return l.group.Wait()
}

// insert runs statements in one transaction, until there are no more.
func (l *loader) insert(ctx context.Context) error {
	c, err := l.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	// Unless it is strict, MySQL cuts a value to fit and carries on.
	if err := c.run(ctx, "SET SESSION sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')", "BEGIN"); err != nil {
		return err
	}
	var prepared *sql.Stmt
	values := 0 // that prepared takes
	for {
		var args []any
		select {
		case args = <-l.statements:
		case <-ctx.Done():
			return ctx.Err()
		}
		if args == nil {
			return c.run(ctx, "COMMIT")
		}
		if len(args) != values {
			if values = len(args); prepared != nil {
				_ = prepared.Close() // a lost connection fails the next step too
			}
			row := ",(" + strings.Repeat(",?", len(l.schema))[1:] + ")"
			if prepared, err = c.PrepareContext(ctx, l.head+strings.Repeat(row, values/len(l.schema))[1:]+l.tail); err != nil {
				return err
			}
		}
		if _, err := prepared.ExecContext(ctx, args...); l.upsert && hasNumber(err, errOverflow) {
			return errors.New("a row to upsert shares a unique key with a row that has another primary key")
		} else if err != nil {
			return err
		}
	}
}

// binder returns row i of v, which is flat and not NULL there, for the driver; or nil if MySQL has no such value.
type binder func(v *vector.Vector, i int) any

func newBinder(t types.DataType, to mysqltype.Column, settings conf.Settings) binder {
	switch {
	case t == types.BooleanType:
		return func(v *vector.Vector, i int) any { return vector.Values[bool](v)[i] }
	case t.IsIntegral():
		return func(v *vector.Vector, i int) any { return v.Int(i) }
	case t == types.FloatType:
		return func(v *vector.Vector, i int) any { return finite(float64(vector.Values[float32](v)[i])) }
	case t == types.DoubleType:
		return func(v *vector.Vector, i int) any { return finite(vector.Values[float64](v)[i]) }
	case t.Kind() == types.KindDecimal:
		return func(v *vector.Vector, i int) any { return v.Decimal(i).Text(t.Scale()) }
	case t == types.BinaryType:
		return func(v *vector.Vector, i int) any { return append([]byte{}, v.BytesAt(i)...) } // nil would be NULL
	case t == types.DateType && to.Kind == "YEAR":
		return func(v *vector.Vector, i int) any { return calendar.Year(v.Int(i)) }
	case t == types.TimestampType && to.Kind == "TIMESTAMP": // the connection is in UTC
		return func(v *vector.Vector, i int) any {
			return string(calendar.AppendTimestamp(nil, v.Int(i), calendar.UTC))
		}
	}
	printer := cast.NewPrinter(t, cast.AsString, settings)
	var text []byte
	return func(v *vector.Vector, i int) any {
		text = printer(text[:0], v, i)
		return string(text)
	}
}

func finite(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	return f
}
