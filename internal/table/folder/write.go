package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// NewEncoding reads every option that a format honours in writing, and refuses
// a schema that it cannot hold. The schema leaves out partition columns.
type NewEncoding func(Source, types.Schema) (Encoding, error)

// Encoding writes one kind of file.
type Encoding struct {
	Ending string // of a file's name, such as .snappy.parquet
	// New starts a file. Each call of out.Write costs several system calls, so write large blocks.
	New func(out io.Writer) Encoder
}

// Encoder writes one file. If the write fails, it is dropped without Close.
type Encoder interface {
	// Write adds the batch's live rows. Its columns are flat.
	Write(*vector.Batch) error
	// Buffered returns the bytes of memory that Flush would free.
	Buffered() int64
	Flush() error
	// Close ends the file, which may have no rows.
	Close() error
}

// Write puts rows into a folder in Spark's layout, all or nothing. It does not
// call rows if the target is refused or ignored. They may be read from the folder itself.
func Write(ctx context.Context, target format.Target, settings conf.Settings, newEncoding NewEncoding, rows format.Rows) (err error) {
	source, err := newSource(target.Options, settings, nil)
	if err != nil {
		return err
	}
	path := source.Options.String("path", target.Path)
	if target.Path != "" && path != target.Path {
		return types.Errorf("INVALID_OPTIONS", "the folder is given as both %s and the option path, %s", target.Path, path)
	}
	disk := sandbox.Of(settings)
	folder, err := LocalPath(disk, path)
	if err != nil {
		return err
	}
	r, err := newRouter(target, source)
	if err != nil {
		return err
	}
	if r.encoding, err = newEncoding(source, r.dataSchema); err != nil {
		return err
	}
	dynamic := readWriteOptions(source, r)
	if err := source.Options.Finish("writing " + strings.ToLower(target.Format)); err != nil {
		return err
	}
	if info, err := disk.Stat(folder); err == nil && !info.IsDir() {
		if target.Mode == format.Ignore {
			return nil
		}
		return types.Errorf("PATH_ALREADY_EXISTS", "%s is a file, and a write makes a folder", folder)
	}
	if r.write, err = commit.Begin(ctx, disk, folder); err != nil {
		return writeFailed(folder, err)
	}
	defer func() { err = cmp.Or(err, writeFailed(folder, r.write.Close())) }()
	switch {
	case r.write.Existed && target.Mode == format.Ignore:
		return nil
	case r.write.Existed && target.Mode == format.ErrorIfExists:
		return types.Errorf("PATH_ALREADY_EXISTS", "%s exists; use the mode overwrite or append", folder)
	}
	if err := rows(func(b *vector.Batch) error { return writeFailed(folder, cmp.Or(ctx.Err(), r.add(b))) }); err != nil {
		return err
	}
	if err := r.close(); err != nil {
		return writeFailed(folder, err)
	}
	var replaced []string
	if target.Mode == format.Overwrite {
		replaced = r.replaced(target.Static, dynamic)
	}
	return writeFailed(folder, r.write.Commit(ctx, replaced))
}

func (t *table) Target(ctx context.Context) (format.Target, error) {
	folder := t.finder.paths[0]
	if info, err := t.finder.disk.Stat(folder); err != nil || !info.IsDir() || len(t.finder.paths) > 1 || t.finder.base != "" && t.finder.base != folder || t.finder.names != nil {
		return format.Target{}, types.Errorf("UNSUPPORTED_INSERT.MULTI_PATH", "rows can be written only to a table that is one whole folder, and %s is not", t.name)
	}
	s, err := t.current(ctx)
	if err != nil {
		return format.Target{}, err
	}
	options := t.Options.All()
	delete(options, "path")
	return format.Target{Format: t.kind, Path: folder, Options: options, PartitionBy: s.keys}, nil
}

// readWriteOptions reads the options of every format, and reports whether an overwrite is dynamic.
func readWriteOptions(source Source, r *router) (dynamic bool) {
	o := source.Options
	o.Allow("basePath", "mergeSchema", "pathGlobFilter", "recursiveFileLookup") // a table's options serve its reads too
	var err error
	if r.maxRows, err = strconv.ParseInt(o.String("maxRecordsPerFile", strconv.Itoa(conf.MaxRecordsPerFile.Get(source.Settings))), 10, 64); err != nil {
		o.Invalid("maxRecordsPerFile", "it takes a whole number")
	}
	mode := strings.ToUpper(o.String("partitionOverwriteMode", conf.PartitionOverwriteMode.Get(source.Settings)))
	if !slices.Contains([]string{"STATIC", "DYNAMIC"}, mode) {
		o.Invalid("partitionOverwriteMode", "it takes static or dynamic")
	}
	return mode == "DYNAMIC"
}

func writeFailed(folder string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return types.Errorf("TASK_WRITE_FAILED", "cannot write %s: %w", folder, err)
}
