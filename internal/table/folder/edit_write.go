package folder

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// edit is the transaction of an editor. It writes files that have every column which any of the folder's has.
type edit struct {
	*transaction
	editor *editor
	// first is a struct of the columns that the folder shows to a reader of its first file, and written of those that
	// the new files have.
	first, written types.DataType
	sources        []source // of each column that the transaction takes
}

// source names the columns of an edit's rows from which one of a file is made. Either may be -1.
type source struct{ read, carried int }

func (e *editor) begin(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
	x := &edit{editor: e}
	given, known := intent.Schema, len(e.start.table.schema)
	read := slices.Concat(given[:known], given[len(e.schema):])
	var keys types.Schema
	for _, key := range e.target.PartitionBy {
		keys = append(keys, read[indexOf(read, key, e.target.Settings)])
	}
	if err := x.chooseColumns(e.withoutKeys(read)); err != nil {
		return nil, err
	}
	intent.Schema, intent.Reads = slices.Concat(x.written.Fields(), keys), nil
	for _, f := range intent.Schema {
		isIt := func(other types.Field) bool { return e.same(f.Name, other.Name) }
		from := source{slices.IndexFunc(read, isIt), slices.IndexFunc(e.carried, isIt)}
		if from.read >= known {
			from.read += len(e.schema) - known
		}
		if from.carried >= 0 {
			from.carried += known
		}
		x.sources = append(x.sources, from)
	}
	begun, err := e.target.Begin(ctx, scope, intent)
	if err != nil {
		return nil, err
	}
	x.transaction = begun.(*transaction)
	x.folderOf = e.folders.folderOf
	if e.folders.origins != nil { // Rows from two folders go to two files.
		last := len(e.schema) - 1
		x.keys = append(x.keys, len(x.intent.Schema))
		x.intent.Schema = append(x.intent.Schema, e.schema[last])
		x.sources = append(x.sources, source{last, -1})
	}
	return x, nil
}

// chooseColumns is given a struct of the table's columns that lie in files, with any that the edit adds.
func (x *edit) chooseColumns(data types.DataType) (err error) {
	e, t := x.editor, x.editor.start.table
	before := e.withoutKeys(t.schema)
	x.first = before
	if n := slices.IndexFunc(e.surveys, hasColumns); n >= 0 {
		x.first = types.StructType(e.surveys[n].Columns...)
	}
	added, unread := e.same.Beyond(data, before), e.same.Beyond(e.inFiles, before)
	for _, name := range added {
		if !slices.ContainsFunc(unread, func(other string) bool { return e.same(name, other) }) {
			continue
		}
		if t.owned {
			return table.Conflict(t.name, "got new columns")
		}
		return t.cannotEdit("`%s` would be new to it, but some of its files have that already; "+
			"first give the table those columns too, by declaring them or with the option mergeSchema", name)
	}
	if _, err := e.same.Union(before, data); err != nil {
		return t.cannotEdit("a column cannot change its type: %w", err)
	}
	if added != nil {
		x.first = e.union(x.first, data)
	}
	x.written = e.union(x.first, e.inFiles, data)
	return nil
}

// union is for types that have been found to agree.
func (e *editor) union(first types.DataType, more ...types.DataType) types.DataType {
	for _, next := range more {
		first, _ = e.same.Union(first, next)
	}
	return first
}

func (x *edit) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	files, err := x.transaction.NewWriter(ctx, budget)
	return &grafter{files, x}, err
}

// grafter puts the columns that were carried back among those that were read.
type grafter struct {
	table.Writer
	edit *edit
}

func (g *grafter) Write(b *vector.Batch) (err error) {
	e, columns := g.edit.editor, g.edit.intent.Schema
	if e.carried != nil {
		b = b.Clone() // Grafting reads every row.
	}
	whole := &vector.Batch{Cols: make([]*vector.Vector, len(columns)), Len: b.Len, Sel: b.Sel}
	for i, from := range g.edit.sources {
		switch t := columns[i].Type; {
		case from.carried < 0 && from.read < 0:
			whole.Cols[i] = reshape.Nulls(t, b.Len)
		case from.carried < 0 || from.read < 0:
			whole.Cols[i] = e.same.To(b.Cols[max(from.read, from.carried)], t)
		default:
			if whole.Cols[i], err = e.same.Graft(b.Cols[from.read], b.Cols[from.carried], t); err != nil {
				return e.start.table.cannotEdit("in `%s` %w; first give the table those fields too, "+
					"by declaring them or with the option mergeSchema", columns[i].Name, err)
			}
		}
	}
	return g.Writer.Write(whole)
}

func (x *edit) Commit(ctx context.Context, change table.Change) error {
	e := x.editor
	var removed []int
	for _, part := range change.Remove {
		number := part.(*listed).number
		if err := e.checkValues(ctx, number); err != nil {
			return err
		}
		removed = append(removed, number)
	}
	var files commit.Change
	for _, part := range change.Add {
		if file, ok := part.(*staged); ok {
			files.Add = append(files.Add, x.addition(file))
		}
	}
	for _, number := range removed {
		files.Remove = append(files.Remove, e.root.Relative(e.start.files[number].At))
	}
	if !x.owned {
		if err := x.keepColumns(ctx, &files); err != nil {
			return err
		}
		if err := x.removeSidecars(ctx, &files); err != nil {
			return rolling.Failed(x.path, err)
		}
	}
	var refusal error
	files.Check = func() error {
		for i := 0; i < len(removed) && refusal == nil; i++ {
			refusal = e.checkStillThere(ctx, removed[i])
		}
		return refusal
	}
	if err := x.commit(ctx, files); refusal == nil {
		return err
	}
	return refusal
}

// removeSidecars adds to a change the files that tell of the rows which go: checksums, and Parquet's summaries with
// their least and greatest values. A partition that loses all its data loses its markers too, and so its name.
func (x *edit) removeSidecars(ctx context.Context, files *commit.Change) error {
	gone, touched, filled := map[string]bool{}, map[string]bool{}, map[string]bool{".": true}
	for _, name := range files.Remove {
		gone[name] = true
		for folder := name; folder != "."; {
			folder = path.Dir(folder)
			touched[folder] = true
		}
	}
	touched["."] = true
	for _, added := range files.Add {
		filled[path.Dir(added.Name)] = true
	}
	for _, folder := range slices.Sorted(maps.Keys(touched)) {
		entries, err := x.path.Join(folder).Entries(ctx)
		if err != nil {
			return err
		}
		stays := func(info storage.Info) bool { return !hidden(info.Name) && !gone[path.Join(folder, info.Name)] }
		isEmptied := !filled[folder] && !slices.ContainsFunc(entries, stays)
		for _, info := range entries {
			subject := info.Name
			if name, isChecksum := strings.CutSuffix(info.Name, ".crc"); isChecksum && hidden(info.Name) {
				subject = strings.TrimPrefix(name, ".")
			}
			isStale := gone[path.Join(folder, subject)] || subject == "_metadata" || subject == "_common_metadata"
			if hidden(info.Name) && x.mayReplace(info) && (isStale || isEmptied) {
				files.Remove = append(files.Remove, path.Join(folder, info.Name))
			}
		}
	}
	return nil
}
