package delta

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// logSettings are those under which values become text for the log, so that it does not depend on the session.
var logSettings, _ = conf.Settings{}.With(conf.TimeZone.Name, "UTC")

// ourFile matches the names that we give to data files.
var ourFile = regexp.MustCompile(`^part-[0-9a-f-]{36}-gosql\.`)

// changeType is the column that the files of the feed have after the table's own.
var changeType = meta.Field{Field: meta.FeedColumns[0], PhysicalName: meta.FeedColumns[0].Name}

// newFiles are the files that one transaction has made. They lie under their final names from the start, and no
// reader knows of them before a commit.
type newFiles struct {
	root       storage.Path
	definition *meta.Definition
	hadRoot    bool // the table's folder was there before

	mu  sync.Mutex
	all []*newFile
}

// newFile is the part that a writer makes.
type newFile struct {
	storage.Writer
	definition *meta.Definition
	name       string // within the table
	partition  []string
	isFeed     bool

	size, rows int64
	stats      string
	finished   time.Time // zero until it is
}

func (f *newFile) Output() storage.Writer { return f.Writer }

// layout says how rows with the table's columns become data files, or with a change type too, files of the feed.
func (n *newFiles) layout(source format.Source, maxRows int64, isFeed bool) (_ *rolling.Files, err error) {
	d := n.definition
	files := &rolling.Files{Folder: n.root, Keys: d.Partitions(), Settings: logSettings, MaxRows: maxRows}
	fields, columns, prefix := d.Fields, d.Physical(), "part-"
	if isFeed {
		fields, columns, prefix = append(slices.Clip(fields), changeType), append(columns, changeType.Field), "cdc-"
	}
	var stored types.Schema
	var storedFields []meta.Field
	for i, c := range columns {
		c.Type = cast.Nullable(cast.WithoutLengths(c.Type))
		files.Schema = append(files.Schema, c)
		if !slices.Contains(files.Keys, i) && c.Type != types.NullType {
			files.Data, stored, storedFields = append(files.Data, i), append(stored, c), append(storedFields, fields[i])
		}
	}
	if stored == nil {
		return nil, types.Errorf("DELTA_CANNOT_WRITE_EMPTY_SCHEMA.TABLE_ALL_VOID_COLUMNS",
			"the columns are all VOID or partition columns, which leaves none for the files")
	}
	logged := parquet.Logged{Summarizes: indexedLeaves(d, storedFields)}
	if d.Mapping() != meta.MapNone {
		logged.IDs = appendFieldIDs(nil, storedFields, true)
	}
	files.Encoding, err = parquet.NewLoggedEncoding(source, stored, logged)
	files.Create = func(ctx context.Context, partition []string) (rolling.File, error) {
		name := path.Join(table.PartitionFolder(partitionKeys(d), partition), prefix+uuid.NewString()+"-gosql"+files.Encoding.Ending)
		if isFeed {
			name = path.Join("_change_data", name)
		}
		f := &newFile{definition: d, name: name, partition: partition, isFeed: isFeed}
		return f, n.create(ctx, f)
	}
	return files, err
}

// appendFieldIDs adds the ids in the order of [parquet.Logged]. Elements, keys and values have none.
func appendFieldIDs(ids []int32, fields []meta.Field, ofStruct bool) []int32 {
	for _, f := range fields {
		if ofStruct {
			ids = append(ids, f.ID)
		}
		ids = appendFieldIDs(ids, f.Parts, f.Type.Kind() == types.KindStruct)
	}
	return ids
}

// partitionKeys returns the physical names of the partition columns.
func partitionKeys(d *meta.Definition) (keys []string) {
	for _, i := range d.Partitions() {
		keys = append(keys, d.Fields[i].PhysicalName)
	}
	return keys
}

