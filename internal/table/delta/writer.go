package delta

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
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

// newFiles are the files that one transaction has made.
type newFiles struct {
	rolling.Unlogged
	definition *meta.Definition
}

// newFile is the part that a writer makes.
type newFile struct {
	*rolling.Made
	definition *meta.Definition
	isFeed     bool

	rows  int64
	stats string
}

// layout says how rows with the table's columns become data files, or with a change type too, files of the feed.
func (n *newFiles) layout(source format.Source, maxRows int64, isFeed bool) (_ *rolling.Files, err error) {
	d := n.definition
	files := &rolling.Files{Folder: n.Root, Keys: d.Partitions(), Settings: logSettings, MaxRows: maxRows}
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
		made, err := n.Create(ctx, name, partition)
		return &newFile{Made: made, definition: d, isFeed: isFeed}, err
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

func (f *newFile) Finish(ctx context.Context, encoder format.Encoder) (err error) {
	var leaves []parquet.Summary
	f.rows, leaves = parquet.Summarize(encoder)
	if f.stats, err = encodeStats(f.definition, f.rows, leaves); err != nil {
		return err
	}
	return f.Made.Finish(ctx, encoder)
}

// action returns what makes the file part of the table, or of its feed.
func (f *newFile) action(dataChange bool) txlog.Action {
	values := txlog.PartitionValues{}
	for k, i := range f.definition.Partitions() {
		column := &f.definition.Fields[i]
		values[column.PhysicalName] = serializePartition(f.Partition()[k], column.Type)
	}
	if f.isFeed {
		return txlog.Action{CDC: &txlog.CDC{Path: txlog.URI(f.Name), PartitionValues: values, Size: f.Size}}
	}
	return txlog.Action{Add: &txlog.Add{
		Path: txlog.URI(f.Name), PartitionValues: values, Size: f.Size, ModificationTime: f.Finished.UnixMilli(),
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
