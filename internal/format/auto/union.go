package auto

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// union reads files that state their own schemas as one table, which has the columns of them all.
// A column whose type differs from the table's is read as it is stored, and then converted.
type union struct {
	format.Format
	settings conf.Settings

	mu      sync.Mutex
	stored  map[string]*stored          // the latest, by path
	layouts map[types.DataType]*columns // by their struct, so that files of one schema share it
	// everywhere has the columns that no file with rows lacked when the table was opened.
	everywhere map[string]bool
}

// indexedUnion is a union of a [format.RowIndexed].
type indexedUnion struct{ *union }

func (indexedUnion) IndexesRows() {}

// stored is what one version of a file holds.
type stored struct {
	*columns
	file    format.File
	hasRows bool
}

// columns is a schema in which a name is found quickly.
type columns struct {
	schema types.Schema
	places map[string]int // by [union.key]
}

func openUnion(open format.NewFormat, source format.Source) (format.Format, error) {
	inner, err := open(source)
	if err != nil {
		return nil, err
	}
	u := &union{Format: inner, settings: source.Settings, stored: map[string]*stored{}, layouts: map[types.DataType]*columns{}}
	if _, ok := inner.(format.RowIndexed); ok {
		return indexedUnion{u}, nil
	}
	return u, nil
}

// key is equal for names of the same column.
func (u *union) key(name string) string {
	if conf.CaseSensitive.Get(u.settings) {
		return name
	}
	return strings.ToLower(name)
}

func (u *union) describe(ctx context.Context, file format.File) (*stored, error) {
	u.mu.Lock()
	s := u.stored[file.Path]
	u.mu.Unlock()
	if s != nil && s.file.Same(file) {
		return s, nil
	}
	schema, err := u.Format.Infer(ctx, []format.File{file})
	if err != nil {
		return nil, err
	}
	s = &stored{file: file}
	if s.hasRows, err = u.hasRows(ctx, file); err != nil {
		return nil, format.Failed(file.Path, err)
	}
	row := types.StructType(schema...)
	u.mu.Lock()
	defer u.mu.Unlock()
	if s.columns = u.layouts[row]; s.columns == nil {
		s.columns = &columns{schema, make(map[string]int, len(schema))}
		for i, f := range schema {
			s.places[u.key(f.Name)] = i
		}
		u.layouts[row] = s.columns
	}
	u.stored[file.Path] = s
	return s, nil
}

func (u *union) hasRows(ctx context.Context, file format.File) (bool, error) {
	if _, ok := u.Format.(format.RowIndexed); ok {
		splits, err := u.Format.Splits(ctx, nil, file, format.Request{Settings: u.settings})
		return len(splits) > 0, err
	}
	stats, err := u.Stats(ctx, nil, []format.File{file})
	return stats.Rows > 0, err
}

