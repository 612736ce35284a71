package files

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// table is a set of files. Its schema is fixed, and its files are listed again for each use.
type table struct {
	Source
	name   string
	kind   string // the format's name
	finder *finder
	format Format
	schema types.Schema

	mu     sync.Mutex
	latest *snapshot
}

// snapshot is a table at one listing of its files. What is worked out from it lasts until a file changes.
type snapshot struct {
	listing []found
	files   []File
	keys    []string
	data    types.Schema // the columns that come from inside the files
	// Each column of the table has either a place in data, or a value for each file.
	places []int
	values []*vector.Vector

	stats *format.Stats // guarded by table.mu
}

// Open finds the files of spec and their schema.
func Open(ctx context.Context, spec format.Spec, settings conf.Settings, newFormat NewFormat) (format.Described, error) {
	source, err := newSource(spec.Options, settings, spec.Logger)
	if err != nil {
		return nil, err
	}
	t := &table{Source: source}
	if t.finder, err = newFinder(sandbox.Of(settings), spec.Paths, t.Options); err != nil {
		return nil, err
	}
	t.kind = strings.ToLower(spec.Format)
	t.name = t.kind + " " + cmp.Or(strings.Join(spec.Paths, ", "), t.Options.String("path", ""))
	t.Options.Allow("compression", "maxRecordsPerFile", "partitionOverwriteMode") // a table's options serve its writes too
	if t.format, err = newFormat(t.Source); err != nil {
		return nil, err
	}
	if err := t.Options.Finish("reading " + t.kind); err != nil {
		return nil, err
	}
	listing, err := t.finder.list(ctx, nil)
	if err != nil {
		return nil, err
	}
	parts, err := discover(listing, t.finder.recursive, t.Logger)
	if err != nil {
		return nil, err
	}
	if t.schema, err = t.resolveSchema(ctx, spec.Schema, parts); err != nil {
		return nil, err
	}
	if t.latest, err = t.newSnapshot(ctx, listing, parts); err != nil {
		return nil, err
	}
	return t, nil
}

// SameName returns the test of whether two column names are one under the settings.
func SameName(settings conf.Settings) func(a, b string) bool {
	if conf.CaseSensitive.Get(settings) {
		return func(a, b string) bool { return a == b }
	}
	return strings.EqualFold
}

// resolveSchema returns the files' columns followed by the partition keys, all nullable.
func (t *table) resolveSchema(ctx context.Context, given types.Schema, parts partitions) (types.Schema, error) {
	same := SameName(t.Settings)
	index := func(schema types.Schema, name string) int {
		return slices.IndexFunc(schema, func(f types.Field) bool { return same(f.Name, name) })
	}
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
		if i := index(given, key); i >= 0 {
			field = given[i]
		} else {
			field.Type = inferPartitionType(ctx, parts.values[k], t.Settings)
		}
		if i := index(schema, key); i >= 0 {
			schema[i] = field
		} else {
			schema = append(schema, field)
		}
	}
	if err := checkDistinct(schema, t.name, t.Settings); err != nil {
		return nil, err
	}
	return cast.Nullable(types.StructType(schema...)).Fields(), nil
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

func (t *table) String() string       { return t.name }
func (t *table) Schema() types.Schema { return t.schema }

// current lists the files.
func (t *table) current(ctx context.Context) (*snapshot, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	listing, err := t.finder.list(ctx, t.latest.listing)
	if err != nil {
		return nil, err
	}
	if slices.Equal(listing, t.latest.listing) {
		return t.latest, nil
	}
	parts, err := discover(listing, t.finder.recursive, t.Logger)
	if err != nil {
		return nil, err
	}
	s, err := t.newSnapshot(ctx, listing, parts)
	if err == nil {
		t.latest = s
	}
	return s, err
}

