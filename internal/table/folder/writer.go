package folder

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/rolling"
)

func (x *transaction) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	return x.files().NewWriter(ctx, budget), nil
}

// emptyFile stages a file with no rows.
func (x *transaction) emptyFile(ctx context.Context) (*staged, error) {
	file, err := x.files().Empty(ctx)
	if err != nil {
		return nil, err
	}
	return file.(*staged), nil
}

func (x *transaction) files() *rolling.Files {
	return &rolling.Files{
		Folder: x.path, Schema: x.intent.Schema, Keys: x.keys, Data: x.data,
		Settings: x.source.Settings, Encoding: x.encoding, MaxRows: x.maxRows, Create: x.stage,
	}
}

func (x *transaction) stage(ctx context.Context, partition []string) (rolling.File, error) {
	file, err := x.held.Stage(ctx)
	return &staged{file, partition}, err
}

func (s *staged) Write(p []byte) (int, error) { return s.file.Write(p) }

func (s *staged) Finish(ctx context.Context, _ format.Encoder) error { return s.file.Finish(ctx) }
