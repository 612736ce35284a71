package dataframe

import (
	"context"
	"io"
	"math"
	"os"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/show"
	"github.com/gosql-engine/gosql/types"
)

// PrintOption changes what Show, PrintSchema or Explain prints, or where. Each ignores the options of the others.
type PrintOption func(*printing)

type printing struct {
	show.Options
	to   io.Writer
	rows int
	mode string
}

// To prints to w rather than to standard output.
func To(w io.Writer) PrintOption { return func(p *printing) { p.to = w } }

// MaxRows makes Show print at most n rows rather than 20.
func MaxRows(n int) PrintOption {
	return func(p *printing) { p.rows = min(max(n, 0), math.MaxInt32-1) }
}

// Truncate makes Show cut cells to width characters rather than 20. With 0 it shows them whole.
func Truncate(width int) PrintOption { return func(p *printing) { p.Truncate = max(width, 0) } }

// Vertical makes Show print a line for each cell.
func Vertical() PrintOption { return func(p *printing) { p.Vertical = true } }

// Extended makes Explain print the logical plans too.
func Extended() PrintOption { return func(p *printing) { p.mode = "extended" } }

// Analyze makes Explain run the query, and print the rows, time and shuffle sizes of each stage.
func Analyze() PrintOption { return func(p *printing) { p.mode = "analyze" } }

// output prints the text that render gives.
func output(options []PrintOption, render func(*printing) (string, error)) error {
	p := &printing{Options: show.Options{Truncate: 20}, to: os.Stdout, rows: 20}
	for _, option := range options {
		option(p)
	}
	text, err := render(p)
	if err == nil {
		_, err = io.WriteString(p.to, text+"\n")
	}
	return err
}

// Show prints the first rows as Spark's table.
func (df DataFrame) Show(ctx context.Context, options ...PrintOption) error {
	return output(options, func(p *printing) (string, error) {
		var table show.Table
		var settings conf.Settings
		frame := df.Limit(p.rows + 1).frame()
		start := func(schema types.Schema) error {
			table.Header, settings = schema.Names(), frame.Engine().Settings().Current()
			return nil
		}
		err := frame.Stream(ctx, start, func(b *vector.Batch) error {
			for i := range b.Len {
				if table.More = len(table.Rows) == p.rows; table.More {
					break
				}
				row := make([]string, len(b.Cols))
				for k, col := range b.Cols {
					row[k] = cast.Text(col, i, cast.AsShown, settings)
				}
				table.Rows = append(table.Rows, row)
			}
			return nil
		})
		return strings.TrimSuffix(table.Render(p.Options), "\n"), err
	})
}

// PrintSchema prints the columns as Spark's tree.
func (df DataFrame) PrintSchema(ctx context.Context, options ...PrintOption) error {
	return output(options, func(*printing) (string, error) {
		schema, err := df.Schema(ctx)
		return schema.TreeString(), err
	})
}

// Explain prints the stages that df runs as, and the exchanges between them.
func (df DataFrame) Explain(ctx context.Context, options ...PrintOption) error {
	return output(options, func(p *printing) (string, error) { return df.frame().Explain(ctx, p.mode) })
}
