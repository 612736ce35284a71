package folder

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// transaction is one change to a folder, which it holds from Begin on.
type transaction struct {
	*sink
	intent table.Intent
	held   *commit.Folder
	// followed is the folder with its links followed, which is how other tables and writes are known to share it.
	followed storage.Path
	// keyNames are the partition columns, spelled as the intent's schema has them if there is one.
	keyNames []string
	names    *names
	// folderOf returns the folder, below the table's, for the files of a partition.
	folderOf func(values []string) string

	keys, data []int // columns of the intent's schema
	encoding   format.Encoding
}

// staged is a part that a writer has made.
type staged struct {
	file   commit.Staged
	values []string
	name   string // below the folder; empty until the commit, unless the storage is remote
}

func (s *staged) Partition() []string { return s.values }

func (s *staged) Output() storage.Writer { return s.file.Writer }

// stored is a part that lies in the folder: a file, or a partition's folder that is empty.
type stored struct {
	entry
	values []string
}

func (s *stored) Partition() []string { return s.values }

type heldKey struct{ path string }

// newTransaction returns one that does not hold the folder yet.
func (s *sink) newTransaction(intent table.Intent) *transaction {
	x := &transaction{sink: s, intent: intent, followed: local.Real(s.path), keyNames: slices.Clone(s.PartitionBy)}
	x.folderOf = func(values []string) string { return table.PartitionFolder(x.keyNames, values) }
	return x
}

func (s *sink) begin(ctx context.Context, scope *table.Scope, intent table.Intent) (_ table.Transaction, err error) {
	x := s.newTransaction(intent)
	if intent.Schema != nil {
		if err := x.chooseEncoding(); err != nil {
			return nil, err
		}
	}
	if !s.owned {
		if err := x.checkPlace(ctx); err != nil {
			return nil, err
		}
	}
	x.held, err = table.Share(scope, heldKey{x.followed.String()}, func() (*commit.Folder, error) {
		held, err := commit.Hold(ctx, s.path, s.options)
		if err == nil {
			scope.OnEnd(func() { held.Release(ctx) })
		}
		return held, rolling.Failed(s.path, err)
	})
	if err != nil {
		return nil, err
	}
	x.names = newNames(x.held.NewJob(), x.encoding.Ending)
	switch {
	case x.held.Existed && intent.Mode == table.Ignore:
		return nil, table.ErrSkipped
	case x.held.Existed && intent.Mode == table.ErrorIfExists:
		return nil, types.Errorf("PATH_ALREADY_EXISTS", "%s exists; use the mode overwrite or append", s.path)
	case intent.Mode == table.Overwrite && !s.owned && (!s.Dynamic || len(intent.Static) == len(s.PartitionBy)):
		_, err = x.Parts(ctx, [][]string{s.Values(intent.Static)}) // The refusal should not wait for the query.
	}
	return x, err
}

// chooseEncoding splits the columns between the folders and the files, and refuses those that cannot be either.
func (x *transaction) chooseEncoding() (err error) {
	schema, settings := x.intent.Schema, x.source.Settings
	if err := checkDistinct(schema, "the data to write", settings); err != nil {
		return err
	}
	for k, name := range x.keyNames {
		i := indexOf(schema, name, settings)
		if i < 0 {
			return types.Errorf("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA",
				"the partition column `%s` is not in %s", name, schema)
		}
		switch f := schema[i]; {
		case slices.Contains(x.keys, i):
			return types.Errorf("COLUMN_ALREADY_EXISTS", "`%s` is a partition column twice", name)
		case f.Type.IsNested() || f.Type == types.VariantType || f.Type == types.CalendarIntervalType:
			return types.Errorf("INVALID_PARTITION_COLUMN_DATA_TYPE",
				"`%s` is %s, which cannot name a folder", name, f.Type.SQL())
		case f.Name == "" || f.Name[0] == '.':
			return types.Errorf("INVALID_PARTITION_OPERATION",
				"readers would pass over the folders of a partition column named `%s`", name)
		}
		x.keys, x.keyNames[k] = append(x.keys, i), schema[i].Name
	}
	var inFiles types.Schema
	for i, f := range schema {
		if !slices.Contains(x.keys, i) {
			x.data, inFiles = append(x.data, i), append(inFiles, f)
		}
	}
	switch {
	case len(schema) == 0:
		return types.Errorf("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "the data to write has no columns")
	case inFiles == nil:
		return types.Errorf("ALL_PARTITION_COLUMNS_NOT_ALLOWED",
			"every column is a partition column, which leaves none for the files")
	}
	if x.encoding, err = x.entry.Write(x.source, inFiles); err != nil {
		return err
	}
	return x.source.Options.Finish("writing " + x.kind)
}

func (x *transaction) Commit(ctx context.Context, change table.Change) (err error) {
	var files commit.Change
	for _, part := range change.Add {
		folder := x.folderOf(part.Partition())
		file, isFile := part.(*staged)
		if !isFile && folder == "" && x.intent.Schema != nil { // A file with no rows keeps the schema.
			if file, err = x.emptyFile(ctx, ""); err != nil {
				return err
			}
		}
		if file == nil {
			files.KeepFolders = append(files.KeepFolders, folder)
			continue
		}
		files.Add = append(files.Add, x.addition(file))
	}
	for _, part := range change.Remove {
		old := part.(*stored)
		if old.Kind == storage.Folder {
			files.DropFolders = append(files.DropFolders, x.path.Relative(old.path))
		} else {
			files.Remove = append(files.Remove, x.path.Relative(old.path))
		}
	}
	if err := x.checkNothingIsLost(ctx, change.Remove); err != nil {
		return err
	}
	return x.commit(ctx, files)
}

func (x *transaction) commit(ctx context.Context, files commit.Change) error {
	if !x.owned {
		defer noteCommit(x.followed)
	}
	err := x.held.Commit(ctx, files)
	if types.HasClass(err, "CONCURRENT_WRITE") {
		return err
	}
	return rolling.Failed(x.path, err)
}
