package jdbc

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
}

// load runs the query into a table. No connection commits before the query has ended well.
func (w *write) load(ctx context.Context, into tableName) error {
	columns, err := w.control.describe(ctx, into.String())
	if err != nil {
		return err
	}
	binders := make([]binder, len(w.schema))
	for i, f := range w.schema {
		at := indexOf(columns, f.Name)
		if at < 0 {
			return w.noColumn(columns, f.Name)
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
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error { return parallel.Guard(func() error { return l.insert(ctx) }) })
	}
	if err := l.feed(ctx, binders); err != nil && ctx.Err() == nil {
		cancel()
		_ = group.Wait() // they fail only because of the cancel
		return err
	}
	return group.Wait()
}

// feed cuts the rows into statements.
func (l *loader) feed(ctx context.Context, binders []binder) error {
	var args []any
	size := 0
	send := func() error {
		select {
		case l.statements <- args:
			args, size = make([]any, 0, len(args)), 0
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	flat, scratch := make([]*vector.Vector, len(binders)), make([]*vector.Vector, len(binders))
	err := l.rows(func(b *vector.Batch) error {
		for c, v := range b.Cols {
			flat[c] = v.Flat(&scratch[c])
		}
		for _, row := range b.Live() {
			for c, v := range flat {
				var value any
				if i := int(row); !v.IsNull(i) {
					if value = binders[c](v, i); value == nil {
						return types.Errorf("NUMERIC_VALUE_OUT_OF_RANGE", "MySQL has no NaN or infinity, and the column %s has one", quote(l.schema[c].Name))
					}
					if size += 32; v.Layout == vector.Bytes {
						size += len(v.BytesAt(i))
					}
				}
				args = append(args, value)
			}
			if len(args) == l.full || size >= statementBytes {
				if err := send(); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && len(args) > 0 {
		err = send()
	}
	if err == nil {
		close(l.statements)
	}
	return err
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
