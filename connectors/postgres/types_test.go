package postgres_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	_ "github.com/gosql-engine/gosql/connectors/postgres"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// Unless a test says otherwise, the expected types and values are those of Spark 4.1.2 with the driver 42.7.15, with
// its session and its JVM in New York.

// typesDatabase is a new database on the test server, and a session to use it from.
type typesDatabase struct {
	*enginetest.Session
	t     *testing.T
	conn  *pgconn.PgConn
	login string
}

func typesStart(t *testing.T, createOptions string) *typesDatabase {
	url := os.Getenv("GOSQL_TEST_POSTGRES")
	if url == "" {
		t.Skip("set GOSQL_TEST_POSTGRES to a server's URL, or run .ci/postgres")
	}
	config, err := pgconn.ParseConfig(url)
	require.NoError(t, err)
	config.RuntimeParams = map[string]string{"TimeZone": "UTC", "client_encoding": "UTF8"}
	connect := func() *typesDatabase {
		conn, err := pgconn.ConnectConfig(t.Context(), config.Copy())
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, conn.Close(context.Background())) })
		return &typesDatabase{t: t, conn: conn}
	}
	admin := connect()
	config.Database = "gosql_" + strings.ToLower(rand.Text()[:10])
	admin.ask("CREATE DATABASE " + config.Database + " " + createOptions)
	t.Cleanup(func() { admin.ask("DROP DATABASE " + config.Database + " WITH (FORCE)") })

	d := connect()
	d.Session = enginetest.Start(t, "spark.sql.session.timeZone=America/New_York")
	d.login = fmt.Sprintf("url 'jdbc:postgresql://%s:%d/%s', user '%s', password '%s', sslmode 'disable'",
		config.Host, config.Port, config.Database, config.User, config.Password)
	d.ask(`CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE TYPE pair AS (a int, b text);
		CREATE DOMAIN positive AS int CHECK (VALUE > 0); CREATE DOMAIN price AS numeric(8,2);
		CREATE DOMAIN fare AS price; CREATE DOMAIN ints AS int[]; CREATE EXTENSION citext`)
	return d
}

// ask runs statements on the server, and returns the first row of the last, with NULL for a NULL.
func (d *typesDatabase) ask(statements string) (row []string) {
	d.t.Helper()
	results, err := d.conn.Exec(context.Background(), statements).ReadAll()
	require.NoError(d.t, err, statements)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		for _, value := range rows[0] {
			if value == nil {
				value = []byte("NULL")
			}
			row = append(row, string(value))
		}
	}
	return row
}

func (d *typesDatabase) using(table, options string) string {
	return "USING jdbc OPTIONS (" + d.login + ", dbtable '" + table + "'" + options + ")"
}

// typesRead is the values of a column, between bars, and what they are read as. The type is also a customSchema's.
type typesRead struct{ declared, values, as, want string }

// load makes the view v of a table that has a column for each case. Row n has their nth values, or NULL.
func (d *typesDatabase) load(cases []typesRead, options string, isCustom bool) (rows int) {
	var columns, tuples, custom []string
	for i, c := range cases {
		columns = append(columns, fmt.Sprintf("c%d %s", i, c.declared))
		custom = append(custom, fmt.Sprintf("c%d %s", i, c.as))
		rows = max(rows, strings.Count(c.values, "|")+2)
	}
	for row := range rows {
		values := []string{fmt.Sprint(row)}
		for _, c := range cases {
			if given := strings.Split(c.values, "|"); row < len(given) {
				values = append(values, "$v$"+given[row]+"$v$")
			} else {
				values = append(values, "NULL")
			}
		}
		tuples = append(tuples, "("+strings.Join(values, ", ")+")")
	}
	d.ask("DROP TABLE IF EXISTS t; CREATE TABLE t (n int, " + strings.Join(columns, ", ") + ");" +
		"INSERT INTO t VALUES " + strings.Join(tuples, ", "))
	if isCustom {
		options += ", customSchema '" + strings.Join(custom, ", ") + "'"
	}
	d.Do("CREATE OR REPLACE TEMP VIEW v " + d.using("t", options))
	return rows
}

