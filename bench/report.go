package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// report prints a suite's Markdown table, a line as each query ends.
type report struct {
	out    io.Writer
	err    error // of writing
	title  string
	rival  string // DuckDB, unless it is set before start
	agreed []line
	failed []string
}

// line is the costs of a query, or of a whole suite.
type line struct {
	name       string
	ours, duck cost
}

func (l line) ratio() float64 { return l.ours.wall.Seconds() / l.duck.wall.Seconds() }

func (r *report) printf(format string, args ...any) {
	if r.err == nil {
		_, r.err = fmt.Fprintf(r.out, format, args...)
	}
}

const reportLine = "| %-5s | %8s | %9s | %5s | %9s | %10s | %9s | %10s | %s |\n"

func (r *report) start(c config) {
	counted := "fastest"
	if c.suite.inMemory {
		counted = "median"
	}
	r.rival = cmp.Or(r.rival, "DuckDB")
	r.title = fmt.Sprintf("%s at scale %g", c.suite.name, c.scale)
	r.printf("%s, %d threads, %s of %d runs\n\n", r.title, c.threads, counted, c.runs())
	r.printf(reportLine, "query", "gosql ms", r.rival+" ms", "ratio", "gosql CPU", r.rival+" CPU", "gosql MiB", r.rival+" MiB", "answer")
	r.printf("|-------|---------:|----------:|------:|----------:|-----------:|----------:|-----------:|--------|\n")
}

func milliseconds(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%.3f", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f", d.Seconds()*1000)
}

func mebibytes(size int64) string {
	if size == 0 {
		return ""
	}
	return strconv.FormatInt(size>>20, 10)
}

func (r *report) print(l line, answer string) {
	r.printf(reportLine, l.name, milliseconds(l.ours.wall), milliseconds(l.duck.wall), fmt.Sprintf("%.2f", l.ratio()),
		milliseconds(l.ours.cpu), milliseconds(l.duck.cpu), mebibytes(l.ours.memory), mebibytes(l.duck.memory), answer)
}

func (r *report) add(number int, o outcome) {
	l := line{strconv.Itoa(number), o.ours, o.duck}
	if o.err != nil {
		r.failed = append(r.failed, l.name)
		r.printf(reportLine, l.name, "", "", "", "", "", "", "", "FAILED: "+strings.Join(strings.Fields(o.err.Error()), " "))
		return
	}
	r.agreed = append(r.agreed, l)
	answer := fmt.Sprintf("%d rows agree", o.rows)
	if o.settled {
		answer += " with Spark, not with DuckDB"
	}
	if o.title != "" {
		answer += ": " + strings.TrimSpace(o.title)
	}
	r.print(l, answer)
}

// total returns the sum of the times of the queries that agree, and the highest of their peaks.
func (r *report) total(name string) line { return sumOf(name, r.agreed) }

func sumOf(name string, lines []line) line {
	add := func(a, b cost) cost { return cost{a.wall + b.wall, a.cpu + b.cpu, max(a.memory, b.memory)} }
	total := line{name: name}
	for _, l := range lines {
		total.ours, total.duck = add(total.ours, l.ours), add(total.duck, l.duck)
	}
	return total
}

// summarize prints how gosql's times compare with a rival's, which the lines have in DuckDB's place.
func (r *report) summarize(rival string, lines []line) {
	if len(lines) == 0 {
		r.printf("Against %s: no queries.\n", rival)
		return
	}
	worst := slices.MaxFunc(lines, func(a, b line) int { return cmp.Compare(a.ratio(), b.ratio()) })
	r.printf("Against %s, on %d queries: total %.2f, geometric mean %.2f, worst %.2f (query %s).\n",
		rival, len(lines), sumOf("", lines).ratio(), geometricMean(lines), worst.ratio(), worst.name)
}

func geometricMean(lines []line) float64 {
	sum := 0.0
	for _, l := range lines {
		sum += math.Log(l.ratio())
	}
	return math.Exp(sum / float64(len(lines)))
}

// finish prints the total, and returns an error if any query did not agree.
func (r *report) finish() error {
	if r.agreed != nil {
		r.print(r.total("total"), fmt.Sprintf("%d of %d queries", len(r.agreed), len(r.agreed)+len(r.failed)))
		r.printf("\n")
		r.summarize(r.rival, r.agreed)
	}
	if r.printf("\n"); r.failed != nil {
		return errors.Join(fmt.Errorf("in %s these queries failed or differ: %s",
			r.title, strings.Join(r.failed, ",")), r.err)
	}
	return r.err
}
