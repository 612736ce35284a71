package modeltest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// state is a table at one commit: the values of n in each partition p. It is nil if there is no table.
type state map[int][]int

// question is what a reader asks, and how a state answers it.
type question struct {
	sql    string
	answer func(state) []string
}

var rows = question{"SELECT n, p FROM t", func(s state) (lines []string) {
	for p, values := range s {
		for _, n := range values {
			lines = append(lines, fmt.Sprintf("%d|%d", n, p))
		}
	}
	return lines
}}

var partitions = question{"SHOW PARTITIONS t", func(s state) (lines []string) {
	for p := range s {
		lines = append(lines, fmt.Sprint("p=", p))
	}
	return lines
}}

const noTable = "no table"

func (q question) of(s state) string {
	if s == nil {
		return noTable
	}
	return join(q.answer(s))
}

func join(lines []string) string { return strings.Join(slices.Sorted(slices.Values(lines)), " ") }

// values returns the rows as a query.
func (s state) values() string {
	var tuples []string
	for _, p := range slices.Sorted(maps.Keys(s)) {
		for _, n := range s[p] {
			tuples = append(tuples, fmt.Sprintf("(%d, %d)", n, p))
		}
	}
	if tuples == nil {
		return "SELECT 0 AS n, 0 AS p WHERE false"
	}
	return "SELECT * FROM VALUES " + strings.Join(tuples, ", ") + " AS v(n, p)"
}

func (s state) plus(added state) state {
	sum := maps.Clone(s)
	for p, values := range added {
		sum[p] = slices.Concat(s[p], values)
	}
	return sum
}

// write is one statement, and the state that it leads to.
type write struct {
	sql     string
	dynamic bool // it overwrites only the partitions that get rows
	replace bool // sql is a query for SaveAsTable
	after   state
}

// kind is a kind of table.
type kind struct {
	name                   string
	warehouse, partitioned bool
}

var kinds = []kind{
	{"flat folder", false, false},
	{"partitioned folder", false, true},
	{"flat table", true, false},
	{"partitioned table", true, true},
}

func (k kind) layout() string {
	if k.partitioned {
		return " PARTITIONED BY (p)"
	}
	return ""
}

// format is that of a folder. Only Parquet can be edited.
func (k kind) format() string {
	if k.partitioned {
		return "parquet"
	}
	return "json"
}

func (k kind) questions() []question {
	if k.warehouse && k.partitioned {
		return []question{rows, partitions}
	}
	return []question{rows}
}

// author makes up writes. No two rows that it makes are equal.
type author struct {
	kind
	*rand.Rand
	last int
}

// in returns one new row for each of some partitions.
func (a *author) in(partitions ...int) state {
	s := state{}
	for _, p := range partitions {
		a.last++
		s[p] = append(s[p], a.last)
	}
	return s
}

// writes returns, by name, one write of each sort that can follow a state. Their rows go to the partitions p and q.
func (a *author) writes(before state, p, q int) map[string]write {
	one, two := a.in(p), a.in(p, q)
	create := write{sql: "CREATE TABLE t USING parquet" + a.layout() + " AS " + two.values(), after: two}
	if before == nil {
		return map[string]write{"create": create}
	}
	all := map[string]write{
		"append one":        {sql: "INSERT INTO t " + one.values(), after: before.plus(one)},
		"append":            {sql: "INSERT INTO t " + two.values(), after: before.plus(two)},
		"overwrite":         {sql: "INSERT OVERWRITE t " + two.values(), after: two},
		"overwrite by none": {sql: "INSERT OVERWRITE t " + state{}.values(), after: state{}},
	}
	if a.partitioned {
		after := maps.Clone(before)
		maps.Copy(after, two)
		all["dynamic overwrite"] = write{sql: "INSERT OVERWRITE t " + two.values(), dynamic: true, after: after}
		all["merge"] = merge(before, one, p, q)
	}
	if a.partitioned && !a.warehouse {
		all["delete all"] = write{sql: "DELETE FROM t", after: state{}}
	}
	if !a.warehouse {
		return all
	}
	emptied := state{}
	for p := range before {
		emptied[p] = nil
	}
	all["truncate"] = write{sql: "TRUNCATE TABLE t", after: emptied}
	all["drop"] = write{sql: "DROP TABLE t"}
	all["replace"] = write{sql: two.values(), replace: true, after: two}
	if a.partitioned {
		all["add partitions"] = write{
			sql:   fmt.Sprintf("ALTER TABLE t ADD IF NOT EXISTS PARTITION (p = %d) PARTITION (p = %d)", p, q+4),
			after: before.plus(state{p: nil, q + 4: nil}),
		}
		after := maps.Clone(before)
		maps.DeleteFunc(after, func(key int, _ []int) bool { return key == q || key == emptyPartition })
		all["drop partitions"] = write{
			sql:   fmt.Sprintf("ALTER TABLE t DROP IF EXISTS PARTITION (p = %d), PARTITION (p = %d)", q, emptyPartition),
			after: after,
		}
	}
	return all
}

// merge returns the write that adds some rows, and moves those of the partition q to p.
func merge(before, added state, p, q int) write {
	after := before.plus(added)
	if p != q && len(before[q]) > 0 {
		after = after.plus(state{p: before[q]})
		delete(after, q)
	}
	const text = "MERGE INTO t USING (%s) s ON t.n = s.n WHEN NOT MATCHED THEN INSERT * " +
		"WHEN NOT MATCHED BY SOURCE AND t.p = %d THEN UPDATE SET p = %d"
	return write{sql: fmt.Sprintf(text, added.values(), q, p), after: after}
}

// emptyPartition has no rows in the state from which each write is tried step by step.
const emptyPartition = 4

func (a *author) anyWrite(before state) write {
	all := a.writes(before, a.IntN(5), a.IntN(5))
	names := slices.Sorted(maps.Keys(all))
	return all[names[a.IntN(len(names))]]
}
