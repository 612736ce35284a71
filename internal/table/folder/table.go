// Package folder is the tables that are plain files: one file, a folder in Spark's layout, or what globs match.
// Their snapshot is one listing. It is not offered to users and may change.
package folder

import (
	"context"
	"log/slog"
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
	key    finderKey // the finder's
	format format.Format
	schema types.Schema
	// partitionBy is known only for a table from [OpenOwned]. The files of any other tell it.
	partitionBy []string
	owned       bool
	isGuess     bool // it is good only for the files that it was opened with
	// inFiles has the partition keys that are read from the files, since each of those has the column.
	inFiles []string
	latest  atomic.Pointer[Snapshot] // nil until the files have been listed
	commits func() []*atomic.Int64   // starts to watch the paths at its first call
}

// Open finds the files of spec and their schema. Its format must be one of [formats.Names].
func Open(ctx context.Context, spec table.Spec, settings conf.Settings) (*Table, error) {
	return open(ctx, spec, settings, false)
}

func open(ctx context.Context, spec table.Spec, settings conf.Settings, mayGuess bool) (*Table, error) {
	source, finder, err := newSource(spec, settings)
	if err != nil {
		return nil, err
	}
	source.MayGuess = mayGuess
	t := newTable(source, finder)
	if !source.Lossless { // Its options are judged before any file is looked for.
		if err := t.setFormat(spec.Format, finder.shown); err != nil {
			return nil, err
		}
	}
	listed, parts, err := finder.find(ctx, source.Logger)
	if err != nil {
		return nil, err
	}
	if source.Lossless {
		if err := t.findFormat(ctx, parts.files, finder.shown); err != nil {
			return nil, err
		}
	}
	if t.schema, err = t.resolveSchema(ctx, spec.Schema, parts); err != nil {
		return nil, err
	}
	if _, err := t.newSnapshot(ctx, listed, parts); err != nil {
		return nil, err
	}
	return t, nil
}

func newSource(spec table.Spec, settings conf.Settings) (format.Source, *finder, error) {
	source, err := format.NewSource(spec.Options, settings, spec.Logger)
	if err != nil {
		return source, nil, err
	}
	source.Lossless = strings.EqualFold(spec.Format, auto.Name)
	finder, err := newFinder(spec.Paths, source)
	return source, finder, err
}

// find lists the files for the first time.
func (f *finder) find(ctx context.Context, logger *slog.Logger) (*listing, partitions, error) {
	listed, err := f.glance(ctx)
	if err != nil {
		return nil, partitions{}, err
	}
	parts, err := discover(listed.files, f, logger)
	return listed, parts, err
}

// OpenOwned returns the table of a folder of Parquet files that only we write, with the columns' very names.
// It touches no storage.
func OpenOwned(path storage.Path, schema types.Schema, partitionBy []string) (*Table, error) {
	source, err := ownedSource(conf.Settings{}, nil)
	if err != nil {
		return nil, err
	}
	t := newTable(source, &finder{paths: []storage.Path{path}, most: mostListed(source.Settings)})
	if err := t.setFormat("parquet", path.String()); err != nil {
		return nil, err
	}
	t.schema, t.partitionBy, t.owned = cast.NullableColumns(schema), partitionBy, true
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

func newTable(source format.Source, finder *finder) *Table {
	source.Options.Allow("compression", "maxRecordsPerFile", "partitionOverwriteMode") // They serve its writes.
	return &Table{source: source, finder: finder, key: finder.key(), commits: sync.OnceValue(finder.watch)}
}

func (t *Table) setFormat(name, paths string) (err error) {
	t.kind = strings.ToLower(name)
	t.name = t.kind + " " + paths
	entry, _ := formats.Lookup(t.kind)
	if t.format, err = entry.Read(t.source); err != nil {
		return err
	}
	return t.source.Options.Finish("reading " + t.kind)
}

// findFormat is setFormat for the format that some files turn out to have.
func (t *Table) findFormat(ctx context.Context, files []format.File, paths string) (err error) {
	if t.kind, err = auto.Find(ctx, t.source, files, paths); err != nil {
		return err
	}
	t.name = t.kind + " " + paths
	if t.format, err = auto.Open(ctx, t.kind, t.source, t.withData(files)); err != nil {
		return err
	}
	return t.source.Options.Finish("reading " + t.kind)
}

// withData leaves out the files of no bytes, which a failed or empty export leaves. To a format
// of lines they have no rows anyway, and in a warehouse they are damage.
func (t *Table) withData(files []format.File) []format.File {
	if !slices.ContainsFunc(files, t.passesOver) {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), t.passesOver)
}

