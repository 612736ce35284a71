package command

import (
	"context"
	"errors"
	"io/fs"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// This file is about tables whose rows lie elsewhere: in the user's files, on a server, or in a source of theirs.

var errWritingBuckets = unsupported("writing files in buckets")

// createExternal writes the query's rows to where a new table lies, if there is a query. Then it opens and adds the table.
// With replace, those rows take the place of all that lies there.
func (x *execution) createExternal(t *catalog.Table, query logical.Plan, replace bool, add func() error) error {
	openAndAdd := func() error {
		if err := x.openSource(t); err != nil {
			return err
		}
		if err := x.Catalog.Unbind(t, x.q.Settings); err != nil {
			return err
		}
		return add()
	}
	options := catalog.OptionMap(t.Options)
	target := table.Target{Format: t.Format, Path: t.Location, Options: options, PartitionBy: t.PartitionBy}
	if !tables.OnServer(t.Format) {
		var err error
		if target.Mode, err = x.prepareLocation(t, query != nil); err != nil {
			return err
		}
	}
	if query == nil {
		return openAndAdd()
	}
	if tables.IsPremade(t.Format) { // If it would not open with the query's columns, it gets no rows either.
		if err := x.openSource(t); err != nil {
			return err
		}
	}
	w, err := writeTo(x.q, query, target)
	if err != nil {
		return err
	}
	if replace {
		w.intent.Mode, w.sink.Dynamic = table.Overwrite, false
	}
	return x.write([]*write{w}, openAndAdd)
}

// prepareLocation makes the folder of a new table that gets no rows. For one that does, it returns the mode of the write.
func (x *execution) prepareLocation(t *catalog.Table, getsRows bool) (table.SaveMode, error) {
	path, err := storage.Resolve(t.Location, x.q.Settings)
	if err != nil {
		return 0, err
	}
	if path.CheckWritable() != nil {
		return table.ErrorIfExists, nil // Reading it or writing it says what is wrong.
	}
	isEmpty, err := isEmptyFolder(x.q.Context, path)
	switch {
	case getsRows && t.Buckets != nil:
		return 0, errWritingBuckets
	case getsRows && isEmpty:
		return table.Append, nil
	case !getsRows && errors.Is(err, fs.ErrNotExist) && !folder.IsGlob(path) && tables.Has(t.Format):
		return 0, path.MakeFolders(x.q.Context)
	}
	return table.ErrorIfExists, nil
}

func isEmptyFolder(ctx context.Context, path storage.Path) (bool, error) {
	for _, err := range path.List(ctx) {
		return false, err
	}
	return true, nil
}

// shownLocation returns where a table lies, without the login and the signature that only a web URL may have.
func shownLocation(t *catalog.Table) string {
	if scheme := storage.SchemeOf(t.Location); scheme == "http" || scheme == "https" {
		return secret.HideValue(t.Location)
	}
	return t.Location
}

// openSource opens where a table lies, and takes from there the columns that were not declared.
func (x *execution) openSource(t *catalog.Table) (err error) {
	read := &syntax.Read{Format: t.Format, Options: t.Options}
	if t.Location != "" {
		read.Paths = []string{t.Location}
	}
	if len(t.Columns) > 0 {
		read.Schema = t.Schema()
	}
	if t.Data, err = x.names.Read(x.q, read); err != nil {
		return err
	}
	declared, names := t.Columns, t.Schema().Names()
	found := t.Data.Schema()
	if defined, ok := t.Data.(interface{ Declared() types.Schema }); ok && tables.OnServer(t.Format) {
		found = defined.Declared() // A server's CHAR column is compared as one.
	}
	t.Columns = catalog.ColumnsOf(found)
	for i, c := range t.Columns {
		if at := x.index(names, c.Name); at >= 0 {
			t.Columns[i] = declared[at]
			t.Columns[i].Nullable = true
		}
	}
	return nil
}
