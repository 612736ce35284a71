package arrow_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/types"
)

// readColumn returns the type and the rows of a column in one of the files that ../parquet/testdata/make.py writes.
func readColumn(t *testing.T, file, name string, options map[string]string) ([]string, error) {
	spec := table.Spec{Format: "arrow", Paths: []string{"testdata/" + file}, Options: options}
	opened, err := tables.Open(t.Context(), spec, conf.Settings{})
	require.NoError(t, err)
	request := tabletest.Everything(opened)
	request.Columns = []int{slices.IndexFunc(opened.Schema(), func(f types.Field) bool { return f.Name == name })}
	rows, err := tabletest.Rows(t.Context(), opened, request)
	return append([]string{opened.Schema()[request.Columns[0]].Type.String()}, rows...), err
}

func TestTheTypesOfOtherWriters(t *testing.T) {
	for file, columns := range map[string]map[string][]string{
		"pyarrow.feather": {
			"seen":    {"timestamp_ntz", "2024-03-01 08:15:00.123456", "NULL"},
			"berlin":  {"timestamp", "2024-03-01 07:15:00.123456", "NULL"},
			"took":    {"interval day to second", "1 00:00:01.500000000", "NULL"},
			"kind":    {"string", "a", "NULL"},
			"nothing": {"void", "NULL", "NULL"},
			"uuid":    {"string", "0a1b2c3d-0000-4000-8000-00000000002a", "NULL"},
			"clock":   {"time(6)", "23:59:59.999", "NULL"},
			"wide":    {"decimal(38,2)", "-1.50", "NULL"},
			"small":   {"decimal(5,2)", "-1.50", "NULL"},
			"laps":    {"map<string,array<interval day to second>>", `{"a":[0 00:01:30.000000000]}`, "NULL"},
			"runs":    {"string", "r", "r"},
		},
		"polars.arrow": {
			"text":  {"string", "longer than a view holds", "NULL"},
			"clock": {"time(6)", "01:02:03.000004", "NULL"},
			"kinds": {"array<string>", `["b","a"]`, "NULL"},
			"pair":  {"array<bigint>", "[1,2]", "NULL"},
			"big":   {"decimal(38,0)", "1267650600228229401496703205376", "-1"},
		},
	} {
		for name, want := range columns {
			got, err := readColumn(t, file, name, nil)
			require.NoError(t, err, name)
			assert.Equal(t, want, got, name)
		}
	}
}

func TestAColumnThatCannotBeReadSaysWhy(t *testing.T) {
	for name, refusal := range map[string]string{
		"either": "no type for Arrow's union", "tiny": "no type", "huge": "cannot hold", "fine": "truncateNanos",
	} {
		_, err := readColumn(t, "pyarrow.feather", name, nil)
		assert.ErrorContains(t, err, "column "+name)
		assert.ErrorContains(t, err, refusal)
	}
	got, err := readColumn(t, "pyarrow.feather", "fine", map[string]string{"truncateNanos": "true"})
	require.NoError(t, err)
	assert.Equal(t, []string{"timestamp_ntz", "1969-12-31 23:59:59.999999", "NULL"}, got)
}