func (d *typesDatabase) wantRead(options string, isCustom bool, cases []typesRead) {
	d.t.Helper()
	rows := d.load(cases, options, isCustom)
	var cells []string
	for i := range cases {
		cells = append(cells, fmt.Sprintf("coalesce(cast(c%d AS STRING), 'NULL')", i))
	}
	got := d.Do("SELECT " + strings.Join(cells, ", ") + " FROM v ORDER BY n")
	require.Len(d.t, got, rows)
	for i, c := range cases {
		require.Equal(d.t, "struct<c:"+c.as+">", d.Schema(fmt.Sprintf("SELECT c%d AS c FROM v", i)), c.declared)
		want := strings.Split(c.want+strings.Repeat("|NULL", rows), "|")
		for n, row := range got {
			require.Equal(d.t, want[n], strings.Split(row, "|")[i], "%s as %s, row %d", c.declared, c.as, n)
		}
	}
}

func TestTypesAreReadAsInSpark(t *testing.T) {
	typesStart(t, "").wantRead("", false, []typesRead{
		{"int2", "-32768|32767", "smallint", "-32768|32767"},
		{"int4", "-2147483648", "int", "-2147483648"},
		{"int8", "9223372036854775807", "bigint", "9223372036854775807"},
		{"oid", "4294967295", "decimal(20,0)", "4294967295"},
		{"real", "0.1|NaN|-Infinity", "float", "0.1|NaN|-Infinity"},
		{"float8", "0.1|-0", "double", "0.1|-0.0"},
		{"numeric", "1.5|0.1234567890123456785|-99999999999999999999", "decimal(38,18)",
			"1.500000000000000000|0.123456789012345679|-99999999999999999999.000000000000000000"},
		{"numeric(10,2)", "-1.5|0", "decimal(10,2)", "-1.50|0.00"},
		{"numeric(10)", "7", "decimal(10,0)", "7"},
		{"numeric(3,5)", "0.00123", "decimal(5,5)", "0.00123"},
		{"numeric(50,10)", "1.5", "decimal(38,0)", "2"},
		{"numeric(50,20)", "1.123456785", "decimal(38,8)", "1.12345679"},
		{"money", "-5.5|1234567.89", "string", "-$5.50|$1,234,567.89"},
		{"bool", "t|f", "boolean", "true|false"},
		{"bit(1)", "1|0", "boolean", "true|false"},
		{"bit(10)", "1000000011", "binary", "1000000011"},
		{"varbit", "101|1|", "string", "101|1|"},
		{"text", "日本\t😀|", "string", "日本\t😀|"},
		{"char(4)", "a", "string", "a   "},
		{"bpchar", "a ", "string", "a "},
		{"varchar(4)", "a", "string", "a"},
		{"name", "a", "string", "a"},
		{`"char"`, "a|é", "string", `a|\303`},
		{"bytea", `\x6162|`, "binary", "ab|"},
		{"uuid", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "string", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"json", `{"a":  1}`, "string", `{"a":  1}`},
		{"jsonb", `{"a":1}`, "string", `{"a": 1}`},
		{"xml", `<?xml version="1.0"?><a/>`, "string", "<a/>"},
		{"date", "2024-02-29|1000-01-01|0044-03-15 BC|12345-01-01", "date",
			"2024-02-29|1000-01-01|-0043-03-15|+12345-01-01"},
		{"time", "12:34:56.789|24:00", "timestamp", "1970-01-01 12:34:56.789|1970-01-02 00:00:00"},
		{"timetz", "12:34:56.789+02|24:00+01", "timestamp", "1970-01-01 05:34:56.789|1970-01-01 18:00:00"},
		{"timestamp", "2024-03-10 02:30|2024-01-01 00:00:00.123456|0044-03-15 BC|1880-01-01", "timestamp",
			"2024-03-10 03:30:00|2024-01-01 00:00:00.123456|-0043-03-15 00:00:00|1880-01-01 00:00:00"},
		{"timestamp", "infinity", "timestamp", "9999-12-31 18:59:59.999"},
		{"timestamptz", "2024-01-01 00:00:00.123456Z|infinity", "timestamp",
			"2023-12-31 19:00:00.123456|9999-12-31 18:59:59.999"},
		{"interval", "1 year 2 mons 3 days 04:05:06.7", "string", "1 year 2 mons 3 days 04:05:06.7"},
		{"mood", "ok", "string", "ok"},
		{"positive", "1", "int", "1"},
		{"fare", "1.5", "decimal(8,2)", "1.50"},
		{"ints", "{1}", "array<int>", "[1]"},
		{"inet", "10.0.0.1|10.0.0.1/8", "string", "10.0.0.1|10.0.0.1/8"},
		{"cidr", "10.0.0.0/8", "string", "10.0.0.0/8"},
		{"point", "(1,2.5)", "string", "(1,2.5)"},
		{"pair", `(1,"a b")|(,)`, "string", `(1,"a b")|(,)`},
		{"int4range", "[1,3]", "string", "[1,4)"},
		{"citext", "Aa", "string", "Aa"},
		{"regclass", "pg_class", "string", "pg_class"},
		{"int2vector", "1 2", "string", "1 2"},
	})
}