// Infer gives each column the type that holds its values in all files. Files without rows
// count only if all are so, and a file in which a column is all NULL has no say in its type.
func (u *union) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	files, err := format.GatherFiles(ctx, list, format.Metadata, func(ctx context.Context, i int) (*stored, error) {
		return u.describe(ctx, list[i])
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(files, func(s *stored) bool { return s.hasRows }) {
		files = slices.DeleteFunc(files, func(s *stored) bool { return !s.hasRows })
	}
	schema, disputed, everywhere := u.collect(files)
	for i, f := range schema {
		if !disputed[i] {
			continue
		}
		if schema[i].Type, err = u.commonType(ctx, f, files); err != nil {
			return nil, err
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.everywhere == nil {
		u.everywhere = everywhere
	}
	return schema, nil
}

// collect returns each column as the first file has it, whether others have another type, and the names that all have.
func (u *union) collect(files []*stored) (schema types.Schema, disputed []bool, everywhere map[string]bool) {
	places, seen, counts := map[string]int{}, map[*columns]bool{}, map[string]int{}
	for _, s := range files {
		if seen[s.columns] {
			continue
		}
		seen[s.columns] = true
		known := len(schema)
		for _, f := range s.schema {
			i, ok := places[u.key(f.Name)]
			if !ok || i >= known { // Two of one name in a file stay two, for the table to refuse.
				i = len(schema)
				places[u.key(f.Name)], schema, disputed = i, append(schema, f), append(disputed, false)
			}
			disputed[i] = disputed[i] || f.Type != schema[i].Type
			counts[schema[i].Name]++
		}
	}
	everywhere = map[string]bool{}
	for name, n := range counts {
		everywhere[name] = n == len(seen)
	}
	return schema, disputed, everywhere
}

// commonType widens a column's types. One that fits no other is left for the queries that read it to fail on.
func (u *union) commonType(ctx context.Context, column types.Field, files []*stored) (types.DataType, error) {
	common, counted := types.NullType, map[types.DataType]bool{}
	for _, s := range files {
		i, ok := s.places[u.key(column.Name)]
		if !ok || counted[s.schema[i].Type] {
			continue
		}
		t := u.typeOfValues(ctx, s, i)
		counted[s.schema[i].Type] = t == s.schema[i].Type
		if wider, ok := u.widen(common, t); ok {
			common = wider
		}
	}
	if common == types.NullType {
		common = column.Type
	}
	return common, ctx.Err()
}

// typeOfValues returns a column's type, with VOID for it or for each part of it that has no value in the file. Writers
// give those any type. It reads no further than it must, and a column that cannot be read keeps its type.
func (u *union) typeOfValues(ctx context.Context, s *stored, column int) types.DataType {
	declared, seen := cast.Nullable(s.schema[column].Type), types.NullType
	request := format.Request{Columns: []int{column}, BatchSize: 1024, Workers: 1, Settings: u.settings}
	splits, err := u.Format.Splits(ctx, s.schema, s.file, request)
	for i := 0; i < len(splits) && err == nil && seen != declared; i++ {
		seen, err = u.addValues(ctx, splits[i], seen, declared)
	}
	if err != nil || seen == declared {
		return s.schema[column].Type
	}
	return seen
}

// addValues widens seen by the values of a split's one column, until it is the declared type.
func (u *union) addValues(ctx context.Context, split format.Split, seen, declared types.DataType) (_ types.DataType, err error) {
	r, err := split.Open(ctx)
	if err != nil {
		return seen, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for seen != declared && ctx.Err() == nil {
		if rows, err := r.Next(); rows == 0 {
			return seen, err
		}
		v, err := r.Column(0, nil)
		if err != nil {
			return seen, err
		}
		seen, _ = u.widen(seen, typeOfRows(v)) // Both are the declared type but for parts that are VOID.
	}
	return seen, ctx.Err()
}

// InEveryFile implements [format.Merging].
func (u *union) InEveryFile(column string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.everywhere[column]
}

func (u *union) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	s, err := u.describe(ctx, file)
	if err != nil { // The file may yet be read with a schema that the user has given.
		return u.Format.Splits(ctx, schema, file, request)
	}
	if !s.hasRows {
		return nil, nil
	}
	request.Ranges = slices.DeleteFunc(slices.Clone(request.Ranges), func(r format.Range) bool {
		return !u.isStoredAs(s.typeOf(u, schema[r.Column]), schema[r.Column].Type, r.Path)
	})
	asStored, converters := slices.Clip(schema), make([]converter, len(request.Columns))
	request.Columns, request.Parts = slices.Clone(request.Columns), slices.Clone(request.Parts)
	for i, column := range request.Columns {
		wanted, path := schema[column], request.Part(i).Path
		from, to := s.typeOf(u, wanted), wanted.Type
		if u.isStoredAs(from, to, path) {
			continue
		}
		if !u.holds(to, from) && !u.holds(to, u.typeOfValues(ctx, s, s.places[u.key(wanted.Name)])) {
			continue // The format reads it so, or says why not.
		}
		// The column as it is stored gets a place of its own, as other parts of it may need no conversion.
		wanted.Type = from
		request.Columns[i], asStored = len(asStored), append(asStored, wanted)
		if request.Parts != nil {
			request.Parts[i] = format.Part{}
		}
		converters[i] = thenField(u.newConverter(wanted.Name, from, to), path)
	}
	splits, err := u.Format.Splits(ctx, asStored, file, request)
	if !slices.ContainsFunc(converters, func(c converter) bool { return c != nil }) {
		return splits, err
	}
	for k, split := range splits {
		splits[k] = converted(split, converters)
	}
	return splits, err
}

// ReadsParts passes on the answer of the files' format.
func (u *union) ReadsParts() bool { return format.ReadsParts(u.Format) }

// typeOf returns the type that the file has for a column, or the table's if it lacks the column.
func (s *stored) typeOf(u *union, column types.Field) types.DataType {
	if place, ok := s.places[u.key(column.Name)]; ok {
		return s.schema[place].Type
	}
	return column.Type
}

// isStoredAs reports whether the field at a path of the table's type is the same in a file's, or is missing there.
func (u *union) isStoredAs(stored, wanted types.DataType, path []int) bool {
	if stored == wanted || len(path) == 0 || stored.Kind() != types.KindStruct {
		return stored == wanted
	}
	field := wanted.Field(path[0])
	for i := range stored.NumFields() {
		if kid := stored.Field(i); u.key(kid.Name) == u.key(field.Name) {
			return u.isStoredAs(kid.Type, field.Type, path[1:])
		}
	}
	return true
}

// thenField returns a converter that goes on to the field at a path of the structs that first gives.
func thenField(first converter, path []int) converter {
	if len(path) == 0 {
		return first
	}
	return thenField(func(v *vector.Vector) (*vector.Vector, error) {
		structs, err := first(v)
		if err != nil {
			return nil, err
		}
		field := vector.New(structs.Type.Field(path[0]).Type)
		field.Gather(structs.Kids[path[0]], nil)
		for row, null := range structs.Nulls {
			if null {
				field.Const = false
				field.SetNull(row)
			}
		}
		return field, nil
	}, path[1:])
}

// converted returns a split of stored types as one of the table's.
func converted(stored format.Split, converters []converter) format.Split {
	split := stored
	split.Open = func(ctx context.Context) (format.Reader, error) {
		r, err := stored.Open(ctx)
		if err != nil {
			return nil, err
		}
		return &converting{Reader: r, converters: converters}, nil
	}
	split.Facts = func(i int) format.Facts {
		if converters[i] != nil || stored.Facts == nil {
			return format.Facts{}
		}
		return stored.Facts(i)
	}
	if stored.Divide != nil {
		split.Divide = func(n int) []format.Split {
			pieces := stored.Divide(n)
			for k, piece := range pieces {
				pieces[k] = converted(piece, converters)
			}
			return pieces
		}
	}
	return split
}

// converting is a reader of stored types that gives those of the table.
type converting struct {
	format.Reader
	converters []converter // nil for a column that needs none
}

func (r *converting) Column(i int, sel []int32) (*vector.Vector, error) {
	if r.converters[i] == nil {
		return r.Reader.Column(i, sel)
	}
	v, err := r.Reader.Column(i, nil) // A row that is left out could hold anything, and fail its conversion.
	if err != nil {
		return nil, err
	}
	var flat *vector.Vector
	return r.converters[i](v.Flat(&flat))
}

func (r *converting) BufferedBytes() int64 { return format.BufferedBytes(r.Reader) }
