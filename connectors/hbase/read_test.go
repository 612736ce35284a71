package hbase

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The expected rows come from a copy in memory, which no scan of HBase has touched.
func TestConditionsOnTheKeyKeepTheirAnswers(t *testing.T) {
	floats := []string{"'-Infinity'", "-1e30", "-2.5", "-1", "'-1e-40'", "0", "'1e-40'", "1", "2.5", "'Infinity'", "'NaN'"}
	keys := map[string][]string{
		"TINYINT": {"-128", "-127", "-2", "-1", "0", "1", "126", "127"},
		"INT":     {"-2147483648", "-257", "-256", "-1", "0", "1", "255", "256", "2147483647"},
		"BIGINT":  {"-9223372036854775808", "-4294967296", "-1", "0", "1", "4294967296", "9223372036854775807"},
		"FLOAT":   floats, "DOUBLE": floats,
		"STRING":       {"'a'", `'a\u0000'`, `'a\u0000\u0000'`, "'ab'", "'b'", "'B'", "'é'", "'数'", `'\uFFFD'`, "'😀'", "' '"},
		"BINARY":       {"X'00'", "X'0000'", "X'7F'", "X'80'", "X'8000'", "X'FF'", "X'FFFF'"},
		"DATE":         {"'1900-01-01'", "'1969-12-31'", "'1970-01-01'", "'1970-01-02'", "'2024-02-29'", "'9999-12-31'"},
		"TIMESTAMP":    {"'1950-01-01'", "'1970-01-01 13:59:59.999'", "'1969-12-31 23:59:59.999Z'", "'1970-01-01 00:00:00Z'", "'2024-01-01'"},
		"DECIMAL(5,1)": {"-300", "-1.5", "0", "1.5", "12.7", "12.8", "300"},
		"BOOLEAN":      {"false", "true"},
	}
	absent := map[string][]string{ // bounds that are no keys
		"INT": {"-5", "7"}, "FLOAT": {"'-0.0'", "-2"}, "DOUBLE": {"'-0.0'", "2"}, "BINARY": {"X''"},
		"STRING":    {"''", "'aa'", "repeat('a', 40000)"},
		"DATE":      {"'0001-01-01'", "'2024-03-01'"},
		"TIMESTAMP": {"'1969-12-31 23:59:59.9995Z'", "'1970-01-01 00:00:00.0005Z'"},
	}
	f := connect(t, "spark.sql.session.timeZone=Pacific/Kiritimati").
		create("k BINARY :key, v INT f:v", "split binary=0000000001", "split string=ab", "split binary=80", "split binary=ffff")
	for sqlType, values := range keys {
		// Each type has a column of its own, and so rows of its own.
		f.Do("CREATE OR REPLACE TABLE t " + f.using(fmt.Sprintf("k %s :key, v INT f:%s", sqlType, sqlType[:3])))
		var rows, bounds []string
		for i, value := range append(values[:len(values):len(values)], absent[sqlType]...) {
			bounds = append(bounds, fmt.Sprintf("CAST(%s AS %s)", value, sqlType))
			if i < len(values) {
				rows = append(rows, fmt.Sprintf("(%s, %d)", bounds[i], i))
			}
		}
		f.Do("CREATE OR REPLACE TABLE copy AS SELECT * FROM VALUES "+strings.Join(rows, ", ")+" AS v(k, v)",
			"INSERT INTO t SELECT * FROM copy")
		random := rand.New(rand.NewPCG(1, 2))
		bound := func() string { return bounds[random.IntN(len(bounds))] }
		conditions := []string{"k IS NULL", "k IN (SELECT k FROM copy WHERE v % 3 = 0)"}
		for _, b := range bounds {
			conditions = append(conditions, "k = "+b, "k < "+b, "k >= "+b, "k > "+b+" AND k <= "+bound(),
				fmt.Sprintf("k IN (%s, %s, %s)", b, bound(), bound()))
		}
		for _, condition := range conditions {
			f.Want("SELECT k, v FROM t WHERE "+condition+" ORDER BY v", f.Do("SELECT k, v FROM copy WHERE "+condition+" ORDER BY v")...)
		}
	}
}

