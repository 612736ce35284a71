package folder

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// editor is the [table.Editor] of a folder of Parquet files, which are its parts.
type editor struct {
	*fileset.Set
	start  *Snapshot
	root   storage.Path
	same   reshape.Names
	target *table.Sink // the folder's own
	sink   table.Sink

	surveys []parquet.Survey // of each file
	inFiles types.DataType   // a struct of the columns and fields that any file has
	// carried has the columns of the files that the table lacks, or lacks a field of. They follow the table's.
	carried types.Schema
	schema  types.Schema
	folders *spellings
}

// Edit implements [table.Editable].
func (t *Table) Edit(ctx context.Context, scope *table.Scope, insert table.Insert) (table.Editor, error) {
	if err := t.checkEditable(ctx); err != nil {
		return nil, err
	}
	insert, err := Exactly(insert)
	if err != nil {
		return nil, err
	}
	sink, err := t.sinkBy(nil, insert)
	if err != nil {
		return nil, err
	}
	if _, err := sink.Begin(ctx, scope, table.Intent{Mode: table.Append}); err != nil { // The lock comes first.
		return nil, err
	}
	snapshot, err := scope.Snapshot(ctx, t)
	if err != nil {
		return nil, err
	}
	start := snapshot.(*Snapshot)
	if sink, err = t.sinkBy(start.keys, insert); err != nil {
		return nil, err
	}
	return start.Editor(ctx, sink)
}

// Exactly returns an insert whose settings let no timestamp that is copied lose a digit.
func Exactly(insert table.Insert) (_ table.Insert, err error) {
	if conf.ParquetTimestampType.Get(insert.Settings) == "TIMESTAMP_MILLIS" {
		insert.Settings, err = insert.Settings.With(conf.ParquetTimestampType.Name, "TIMESTAMP_MICROS")
	}
	return insert, err
}

func (t *Table) checkEditable(ctx context.Context) error {
	root := t.finder.paths[0]
	isWhole, err := t.isWholeFolder(ctx)
	switch {
	case err != nil:
		return err
	case t.kind != "parquet":
		return t.cannotEdit("only Parquet files are rewritten; copy the rows with CREATE TABLE ... USING parquet AS SELECT")
	case !isWhole:
		return t.cannotEdit("it is not one whole folder; name the folder that holds its files, " +
			"or copy the rows to a new one with CREATE TABLE ... USING parquet LOCATION ... AS SELECT")
	case t.source.Lossless:
		return t.cannotEdit("it was opened without its format; name it as parquet.`%s`", root)
	}
	isStream, err := commit.Top(root).Join(streamLogName).Exists(ctx)
	if isStream && err == nil {
		return t.cannotEdit("a stream writes it, whose log (%s) would still name the old files; "+
			"copy the rows to another table and change them there", streamLogName)
	}
	return nil // Any failure comes again when the folder is locked.
}

func (t *Table) cannotEdit(reason string, args ...any) error {
	return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
		"the rows of %s cannot be changed: "+reason, append([]any{t.name}, args...)...)
}

// Editor returns the editor that starts from a snapshot, which was taken while the sink's folder was held.
// It refuses files that could not be written again as they are.
func (s *Snapshot) Editor(ctx context.Context, sink *table.Sink) (table.Editor, error) {
	t := s.table
	e := &editor{start: s, root: t.finder.paths[0], same: format.SameName(t.source.Settings), target: sink, sink: *sink}
	e.sink.Begin = e.begin
	if err := e.survey(ctx); err != nil {
		return nil, err
	}
	e.folders = newSpellings(s, sink)
	spec := s.Spec()
	spec.Unbroken = true
	spec.Schema = slices.Concat(t.schema, e.carried)
	if origins := e.folders.origins; origins != nil {
		spec.Constants = append(slices.Concat(spec.Constants, make([]*vector.Vector, len(e.carried))), origins)
		spec.Schema = append(spec.Schema, types.Field{Name: "folder", Type: origins.Type, Nullable: true})
	}
	e.Set, e.schema = fileset.New(spec), slices.Clone(spec.Schema)
	for i := len(t.schema); i < len(e.schema); i++ {
		e.schema[i].Name = fmt.Sprintf("_gosql_carried_%d", i-len(t.schema))
	}
	return e, nil
}

func (e *editor) Schema() types.Schema            { return e.schema }
func (e *editor) Only(parts []int) table.Snapshot { return e.Set.Only(parts) }
func (e *editor) Sink() *table.Sink               { return &e.sink }

func (e *editor) Deleted(context.Context, int) (*roaring64.Bitmap, error) { return nil, nil }

// listed is a file of an editor as a part.
type listed struct {
	number int
	values []string
}

func (l *listed) Partition() []string { return l.values }

func (e *editor) Part(number int) table.Part { return &listed{number, e.folders.values[number]} }
