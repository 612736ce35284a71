package txlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// checkpoint returns the actions of a checkpoint as the commits that would make its state.
func (r *reading) checkpoint(ctx context.Context, c checkpoint) ([][]Action, error) {
	if len(c.files) == 0 {
		return nil, nil
	}
	top, err := r.manifest(ctx, c)
	if err != nil {
		return nil, err
	}
	parts := make([]content, len(top.sidecars))
	err = parallel.Each(ctx, len(parts), func(ctx context.Context, i int) error {
		path := r.sidecar(top.sidecars[i])
		info, err := path.Stat(ctx)
		if err == nil {
			parts[i], err = r.parquetFile(ctx, path, info)
		}
		return unreadable(path, err)
	})
	if err != nil {
		return nil, err
	}
	all := joined(append(parts, top))
	if err := all.checkWhole(); err != nil {
		return nil, unreadable(r.folder.Join(c.files[0].Name), err)
	}
	// Rows have no order. A file that is there as a tombstone too was added again, so the tombstones go first.
	var tombstones []Action
	rest := slices.DeleteFunc(all.actions, func(a Action) bool {
		if a.Remove != nil {
			tombstones = append(tombstones, a)
		}
		return a.Remove != nil
	})
	return [][]Action{tombstones, rest}, nil
}

// manifest returns what a checkpoint holds without its sidecars.
func (r *reading) manifest(ctx context.Context, c checkpoint) (content, error) {
	parts := make([]content, len(c.files))
	err := parallel.Each(ctx, len(parts), func(ctx context.Context, i int) (err error) {
		file := &c.files[i]
		path := r.folder.Join(file.Name)
		if strings.HasSuffix(file.Name, ".json") {
			parts[i], err = r.jsonFile(ctx, path, &file.Info)
		} else {
			parts[i], err = r.parquetFile(ctx, path, file.Info)
		}
		return unreadable(path, err)
	})
	return joined(parts), err
}

// sidecar goes by the file's name alone. All lie in one folder, and a full path is stale once the table is moved.
func (l *Log) sidecar(uri string) storage.Path {
	return l.folder.Join(sidecarFolder, path.Base(unescape(uri)))
}

// checkWhole finds what damage it can in a checkpoint whose files could all be read.
func (c *content) checkWhole() error {
	var adds int
	var hasProtocol, hasMetadata bool
	for i := range c.actions {
		a := &c.actions[i]
		hasProtocol, hasMetadata = hasProtocol || a.Protocol != nil, hasMetadata || a.Metadata != nil
		if a.Add != nil {
			adds++
		}
	}
	if !hasProtocol || !hasMetadata {
		return errors.New("it lacks the table's protocol or its metadata")
	}
	if said, err := strconv.Atoi(c.tags["numOfAddFiles"]); err == nil && adds < said {
		return fmt.Errorf("it has %d of its %d files", adds, said)
	}
	return nil
}

// parquetSource is how checkpoints are read and written, whatever the session has set for its data.
func (l *Log) parquetSource() (format.Source, error) {
	settings, err := conf.Settings{}.With(conf.MemoryLimit.Name, l.source.Settings.Text(conf.MemoryLimit.Name))
	if err != nil {
		return format.Source{}, err
	}
	return format.NewSource(nil, settings, l.source.Logger)
}

func (r *reading) parquetFile(ctx context.Context, path storage.Path, info storage.Info) (content, error) {
	if info.Kind != storage.File {
		return content{}, errNotAFile
	}
	source, err := r.parquetSource()
	if err != nil {
		return content{}, err
	}
	files, err := parquet.New(source)
	if err != nil {
		return content{}, err
	}
	file := format.NewFile(path, info)
	stored, err := files.Infer(ctx, []format.File{file})
	if err != nil {
		return content{}, cmp.Or(errors.Unwrap(err), err) // The caller names the file.
	}
	columns := newColumns(stored)
	account := memory.NewPool(2 * r.most).Open(1)
	defer account.Close()
	const batchRows = 2048
	request := format.Request{BatchSize: batchRows, Workers: 1, Settings: source.Settings, Memory: account}
	for i := range columns.schema {
		request.Columns = append(request.Columns, i)
	}
	splits, err := files.Splits(ctx, columns.schema, file, request)
	for err != nil && len(request.Columns) > columns.others { // A parsed part may have a type that we cannot read.
		columns.readable, columns.refusal = len(request.Columns)-1, err
		request.Columns = request.Columns[:columns.readable]
		splits, err = files.Splits(ctx, columns.schema, file, request)
	}
	if err != nil {
		return content{}, err
	}
	splits = divided(splits)
	parts := make([]content, len(splits))
	err = parallel.Each(ctx, len(splits), func(ctx context.Context, i int) (err error) {
		parts[i], err = r.split(ctx, columns, splits[i])
		return err
	})
	return joined(parts), err
}

// divided cuts up row groups, as most checkpoints have only one.
func divided(splits []format.Split) []format.Split {
	if len(splits) == 1 && splits[0].Divide != nil {
		return splits[0].Divide(runtime.GOMAXPROCS(0))
	}
	return splits
}

func (r *reading) split(ctx context.Context, columns *columns, split format.Split) (_ content, err error) {
	reader, err := split.Open(ctx)
	if err != nil {
		return content{}, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	d := rowDecoder{decoder: decoders.Get().(*decoder), columns: columns, reader: reader}
	defer d.release()
	for {
		rows, err := reader.Next()
		if err != nil || rows == 0 {
			return d.content, err
		}
		if err := cmp.Or(d.batch(rows), ctx.Err()); err != nil {
			return content{}, err
		}
		// Empty rows are charged too, or a small file could claim enough of them to take hours.
		if err := r.charge(d.bytes + int64(rows)); err != nil {
			return content{}, err
		}
		d.bytes = 0
	}
}

// columns is what is read of a checkpoint's file: add, remove, the other actions, and then the parsed parts of add.
type columns struct {
	schema            types.Schema
	others            int  // where they end
	partitions, stats int  // the places of the parsed parts, or -1
	hasAdds           bool // whether the file has the paths of add

	readable int   // how many of them the reader has
	refusal  error // why it has no more
}

func newColumns(stored types.Schema) *columns {
	// Longs take the integers of any width.
	c := &columns{schema: types.Schema{field("add", addType(types.LongType)), field("remove", removeType(types.LongType))}}
	var parsed types.Schema
	for _, f := range stored {
		switch {
		case f.Type.Kind() != types.KindStruct:
		case f.Name == "add":
			parsed = f.Type.Fields()
		case slices.Contains([]string{"protocol", "metaData", "txn", "domainMetadata", "sidecar", "checkpointMetadata"}, f.Name):
			c.schema = append(c.schema, f)
		}
	}
	c.others = len(c.schema)
	c.hasAdds = slices.ContainsFunc(parsed, func(f types.Field) bool { return strings.EqualFold(f.Name, "path") })
	place := func(name string) int {
		i := slices.IndexFunc(parsed, func(f types.Field) bool { return f.Name == name && f.Type.Kind() == types.KindStruct })
		if i < 0 {
			return -1
		}
		c.schema = append(c.schema, field("add", types.StructType(parsed[i])))
		return len(c.schema) - 1
	}
	c.partitions = place(parsedPartitions)
	c.stats = place(parsedStats)
	c.readable = len(c.schema)
	return c
}
