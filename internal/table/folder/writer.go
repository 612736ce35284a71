package folder

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
)

func (x *transaction) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	return x.files().NewWriter(ctx, budget), nil
}

// emptyFile stages a file with no rows, under the usual name unless it is given one.
func (x *transaction) emptyFile(ctx context.Context, name string) (*staged, error) {
	files := x.files()
	if name != "" {
		files.Create = func(ctx context.Context, _ []string) (rolling.File, error) { return x.stageAs(ctx, nil, name) }
	}
	file, err := files.Empty(ctx)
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
	if x.path.IsRemote() {
		return x.stageAs(ctx, partition, x.names.nextOf(table.TaskOf(ctx), x.folderOf(partition)))
	}
	return x.stageAs(ctx, partition, "")
}

func (x *transaction) stageAs(ctx context.Context, partition []string, name string) (rolling.File, error) {
	file, err := x.held.Stage(ctx, name)
	return &staged{file, partition, name}, err
}

// addition gives a file its name, unless it has one.
func (x *transaction) addition(s *staged) commit.Addition {
	if s.name == "" {
		s.name = x.names.next(x.folderOf(s.values))
	}
	return commit.Addition{File: s.file, Name: s.name}
}

func (s *staged) Write(p []byte) (int, error) { return s.file.Write(p) }

func (s *staged) Finish(ctx context.Context, _ format.Encoder) error { return s.file.Finish(ctx) }
