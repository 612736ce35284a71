package microbatch

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// openMemory returns a sink whose rows are a temporary view with the query's name.
func openMemory(ctx context.Context, session *command.Session, name string, output stream.Output) (sink, error) {
	if name == "" {
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1312", "the sink memory needs a QueryName, which names its view")
	}
	mode := table.Append
	if output.Mode == stream.Complete {
		mode = table.Overwrite
	} else if output.FirstBatch > 0 {
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1299",
			"the sink memory has lost the rows of the runs before, so it goes on from a checkpoint only in the mode Complete")
	}
	settings := session.Settings.Current()
	rows := memtable.New(session.Runtime.Memory, name, output.Schema, nil)
	to, err := rows.Sink(ctx, table.Insert{Settings: settings})
	if err != nil {
		return nil, err
	}
	view := &catalog.Table{
		Name: catalog.Name{Object: catalog.Fold(settings, name)}, Columns: catalog.ColumnsOf(output.Schema),
		Plan: logical.NewScan(rows), Created: time.Now(),
	}
	err = session.Catalog.UpdateTable(view.Name, func(*catalog.Table) (*catalog.Table, error) { return view, nil })
	return writing{stream.Repeating(to, mode), session}, err
}