func TestTypesOfArraysAreReadAsInSpark(t *testing.T) {
	d := typesStart(t, "")
	d.wantRead("", false, []typesRead{
		{"int[]", "{1,NULL}|{}|[3:4]={1,2}", "array<int>", "[1, null]|[]|[1, 2]"},
		{"int[][]", "{{1,2},{3,4}}|{}|{{5}}", "array<array<int>>", "[[1, 2], [3, 4]]|[]|[[5]]"},
		{"int[][][]", "{{{1},{2}},{{3},{NULL}}}", "array<array<array<int>>>", "[[[1], [2]], [[3], [null]]]"},
		{"oid[]", "{1}", "array<bigint>", "[1]"},
		{"real[]", "{0.1}", "array<float>", "[0.1]"},
		{"numeric[]", "{1.5}", "array<decimal(38,18)>", "[1.500000000000000000]"},
		{"numeric(5,2)[]", "{1.5}", "array<decimal(5,2)>", "[1.50]"},
		{"numeric(50,20)[]", "{1.5}", "array<decimal(38,20)>", "[1.50000000000000000000]"},
		{"bool[]", "{t}", "array<boolean>", "[true]"},
		{"bit(1)[]", "{1}", "array<boolean>", "[true]"},
		{"bit(3)[]", "{101}", "array<binary>", "[101]"},
		{"text[]", `{a,NULL,"NULL"}`, "array<string>", "[a, null, NULL]"},
		{"char(3)[]", "{a}", "array<string>", "[a  ]"},
		{"bytea[]", "{a}", "array<binary>", "[a]"},
		{"uuid[]", "{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}", "array<string>", "[a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11]"},
		{"jsonb[]", "{1}", "array<string>", "[1]"},
		{"date[]", "{2024-01-01}", "array<date>", "[2024-01-01]"},
		{"timestamp[]", "{2024-01-01}", "array<timestamp>", "[2024-01-01 00:00:00]"},
		{"timestamptz[]", "{2024-01-01Z}", "array<timestamp>", "[2023-12-31 19:00:00]"},
		{"mood[]", "{ok}", "array<string>", "[ok]"},
		{"price[]", "{1}", "array<string>", "[1.00]"},
		{"inet[]", "{10.0.0.1}", "array<string>", "[10.0.0.1]"},
		{"pair[]", `{"(1,a)"}`, "array<string>", "[(1,a)]"},
	})
	d.Do("CREATE TEMP VIEW q " + d.using("(SELECT c1 AS a, c1 || c1 AS b FROM t) q", ""))
	require.Equal(t, "struct<a:array<array<int>>,b:array<int>>", d.Schema("SELECT * FROM q"))
}

func TestTypesWithoutZonesMayBePreferred(t *testing.T) {
	typesStart(t, "").wantRead(", preferTimestampNTZ true", false, []typesRead{
		{"timestamp", "1000-01-01", "timestamp_ntz", "1000-01-01 00:00:00"},
		{"timestamp[]", "{2024-01-01}", "array<timestamp_ntz>", "[2024-01-01 00:00:00]"},
		{"timestamptz", "2024-01-01Z", "timestamp", "2023-12-31 19:00:00"},
		{"time", "12:34:56.789", "timestamp_ntz", "1970-01-01 12:34:56.789"},
		{"timetz", "12:00+02", "timestamp", "1970-01-01 05:00:00"},
	})
}

