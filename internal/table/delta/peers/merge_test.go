package peers

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

var (
	editSeed  = flag.Uint64("edits.seed", 1, "the seed of the random edits")
	editCount = flag.Int("edits", 60, "how many random edits to compare with Spark")
)

// TestRandomEditsAsInSpark gives each engine a table of its own, and both the same statements.
func TestRandomEditsAsInSpark(t *testing.T) {
	const editsOfTable = 15
	theirs, ours := startSpark(t), enginetest.Start(t)
	g := generator{rand.New(rand.NewPCG(*editSeed, 0))}
	var theirTable, ourTable string
	outcomes := map[string]int{}
	both := func(statement string) []string {
		t.Helper()
		want, wantErr := theirs.Try(strings.ReplaceAll(statement, "$t", theirTable))
		got, err := ours.Try(strings.ReplaceAll(statement, "$t", ourTable))
		require.Equal(t, classOf(wantErr), classOf(err), "%s\nSpark: %v\ngosql: %v", statement, wantErr, err)
		require.ElementsMatch(t, want, got, statement)
		outcomes[classOf(err)]++
		return got
	}
	for i := range *editCount {
		if i%editsOfTable == 0 {
			theirTable, ourTable = "delta.`"+t.TempDir()+"`", "delta.`"+t.TempDir()+"`"
			layout := [...]string{"", "PARTITIONED BY (p)"}[i/editsOfTable%2]
			both("CREATE TABLE $t USING delta " + layout + " AS SELECT * FROM " + g.rows(12, true))
		}
		statement := g.statement()
		t.Log(statement, both(statement))
		if len(both("SELECT * FROM $t")) < 4 {
			both("INSERT INTO $t SELECT * FROM " + g.rows(8, true))
		}
	}
	t.Log("outcomes:", outcomes)
	if *editCount >= 2*editsOfTable {
		require.Contains(t, outcomes, "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE", "no statement had several matches")
	}
}

var errorClass = regexp.MustCompile(`^\[(\w+)`)

// classOf returns an error's class without its subclass, or all its text if it has none.
func classOf(err error) string {
	if err == nil {
		return ""
	}
	if match := errorClass.FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	return err.Error()
}

// generator writes statements on the table $t, which they call t, and on a source s with the same columns.
type generator struct{ *rand.Rand }

func (g generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) number(below int) string { return strconv.Itoa(g.IntN(below)) }

func (g generator) orNull(value, sqlType string) string {
	if g.IntN(7) == 0 {
		value = "NULL"
	}
	return "CAST(" + value + " AS " + sqlType + ")"
}

// rows returns an inline table named s.
func (g generator) rows(count int, hasDistinctKeys bool) string {
	const keyCount = 16
	keys, rows := g.Perm(keyCount), make([]string, count)
	for i := range rows {
		key := strconv.Itoa(keys[i])
		if !hasDistinctKeys {
			key = g.number(keyCount / 4)
		}
		pair := fmt.Sprintf("named_struct('a', %s, 'b', %s)", g.orNull(g.number(9), "INT"), g.text())
		rows[i] = "(" + strings.Join([]string{
			g.orNull(key, "INT"), g.orNull(g.number(9), "SMALLINT"), g.orNull(g.text(), "STRING"),
			g.orNull(pair, "STRUCT<a: INT, b: STRING>"), g.orNull(g.number(3), "INT"),
		}, ", ") + ")"
	}
	return "VALUES " + strings.Join(rows, ", ") + " AS s(k, v, w, n, p)"
}

func (g generator) text() string { return g.oneOf("''", "'a'", "'b'", "'7'") }

// integer returns an expression on some of the tables.
func (g generator) integer(tables ...string) string {
	column := func() string { return g.oneOf(tables...) + g.oneOf(".k", ".v", ".n.a", ".p") }
	return g.oneOf(column(), column(), column()+" + "+g.number(4), "coalesce("+column()+", 3)", "abs("+column()+" - "+column()+")")
}

// condition returns one that reads the first of the tables. Delta Lake skips files by a condition on the target alone,
// so whether it then finds several matches would depend on which rows share a file.
func (g generator) condition(tables ...string) string {
	term := func() string {
		compared := g.integer(tables[0]) + g.oneOf(" < ", " > ", " <> ", " = ", " <=> ")
		return g.oneOf(compared+g.number(8), compared+g.integer(tables...), g.integer(tables[0])+" IS NULL", tables[0]+".w = "+g.text())
	}
	return g.oneOf(term(), term(), term()+" AND "+term(), "("+term()+" OR "+term()+")", "NOT ("+term()+")")
}

// assignments returns some columns and their values.
func (g generator) assignments(withFields bool, tables ...string) (columns, values []string) {
	from := g.oneOf(tables...)
	nested := [2]string{"n", g.oneOf(from+".n", "NULL", "named_struct('b', "+from+".w, 'a', "+g.integer(tables...)+")")}
	if withFields && g.IntN(2) == 0 {
		nested = [2]string{"n.a", g.integer(tables...)}
	}
	all := [][2]string{
		{"k", g.integer(tables...)}, {"v", g.integer(tables...)}, nested, {"p", "(" + g.integer(tables...) + ") % 3"},
		{"w", g.oneOf(from+".w", g.text(), g.integer(tables...))},
	}
	for _, i := range g.Perm(len(all))[:1+g.IntN(3)] {
		columns, values = append(columns, all[i][0]), append(values, all[i][1])
	}
	return columns, values
}

func (g generator) set(tables ...string) string {
	columns, values := g.assignments(true, tables...)
	for i := range columns {
		columns[i] += " = " + values[i]
	}
	return "SET " + strings.Join(columns, ", ")
}

func (g generator) insert() string {
	columns, values := g.assignments(false, "s")
	return "INSERT (" + strings.Join(columns, ", ") + ") VALUES (" + strings.Join(values, ", ") + ")"
}

// clauses returns up to three of a kind, or none at odds of one in so many.
func (g generator) clauses(kind string, odds int, action func() string, tables ...string) (text string) {
	if g.IntN(odds) == 0 {
		return ""
	}
	for left := g.IntN(3); left >= 0; left-- {
		text += " WHEN " + kind
		if left > 0 || g.IntN(2) == 0 || kind == "NOT MATCHED BY SOURCE" && g.IntN(4) > 0 {
			text += " AND " + g.condition(tables...)
		}
		text += " THEN " + action()
	}
	return text
}

func (g generator) statement() string {
	switch g.IntN(8) {
	case 0:
		return "DELETE FROM $t t WHERE " + g.condition("t")
	case 1:
		return "UPDATE $t t " + g.set("t") + " WHERE " + g.condition("t")
	}
	var clauses string
	for clauses == "" {
		clauses = g.clauses("MATCHED", 5, func() string { return g.oneOf("DELETE", "UPDATE SET *", "UPDATE "+g.set("s", "t")) }, "s", "t") +
			g.clauses("NOT MATCHED", 3, func() string { return g.oneOf("INSERT *", "INSERT *", g.insert()) }, "s") +
			g.clauses("NOT MATCHED BY SOURCE", 2, func() string { return g.oneOf("DELETE", "UPDATE "+g.set("t")) }, "t")
	}
	on := g.oneOf("t.k = s.k", "t.k = s.k", "t.k <=> s.k", "t.k = s.k AND t.p <> 1", "t.k = s.k + 1 AND s.v > 2",
		"t.k = s.k AND t.v <= s.v", "t.k % 8 = s.k")
	return "MERGE INTO $t t USING (SELECT * FROM " + g.rows(3+g.IntN(8), g.IntN(3) > 0) + ") s ON " + on + clauses
}
