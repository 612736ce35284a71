package folder

import (
	"cmp"
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// partitions is the files of a table, and what their key=value folders say.
type partitions struct {
	files  []format.File
	keys   []string
	values [][]string // for each key, a value for each file
	owner  *logOwner  // of any of the files
	// lacking has, by key, a file that lies in no folder of that key. Only [discoverAll] allows that.
	lacking map[string]string
}

func (p *partitions) add(f found) {
	p.files = append(p.files, f.File)
	p.owner = cmp.Or(p.owner, f.owner)
}

// column returns the value that each file has for a key, as the type of its field.
func (p *partitions) column(ctx context.Context, key int, f types.Field, settings conf.Settings) (*vector.Vector, error) {
	column, texts := vector.New(f.Type), p.values[key]
	var value *vector.Vector
	for n, text := range texts {
		if n == 0 || text != texts[n-1] {
			var err error
			if value, err = partitionValue(ctx, text, f.Type, settings); err != nil {
				return nil, types.Errorf("INVALID_PARTITION_VALUE", "%q in the path %s is no %s, the type of `%s`: %w",
					text, p.files[n].Path, f.Type.SQL(), f.Name, err)
			}
		}
		column.AppendRow(value, 0)
	}
	return column, nil
}

// discover reads the folder names. As in Spark, a table is either the files
// that lie in partition folders or, if none do, those directly in its paths.
func discover(all []found, how *finder, logger *slog.Logger) (partitions, error) {
	recursive := how.recursive
	if how.everything && !recursive {
		return discoverAll(all)
	}
	var plain, keyed partitions
	var first string
	var firstBase storage.Path
	for _, f := range all {
		if recursive || f.depth <= 0 {
			plain.add(f)
		}
		keys, values, base := parseFolders(f.At.Parent(), f.root)
		if recursive || keys == nil {
			continue
		}
		switch {
		case keyed.keys == nil:
			keyed.keys, keyed.values, first, firstBase = keys, make([][]string, len(keys)), f.Path, base
		case base != firstBase:
			return keyed, types.Errorf("CONFLICTING_DIRECTORY_STRUCTURES",
				"partition folders start in both %s and %s; set the option basePath, or read each apart and use UNION",
				firstBase, base)
		case !slices.EqualFunc(keys, keyed.keys, strings.EqualFold):
			return keyed, types.Errorf("CONFLICTING_PARTITION_COLUMN_NAMES",
				"%s and %s lie in folders with different keys", first, f.Path)
		}
		keyed.add(f)
		for k, value := range values {
			keyed.values[k] = append(keyed.values[k], value)
		}
	}
	if keyed.keys == nil {
		keyed = plain
	}
	if keyed.files == nil && len(all) > 0 {
		keyed.owner = all[0].owner
	}
	if err := keyed.owner.refuse("read as plain files"); err != nil {
		return keyed, err
	}
	for i, f := range all {
		if i == len(keyed.files) || keyed.files[i].Path != f.Path {
			logger.Warn("files outside the table's folder layout are left out; the option recursiveFileLookup reads them",
				"file", f.Path, "files", len(all)-len(keyed.files))
			break
		}
	}
	return keyed, nil
}

// parseFolders returns the innermost run of key=value folders between root and dir, and the folder that holds the run.
func parseFolders(dir, root storage.Path) (keys, values []string, base storage.Path) {
	for ; dir.Name != root.Name && !dir.IsTop(); dir = dir.Parent() {
		if key, value, ok := table.ParseFolder(dir.Base()); ok {
			keys, values = slices.Insert(keys, 0, key), slices.Insert(values, 0, value)
		} else if keys != nil {
			break
		}
	}
	return keys, values, dir
}

var (
	dateShape      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timestampShape = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
	doubleShape    = regexp.MustCompile(`^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)$`)
)

// inferPartitionType returns the type that Spark gives a key with these values.
func inferPartitionType(ctx context.Context, values []string, settings conf.Settings) types.DataType {
	if !conf.InferPartitionTypes.Get(settings) {
		return types.StringType
	}
	common := types.NullType
	for _, value := range slices.Compact(slices.Clone(values)) {
		if value != table.NullPartition {
			common = widenPartitionType(common, partitionValueType(ctx, value, settings))
		}
	}
	if common == types.NullType {
		return types.StringType
	}
	return common
}

func partitionValueType(ctx context.Context, value string, settings conf.Settings) types.DataType {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil && n == int64(int32(n)) {
		return types.IntegerType
	} else if err == nil {
		return types.LongType
	}
	if n, ok := decimal.Scan(value); ok && n.Scale() <= 0 && n.Precision()-n.Scale() <= types.MaxPrecision {
		return types.DecimalType(n.Precision()-n.Scale(), 0)
	}
	t := types.StringType
	switch {
	case doubleShape.MatchString(value):
		t = types.DoubleType
	case dateShape.MatchString(value):
		t = types.DateType
	case timestampShape.MatchString(value) && conf.TimestampType.Get(settings) == "TIMESTAMP_NTZ":
		t = types.TimestampNTZType
	case timestampShape.MatchString(value):
		t = types.TimestampType
	}
	if _, err := partitionValue(ctx, value, t, settings); err != nil {
		return types.StringType
	}
	return t
}

// widenPartitionType returns a type that loses nothing of either.
func widenPartitionType(a, b types.DataType) types.DataType {
	if a.Kind() > b.Kind() {
		a, b = b, a
	}
	switch {
	case a == b, a == types.NullType, a == types.IntegerType && (b == types.LongType || b == types.DoubleType),
		a == types.DateType:
		return b
	case b.Kind() == types.KindDecimal && a != types.DoubleType:
		digits := map[types.DataType]int{types.IntegerType: 10, types.LongType: 20}[a]
		return types.DecimalType(max(digits, a.Precision(), b.Precision()), 0)
	}
	return types.StringType
}

// partitionValue returns a folder's value as one row of type t.
func partitionValue(ctx context.Context, value string, t types.DataType, settings conf.Settings) (*vector.Vector, error) {
	switch {
	case value == table.NullPartition:
		return vector.Null(t), nil
	case t.IsString():
		return vector.OfStrings(t, value), nil
	}
	strict, err := settings.With(conf.ANSI.Name, "true")
	if err != nil {
		return nil, err
	}
	e, err := cast.To(&expr.Literal{Value: vector.OfStrings(types.StringType, value)}, t, strict, types.Position{})
	if err != nil {
		return nil, err
	}
	return eval.Constant(ctx, e)
}