// Spark's JVM was in UTC for these. In another zone it moves the dates by a day.
func TestTypesWithInfinitiesEndWhereSparksDo(t *testing.T) {
	d := typesStart(t, "")
	d.Do("SET TIME ZONE 'UTC'")
	d.wantRead("", false, []typesRead{
		{"date", "infinity|-infinity", "date", "9999-12-31|0001-01-03"},
		{"timestamp", "infinity|-infinity", "timestamp", "9999-12-31 23:59:59.999|0001-01-03 00:00:00"},
		{"timestamptz", "infinity|-infinity", "timestamp", "9999-12-31 23:59:59.999|0001-01-03 00:00:00"},
	})
}

// Spark changes these values, spells them in its own way, or fails. What is expected is the value that the server holds.
func TestTypesKeepWhatSparkLoses(t *testing.T) {
	d := typesStart(t, "")
	d.wantRead("", false, []typesRead{
		{"date", "1582-10-10", "date", "1582-10-10"},
		{"timestamptz", "1880-01-01 12:00Z", "timestamp", "1880-01-01 07:03:58"},
		{"time", "12:34:56.789012", "timestamp", "1970-01-01 12:34:56.789012"},
		{"time[]", "{12:00}", "array<timestamp>", "[1970-01-01 12:00:00]"},
		{"numeric(5,-2)", "1234567", "decimal(7,0)", "1234600"},
		{"box[]", "{(1,1),(0,0);(2,2),(0,0)}", "array<string>", "[(1,1),(0,0), (2,2),(0,0)]"},
		{"interval[]", "{1 day}", "array<string>", "[1 day]"},
		{"money[]", "{1.5}", "array<string>", "[$1.50]"},
	})
	d.wantRead("", true, []typesRead{
		{"timestamp", "2024-03-10 02:30", "timestamp_ntz", "2024-03-10 02:30:00"},
		{"time", "12:34:56.789012", "time(6)", "12:34:56.789012"},
		{"int[]", "{1}", "array<bigint>", "[1]"},
		{"int[]", "{{1},{2}}", "array<array<int>>", "[[1], [2]]"},
	})
}

func TestTypesMayBeChosen(t *testing.T) {
	d := typesStart(t, "")
	d.wantRead("", true, []typesRead{
		{"int", "1", "string", "1"},
		{"float8", "1e20", "string", "1e+20"},
		{"bool", "t", "string", "t"},
		{"bool[]", "{t}", "array<string>", "[true]"},
		{"numeric", "1.50|NaN", "string", "1.50|NaN"},
		{"numeric", "1.5|NaN|1e-400", "double", "1.5|NaN|0.0"},
		{"numeric", "1.5", "int", "1"},
		{"numeric", "1.555", "decimal(5,2)", "1.56"},
		{"numeric[]", "{1.5}", "array<decimal(5,2)>", "[1.50]"},
		{"float8", "1.5", "int", "1"},
		{"timestamptz", "2024-01-01Z", "timestamp_ntz", "2023-12-31 19:00:00"},
		{"timestamp", "2024-01-01", "string", "2024-01-01 00:00:00"},
		{"date", "2024-01-01", "timestamp", "2024-01-01 00:00:00"},
		{"text", "12", "int", "12"},
		{"int[]", "{1}", "string", "{1}"},
		{"bytea", "ab", "string", `\x6162`},
		{"money", "1.5", "decimal(10,2)", "1.50"},
	})
	d.Do("CREATE TEMP VIEW given (c7 DOUBLE, n BIGINT) " + d.using("t", ""))
	d.Want("SELECT * FROM given WHERE n = 0", "1.555|0")
}

func TestTypesOfFixedLengthAreComparedAsPadded(t *testing.T) {
	d := typesStart(t, "")
	d.load([]typesRead{{declared: "char(4)", values: "a|ab"}}, "", false)
	d.Want("SELECT n FROM v WHERE c0 = 'a'", "0")
}

