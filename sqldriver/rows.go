package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// rows pulls the batches of a job, which starts at the first Next.
type rows struct {
	schema  types.Schema
	columns []column
	next    func() (*vector.Batch, bool)
	stop    func()
	err     error // of the job, once it has ended
	batch   *vector.Batch
	at      int
}

var errClosed = errors.New("the rows were closed")

func newRows(ctx context.Context, df dataframe.DataFrame) (driver.Rows, error) {
	frame := engine.Frame(df)
	r := &rows{batch: &vector.Batch{}}
	r.next, r.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		give := func(b *vector.Batch) error {
			if !yield(b) {
				return errClosed
			}
			return nil
		}
		r.err = frame.Stream(ctx, func(schema types.Schema) error {
			if err := r.setColumns(schema, conf.TimeZone.Get(frame.Engine().Settings().Current()).Location()); err != nil {
				return err
			}
			return give(nil)
		}, give)
	})
	if _, hasColumns := r.next(); !hasColumns {
		return nil, r.err
	}
	return r, nil
}

func (r *rows) setColumns(schema types.Schema, zone *time.Location) error {
	r.schema = schema
	for _, f := range schema {
		c, err := columnOf(f, zone)
		if err != nil {
			return err
		}
		r.columns = append(r.columns, c)
	}
	return nil
}

func (r *rows) Close() error {
	r.stop()
	return nil
}

func (r *rows) Next(values []driver.Value) (err error) {
	for r.at == r.batch.Len {
		b, more := r.next()
		switch {
		case more:
			r.batch, r.at = b, 0
		case r.err != nil:
			return r.err
		default:
			return io.EOF
		}
	}
	for k := 0; k < len(values) && err == nil; k++ {
		if values[k] = nil; !r.batch.Cols[k].IsNull(r.at) {
			values[k], err = r.columns[k].read(r.batch.Cols[k], r.at)
		}
	}
	r.at++
	return err
}

func (r *rows) Columns() []string { return r.schema.Names() }

// ColumnTypeDatabaseTypeName leaves out lengths and digits, as package sql asks.
func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	name := r.schema[i].Type.SQL()
	if end := strings.IndexAny(name, "(<"); end >= 0 {
		return name[:end]
	}
	return name
}

func (r *rows) ColumnTypeNullable(i int) (nullable, ok bool) { return r.schema[i].Nullable, true }

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	if t := r.schema[i].Type; t.Kind() == types.KindDecimal {
		return int64(t.Precision()), int64(t.Scale()), true
	}
	return 0, 0, false
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	if r.schema[i].Nullable {
		return r.columns[i].nullable
	}
	return r.columns[i].plain
}

// column reads the values of a column that are not NULL.
type column struct {
	read            func(v *vector.Vector, i int) (driver.Value, error)
	plain, nullable reflect.Type // what to scan into
}

func columnOf(f types.Field, zone *time.Location) (column, error) {
	switch kind := f.Type.Kind(); {
	case f.Type.IsIntegral():
		return as[int64](f, zone)
	case f.Type.IsFloating():
		return as[float64](f, zone)
	case f.Type.IsString():
		return as[string](f, zone)
	case kind == types.KindBoolean:
		return as[bool](f, zone)
	case kind == types.KindBinary:
		return as[[]byte](f, zone)
	case kind == types.KindDate || kind == types.KindTimestamp || kind == types.KindTimestampNTZ:
		return as[time.Time](f, zone)
	case kind == types.KindDecimal || kind == types.KindTime || kind == types.KindVariant:
		c, err := as[any](f, zone)
		return column{func(v *vector.Vector, i int) (driver.Value, error) {
			value, err := c.read(v, i)
			return fmt.Sprint(value), err
		}, reflect.TypeFor[string](), reflect.TypeFor[sql.Null[string]]()}, err
	}
	c, err := as[any](f, zone)
	c.nullable = c.plain
	return c, err
}

func as[T any](f types.Field, zone *time.Location) (column, error) {
	reader, err := gotype.NewReader[T](f.Type, "the column "+f.Name, zone)
	var value T
	return column{func(v *vector.Vector, i int) (driver.Value, error) {
		err := reader.Read(v, i, &value)
		return value, err
	}, reflect.TypeFor[T](), reflect.TypeFor[sql.Null[T]]()}, err
}
