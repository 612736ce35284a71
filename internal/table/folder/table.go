// Package folder is the tables that are plain files: one file, a folder in Spark's layout, or what globs match.
// Their snapshot is one listing. It is not offered to users and may change.
package folder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// Table is a set of files. Its schema is fixed, and its files are listed again for each statement.
type Table struct {
	source format.Source
	name   string
	kind   string // the format's name
	finder *finder
	key    string // the finder's
	format format.Format
	schema types.Schema
	// partitionBy is known only for a table from [OpenOwned]. The files of any other tell it.
	partitionBy []string
	latest      atomic.Pointer[Snapshot] // nil until the files have been listed
	commits     func() []*atomic.Int64   // starts to watch the paths at its first call
}

// Open finds the files of spec and their schema. Its format must be one of [formats.Names].
func Open(ctx context.Context, spec table.Spec, settings conf.Settings) (*Table, error) {
	var err error
	if strings.EqualFold(spec.Format, auto.Name) {
		if spec, _, err = Detect(ctx, spec, settings); err != nil {
			return nil, err
		}
	}
	source, err := format.NewSource(spec.Options, settings, spec.Logger)
	if err != nil {
		return nil, err
	}
	finder, err := newFinder(spec.Paths, source)
	if err != nil {
		return nil, err
	}
	t, err := newTable(spec.Format, pathsOf(spec, source), source, finder)
	if err != nil {
		return nil, err
	}
	listed, err := finder.list(ctx, nil)
	if err != nil {
		return nil, err
	}
	parts, err := discover(listed.files, finder.recursive, source.Logger)
	if err != nil {
		return nil, err
	}
	if t.schema, err = t.resolveSchema(ctx, spec.Schema, parts); err != nil {
		return nil, err
	}
	if _, err := t.newSnapshot(ctx, listed, parts); err != nil {
		return nil, err
	}
	return t, nil
}

// OpenOwned returns the table of a folder of Parquet files that only we write, with the columns' very names.
// It touches no storage.
func OpenOwned(path storage.Path, schema types.Schema, partitionBy []string) (*Table, error) {
	source, err := ownedSource(conf.Settings{}, nil)
	if err != nil {
		return nil, err
	}
	t, err := newTable("parquet", path.String(), source, &finder{paths: []storage.Path{path}})
	if err != nil {
		return nil, err
	}
	t.schema, t.partitionBy = nullable(schema), partitionBy
	return t, t.format.Check(t.schema[:len(schema)-len(partitionBy)])
}

// ownedSource fixes the zone, or the folders of timestamps would mean one thing to this session and another to the next.
func ownedSource(settings conf.Settings, options map[string]string) (format.Source, error) {
	settings, err := settings.With(conf.CaseSensitive.Name, "true")
	if err != nil {
		return format.Source{}, err
	}
	all := map[string]string{}
	maps.Copy(all, options)
	all["timezone"] = "UTC"
	return format.NewSource(all, settings, nil)
}

func newTable(formatName, paths string, source format.Source, finder *finder) (_ *Table, err error) {
	t := &Table{source: source, kind: strings.ToLower(formatName), finder: finder}
	t.name, t.key, t.commits = t.kind+" "+paths, finder.key(), sync.OnceValue(finder.watch)
	source.Options.Allow("compression", "maxRecordsPerFile", "partitionOverwriteMode") // They serve its writes.
	entry, _ := formats.Lookup(t.kind)
	if t.format, err = entry.Read(source); err != nil {
		return nil, err
	}
	return t, source.Options.Finish("reading " + t.kind)
}

// pathsOf returns a spec's paths as the user wrote them.
func pathsOf(spec table.Spec, source format.Source) string {
	return cmp.Or(strings.Join(spec.Paths, ", "), source.Options.String("path", ""))
}

// Detect returns spec with the format that its first file has, and with the options that make that format lose
// nothing. It also returns the files.
func Detect(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Spec, []format.File, error) {
	source, err := format.NewSource(spec.Options, settings, nil)
	if err != nil {
		return spec, nil, err
	}
	finder, err := newFinder(spec.Paths, source)
	if err != nil {
		return spec, nil, err
	}
	listed, err := finder.list(ctx, nil)
	if err != nil {
		return spec, nil, err
	}
	parts, err := discover(listed.files, finder.recursive, source.Logger)
	if err != nil {
		return spec, nil, err
	}
	if !slices.ContainsFunc(parts.files, func(f format.File) bool { return f.Size > 0 }) {
		return spec, nil, types.Errorf("UNABLE_TO_INFER_SCHEMA", "%s is empty", pathsOf(spec, source))
	}
	spec.Format, spec.Options, err = auto.Find(ctx, parts.files, spec.Options)
	return spec, parts.files, err
}

// resolveSchema returns the files' columns followed by the partition keys, all nullable.
func (t *Table) resolveSchema(ctx context.Context, given types.Schema, parts partitions) (types.Schema, error) {
	same := format.SameName(t.source.Settings)
	schema := slices.DeleteFunc(slices.Clone(given), func(f types.Field) bool {
		return slices.ContainsFunc(parts.keys, func(key string) bool { return same(f.Name, key) })
	})
	var err error
	if given == nil {
		schema, err = t.format.Infer(ctx, parts.files)
	} else {
		err = t.format.Check(schema)
	}
	if err != nil {
		return nil, err
	}
	schema = slices.Clone(schema)
	for k, key := range parts.keys {
		field := types.Field{Name: key}
		if i := indexOf(given, key, t.source.Settings); i >= 0 {
			field = given[i]
		} else {
			field.Type = inferPartitionType(ctx, parts.values[k], t.source.Settings)
		}
		if i := indexOf(schema, key, t.source.Settings); i >= 0 {
			schema[i] = field
		} else {
			schema = append(schema, field)
		}
	}
	return nullable(schema), checkDistinct(schema, t.name, t.source.Settings)
}

func nullable(schema types.Schema) types.Schema {
	return cast.Nullable(types.StructType(schema...)).Fields()
}

// indexOf returns the place of the field with a name, or -1.
func indexOf(schema types.Schema, name string, settings conf.Settings) int {
	same := format.SameName(settings)
	return slices.IndexFunc(schema, func(f types.Field) bool { return same(f.Name, name) })
}

func checkDistinct(schema types.Schema, owner string, settings conf.Settings) error {
	seen := make(map[string]bool, len(schema))
	for _, f := range schema {
		key := f.Name
		if !conf.CaseSensitive.Get(settings) {
			key = strings.ToLower(key)
		}
		if seen[key] {
			return types.Errorf("COLUMN_ALREADY_EXISTS", "%s has two columns named `%s`", owner, f.Name)
		}
		seen[key] = true
	}
	return nil
}

func (t *Table) String() string       { return t.name }
func (t *Table) Schema() types.Schema { return t.schema }

type listingKey string

// Snapshot lists the files, unless the statement has done so for another table of the same paths.
// Nothing keeps a write from deleting them afterwards, and the scan then fails.
func (t *Table) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	latest := t.latest.Load()
	listed, err := table.Share(scope, listingKey(t.key), func() (*listing, error) {
		if latest == nil {
			return t.finder.list(ctx, nil)
		}
		return t.finder.list(ctx, latest.listing)
	})
	if err != nil {
		return nil, err
	}
	if latest != nil && listed.equals(latest.listing) {
		return latest, nil
	}
	parts, err := discover(listed.files, t.finder.recursive, t.source.Logger)
	if err != nil {
		return nil, err
	}
	return t.newSnapshot(ctx, listed, parts)
}
