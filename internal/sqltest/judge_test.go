package sqltest

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// sqlCase is a line of a .jsonl file: a statement, and what Spark answered.
// With neither Schema nor Error it only has to succeed.
type sqlCase struct {
	SQL    string   `json:"sql"`
	Schema string   `json:"schema"`
	Rows   []string `json:"rows"`  // cells joined by tabs
	Order  []int    `json:"order"` // the columns whose sequence an ORDER BY fixes
	Error  *string  `json:"error"` // the class without its subclass; empty where Spark's error has none
}

// reply is a line that the shell answers: a schema and a result, or an error.
type reply struct {
	Schema string     `json:"schema"`
	Result [][]string `json:"result"`
	Err    string     `json:"err"`
}

var errorClass = regexp.MustCompile(`^\[(\w+)`)

// class returns the class of the reply's error without its subclass, or "".
func (r reply) class() string {
	if match := errorClass.FindStringSubmatch(r.Err); match != nil {
		return match[1]
	}
	return ""
}

// judge returns how a reply differs from Spark's, or "".
func (c sqlCase) judge(got reply) string {
	switch {
	case c.Error != nil && got.Err == "":
		return "no error, but Spark gives [" + *c.Error + "]"
	case c.Error != nil:
		if got.class() == *c.Error || *c.Error == "" && got.class() != "INTERNAL_ERROR" {
			return ""
		}
		return got.Err + "\nbut Spark gives [" + *c.Error + "]"
	case got.Err != "" || c.Schema == "":
		return got.Err
	case got.Schema != c.Schema:
		return "got  " + got.Schema + "\nwant " + c.Schema
	}
	rows := make([]string, len(got.Result))
	for i, row := range got.Result {
		rows[i] = strings.Join(row, "\t")
	}
	sameSet := c.sameRows(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(c.Rows)), nil)
	if sameSet && (c.Order == nil || c.sameRows(rows, c.Rows, c.Order)) {
		return ""
	}
	return "got  " + strconv.Quote(strings.Join(rows, "\n")) + "\nwant " + strconv.Quote(strings.Join(c.Rows, "\n"))
}

// sameRows compares rows in sequence, by the listed columns or by all.
func (c sqlCase) sameRows(got, want []string, columns []int) bool {
	floating := strings.Contains(c.Schema, ":double") || strings.Contains(c.Schema, ":float")
	sameCell := func(x, y string) bool { return x == y || floating && nearlyEqual(x, y) }
	return slices.EqualFunc(got, want, func(x, y string) bool {
		return slices.EqualFunc(cells(x, columns), cells(y, columns), sameCell)
	})
}

// cells returns the listed cells of a row, or all of them.
func cells(row string, columns []int) []string {
	all := strings.Split(row, "\t")
	if columns == nil {
		return all
	}
	picked := make([]string, len(columns))
	for i, column := range columns {
		picked[i] = all[column]
	}
	return picked
}

// nearlyEqual reports whether two cells are doubles a rounding error apart. One number spelled two ways is not.
func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX != nil || errY != nil || !strings.Contains(a, ".") {
		return false
	}
	return x != y && !math.IsInf(y, 0) && math.Abs(x-y) <= 1e-12*math.Abs(y)
}

func TestJudgeSeesEveryKindOfDifference(t *testing.T) {
	const schema = "struct<a:bigint,b:double>"
	query := sqlCase{Schema: schema, Rows: []string{"1000000000000000\t0.3", "2\t1.0"}, Order: []int{0}}
	rows := func(rows ...[]string) reply { return reply{Schema: schema, Result: rows} }
	first, second := []string{"1000000000000000", "0.30000000000000004"}, []string{"2", "1.0"}
	assert.Empty(t, query.judge(rows(first, second)))
	for name, got := range map[string]reply{
		"order":    rows(second, first),
		"count":    rows(first),
		"integer":  rows([]string{"1000000000000001", "0.3"}, second),
		"double":   rows(first, []string{"2", "1.001"}),
		"spelling": rows(first, []string{"2", "1.00"}),
		"name":     {Schema: "struct<x:bigint,b:double>", Result: [][]string{first, second}},
		"error":    {Err: "[CAST_OVERFLOW] too large"},
	} {
		assert.NotEmpty(t, query.judge(got), name)
	}
	refused := sqlCase{Error: new("DIVIDE_BY_ZERO")}
	assert.Empty(t, refused.judge(reply{Err: "[DIVIDE_BY_ZERO.X] by zero"}))
	assert.NotEmpty(t, refused.judge(reply{Err: "[CAST_OVERFLOW] too large"}))
	assert.NotEmpty(t, refused.judge(reply{}))
	assert.NotEmpty(t, sqlCase{Error: new("")}.judge(reply{Err: "[INTERNAL_ERROR] a fault"}))
	assert.NotEmpty(t, sqlCase{}.judge(reply{Err: "[CAST_OVERFLOW] too large"}))
}
