package delta_test

import (
	"strings"
	"testing"
)

func TestFilesAreSkippedOnlyWhereThatIsCertain(t *testing.T) {
	const nested = `{"type":"struct","fields":[{"name":"x","type":"long","nullable":true,"metadata":{}}]}`
	bounds := func(low, high string) string {
		return `{"numRecords":5,"minValues":{"c":` + low + `},"maxValues":{"c":` + high + `},"nullCount":{"c":0}}`
	}
	for _, c := range []struct{ kind, stats, skipped, read string }{
		{"long", bounds("3", "5"), "c = 2; c > 6; c IN (1, 2, 6)", "c = 3; c >= 5; c IN (1, 4, 9); c IS NULL"},
		{"long", bounds("3", "null"), "c = 2", "c = 100"},
		{"long", bounds("5", "3"), "", "c = 2; c = 4; c = 6"},
		{"byte", bounds("-1", "300"), "c = -2", "c = 127"},
		{"long", `{"numRecords":5,"minValues":{"c":0},"maxValues":{"c":1`, "c = -1", "c = 12"},
		{"long", `{"numRecords":5,"nullCount":{"c":5}}`, "c = 1", "c IS NULL"},
		{"long", `{"numRecords":5,"nullCount":{"c":4}}`, "", "c = 1"},
		{"long", `{"nullCount":{"c":0},"minValues":null}`, "", "c = 1"},
		{"long", `{"minValues":{"other":{"c":7}}}`, "", "c = 1"},
		{nested, bounds(`{"x":3}`, `{"x":5}`), "c.x = 6", "c.x = 5"},
		{"string", bounds(`"b"`, `"d"`), "c = 'a'; c = 'e'", "c = 'b'; c = 'dz'"},
		{"string", bounds(`"b"`, `"d\ufffd"`), "c = 'e'", "c = 'd😀'"},
		{"string", bounds(`"b\ufffd"`, `"d\u007f"`), "c = 'a'", "c = 'bé'; c = 'dé'"},
		{"date", bounds(`"2024-01-02"`, `"2024-01-03"`), "c = '2024-01-01'; c = '2024-01-04'", "c = '2024-01-03'"},
		{
			"timestamp", bounds(`"2024-01-02T00:00:00.000Z"`, `"2024-01-02T00:00:00.001Z"`),
			"c = '2024-01-01 23:59:59'; c = '2024-01-02 00:00:00.002'", "c = '2024-01-02 00:00:00.001999'",
		},
		{
			"timestamp", bounds(`"1850-01-01T00:00:00.000-04:56"`, `"1850-01-01T00:00:00.000-04:56"`),
			"c = '1850-01-01 00:00:00'", "c = '1850-01-01 04:56:02'",
		},
		{"timestamp", bounds(`"2024-01-02 00:00:00"`, `"2024-01-02 00:00:00"`), "", "c = '2024-01-02 09:00:00'"},
		{"timestamp_ntz", bounds(`"2024-01-02"`, `"2024-01-02 10:00:00"`), "c = '2024-01-02 11:00:00'", "c = '2024-01-02'"},
		{"double", bounds("1.0", "2.0"), "c < 0.5; c = 3", "c > 3; c = double('NaN')"},
		{"double", bounds("0.7", "1.1"), "c = 1.2", "c = double(1.1F); c = double(0.7F); c = 1.1D"},
		{"double", bounds(`"-Infinity"`, `"NaN"`), "", "c = 0"},
		{"double", bounds("0.0", "0.0"), "c = 1", "c = -0.0D"},
		{"float", bounds("1.100000023841858", "1.2"), "c = 1.3F", "c = 1.1F; c = 1.2F"},
		{"decimal(5,2)", bounds("-1.5", "0.30000000000000004"), "c = -1.51; c = 0.31", "c = -1.5; c = 0.3"},
		{"decimal(30,2)", bounds("1.2345678901234568e+25", "1.2345678901234568e+25"), "c = 1", "c = 12345678901234567890123456.78"},
		{"decimal(30,0)", bounds("-9223372036854775808", "9223372036854775807"), "", "c = 12345678901234567890123"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			f := forge(t)
			f.define("c:"+c.kind, nil)
			f.commit(action("add", f.absent(), "stats", c.stats))
			for _, condition := range strings.FieldsFunc(c.skipped, func(r rune) bool { return r == ';' }) {
				f.want("SELECT 1 FROM $t WHERE " + condition)
			}
			for condition := range strings.SplitSeq(c.read, ";") {
				f.refuse("SELECT 1 FROM $t WHERE "+condition, "FILE_NOT_EXIST")
			}
		})
	}
}