func (t *table) newSnapshot(ctx context.Context, listing []found, parts partitions) (*snapshot, error) {
	s := &snapshot{listing: listing, files: parts.files, keys: parts.keys, places: make([]int, len(t.schema)), values: make([]*vector.Vector, len(t.schema))}
	same := SameName(t.Settings)
	for i, f := range t.schema {
		k := slices.IndexFunc(parts.keys, func(key string) bool { return same(f.Name, key) })
		if k < 0 {
			s.places[i], s.data = len(s.data), append(s.data, f)
			continue
		}
		s.values[i] = vector.New(f.Type)
		var value *vector.Vector
		for n, text := range parts.values[k] {
			if n == 0 || text != parts.values[k][n-1] {
				var err error
				if value, err = partitionValue(ctx, text, f.Type, t.Settings); err != nil {
					return nil, types.Errorf("INVALID_PARTITION_VALUE", "%q in the path %s is no %s, the type of `%s`: %w",
						text, parts.files[n].Path, f.Type.SQL(), f.Name, err)
				}
			}
			s.values[i].AppendRow(value, 0)
		}
	}
	return s, nil
}

func (t *table) Stats(ctx context.Context) (format.Stats, error) {
	s, err := t.current(ctx)
	if err != nil {
		return format.Stats{}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.stats == nil {
		data, err := t.format.Stats(ctx, s.data, s.files)
		if err != nil {
			return format.Stats{}, err
		}
		s.stats = &format.Stats{Rows: data.Rows, Columns: make([]format.ColumnStats, len(t.schema))}
		for i, values := range s.values {
			if values != nil {
				s.stats.Columns[i] = partitionStats(values)
			} else if data.Columns != nil {
				s.stats.Columns[i] = data.Columns[s.places[i]]
			}
		}
	}
	return *s.stats, nil
}

func partitionStats(values *vector.Vector) format.ColumnStats {
	rows := slices.DeleteFunc(slices.Clone(vector.Sequence(values.Len)), func(i int32) bool { return values.IsNull(int(i)) })
	if len(rows) == 0 {
		return format.ColumnStats{}
	}
	order := func(i, j int32) int { return vector.Compare(values, int(i), values, int(j)) }
	slices.SortFunc(rows, order)
	rows = slices.CompactFunc(rows, func(i, j int32) bool { return order(i, j) == 0 })
	return format.ColumnStats{Min: values.Row(int(rows[0])), Max: values.Row(int(rows[len(rows)-1])), Distinct: int64(len(rows))}
}

func (t *table) Splits(ctx context.Context, request format.Request) ([]format.Split, error) {
	s, err := t.current(ctx)
	if err != nil {
		return nil, err
	}
	// The format hears only of the columns that lie in the files. One past the schema is _metadata.
	inFile := func(column int) bool { return column < len(t.schema) && s.values[column] == nil }
	scan := &scan{table: t, snapshot: s, columns: request.Columns, inner: make([]int, len(request.Columns))}
	inner := request
	inner.Columns, inner.Ranges = nil, nil
	for i, column := range request.Columns {
		if scan.inner[i] = -1; inFile(column) {
			scan.inner[i], inner.Columns = len(inner.Columns), append(inner.Columns, s.places[column])
		}
	}
	var byFolder []format.Range
	for _, r := range request.Ranges {
		if inFile(r.Column) {
			r.Column = s.places[r.Column]
			inner.Ranges = append(inner.Ranges, r)
		} else if r.Column < len(t.schema) {
			byFolder = append(byFolder, r)
		}
	}
	var splits []format.Split
	for n, file := range s.files {
		if slices.ContainsFunc(byFolder, func(r format.Range) bool { return outside(s.values[r.Column], n, r) }) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pieces, err := t.format.Splits(s.data, file, inner)
		if refusal, ok := errors.AsType[*types.Error](err); ok && strings.HasPrefix(refusal.Class, "UNSUPPORTED_FEATURE.") {
			return nil, err // it is about the query, not the file
		} else if err != nil {
			return nil, Failed(file.Path, err)
		}
		for _, piece := range pieces {
			splits = append(splits, &split{scan: scan, piece: piece, file: n})
		}
	}
	return splits, nil
}

func outside(values *vector.Vector, i int, r format.Range) bool {
	return values.IsNull(i) || r.Min != nil && vector.Compare(values, i, r.Min, 0) < 0 || r.Max != nil && vector.Compare(values, i, r.Max, 0) > 0
}

// CheckTypes refuses the first column of a user's schema that holds a type for which supported is false.
func CheckTypes(formatName string, schema types.Schema, supported func(types.DataType) bool) error {
	for _, f := range schema {
		for t := range f.Type.Walk() {
			if !supported(t) {
				return types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "%s files cannot hold the column `%s` of type %s", formatName, f.Name, f.Type.SQL())
			}
		}
	}
	return nil
}