func TestOtherSpellingsOfAKeyAreFound(t *testing.T) {
	f := connect(t).create("k DOUBLE :key, v INT f:v")
	f.peer("put", "double=0.0 f:v int=1", "double=-0.0 f:v int=2", "binary=fff8000000000001 f:v int=3",
		"binary=7ff0000000000001 f:v int=4", "long=86399999 f:noon int=5", "decimal=1.50 f:price int=6")
	f.Want("SELECT v FROM t WHERE k = 0 ORDER BY v", "1", "2")
	f.Want("SELECT v FROM t WHERE k = double('NaN') ORDER BY v", "3", "4")
	f.Want("SELECT v FROM t WHERE k > 5 ORDER BY v", "3", "4")
	f.Do("CREATE TEMP VIEW days "+f.using("k DATE :key, v INT f:noon"), "CREATE TEMP VIEW prices "+f.using("k DECIMAL(3,1) :key, v INT f:price"))
	f.Want("SELECT v FROM days WHERE k = '1970-01-01'", "5")
	f.Want("SELECT v FROM prices WHERE k = 1.5", "6")
}

func TestEveryChoiceOfColumnsSeesTheSameRows(t *testing.T) {
	f := connect(t).create("k INT :key, a INT f:a, b INT f:b, c INT g:a, d INT g:", "split int=8")
	cells := []string{"f:a", "f:b", "g:a", "g:"}
	var older, puts []string
	for k := range 16 { // Each bit of a key stands for a cell, so the row 0 has no mapped one.
		put := fmt.Sprintf("int=%d f:0 int=0 g:z int=0", k)
		for bit, cell := range cells {
			if k>>bit&1 == 1 {
				put += fmt.Sprintf(" %s int=%d", cell, 100*k+bit)
				older = append(older, fmt.Sprintf("int=%d %s int=-1", k, cell))
			}
		}
		puts = append(puts, put)
	}
	f.peer("put", older...)
	f.peer("flush")
	f.peer("put", puts...)
	f.Do(`CREATE TEMP VIEW want AS SELECT id AS k, if(id & 1 > 0, 100 * id, NULL) AS a, if(id & 2 > 0, 100 * id + 1, NULL) AS b,
		if(id & 4 > 0, 100 * id + 2, NULL) AS c, if(id & 8 > 0, 100 * id + 3, NULL) AS d FROM range(1, 16)`)
	for choice := range 32 {
		list := "0"
		for bit, name := range []string{"a", "b", "c", "d", "k"} {
			if choice>>bit&1 == 1 {
				list += ", " + name
			}
		}
		for _, where := range []string{"", " WHERE k IN (0, 1, 2, 4, 7, 8, 12, 14)"} {
			f.Want("SELECT "+list+" FROM t"+where, f.Do("SELECT "+list+" FROM want"+where)...)
		}
	}
	f.Want("SELECT count(*) FROM t", "15")
	f.Want("SELECT count(*) FROM t WHERE a IS NULL", "7")
	f.Want("SELECT k, b FROM t LIMIT 9 OFFSET 6", "7|701", "8|NULL", "9|NULL", "10|1001", "11|1101", "12|NULL", "13|NULL", "14|1401", "15|1501")
	f.Do("CREATE TEMP VIEW all_keys "+f.using("k INT :key"), "CREATE TEMP VIEW some (B INT, K INT) "+f.using(f.mapping))
	f.Want("SELECT count(*), min(k) FROM all_keys", "16|0")
	f.Want("SELECT * FROM some WHERE k < 3", "NULL|1", "201|2")
}

func TestOnlyWhatIsWantedTravels(t *testing.T) {
	f := connect(t).create("k INT :key, a STRING f:a, n INT f:n, z STRING g:z", "split int=500")
	f.Do("INSERT INTO t SELECT id - 1000, repeat('a', 1000), id, repeat('z', 1000) FROM range(2000)")
	var received atomic.Int64
	proxied(t).SetRule(func(c networktest.Chunk) networktest.Action {
		if !c.ToServer {
			received.Add(int64(len(c.Data)))
		}
		return networktest.Pass
	})
	want := func(mostBytes int64, query string, rows ...string) {
		t.Helper()
		received.Store(0)
		f.Want(query, rows...)
		require.Less(t, received.Load(), mostBytes, query)
	}
	want(4_400_000, "SELECT sum(length(a || z)) FROM t", "4000000")
	require.Greater(t, received.Load(), int64(4_000_000))
	want(300_000, "SELECT sum(n) FROM t", "1999000")
	want(200_000, "SELECT count(*) FROM t", "2000")
	want(5_000, "SELECT n, length(a) FROM t WHERE k = -7", "993|1000")
	want(10_000, "SELECT sum(length(a)) FROM t WHERE k IN (-900, 3, 400, 900, 5000)", "4000")
	want(20_000, "SELECT sum(length(a)) FROM t WHERE k BETWEEN -5 AND 4", "10000")
	want(10_000, "SELECT x.n, y.n FROM t x, t y WHERE x.k = 1 AND y.k = 2", "1001|1002")
	want(20_000, "SELECT length(a) FROM t LIMIT 2", "1000", "1000")

	f.Do("CREATE TABLE named "+f.using("k STRING :key, a STRING f:other"),
		"INSERT INTO named SELECT 'user' || id, repeat('a', 1000) FROM range(1000)")
	want(20_000, "SELECT sum(length(a)) FROM named WHERE k >= 'user12' AND k < 'user13'", "11000")
}