func TestTypesThatCannotHoldAValueSaySo(t *testing.T) {
	d := typesStart(t, "")
	cases := []typesRead{
		{"numeric", "1e20", "decimal(38,18)", "too many digits"},
		{"numeric", "999.995", "decimal(5,2)", "too many digits"},
		{"numeric", "NaN", "decimal(38,18)", "NaN"},
		{"numeric", "-Infinity", "decimal(38,18)", "infinity"},
		{"int8", "3000000000", "int", "3000000000"},
		{"text", "twelve", "int", "twelve"},
		{"timestamptz", "294276-01-01Z", "timestamp", "after the year"},
		{"time", "24:00", "time(6)", "24:00"},
		{"int[]", "{{1}}", "array<int>", "2-dimensional"},
		{"int[][]", "{1}", "array<array<int>>", "1-dimensional"},
		{"int[]", "{1}", "int", "it is an array"},
		{"int", "1", "array<int>", "cannot be read as"},
	}
	d.load(cases, "", true)
	for i, c := range cases {
		d.Refuse(fmt.Sprintf("SELECT c%d FROM v", i), fmt.Sprintf(`column "c%d"`, i), c.want)
	}
}

// typesWrite is a value in Spark SQL, a column's type, and the server's text for the value there, in UTC.
type typesWrite struct{ value, declared, want string }

func TestTypesAreMadeAsInSpark(t *testing.T) {
	d := typesStart(t, "")
	cases := []typesWrite{
		{"true", "boolean", "t"}, {"1Y", "smallint", "1"}, {"1S", "smallint", "1"}, {"1", "integer", "1"},
		{"1L", "bigint", "1"}, {"0.1F", "real", "0.1"}, {"0.1D", "double precision", "0.1"},
		{"1.50", "numeric(3,2)", "1.50"}, {"'a'", "text", "a"}, {"X'00'", "bytea", `\x00`},
		{"DATE'1000-01-01'", "date", "1000-01-01"},
		{"TIMESTAMP'2024-01-01'", "timestamp with time zone", "2024-01-01 05:00:00+00"},
		{"TIMESTAMP_NTZ'2024-01-01'", "timestamp without time zone", "2024-01-01 00:00:00"},
		{"array(1, NULL)", "integer[]", "{1,NULL}"}, {"array(1Y)", "smallint[]", "{1}"},
		{"array(1.5)", "numeric(2,1)[]", "{1.5}"}, {"array(array(1), array(2))", "integer[]", "{{1},{2}}"},
		// Spark cannot write these.
		{"array(X'00')", "bytea[]", `{"\\x00"}`}, {"TIME'12:00:00.5'", "time without time zone", "12:00:00.5"},
	}
	var values []string
	for i, c := range cases {
		values = append(values, fmt.Sprintf("%s AS c%d", c.value, i))
	}
	d.Do("CREATE TABLE made " + d.using("made", "") + " AS SELECT " + strings.Join(values, ", "))
	for i, c := range cases {
		require.Equal(t, []string{c.declared, c.want}, d.ask(fmt.Sprintf("SELECT format_type(atttypid, atttypmod), c%d"+
			" FROM made, pg_attribute WHERE attrelid = 'made'::regclass AND attname = 'c%[1]d'", i)), c.value)
	}
	d.Want("SELECT c16 FROM made", "[[1],[2]]")
	for _, value := range []string{"map(1, 2)", "struct(1)", "array(struct(1))", "INTERVAL 1 DAY", "parse_json('1')"} {
		d.Refuse("CREATE TABLE refused "+d.using("refused", "")+" AS SELECT "+value+" AS odd", "odd")
	}
}

// write appends a row to a new table with a column for each case, and returns the server's text for it.
// A user's schema gives the view the types of the values, so that nothing is cast on the way.
func (d *typesDatabase) write(cases ...typesWrite) ([]string, error) {
	var columns, schema, values []string
	for i, c := range cases {
		columns, values = append(columns, fmt.Sprintf("c%d %s", i, c.declared)), append(values, c.value)
		schema = append(schema, fmt.Sprintf("c%d %s", i, d.Do("SELECT typeof(" + c.value + ")")[0]))
	}
	d.ask("DROP TABLE IF EXISTS w; CREATE TABLE w (" + strings.Join(columns, ", ") + ")")
	d.Do("CREATE OR REPLACE TEMP VIEW w (" + strings.Join(schema, ", ") + ") " + d.using("w", ""))
	_, err := d.Try("INSERT INTO w SELECT " + strings.Join(values, ", "))
	return d.ask("SELECT * FROM w"), err
}

// typesParsed is a value that makes its whole row travel as text.
var typesParsed = typesWrite{"'10.0.0.1'", "inet", "10.0.0.1"}

