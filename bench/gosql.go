package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	core "github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type gosql struct{ engine *core.Engine }

// forGosql returns the statements that define the table.
func (t table) forGosql() []string {
	options := "path '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(t.path) + "'"
	source := map[string]string{
		".parquet": "USING parquet OPTIONS (" + options + ")",
		".csv":     "(" + t.columns + ") USING csv OPTIONS (header true, " + options + ")",
		".jsonl":   "(" + t.columns + ") USING json OPTIONS (" + options + ")",
		".txt":     "USING text OPTIONS (" + options + ")",
	}[t.ending]
	statements := []string{"CREATE TEMPORARY VIEW " + t.name + " " + source}
	if t.inMemory {
		statements = append(statements, "CACHE TABLE "+t.name)
	}
	return statements
}

// openGosql defines the tables.
func openGosql(ctx context.Context, tables []table, threads int, pairs map[string]string) (*gosql, error) {
	var settings conf.Settings
	var err error
	for key, value := range pairs {
		if key != conf.Dialect.Name {
			if settings, err = settings.With(key, value); err != nil {
				return nil, err
			}
		}
	}
	e, err := core.New(core.Options{Master: fmt.Sprintf("local[%d]", threads), Settings: settings})
	if err != nil {
		return nil, err
	}
	var statements []string
	for _, t := range tables {
		statements = append(statements, t.forGosql()...)
	}
	if dialect, ok := pairs[conf.Dialect.Name]; ok {
		statements = append(statements, "SET "+conf.Dialect.Name+"="+dialect)
	}
	for _, statement := range statements {
		if _, err := e.SQL(ctx, statement, core.Args{}); err != nil {
			e.Stop()
			return nil, err
		}
	}
	return &gosql{e}, nil
}

func (g *gosql) Close() error {
	g.engine.Stop()
	return nil
}

func (g *gosql) run(ctx context.Context, text string) (func() (result, error), error) {
	frame, err := g.engine.SQL(ctx, text, core.Args{})
	if err != nil {
		return nil, err
	}
	var batches []*vector.Batch
	err = frame.Run(ctx, func(b *vector.Batch) error {
		batches = append(batches, b)
		return nil
	})
	return func() (result, error) {
		schema, err := frame.Schema(ctx)
		r := result{columns: schema.Names()}
		for _, b := range batches {
			for i := range b.Len {
				row := make([]cell, len(b.Cols))
				for c, v := range b.Cols {
					row[c] = ourCell(v, i)
				}
				r.rows = append(r.rows, row)
			}
		}
		return r, err
	}, err
}

func ourCell(v *vector.Vector, i int) cell {
	c := cell{verbatim, cast.Text(v, i, cast.AsString, conf.Settings{})}
	switch {
	case v.IsNull(i):
		return cell{}
	case v.Type.IsIntegral():
		c.kind = integer
	case v.Type == types.TimestampType, v.Type == types.TimestampNTZType:
		c.text = strings.TrimSuffix(c.text, midnight)
	case v.Type.IsFloating():
		c = sparkDouble(c.text)
	case v.Type.Kind() == types.KindDecimal:
		c = cell{decimal, v.Decimal(i).Text(v.Type.Scale())}
	}
	return c
}

var infinities = strings.NewReplacer("-Infinity", "-Inf", "Infinity", "+Inf")

// sparkDouble makes a cell of a double as Spark prints it.
func sparkDouble(text string) cell { return cell{double, infinities.Replace(text)} }