func (n *newFiles) create(ctx context.Context, f *newFile) (err error) {
	const attempts = 3 // Others may delete a folder for as long as it is empty.
	at := n.root.Join(f.name)
	f.Writer, err = at.Create(ctx, storage.Usual)
	for i := 0; i < attempts && errors.Is(err, fs.ErrNotExist) && n.root.HasFolders(); i++ {
		if err = at.Parent().MakeFolders(ctx); err == nil {
			f.Writer, err = at.Create(ctx, storage.Usual)
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.all = append(n.all, f) // Even a call that failed may have left something.
	if err != nil {
		f.Writer = nil
	}
	return err
}

// folders returns those that the files lie in, up to the table's own, with each after those within it.
func (n *newFiles) folders() []storage.Path {
	names := map[string]bool{}
	for _, f := range n.all {
		for folder := path.Dir(f.name); !names[folder]; folder = path.Dir(folder) {
			names[folder] = true
		}
	}
	var folders []storage.Path
	for name := range names {
		folders = append(folders, n.root.Join(name))
	}
	slices.SortFunc(folders, func(a, b storage.Path) int { return strings.Compare(b.Name, a.Name) })
	return folders
}

// sync makes the names of the files outlast a power cut.
func (n *newFiles) sync(ctx context.Context) error {
	if !n.root.HasFolders() || n.root.IsRemote() { // A server sees to that itself.
		return nil
	}
	for _, folder := range n.folders() {
		if err := folder.SyncFolder(ctx); err != nil {
			return rolling.Failed(n.root, err)
		}
	}
	return nil
}

// keep leaves the files for good, since a commit may name them.
func (n *newFiles) keep() { n.all = nil }

// discard deletes the files, and the folders that are empty then. What it cannot delete is left to VACUUM.
func (n *newFiles) discard(ctx context.Context) {
	n.mu.Lock()
	defer n.mu.Unlock()
	ctx, cancel := n.root.Linger(ctx)
	defer cancel()
	_ = storage.Each(ctx, n.root, n.all, func(ctx context.Context, f *newFile) error {
		if f.Writer != nil && f.finished.IsZero() {
			_ = f.Abort()
		} else {
			_ = n.root.Join(f.name).Delete(ctx)
		}
		return nil
	})
	if !n.root.HasFolders() {
		return
	}
	for _, folder := range n.folders() {
		if folder == n.root && n.hadRoot {
			continue
		}
		if info, err := folder.Lstat(ctx); err == nil && info.Kind == storage.Folder { // A link would be deleted, full or not.
			_ = folder.Delete(ctx)
		}
	}
}

func (f *newFile) Partition() []string { return f.partition }

func (f *newFile) Write(p []byte) (int, error) {
	f.size += int64(len(p))
	return f.Writer.Write(p)
}

func (f *newFile) Finish(ctx context.Context, encoder format.Encoder) (err error) {
	var leaves []parquet.Summary
	f.rows, leaves = parquet.Summarize(encoder)
	if f.stats, err = encodeStats(f.definition, f.rows, leaves); err != nil {
		return err
	}
	if err := f.Writer.Finish(ctx); err != nil {
		return err
	}
	f.finished = time.Now()
	return nil
}

// action returns what makes the file part of the table, or of its feed.
func (f *newFile) action(dataChange bool) txlog.Action {
	values := txlog.PartitionValues{}
	for k, i := range f.definition.Partitions() {
		column := &f.definition.Fields[i]
		values[column.PhysicalName] = serializePartition(f.partition[k], column.Type)
	}
	if f.isFeed {
		return txlog.Action{CDC: &txlog.CDC{Path: txlog.URI(f.name), PartitionValues: values, Size: f.size}}
	}
	return txlog.Action{Add: &txlog.Add{
		Path: txlog.URI(f.name), PartitionValues: values, Size: f.size, ModificationTime: f.finished.UnixMilli(),
		DataChange: dataChange, Stats: f.stats,
	}}
}

// serializePartition turns a [table.PartitionValue] into the log's. A TIMESTAMP there says that it is in UTC.
func serializePartition(value string, t types.DataType) *string {
	const digits = 6
	switch {
	case value == table.NullPartition:
		return nil
	case t != types.TimestampType && t != types.TimestampNTZType:
		return &value
	}
	seconds, fraction, _ := strings.Cut(value, ".")
	value = seconds + "." + fraction + strings.Repeat("0", digits-len(fraction))
	if t == types.TimestampType {
		value = strings.Replace(value, " ", "T", 1) + "Z"
	}
	return &value
}
