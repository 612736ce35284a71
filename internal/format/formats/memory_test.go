package formats_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func TestWritersHoldLittleOfABatchOfLongValues(t *testing.T) {
	long := vector.New(types.StringType)
	long.Repeat(vector.OfStrings(types.StringType, strings.Repeat("x", 256<<10)), 0, 100)
	for _, name := range []string{"csv", "json", "text"} {
		source, err := format.NewSource(nil, conf.Settings{}, nil)
		require.NoError(t, err)
		entry, _ := formats.Lookup(name)
		encoding, err := entry.Write(source, parseSchema(t, "s STRING"))
		require.NoError(t, err)
		encoder := encoding.New(t.Context(), io.Discard)
		require.NoError(t, encoder.Write(&vector.Batch{Len: long.Len, Cols: []*vector.Vector{long}}))
		require.Less(t, encoder.Buffered(), int64(3<<20), name)
	}
}

func TestInferenceKeepsToTheMemoryLimit(t *testing.T) {
	settings, err := conf.Settings{}.With(conf.MemoryLimit.Name, "64m")
	require.NoError(t, err)
	open := func(name, text string) (table.Table, error) {
		return tables.Open(t.Context(), table.Spec{Format: name, Paths: []string{tabletest.Folder(t, options{"f": text})}}, settings)
	}
	oneLine := "[" + strings.Repeat(`{"s":"`+strings.Repeat("x", 1<<20)+`"},`, 17) + "{}]"
	_, err = open("json", oneLine)
	require.ErrorContains(t, err, "limit of 16 MiB, which a larger gosql.memory.limit raises")
	elements, err := open("auto", oneLine)
	require.NoError(t, err)
	stats, err := tabletest.Stats(t, elements)
	require.NoError(t, err)
	require.EqualValues(t, 18, stats.Rows)

	var keys strings.Builder
	for i := range 140_000 {
		fmt.Fprintf(&keys, `"%d":0,`, i)
	}
	_, err = open("json", "{"+keys.String()+`"":0}`)
	require.ErrorContains(t, err, "distinct keys")
}
