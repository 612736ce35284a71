package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
)

// growthSuite runs each case at two sizes, of which one is ten times the other, and compares the times.
var growthSuite = suite{name: "growth", alone: runGrowth}

const (
	growthFactor = 10
	// allowedGrowth is how many times the time the larger size may take.
	allowedGrowth = 12
)

// growthCase is work that has a size.
type growthCase struct {
	name string
	size int // the smaller one, at scale 1
	// prepare, if set, makes what query reads. It is not timed.
	prepare func(w *workshop, n int)
	// query is timed, together with collecting its rows.
	query func(w *workshop, n int) dataframe.DataFrame
	// sum returns what all the numbers in those rows add up to.
	sum func(n float64) float64
}

// workshop is the session of one case at one size. It keeps the first error of its statements.
type workshop struct {
	*session.Session
	ctx    context.Context
	folder string
	err    error
}

func (w *workshop) check(err error) { w.err = cmp.Or(w.err, err) }

// sql runs or plans the statement that the parts make up.
func (w *workshop) sql(parts ...string) dataframe.DataFrame {
	df, err := w.SQL(w.ctx, strings.Join(parts, ""))
	w.check(err)
	return df
}

// growthCost is the time and the allocated bytes of one run.
type growthCost struct {
	wall  time.Duration
	bytes float64
}

const growthLine = "| %4s | %-42s | %7s | %8s | %9s | %5s | %5s | %s |\n"

func runGrowth(ctx context.Context, c config, out io.Writer) (err error) {
	if i := slices.IndexFunc(c.queries, func(n int) bool { return n < 1 || n > len(growthCases) }); i >= 0 {
		return fmt.Errorf("the suite has no case %d", c.queries[i])
	}
	if c.profile != "" {
		file, err := os.Create(c.profile)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // The profiler reports no error of writing either.
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	r := report{out: out}
	r.printf("growth at scale %g, %d threads, fastest of %d runs\n\n", c.scale, c.threads, c.repeats)
	r.printf(growthLine, "case", "what grows", "n", "ms at n", "ms at 10n", "ratio", "bytes", "answer")
	r.printf("|-----:|%s|--------:|---------:|----------:|------:|------:|--------|\n", strings.Repeat("-", 44))
	var over []string
	for i, g := range growthCases {
		if c.queries != nil && !slices.Contains(c.queries, i+1) || ctx.Err() != nil {
			continue
		}
		number, n := strconv.Itoa(i+1), max(int(float64(g.size)*c.scale), 2)
		// Both sizes do as much work in a row, so that the smaller does not slip between two garbage collections.
		small, smallErr := g.measure(ctx, c, n, growthFactor)
		pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("case", number))) // for pprof's -tagfocus
		large, largeErr := g.measure(ctx, c, n*growthFactor, 1)
		pprof.SetGoroutineLabels(ctx)
		if failure := cmp.Or(smallErr, largeErr); failure != nil {
			r.printf(growthLine, number, g.name, strconv.Itoa(n), "", "", "", "", "failed")
			err = errors.Join(err, fmt.Errorf("case %s: %w", number, failure))
			continue
		}
		ratio := large.wall.Seconds() / small.wall.Seconds()
		if ratio > allowedGrowth {
			over = append(over, number)
		}
		r.printf(growthLine, number, g.name, strconv.Itoa(n), milliseconds(small.wall), milliseconds(large.wall),
			fmt.Sprintf("%.1f", ratio), fmt.Sprintf("%.1f", large.bytes/small.bytes), "right")
	}
	r.printf("\n%d over %d times: %s\n", len(over), allowedGrowth, strings.Join(over, ","))
	return errors.Join(err, r.err, ctx.Err())
}

// measure runs the case so many times in a row, and returns the mean cost of the fastest of such series.
func (g growthCase) measure(ctx context.Context, c config, n, times int) (best growthCost, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	w := &workshop{ctx: ctx}
	if w.folder, err = os.MkdirTemp("", "gosql-growth"); err != nil {
		return best, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.folder)) }()
	if w.Session, err = openSession(c); err != nil {
		return best, err
	}
	defer func() { err = errors.Join(err, w.Stop()) }()
	if g.prepare != nil {
		g.prepare(w, n)
	}
	best.wall = math.MaxInt64
	for range c.repeats {
		var rows []dataframe.Row
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		for range times {
			rows, err = g.query(w, n).Collect(ctx)
		}
		wall := time.Since(start) / time.Duration(times)
		runtime.ReadMemStats(&after)
		if w.check(err); w.err != nil {
			return best, w.err
		}
		if got, want := sumOfNumbers(rows), g.sum(float64(n)); math.Abs(got-want) > 1e-9*math.Abs(want) {
			return best, fmt.Errorf("at size %d the numbers add up to %v, and should to %v", n, got, want)
		}
		best = growthCost{min(best.wall, wall), float64(after.TotalAlloc-before.TotalAlloc) / float64(times)}
	}
	return best, nil
}

func sumOfNumbers(rows []dataframe.Row) (sum float64) {
	for _, row := range rows {
		for cell := range strings.SplitSeq(strings.Trim(row.String(), "[]"), ",") {
			if number, err := strconv.ParseFloat(cell, 64); err == nil {
				sum += number
			}
		}
	}
	return sum
}