func (t *Table) passesOver(file format.File) bool {
	return file.Size == 0 && !t.owned && (t.source.Lossless || t.kind == "parquet" || t.kind == "arrow")
}

// Detect returns spec with the format that opens its files without options, and the files that have data.
// That format is auto, unless they are a dump, whose tables the caller may want to open one by one.
func Detect(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Spec, []format.File, error) {
	spec.Format = auto.Name
	source, finder, err := newSource(spec, settings)
	if err != nil {
		return spec, nil, err
	}
	_, parts, err := finder.find(ctx, source.Logger)
	if err != nil {
		return spec, nil, err
	}
	kind, err := auto.Find(ctx, source, parts.files, finder.shown)
	if kind == "mysqldump" {
		spec.Format = kind
	}
	return spec, newTable(source, finder).withData(parts.files), err
}

// resolveSchema returns the files' columns followed by the partition keys, all nullable.
func (t *Table) resolveSchema(ctx context.Context, given types.Schema, parts partitions) (_ types.Schema, err error) {
	settings := t.source.Settings
	var found types.Schema
	merging, merges := t.format.(format.Merging)
	if given == nil || merges && parts.keys != nil {
		if found, err = t.infer(ctx, parts.files); err != nil {
			return nil, err
		}
	}
	if merges {
		if t.inFiles, err = parts.keysInFiles(merging, found, settings); err != nil {
			return nil, err
		}
	}
	schema := slices.Clone(found)
	if given != nil {
		schema = slices.DeleteFunc(slices.Clone(given), func(f types.Field) bool { return t.keyOf(parts, f.Name) >= 0 })
		if err := t.format.Check(schema); err != nil {
			return nil, err
		}
	}
	for k, key := range parts.keys {
		field := types.Field{Name: key}
		switch i := indexOf(given, key, settings); {
		case slices.Contains(t.inFiles, key):
			continue
		case i >= 0:
			field = given[i]
		case t.source.Lossless:
			field.Type = losslessPartitionType(ctx, parts.values[k], settings)
		default:
			field.Type = inferPartitionType(ctx, parts.values[k], settings)
		}
		if i := indexOf(schema, key, settings); i >= 0 {
			schema[i] = field
		} else {
			schema = append(schema, field)
		}
	}
	return cast.NullableColumns(schema), checkDistinct(schema, t.name, settings)
}

func (t *Table) infer(ctx context.Context, files []format.File) (types.Schema, error) {
	if withData := t.withData(files); len(withData) > 0 { // Otherwise the error names an empty file.
		files = withData
	}
	return t.format.Infer(ctx, files)
}

// keyOf returns the partition key that gives a column its values, or -1 if they lie in the files.
func (t *Table) keyOf(parts partitions, column string) int {
	same := format.SameName(t.source.Settings)
	return slices.IndexFunc(parts.keys, func(key string) bool { return same(column, key) && !slices.Contains(t.inFiles, key) })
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

// IsRemote implements [table.Remote].
func (t *Table) IsRemote() bool { return slices.ContainsFunc(t.finder.paths, storage.Path.IsRemote) }

type listingKey finderKey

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
	if t.isGuess {
		return nil, table.ErrStaleGuess
	}
	parts, err := discover(listed.files, t.finder, t.source.Logger)
	if err != nil {
		return nil, err
	}
	return t.newSnapshot(ctx, listed, parts)
}