func (d *typesDatabase) wantWritten(cases ...typesWrite) {
	d.t.Helper()
	row, err := d.write(cases...)
	require.NoError(d.t, err)
	for i, c := range cases {
		require.Equal(d.t, c.want, row[i], "%s to %s", c.value, c.declared)
	}
}

// Where Spark writes these, it stores the same. The rest is what the server's manual says of its input.
func TestTypesAreConvertedForTheColumnInBothFormats(t *testing.T) {
	d := typesStart(t, "")
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	cases := []typesWrite{
		{"false", "bool", "f"}, {"-32768L", "int2", "-32768"}, {"-9223372036854775808L", "int8", "-9223372036854775808"},
		{"1.5D", "int", "2"}, {"2.5D", "int", "2"}, {"2.5", "int", "3"}, {"7", "positive", "7"}, {"int(NULL)", "int", "NULL"},
		{"0.1F", "float8", "0.10000000149011612"}, {"0.1D", "real", "0.1"}, {"0.1", "float8", "0.1"}, {"3", "real", "3"},
		{"double('NaN')", "real", "NaN"}, {"double('-inf')", "float8", "-Infinity"}, {"-0.0D", "float8", "-0"},
		{"1.005", "numeric(5,2)", "1.01"}, {"0.00", "numeric", "0.00"}, {"-0.00001", "numeric", "-0.00001"},
		{"-9999999999999999999999999999999999999.9", "numeric", "-9999999999999999999999999999999999999.9"},
		{"1250L", "numeric(5,-2)", "1300"}, {"true", "text", "true"}, {"12", "varchar(2)", "12"},
		{`'日\t\n\r\\N \\.'`, "text", "日\t\n\r\\N \\."}, {"''", "text", ""}, {"'a'", "char(3)", "a  "},
		{"X'5c00ff'", "bytea", `\x5c00ff`}, {"X''", "bytea", `\x`}, {"'ok'", "mood", "ok"}, {"'a'", "name", "a"},
		{"upper('" + id + "')", "uuid", id}, {"'{" + strings.ReplaceAll(id, "-", "") + "}'", "uuid", id},
		{`'{"a":1}'`, "jsonb", `{"a": 1}`}, {`'{"a":1}'`, "json", `{"a":1}`},
		{"DATE'-0043-03-15'", "date", "0044-03-15 BC"}, {"DATE'+12345-01-01'", "date", "12345-01-01"},
		{"DATE'1582-10-10'", "date", "1582-10-10"}, {"TIMESTAMP'2024-01-01 23:00:00'", "date", "2024-01-01"},
		{"TIMESTAMP'2024-01-01'", "timestamp", "2024-01-01 00:00:00"},
		{"TIMESTAMP'2024-01-01 00:00:00.9'", "timestamp(0)", "2024-01-01 00:00:01"},
		{"TIMESTAMP_NTZ'2024-03-10 02:30:00'", "timestamp", "2024-03-10 02:30:00"},
		{"TIMESTAMP_NTZ'2024-01-01'", "timestamptz", "2024-01-01 05:00:00+00"},
		{"TIMESTAMP'0000-12-31 23:59:59.000001Z'", "timestamptz", "0001-12-31 23:59:59.000001+00 BC"},
		{"DATE'2024-01-01'", "timestamptz", "2024-01-01 05:00:00+00"},
		{"'2024-07-01 12:00'", "timestamptz", "2024-07-01 16:00:00+00"},
		{"'2024-07-01 12:00:00Z'", "timestamp", "2024-07-01 08:00:00"},
		{"'2024-03-10 02:30'", "timestamp", "2024-03-10 02:30:00"},
		{"TIMESTAMP'2024-01-01 23:00:00'", "time", "23:00:00"},
		{"array(1)", "int8[]", "{1}"}, {"array_remove(array(1), 1)", "int[]", "{}"},
		{`array('NULL', NULL, '', 'a"\\,{')`, "text[]", `{"NULL",NULL,"","a\"\\,{"}`},
		{"array(array(1, NULL), array(3, 4))", "int[]", "{{1,NULL},{3,4}}"},
		{"array('ok')", "mood[]", "{ok}"}, {"array('" + id + "')", "uuid[]", "{" + id + "}"},
		{"array(DATE'-0043-03-15')", "date[]", `{"0044-03-15 BC"}`}, {"array(X'5c')", "bytea[]", `{"\\x5c"}`},
	}
	d.wantWritten(cases...)
	d.wantWritten(append(cases, typesParsed,
		typesWrite{"0.1F", "numeric", "0.1"}, typesWrite{"double('NaN')", "numeric", "NaN"},
		typesWrite{"1.5", "money", "$1.50"}, typesWrite{"'$1,234.50'", "money", "$1,234.50"},
		typesWrite{"true", "bit(1)", "1"}, typesWrite{"X'313031'", "bit(3)", "101"}, typesWrite{"'12'", "int", "12"},
		typesWrite{"TIMESTAMP'1970-01-01 23:00:00'", "timetz", "23:00:00-05"}, typesWrite{"12BD", "oid", "12"},
		typesWrite{"'1 day'", "interval", "1 day"}, typesWrite{"'(1,a)'", "pair", "(1,a)"},
		typesWrite{"'<a/>'", "xml", "<a/>"}, typesWrite{"'0044-03-15 BC'", "date", "0044-03-15 BC"},
		typesWrite{"'{1,2}'", "int[]", "{1,2}"}, typesWrite{"array(1)", "positive[]", "{1}"},
		typesWrite{"array('(1,1),(0,0)', '(2,2),(0,0)')", "box[]", "{(1,1),(0,0);(2,2),(0,0)}"},
	)...)
}

