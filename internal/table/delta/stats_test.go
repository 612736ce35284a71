package delta_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWrittenBoundsHoldForEveryReader(t *testing.T) {
	w := startWriting(t, "spark.sql.session.timeZone=Asia/Tokyo", "spark.sql.parquet.outputTimestampType=INT96")
	w.do("SET spark.databricks.delta.schema.autoMerge.enabled = true")
	long := strings.Repeat("é", 32)
	for i, c := range []struct{ values, least, most string }{
		{"9007199254740993, -1", "-1", "9007199254740993"},
		{"1.50, 10000000000000000000000000.01", "1.50", "10000000000000000000000000.01"},
		{"0.00000001, 0.00000002", "0.00000001", "0.00000002"},
		{"0.1F, 2F", "0.10000000149011612", "2.0"},
		{"0D, -0D", "-0.0", "0.0"},
		{"1D, double('NaN'), 0D", "", ""},
		{"1D, double('-Infinity')", "", ""},
		{"date'1500-01-02', date'2020-02-29'", `"1500-01-02"`, `"2020-02-29"`},
		{"date'2020-01-01', date'+10000-01-01'", "", ""},
		{"timestamp'1969-12-31 23:59:59.9991Z', timestamp'2020-01-01 00:00:00.1231Z'", `"1969-12-31T23:59:59.999Z"`, `"2020-01-01T00:00:00.124Z"`},
		{"timestamp_ntz'2020-01-01 00:00:00'", `"2020-01-01T00:00:00.000"`, `"2020-01-01T00:00:00.000"`},
		{"'', 'b'", `""`, `"b"`},
		{"repeat('é', 5000)", `"` + long + `"`, `"` + long + "\U0010FFFF\""},
		{`repeat('é', 32) || '\U0010FFFF' || 'x'`, "", ""},
		{"string(X'FF')", "", ""},
		{"true, false", "", ""},
		{"X'00'", "", ""},
	} {
		name := string(rune('a' + i))
		w.append("SELECT explode(array(NULL, " + c.values + ")) " + name)
		stats := w.added()[0].Stats
		assert.Contains(t, stats, `"`+name+`":1`, c.values)
		if c.least == "" {
			assert.NotContains(t, stats, "Values", c.values)
		} else {
			assert.Contains(t, stats, `"minValues":{"`+name+`":`+c.least+`},"maxValues":{"`+name+`":`+c.most+`}`)
		}
	}
}

func TestWrittenStatsSpanRowGroups(t *testing.T) {
	w := startWriting(t)
	w.append(`SELECT 200000 - id n, if(id = 150000, double('NaN'), id) x, if(id % 4 = 0, NULL, named_struct('s', string(id % 7))) st
		FROM range(0, 200000, 1, 1)`)
	require.Len(t, w.added(), 1)
	assert.JSONEq(t, `{"numRecords": 200000, "minValues": {"n": 1, "st": {"s": "0"}}, "maxValues": {"n": 200000, "st": {"s": "6"}},
		"nullCount": {"n": 0, "x": 0, "st": {"s": 50000}}}`, w.added()[0].Stats)
}

func TestPropertiesChooseTheColumnsWithStats(t *testing.T) {
	for property, want := range map[string]string{
		"delta.dataSkippingNumIndexedCols=2":   `"nullCount":{"s":{"x":0}}}`,
		"delta.dataSkippingNumIndexedCols=0":   `{"numRecords":1}`,
		"delta.dataSkippingNumIndexedCols=-1":  `"nullCount":{"n":0,"s":{"x":0,"y":0}}}`,
		"delta.dataSkippingStatsColumns=N,s.y": `"nullCount":{"n":0,"s":{"y":0}}}`,
		"delta.dataSkippingStatsColumns=s":     `"nullCount":{"s":{"x":0,"y":0}}}`,
	} {
		w := startWriting(t)
		w.append("SELECT 1 p, array(1) a, named_struct('x', 1, 'y', 2) s, 3 n", "by=p", property)
		assert.Contains(t, w.added()[0].Stats, want)
	}
}
