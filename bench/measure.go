package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// engine runs a query to its last row. It returns a function that makes cells
// of the rows, so that this work is not timed.
type engine interface {
	run(ctx context.Context, text string) (func() (result, error), error)
	Close() error
}

// cost is what one run took.
type cost struct {
	wall, cpu time.Duration
	memory    int64 // bytes at the peak; 0 if not measured
}

// outcome is the run of a query that counts, on each engine.
type outcome struct {
	title      string
	ours, duck cost
	rows       int
	err        error   // a failure, or a difference between the answers
	differs    *result // our answer, if err is a difference
	settled    bool    // real Spark gives our answer, though DuckDB does not
	// check returns how an answer differs from DuckDB's, or nil.
	check func(result) error
}

// clocked runs a query to its last row, and returns the function that makes cells of its answer.
func clocked(ctx context.Context, e engine, text string) (func() (result, error), cost, error) {
	cpu, start := cpuTime(), time.Now()
	cells, err := e.run(ctx, text)
	return cells, cost{wall: time.Since(start), cpu: cpuTime() - cpu}, err
}

func timed(ctx context.Context, timeout time.Duration, e engine, text string) (result, cost, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cells, took, err := clocked(ctx, e, text)
	if err != nil {
		return result{}, took, err
	}
	answer, err := cells()
	return answer, took, err
}

// measure runs the query on the engines in turn, and checks the answer of every run.
func measure(ctx context.Context, c config, q query, ours, duck engine) (o outcome) {
	ask := func(text string) (result, cost, error) {
		answer, took, err := q.attempt(ctx, c, duck, duck, text)
		if err != nil {
			err = fmt.Errorf("DuckDB: %w", err)
		}
		return answer, took, err
	}
	var ourCosts, duckCosts []cost
	for i := range c.repeats {
		want, duckCost, err := ask(q.duck)
		if err == nil && q.reference != "" {
			want, _, err = ask(q.reference)
		}
		if err != nil {
			return outcome{err: err}
		}
		got, ourCost, err := q.attempt(ctx, c, ours, duck, q.spark)
		if err != nil {
			return outcome{err: err}
		}
		ourCosts, duckCosts, o.rows = append(ourCosts, ourCost), append(duckCosts, duckCost), len(got.rows)
		o.check = func(got result) error {
			keys := sortKeys(cmp.Or(q.check, q.duck), want.columns)
			difference := compare(got, want, len(want.rows), keys)
			// A LIMIT may cut through rows that tie. Any of them will do, so DuckDB lists them all.
			text, limited := withoutLimit(cmp.Or(q.reference, q.duck))
			if difference == nil || !limited {
				return difference
			}
			all, _, err := ask(text)
			if err != nil {
				return err
			}
			return compare(got, all, len(want.rows), keys)
		}
		err = o.check(got)
		if i > 0 && (err == nil) != (o.differs == nil) {
			return outcome{err: errors.Join(errors.New("only some runs give DuckDB's answer"), err, o.err)}
		}
		if err != nil {
			if o.err, o.differs = err, &got; len(c.spark) == 0 { // otherwise the times may yet count
				break
			}
		}
	}
	if c.suite.inMemory && o.err == nil {
		var duckErr error
		ourCosts, o.err = inARow(ctx, c, ours, q.spark)
		if duckCosts, duckErr = inARow(ctx, c, duck, q.duck); o.err != nil || duckErr != nil {
			return outcome{err: errors.Join(o.err, duckErr)}
		}
	}
	o.ours, o.duck = c.pick(ourCosts), c.pick(duckCosts)
	return o
}

// inARow times many runs on one engine. Taking turns would mostly time how each evicts the other from the caches.
func inARow(ctx context.Context, c config, e engine, text string) (costs []cost, err error) {
	costs = make([]cost, c.runs())
	for i := 0; i < len(costs) && err == nil; i++ {
		_, costs[i], err = timed(ctx, c.timeout, e, text)
	}
	return costs, err
}

// runs returns how often a query is run.
func (c config) runs() int {
	if c.suite.inMemory {
		return 1000 * c.repeats
	}
	return c.repeats
}

// pick returns the run that counts.
func (c config) pick(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	if c.suite.inMemory {
		return costs[len(costs)/2]
	}
	return costs[0]
}
