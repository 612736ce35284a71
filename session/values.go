package session

import (
	"context"
	"iter"
	"reflect"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/custom"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// CreateDataFrame returns a copy of a slice's elements as rows.
//
// A struct gives a column for each exported field, named by its `gosql:"name"`
// tag or else as it is. Any other type gives the column "value". A nil pointer,
// slice or map is NULL, and so is a sql.Null that is not Valid. A [types.Decimal]
// is DECIMAL(38,18), unless a tag such as `gosql:"price,decimal(10,2)"` says otherwise.
//
// A [][]any needs a schema: a [types.Schema], or text such as "id BIGINT, name
// STRING". A []Row may have one, and otherwise has that of its first row.
func (s *Session) CreateDataFrame(rows any, schema ...any) dataframe.DataFrame {
	local, err := s.copyRows(rows, schema)
	return dataframe.DataFrame(dsl.Leaf(s.engine(), local, err))
}

func (s *Session) copyRows(rows any, schemas []any) (*dsl.Local, error) {
	var schema types.Schema
	slice := reflect.ValueOf(rows)
	switch described, _ := rows.([]types.Row); {
	case slice.Kind() != reflect.Slice || len(schemas) > 1:
		return nil, types.Errorf("INVALID_PARAMETER_VALUE",
			"CreateDataFrame takes a slice and at most one schema, but got a %T and %d", rows, len(schemas))
	case len(schemas) == 1:
		b := dsl.NewBuilder(s.engine())
		if schema = catalog.Plain(b.Schema(schemas[0])); b.Err != nil {
			return nil, b.Err
		}
	case len(described) > 0:
		schema = described[0].Schema()
	}
	writer, err := gotype.NewRowWriter(slice.Type().Elem(), schema)
	if err != nil {
		return nil, err
	}
	batches, err := writer.Batches(slice)
	return &dsl.Local{Schema: writer.Schema, Batches: batches}, err
}

// FromSeq returns an iterator's values as rows, with columns as from
// [Session.CreateDataFrame]. It copies nothing in advance: each use of the
// DataFrame in an action ranges over rows once, maybe at the same time. If the
// iterator can be ranged over only once and there are several uses, Cache the result.
func FromSeq[T any](s *Session, rows iter.Seq[T]) dataframe.DataFrame {
	return FromSeq2(s, func(yield func(T, error) bool) {
		rows(func(row T) bool { return yield(row, nil) })
	})
}

// FromSeq2 is [FromSeq] for an iterator that may fail, such as [dataframe.Rows]
// of a Session that has other workers. Its first error ends the query.
func FromSeq2[T any](s *Session, rows iter.Seq2[T, error]) dataframe.DataFrame {
	const name = "a Go iterator"
	writer, err := gotype.NewRowWriter(reflect.TypeFor[T](), nil)
	table := &custom.Table{Name: name, Columns: writer.Schema, Read: func(ctx context.Context, _ format.Request, _ int, emit func(*vector.Batch) error) error {
		return dsl.Pump(ctx, name, writer, func() iter.Seq2[T, error] { return rows }, emit)
	}}
	return dataframe.DataFrame(dsl.Leaf(s.engine(), dsl.Source{Table: table}, err))
}