func TestEachRegionWithWantedKeysIsATask(t *testing.T) {
	f := connect(t).create("k INT :key, v INT f:v", "split int=10", "split int=20", "split int=-10")
	options := map[string]string{quorumOption: f.quorum, tableOption: f.name, mappingOption: f.mapping}
	opened, err := open(t.Context(), table.Spec{Options: options}, conf.Settings{})
	require.NoError(t, err)
	var scope table.Scope
	defer scope.End()
	s, err := scope.Snapshot(t.Context(), opened)
	require.NoError(t, err)
	splits := func(least, most int32) int {
		r := format.Range{Min: vector.Of(types.IntegerType, least), Max: vector.Of(types.IntegerType, most)}
		scan, err := s.Scan(t.Context(), table.Request{Request: format.Request{Ranges: []format.Range{r}}})
		require.NoError(t, err)
		return len(scan.Splits)
	}
	require.Equal(t, []int{4, 1, 2, 2, 0}, []int{splits(-99, 99), splits(10, 19), splits(10, 20), splits(-1, 0), splits(1, 0)})
}

func TestRowsLongerThanAnAnswer(t *testing.T) {
	f := connect(t).create("k STRING :key, a STRING f:a, b STRING f:b, c STRING g:c")
	const rows = "SELECT repeat('k', 30000) || id, repeat(id || 'a', 600000), repeat('b', 1500000), repeat(id, 700000) FROM range(4)"
	f.Do("INSERT INTO t "+rows, "CREATE TEMP VIEW want (k, a, b, c) AS "+rows)
	for _, list := range []string{"md5(k), md5(a), md5(b), md5(c)", "md5(a)", "md5(c)", "count(*)"} {
		f.Want("SELECT "+list+" FROM t", f.Do("SELECT "+list+" FROM want")...)
	}
}

func TestMoreRowsThanMemory(t *testing.T) {
	f := connect(t, "gosql.memory.limit=32m").create("k BIGINT :key, v STRING f:v", "split long=200")
	f.Do("INSERT INTO t SELECT id, repeat('v', 100000) FROM range(500)")
	f.Want("SELECT count(*), sum(length(v)) FROM t", "500|50000000")
}

func TestNamespacesAndOtherOptions(t *testing.T) {
	f := connect(t)
	f.name = "ns" + f.name + ":words.v-1"
	f.create("k STRING :key, v INT f:v").Do("INSERT INTO t VALUES ('a', 1)")
	require.Equal(t, []string{"string=a f:v int=1"}, f.peer("dump", "string f:v int"))

	host, port, _ := strings.Cut(f.quorum, ":")
	f.quorum = closedPort(t) + ", " + host
	f.Do("CREATE TEMP VIEW v " + f.using(f.mapping, "'hbase.zookeeper.property.clientPort' '"+port+"'",
		"'zookeeper.znode.parent' '/hbase/'", "'hbase.spark.use.hbasecontext' 'false'"))
	f.Want("SELECT a.k, b.v FROM v a JOIN v b USING (k)", "a|1")
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	f := connect(t).create("k STRING :key, v INT f:v")
	f.Refuse("CREATE TABLE u "+f.using("k STRING :key, v INT nope:v"), f.name, "family nope does not exist")
	f.Refuse("CREATE TABLE u "+f.using(f.mapping, "'zookeeper.znode.parent' '/other'"), "/other/meta-region-server is missing")
	f.Refuse("CREATE TABLE u (k STRING, v BIGINT) "+f.using(f.mapping), "`v` is BIGINT here, but INT")
	f.Refuse("CREATE TABLE u (k STRING, w INT) "+f.using(f.mapping), "no column `w`")

	shorter := *f
	shorter.name = f.name[:len(f.name)-1]
	f.Refuse("CREATE TABLE u "+shorter.using(f.mapping), "TABLE_OR_VIEW_NOT_FOUND", "has no table "+shorter.name)
	require.ErrorContains(t, shorter.save(t.Context(), "SELECT 'a' AS k, 1 AS v", table.Append), "create it there first")

	f.peer("disable")
	f.Refuse("SELECT * FROM t", f.name, "is disabled")
	f.Refuse("INSERT INTO t VALUES ('a', 1)", "is disabled")
}