func TestTypesRefuseWhatTheColumnCannotHold(t *testing.T) {
	d := typesStart(t, "")
	for _, c := range []typesWrite{
		{"32768", "int2", "out of its range"}, {"9223372036854775808D", "int8", "out of its range"},
		{"double('NaN')", "int", "NaN"}, {"9223372036854775807.5", "int8", "out of its range"},
		{"1e300", "real", "out of its range"}, {"1e-300", "real", "out of its range"},
		{"1000.0", "numeric(5,2)", "overflow"}, {"0", "positive", "positive"}, {"'abc'", "varchar(2)", "too long"},
		{`'a\u0000'`, "text", "NUL"}, {"array(string(X'ff'))", "text[]", "not UTF-8"},
		{"'a0eebc99-9c0b'", "uuid", "a0eebc99-9c0b"}, {"'{'", "jsonb", "json"}, {"'glad'", "mood", "glad"},
		{"DATE'-4713-11-23'", "date", "out of its range"}, {"'soon'", "timestamptz", "soon"},
		{"timestamp_micros(-9223372036854775808L)", "timestamptz", "out of its range"},
		{"array(array(1), array(2, 3))", "int[]", "one length"}, {"array(array(1), NULL)", "int[]", "one length"},
		{"array(NULL, array(1))", "int[]", "one length"}, {"array(array_remove(array(1), 1))", "int[]", "one length"},
		{"true", "int", "cannot take"}, {"1", "bool", "cannot take"}, {"array(1)", "text", "cannot take"},
		{"1", "int[]", "cannot take"}, {"'a'", "bytea", "cannot take"}, {"map(1, 2)", "jsonb", "to_json"},
	} {
		for _, cases := range [][]typesWrite{{c}, {c, typesParsed}} {
			row, err := d.write(cases...)
			require.ErrorContains(t, err, c.want, "%s to %s", c.value, c.declared)
			require.Empty(t, row)
		}
	}
}

func TestTypesOfTextCrossOtherEncodings(t *testing.T) {
	const create = "TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C' ENCODING "
	d := typesStart(t, create+"LATIN1")
	d.wantRead("", false, []typesRead{{"text", "é", "string", "é"}, {"jsonb[]", `{"\"é\""}`, "array<string>", `["é"]`}})
	d.wantWritten(typesWrite{"'é'", "char(1)", "é"})
	d.wantWritten(typesWrite{"'é'", "char(1)", "é"}, typesParsed)
	_, err := d.write(typesWrite{value: "'日'", declared: "text"})
	require.ErrorContains(t, err, "LATIN1")

	d = typesStart(t, create+"SQL_ASCII")
	d.ask(`CREATE TABLE t AS SELECT convert_from('\xe9', 'SQL_ASCII') AS c`)
	d.Do("CREATE TEMP VIEW v " + d.using("t", ""))
	d.Refuse("SELECT c FROM v", "invalid byte sequence")
}
