package hbase

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// samples has values of each type, in SQL and as Java spells them. The cluster's JVM is in Los Angeles.
var samples = []struct {
	sqlType, javaType string
	values            [][2]string
}{
	{"BOOLEAN", "boolean", [][2]string{{"true", "true"}, {"false", "false"}}},
	{"TINYINT", "byte", [][2]string{{"-128", "-128"}, {"127", "127"}, {"-1", "-1"}}},
	{"SHORT", "short", [][2]string{{"-32768", "-32768"}, {"258", "258"}}},
	{"INT", "int", [][2]string{{"-2147483648", "-2147483648"}, {"16909060", "16909060"}, {"0", "0"}}},
	{"LONG", "long", [][2]string{{"-9223372036854775808", "-9223372036854775808"}, {"4294967298", "4294967298"}}},
	{"FLOAT", "float", [][2]string{{"'1.1'", "1.1"}, {"'NaN'", "NaN"}, {"'-0.0'", "-0.0"}, {"'-Infinity'", "-Infinity"}}},
	{"DOUBLE", "double", [][2]string{{"'-1.1E300'", "-1.1E300"}, {"'NaN'", "NaN"}, {"'-0.0'", "-0.0"}}},
	{"DECIMAL(9, 2)", "decimal", [][2]string{
		{"0", "0.00"}, {"1.27", "1.27"}, {"1.28", "1.28"}, {"-1.28", "-1.28"}, {"-1.29", "-1.29"}, {"-0.01", "-0.01"},
	}},
	{"DECIMAL(38,0)", "decimal", [][2]string{
		{strings.Repeat("9", 38), strings.Repeat("9", 38)}, {"-" + strings.Repeat("9", 38), "-" + strings.Repeat("9", 38)},
	}},
	{"STRING", "string", [][2]string{{"'数据+%é😀'", "数据+%é😀"}, {"''", ""}}},
	{"BINARY", "binary", [][2]string{{"X'00FF80'", "00ff80"}, {"X''", ""}}},
	{"DATE", "date", [][2]string{
		{"'2024-02-29'", "2024-02-29"}, {"'2024-07-01'", "2024-07-01"}, {"'1900-01-01'", "1900-01-01"}, {"'9999-12-31'", "9999-12-31"},
	}},
	{"TIMESTAMP", "timestamp", [][2]string{
		{"'2024-07-01 01:02:03.456'", "2024-07-01\u00a001:02:03.456"}, {"'1969-01-01 00:00:00.001'", "1969-01-01\u00a000:00:00.001"},
	}},
}

func TestEveryTypeIsStoredAsJavaDoes(t *testing.T) {
	f := connect(t, "spark.sql.session.timeZone=America/Los_Angeles")
	f.peer("create", "family f")
	ours := *f
	ours.name += "b"
	ours.peer("create", "family f")

	mapping, dumpTypes := "k INT :key", "int"
	var queries, lines []string
	for i, s := range samples {
		mapping += fmt.Sprintf(", c%d %s f:c%02d", i, s.sqlType, i)
		dumpTypes += fmt.Sprintf(" f:c%02d %s", i, s.javaType)
	}
	for row := range 6 {
		query, line := fmt.Sprint("SELECT ", row), fmt.Sprint("int=", row)
		for i, s := range samples {
			value := "NULL"
			if row < len(s.values) {
				value = s.values[row][0]
				line += fmt.Sprintf(" f:c%02d %s=%s", i, s.javaType, s.values[row][1])
			}
			query += fmt.Sprintf(", CAST(%s AS %s)", value, s.sqlType)
		}
		queries, lines = append(queries, query), append(lines, line)
	}
	all := strings.Join(queries, " UNION ALL ")

	f.peer("put", lines...)
	f.Do("CREATE TEMP VIEW theirs " + f.using(mapping))
	f.Want("SELECT * FROM theirs", f.Do(all)...)
	f.Do("CREATE TABLE ours "+ours.using(mapping), "INSERT INTO ours "+all)
	require.Equal(t, lines, ours.peer("dump", dumpTypes))
}

func TestBytesThatAreNoValueAreAnError(t *testing.T) {
	f := connect(t).create("k STRING :key, n BIGINT f:n, d DECIMAL(5,2) f:d, ts TIMESTAMP f:ts")
	f.peer("put",
		"string=text f:n string=42", "binary=00ff f:n int=42", "string=empty f:n string= f:d string=",
		"string=rescaled f:d decimal=1.5", "string=shortened f:d decimal=-1.5000", "string=exponent f:d decimal=1E+2",
		"string=fine f:d decimal=1.505", "string=large f:d decimal=1000", "string=other f:d string=12345.67",
		"string=ancient f:ts date=1500-01-01", "string=far f:ts long=9223372036854775807")
	f.Refuse("SELECT n FROM t WHERE k = 'text'", `row "text"`, "`n` (f:n)", f.name, "it has 2 bytes, and BIGINT takes 8")
	f.Refuse("SELECT n FROM t", `row "\x00\xFF"`, "4 bytes")
	f.Want("SELECT count(n) FROM t WHERE k <> 'text' AND length(k) > 2", "0")
	f.Want("SELECT n, d FROM t WHERE k = 'empty'", "NULL|NULL")
	f.Want("SELECT d FROM t WHERE k IN ('rescaled', 'shortened', 'exponent')", "100.00", "1.50", "-1.50")
	f.Refuse("SELECT d FROM t WHERE k = 'fine'", "1505E-3 does not fit DECIMAL(5,2)")
	f.Refuse("SELECT d FROM t WHERE k = 'large'", "does not fit")
	f.Refuse("SELECT d FROM t WHERE k = 'other'", "no BigDecimal")
	f.Refuse("SELECT ts FROM t WHERE k = 'ancient'", "before 1900")
	f.Refuse("SELECT ts FROM t WHERE k = 'far'", "out of the range")
	f.Do("CREATE TEMP VIEW numbered " + f.using("k INT :key, n BINARY f:n"))
	f.Refuse("SELECT k FROM numbered", "`k` (:key)", "2 bytes")
}
