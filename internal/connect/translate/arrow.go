package translate

import (
	"bytes"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxUpload keeps a plan under the 128 MiB that a server takes in one message by default.
const maxUpload = 120 << 20

func newBatch(schema types.Schema) *vector.Batch {
	return vector.NewBatch(syntax.MapList(schema, func(f types.Field) types.DataType { return f.Type }))
}

// upload returns the relation that carries a program's rows.
func upload(rows *dsl.Local) (*wire.Relation, error) {
	all := newBatch(rows.Schema)
	for _, b := range rows.Batches {
		if all.Append(b); all.Used() > 4*maxUpload {
			return nil, errTooLarge
		}
	}
	fields, err := arrowconv.ArrowFields(rows.Schema)
	if err != nil {
		return nil, err
	}
	schema := arrow.NewSchema(withNullability(fields, rows.Schema), nil)
	record, err := arrowconv.Record(schema, all)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	w := ipc.NewWriter(&data, ipc.WithSchema(schema))
	if err := w.Write(record); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	if data.Len() > maxUpload {
		return nil, errTooLarge
	}
	return withUnits(&wire.Relation{Local: &wire.Local{Arrow: data.Bytes()}}, rows.Schema), nil
}

// withUnits casts uploaded intervals back to their units, which Arrow cannot say.
func withUnits(r *wire.Relation, schema types.Schema) *wire.Relation {
	var casts []*wire.Named
	for _, f := range schema {
		for t := range f.Type.Walk() {
			if t.Kind() == types.KindYearMonthInterval || t.Kind() == types.KindDayTimeInterval {
				cast := &wire.Cast{Expr: &wire.Expr{Column: &wire.Column{Name: syntax.Quote(f.Name)}}, Type: wireType(f.Type)}
				casts = append(casts, &wire.Named{Expr: &wire.Expr{Cast: cast}, Names: []string{f.Name}})
				break
			}
		}
	}
	if casts == nil {
		return r
	}
	return &wire.Relation{WithColumns: &wire.WithColumns{Input: r, Columns: casts}}
}

var errTooLarge = types.Errorf("LOCAL_RELATION_SIZE_LIMIT_EXCEEDED",
	"a DataFrame of Go values may upload at most %d MiB; write more to files that the cluster reads", maxUpload>>20)

// withNullability marks the parts of Arrow's fields that the schema says are never NULL.
func withNullability(fields []arrow.Field, schema types.Schema) []arrow.Field {
	for i, f := range schema {
		fields[i].Nullable = f.Nullable
		switch t := fields[i].Type.(type) {
		case *arrow.MapType:
			parts := withNullability([]arrow.Field{t.KeyField(), t.ItemField()}, f.Type.Fields())
			m := arrow.MapOf(parts[0].Type, parts[1].Type)
			m.SetItemNullable(f.Type.ContainsNull())
			fields[i].Type = m
		case *arrow.ListType:
			fields[i].Type = arrow.ListOfField(withNullability(t.Fields(), f.Type.Fields())[0])
		case *arrow.StructType:
			fields[i].Type = arrow.StructOf(withNullability(t.Fields(), f.Type.Fields())...)
		}
	}
	return fields
}

// Batches hands over the rows of one response, in batches that are yield's to keep.
func Batches(from *wire.Batch, schema types.Schema, yield func(*vector.Batch) error) error {
	const size = 2048
	reader, err := ipc.NewReader(bytes.NewReader(from.Arrow))
	if err != nil {
		return malformed(err.Error())
	}
	defer reader.Release()
	stored := storedSchema(schema)
	if sent, err := arrowconv.Schema(reader.Schema().Fields()); err != nil || !sameShape(sent, stored) {
		return malformed("its columns are not " + schema.String())
	}
	rows := 0
	for reader.Next() {
		record := reader.Record()
		n := int(record.NumRows())
		for at := 0; at < n; at += size {
			b := newBatch(stored)
			b.Len = min(size, n-at)
			for i, v := range b.Cols {
				if err := arrowconv.Append(v, record.Column(i), at, at+b.Len); err != nil {
					return err
				}
				if b.Cols[i], err = joinVariants(v, schema[i].Type); err != nil {
					return err
				}
			}
			if err := yield(b); err != nil {
				return err
			}
		}
		rows += n
	}
	if reader.Err() != nil || int64(rows) != from.Rows {
		return malformed("it has other rows than it announces")
	}
	return nil
}

func malformed(why string) error {
	return types.Errorf("CONNECT.SERVER_ERROR", "the server sent an Arrow batch that cannot be read: %s", why)
}

// sameShape reports whether values of one schema are stored as those of the other.
func sameShape(a, b types.Schema) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		x, y := a[i].Type, b[i].Type
		if x.Kind() != y.Kind() && (!x.IsString() || !y.IsString()) || x.Kind() == types.KindDecimal && x != y || !sameShape(x.Fields(), y.Fields()) {
			return false
		}
	}
	return true
}
