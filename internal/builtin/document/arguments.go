// Package document declares the functions on JSON, CSV, variants and XML. It is
// not offered to users and may change.
package document

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// typeArgument returns the type that argument i names: as columns, as a type, or in Spark's JSON form. All its parts may be NULL.
func typeArgument(c *builtin.Call, i int) (types.DataType, error) {
	text, err := c.Constant(i)
	if err != nil {
		return types.NullType, err
	}
	if text == nil || !text.Type.IsString() || text.IsNull(0) {
		return types.NullType, types.Errorf("INVALID_SCHEMA.NON_STRING_LITERAL",
			"the schema of %s must be a constant string, such as 'a INT, b STRING'", c.Name)
	}
	t, err := parseType(strings.Clone(text.Str(0)), c.Settings)
	if err == nil && cast.WithoutLengths(t) != t {
		err = types.Errorf("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING",
			"the schema of %s cannot have CHAR or VARCHAR; use STRING", c.Name)
	}
	return cast.Nullable(t), err
}

func parseType(text string, settings conf.Settings) (types.DataType, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseJSONType([]byte(text))
	}
	options := parser.OptionsFrom(func(key string) string {
		value, _ := settings.Lookup(key)
		return value
	})
	options.Memory = memory.ForPlanning(conf.MemoryLimit.Get(settings))
	t, err := parser.DataType(text, options)
	if err == nil {
		return t, nil
	}
	columns, columnsErr := parser.Schema(text, options)
	if columnsErr != nil {
		return t, types.Errorf("PARSE_SYNTAX_ERROR", "%.200q is neither a type nor a list of columns: %w", text, columnsErr)
	}
	return types.StructType(columns...), nil
}

// readOptions reads the map of options in argument i, if the call has one, and drops all arguments but the first.
// The key tells the call from one with other options.
func readOptions[T any](c *builtin.Call, i int, read func(format.Source) T) (options T, key string, err error) {
	given := map[string]string{}
	if i < len(c.Args) {
		t := c.Type(i)
		if t.Kind() != types.KindMap || !expr.IsConstant(c.Args[i]) {
			return options, "", types.Errorf("INVALID_OPTIONS.NON_MAP_FUNCTION",
				"the options of %s must be a constant map, such as map('mode', 'FAILFAST')", c.Name)
		}
		m, err := c.Constant(i)
		if err != nil {
			return options, "", err
		}
		for j, to := m.Range(0); j < to && !m.IsNull(0); j++ {
			if !t.Key().IsString() || !t.Value().IsString() || m.Kids[1].IsNull(j) {
				return options, "", types.Errorf("INVALID_OPTIONS.NON_STRING_TYPE",
					"the names and values of the options of %s must be strings", c.Name)
			}
			given[strings.Clone(m.Kids[0].Str(j))] = strings.Clone(m.Kids[1].Str(j))
		}
	}
	c.Args, c.Texts = c.Args[:1], c.Texts[:1]
	options, err = format.ReadOptions(given, c.Settings, c.Name, read)
	return options, fmt.Sprintf("%q %s", given, conf.TimeZone.Get(c.Settings)), err
}

// checkParsing refuses the options that make no sense where each text gives one value.
func checkParsing(c *builtin.Call, o *record.Options) error {
	if o.Mode == record.DropMalformed {
		return types.Errorf("PARSE_MODE_UNSUPPORTED",
			"%s takes the mode PERMISSIVE or FAILFAST, since it cannot drop a row", c.Name)
	}
	return c.ExpectAsIs(builtin.String)
}

// sample returns the first argument of schema_of_json or schema_of_csv.
func sample(c *builtin.Call) (string, error) {
	text, err := c.MustConstant(0)
	switch {
	case err != nil:
		return "", err
	case text.IsNull(0):
		return "", c.Mismatch("UNEXPECTED_NULL", "argument 1 must not be NULL")
	case !text.Type.IsString():
		return "", c.WrongType(0, "STRING")
	}
	const fieldBytes = 128 // Each byte of the text may add a field to the type.
	if c.Spend != nil {
		err = c.Spend(fieldBytes * len(text.Str(0)))
	}
	return strings.Clone(text.Str(0)), err
}

// perWorker applies a function that gives NULL for NULL, may give it otherwise too, and has a kernel with scratch space.
func perWorker(c *builtin.Call, t types.DataType, key string, newKernel func() expr.Kernel) *expr.Call {
	call := c.Apply(t, expr.Function{Key: key, Strict: true, New: func(*expr.Env) expr.Kernel { return newKernel() }})
	call.Null = true
	return call
}

// printing is perWorker for a function that prints its first argument. The key of
// its options holds the formats that they give, each of which may be used for many values.
func printing(c *builtin.Call, key string, newKernel func() expr.Kernel) *expr.Call {
	call := perWorker(c, types.StringType, key, newKernel)
	call.Fn.Swell = cast.PrintSwell(c.Type(0)) + len(key)/4
	return call
}

// shortPaths returns parse, made to refuse a long path, whose steps would take many times its bytes.
func shortPaths[T any](parse func(string) (T, error)) func(string) (T, error) {
	const longest = 32 << 10
	return func(text string) (path T, err error) {
		if len(text) > longest {
			return path, types.Errorf("EXCEED_LIMIT_LENGTH",
				"a path may have at most %d bytes, and this one has %d", longest, len(text))
		}
		return parse(text)
	}
}

// lastParsed returns parse with a memory of one, for a path that is mostly the same in every row.
func lastParsed[T any](parse func(string) (T, error)) func(string) (T, error) {
	var text string
	result, err := parse(text)
	return func(next string) (T, error) {
		if next != text {
			text = strings.Clone(next)
			result, err = parse(text)
		}
		return result, err
	}
}
