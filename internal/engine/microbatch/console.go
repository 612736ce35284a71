package microbatch

import (
	"context"
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/show"
	"github.com/gosql-engine/gosql/planner/logical"
)

// printing is the sink console.
type printing struct {
	session *command.Session
	rows    int
	options show.Options
}

func openConsole(session *command.Session, options *format.Options) (sink, error) {
	p := printing{session: session, rows: int(options.Int("numRows", 20, 0))}
	if options.Bool("truncate", true) {
		p.options.Truncate = 20
	}
	return p, options.Finish("the sink " + console)
}

func (printing) String() string { return console }
func (printing) Close() error   { return nil }

// add reads the rows that it does not show too, as every sink but ForeachBatch must.
func (p printing) add(ctx context.Context, rows logical.Plan, id int64) (count int64, err error) {
	query := p.session.Query(ctx)
	shown := show.Table{Header: logical.Schema(rows).Names()}
	err = p.session.Runtime.Query(query, rows, func(b *vector.Batch) error {
		count += int64(b.Len)
		for i := range min(b.Len, p.rows-len(shown.Rows)) {
			row := make([]string, len(b.Cols))
			for k, col := range b.Cols {
				row[k] = cast.Text(col, i, cast.AsShown, query.Settings)
			}
			shown.Rows = append(shown.Rows, row)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	shown.More = count > int64(len(shown.Rows))
	rule := strings.Repeat("-", 43)
	_, err = fmt.Printf("%s\nBatch: %d\n%s\n%s", rule, id, rule, shown.Render(p.options))
	return count, err
}
