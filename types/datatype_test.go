package types_test

import (
	"errors"
	"io/fs"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/types"
)

func point(name string) types.DataType {
	return types.StructType(
		types.Field{Name: name, Type: types.ArrayType(types.DecimalType(10, 2), true), Nullable: true},
		types.Field{Name: "m", Type: types.MapType(types.StringType, types.LongType, false)},
	)
}

func TestNestedTypesCompareByValue(t *testing.T) {
	first := point("x")
	runtime.GC()
	seen := map[types.DataType]bool{first: true, types.ArrayType(first, true): true}
	assert.True(t, seen[point("x")])
	assert.True(t, seen[types.ArrayType(point("x"), true)])
	assert.False(t, seen[point("y")])
	assert.False(t, seen[types.ArrayType(first, false)])
}

func TestTypeNames(t *testing.T) {
	assert.Equal(t, "struct<a b:array<decimal(10,2)>,m:map<string,bigint>>", point("a b").String())
	assert.Equal(t, "STRUCT<`a b`: ARRAY<DECIMAL(10,2)>, m: MAP<STRING, BIGINT> NOT NULL>", point("a b").SQL())
	assert.Equal(t, "interval day to second", types.DayTimeIntervalType(types.Day, types.Second).String())
	assert.Equal(t, `root
 |-- x: array (nullable = true)
 |    |-- element: decimal(10,2) (containsNull = true)
 |-- m: map (nullable = false)
 |    |-- key: string
 |    |-- value: long (valueContainsNull = false)
`, point("x").Fields().TreeString())
}

func TestErrorShowsCaretUnderWideText(t *testing.T) {
	at := types.Position{Line: 2, Column: 8, Text: "'数据' + x"}
	err := at.Locate(types.Errorf("UNRESOLVED_COLUMN", "no column x: %w", fs.ErrNotExist))
	assert.Equal(t, "[UNRESOLVED_COLUMN] no column x: file does not exist (line 2, column 8)\n  '数据' + x\n           ^", err.Error())
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.Equal(t, err, types.Position{Line: 9}.Locate(err), "the innermost position stays")
	plain := errors.New("plain")
	assert.Equal(t, plain, at.Locate(plain))
}
