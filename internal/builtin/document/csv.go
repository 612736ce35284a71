package document

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format/record/csv"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("csv",
		builtin.Func{Name: "from_csv", Params: "csv, schema[, options]", Help: "The cells of a CSV record, as a struct of the schema.", Bind: bindFromCSV},
		builtin.Func{Name: "to_csv", Params: "struct[, options]", Help: "The fields of a struct as a CSV record.", Bind: bindToCSV},
		builtin.Func{Name: "schema_of_csv", Params: "csv[, options]", Help: "The type that a constant CSV record is inferred to have.", Bind: bindSchemaOfCSV},
	)
}

func bindFromCSV(c *builtin.Call) (expr.Expr, error) {
	t, err := typeArgument(c, 1)
	if err != nil {
		return nil, err
	}
	if t.Kind() != types.KindStruct {
		return nil, types.Errorf("INVALID_SCHEMA.NON_STRUCT_TYPE",
			"the schema of from_csv must be a struct, not %s", t.SQL())
	}
	o, key, err := readOptions(c, 2, csv.ReadOptions)
	if err != nil {
		return nil, err
	}
	o.Pruning = false
	columns := make([]int, t.NumFields())
	for k := range columns {
		columns[k] = k
	}
	if _, err := csv.NewParser(o, t.Fields(), columns); err != nil {
		return nil, err
	}
	if err := checkParsing(c, &o.Options); err != nil {
		return nil, err
	}
	call := perWorker(c, t, key, func() expr.Kernel {
		p, _ := csv.NewParser(o, t.Fields(), columns) // it was made above
		records := vector.New(types.StringType)
		return func(out *vector.Vector, args []*vector.Vector) error {
			// The parser needs its records in order, which those of any vector need not be.
			records.Reset(out.Len)
			for i := range out.Len {
				records.SetStr(i, args[0].Str(i))
			}
			if _, err := p.Parse(records.Bytes, vector.Values[vector.Span](records)); err != nil {
				return err
			}
			for k, kid := range out.Kids {
				kid.Gather(p.Column(k, nil), nil)
			}
			return nil
		}
	})
	call.Null = c.Args[0].Nullable()
	return call, nil
}

func bindToCSV(c *builtin.Call) (expr.Expr, error) {
	o, key, err := readOptions(c, 1, csv.WriteOptions)
	if err != nil {
		return nil, err
	}
	if c.Type(0) == types.NullType {
		return expr.Null(types.StringType), nil
	}
	for part := range c.Type(0).Walk() {
		if part == types.VariantType || c.Type(0).Kind() != types.KindStruct {
			return nil, c.Mismatch("UNSUPPORTED_INPUT_TYPE", "it takes a struct without variants, not %s", c.Type(0).SQL())
		}
	}
	w, err := csv.NewWriter(o, c.Type(0).Fields())
	return printing(c, key, func() expr.Kernel {
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			if out.EndBytes(i, w.Append(out.Bytes, args[0].Kids, i)); out.Str(i) == "" {
				return builtin.ErrNull
			}
			return nil
		})
	}), err
}

func bindSchemaOfCSV(c *builtin.Call) (expr.Expr, error) {
	o, _, err := readOptions(c, 1, csv.ReadOptions)
	if err != nil {
		return nil, err
	}
	text, err := sample(c)
	if err != nil {
		return nil, err
	}
	o.Header = false
	cells, err := (&csv.Splitter{Options: o}).Cells(text)
	if err != nil {
		return nil, err
	}
	inference, err := csv.NewInference(o, o.Names(cells))
	if err == nil {
		err = inference.Add(text)
	}
	return expr.Str(types.StructType(inference.Schema()...).SQL()), err
}
