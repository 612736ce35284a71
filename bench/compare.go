package main

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// result is the answer to a query.
type result struct {
	columns []string
	rows    [][]cell
}

// cell is a value. That of an integer or a decimal is its digits, with as many after the point as its scale.
type cell struct {
	kind cellKind
	text string
}

type cellKind uint8

const (
	null cellKind = iota
	verbatim
	integer
	decimal
	double
)

func (c cell) String() string {
	switch c.kind {
	case null:
		return "NULL"
	case verbatim:
		return strconv.Quote(c.text)
	default:
		return c.text
	}
}

// agrees reports whether our cell is DuckDB's: exactly, but for decimals, which
// agree once DuckDB's value is rounded to our scale, and doubles, which agree to 1e-9.
func agrees(ours, duck cell) bool {
	if ours.kind < integer || duck.kind < integer {
		return ours == duck
	}
	x, okX := new(big.Rat).SetString(ours.text)
	y, okY := new(big.Rat).SetString(duck.text)
	if !okX || !okY { // NaN or an infinity
		return ours == duck
	}
	switch ours.kind {
	case double:
		a, _ := x.Float64()
		b, _ := y.Float64()
		return math.Abs(a-b) <= 1e-9*max(math.Abs(a), math.Abs(b))
	case decimal:
		_, fraction, _ := strings.Cut(ours.text, ".")
		// A double is itself rounded, so it may stand for any value within a few of its last bits.
		slack := new(big.Rat)
		if duck.kind == double {
			slack.Abs(slack.Mul(y, big.NewRat(1, 1<<50)))
		}
		round := func(v *big.Rat) *big.Rat {
			v.SetString(v.FloatString(len(fraction))) // halves away from zero, as in Spark
			return v
		}
		return round(new(big.Rat).Sub(y, slack)).Cmp(x) <= 0 && x.Cmp(round(new(big.Rat).Add(y, slack))) <= 0
	default:
		return x.Cmp(y) == 0
	}
}

// compare returns the first difference between our answer and the first n rows
// of DuckDB's. Rows that tie on the key columns may come in any order.
func compare(ours, duck result, n int, keys []int) error {
	if len(ours.rows) != n || len(duck.rows) < n || len(ours.columns) != len(duck.columns) {
		return fmt.Errorf("%d rows of %d columns, where the other engine has %d of %d",
			len(ours.rows), len(ours.columns), n, len(duck.columns))
	}
	for start, end := 0, 0; start < n; start = end {
		for end < len(duck.rows) && !slices.ContainsFunc(keys, func(k int) bool { return duck.rows[end][k] != duck.rows[start][k] }) {
			end++
		}
		tied := slices.Clone(duck.rows[start:end])
		for i := start; i < min(end, n); i++ {
			match := slices.IndexFunc(tied, func(row []cell) bool { return slices.EqualFunc(ours.rows[i], row, agrees) })
			if match < 0 {
				return fmt.Errorf("row %d is %v, where the other engine has %v", i+1, ours.rows[i], tied[0])
			}
			tied[match] = tied[0]
			tied = tied[1:]
		}
	}
	return nil
}
