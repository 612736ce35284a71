package show

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The expected texts are Spark 4.1.2's, with the line break that its show adds.
func TestRender(t *testing.T) {
	header := []string{"id", "s\t名", "a", "d"}
	rows := [][]string{
		{"1", "héllo 世界😀", "[1, NULL]", "NULL"},
		{"22222", "a\nb\tc\a\x1b 0123456789012345678901234567890", "[]", "1.5"},
		{"3", "", "NULL", "2.0"},
	}
	for name, c := range map[string]struct {
		table   Table
		options Options
		want    string
	}{
		"default": {Table{header, rows, false}, Options{Truncate: 20}, "" +
			"+-----+--------------------+---------+----+\n" +
			"|   id|               s\\t名|        a|   d|\n" +
			"+-----+--------------------+---------+----+\n" +
			"|    1|        héllo 世界😀|[1, NULL]|NULL|\n" +
			"|22222|a\\nb\\tc\\a\x1b 012345...|       []| 1.5|\n" +
			"|    3|                    |     NULL| 2.0|\n" +
			"+-----+--------------------+---------+----+\n\n"},
		"whole cells": {Table{header, rows[:2], true}, Options{}, "" +
			"+-----+------------------------------------------+---------+----+\n" +
			"|id   |s\\t名                                     |a        |d   |\n" +
			"+-----+------------------------------------------+---------+----+\n" +
			"|1    |héllo 世界😀                              |[1, NULL]|NULL|\n" +
			"|22222|a\\nb\\tc\\a\x1b 0123456789012345678901234567890|[]       |1.5 |\n" +
			"+-----+------------------------------------------+---------+----+\n" +
			"only showing top 2 rows\n"},
		"no room for dots": {Table{header, rows[:1], true}, Options{Truncate: 3},
			"+---+-----+---+---+\n| id|s\\t名|  a|  d|\n+---+-----+---+---+\n|  1|  hél|[1,|NUL|\n+---+-----+---+---+\nonly showing top 1 row\n"},
		"surrogate pairs": {Table{[]string{"a"}, [][]string{{"😀😀😀😀😀😀😀😀"}}, false}, Options{Truncate: 7},
			"+-------+\n|      a|\n+-------+\n|😀😀...|\n+-------+\n\n"},
		"vertical": {Table{header, rows[:2], true}, Options{Truncate: 20, Vertical: true}, "" +
			"-RECORD 0---------------------\n id    | 1                    \n s\\t名 | héllo 世界😀         \n" +
			" a     | [1, NULL]            \n d     | NULL                 \n" +
			"-RECORD 1---------------------\n id    | 22222                \n s\\t名 | a\\nb\\tc\\a\x1b 012345... \n" +
			" a     | []                   \n d     | 1.5                  \nonly showing top 2 rows\n"},
		"vertical, no rows": {Table{header, nil, true}, Options{Vertical: true}, "(0 rows)\n"},
		"no columns":        {Table{nil, [][]string{{}, {}}, false}, Options{Truncate: 20}, "++\n||\n++\n||\n||\n++\n\n"},
	} {
		assert.Equal(t, c.want, c.table.Render(c.options), name)
	}
}
