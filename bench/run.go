package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
)

// runAll runs every suite, and draws the chart only if all answers agree.
func runAll(ctx context.Context, configs []config, chartFile string, out io.Writer) error {
	var lines []line
	var failures error
	for _, c := range configs {
		if c.suite.alone != nil {
			failures = errors.Join(failures, c.suite.alone(ctx, c, out))
			continue
		}
		r := report{out: out}
		if failures = errors.Join(failures, run(ctx, c, &r)); ctx.Err() != nil {
			return failures
		}
		if len(configs) == 1 {
			lines = r.agreed
		}
		lines = append(lines, r.total(r.title))
	}
	if failures != nil || chartFile == "" {
		return failures
	}
	return os.WriteFile(chartFile, []byte(chart(lines, configs[0].threads)), 0o666)
}

func run(ctx context.Context, c config, r *report) (err error) {
	tables, err := c.suite.tables(ctx, c.data, c.scale)
	if err != nil {
		return err
	}
	duck, err := openDuckDB(ctx, tables, c.threads)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.Close()) }()
	ours, err := openGosql(ctx, tables, c.threads, c.settings)
	if err != nil {
		return err
	}
	if c.listen {
		ours.engine.UIHandler()
	}
	defer func() { err = errors.Join(err, ours.Close()) }()
	queries, err := c.chosenQueries(ctx, duck.db)
	if err != nil {
		return err
	}
	switch {
	case c.explain:
		err = reportPlans(ctx, c, queries, ours, r)
	case c.cores:
		err = reportCores(ctx, c, queries, ours, r)
	default:
		err = reportRatios(ctx, c, queries, tables, ours, duck, r)
	}
	if c.profile != "" && ctx.Err() == nil {
		err = errors.Join(err, profile(ctx, c, queries, ours))
	}
	return err
}

// reportPlans prints the figures of each query's last run. It leaves out writes.
func reportPlans(ctx context.Context, c config, queries []query, ours engine, r *report) (err error) {
	for _, q := range queries {
		if q.check != "" {
			continue
		}
		var plan result
		for range c.repeats {
			if plan, _, err = timed(ctx, c.timeout, ours, "EXPLAIN ANALYZE "+q.spark); err != nil {
				return fmt.Errorf("query %d: %w", q.number, err)
			}
		}
		r.printf("Query %d\n%s\n", q.number, plan.rows[0][0].text)
	}
	return r.err
}

// reportRatios times each query on the engines in turn.
func reportRatios(ctx context.Context, c config, queries []query, tables []table, ours, duck engine, r *report) error {
	peers := newField(c, tables)
	defer peers.stop()
	r.start(c)
	for _, q := range queries {
		o := measure(ctx, c, q, ours, duck)
		if o.differs != nil && len(c.spark) > 0 {
			o = settle(ctx, c, q, tables, o)
		}
		if o.err == nil && c.memory {
			var duckErr error
			o.duck.memory, duckErr = peakMemory(ctx, c, true, q.duck)
			o.ours.memory, o.err = peakMemory(ctx, c, false, q.spark)
			o.err = errors.Join(o.err, duckErr)
		}
		if o.title = q.title; o.err == nil {
			times, err := peers.measure(ctx, q, o)
			if err != nil {
				return err
			}
			o.title += times
		}
		r.add(q.number, o)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	err := r.finish()
	peers.report(r)
	return err
}

// chosenQueries returns the queries that the flags ask for, ready to run.
func (c config) chosenQueries(ctx context.Context, db *sql.DB) ([]query, error) {
	queries, err := c.allQueries(ctx, db)
	if err != nil {
		return nil, err
	}
	queries, err = choose(slices.Clone(queries), c.queries)
	folder := c.suite.folder(c.data, c.scale)
	for i := range queries {
		q := &queries[i]
		q.duck, q.spark = withPath(q.duck, folderBlank, folder), withPath(q.spark, folderBlank, folder)
		if c.settings["gosql.sql.dialect"] == "mysql" {
			q.spark = forMySQL(q.spark)
		}
	}
	return queries, err
}

func (c config) allQueries(ctx context.Context, db *sql.DB) ([]query, error) {
	if c.script == "" {
		return c.suite.queries(ctx, db)
	}
	script, err := os.ReadFile(c.script)
	if err != nil {
		return nil, err
	}
	return parseScript(string(script))
}

func choose(queries []query, numbers []int) ([]query, error) {
	if numbers == nil {
		return queries, nil
	}
	var chosen []query
	for _, n := range numbers {
		i := slices.IndexFunc(queries, func(q query) bool { return q.number == n })
		if i < 0 {
			return nil, fmt.Errorf("the suite has no query %d", n)
		}
		chosen = append(chosen, queries[i])
	}
	return chosen, nil
}

func profile(ctx context.Context, c config, queries []query, ours engine) error {
	return profileRuns(c, queries, func(q query) error {
		_, err := q.unchecked(ctx, c, ours)
		return err
	})
}

// profileRuns writes the profiles of further runs of each query.
func profileRuns(c config, queries []query, run func(query) error) error {
	file, err := os.Create(c.profile)
	if err != nil {
		return err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return errors.Join(err, file.Close())
	}
	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(1))
	for _, q := range queries {
		for range c.runs() {
			if run(q) != nil {
				break // the table has reported it
			}
		}
	}
	pprof.StopCPUProfile()
	return errors.Join(file.Close(), writeProfile(c.profile, "allocs"), writeProfile(c.profile, "mutex"))
}

// writeProfile writes one of the runtime's profiles beside the CPU profile, with its name as the ending.
func writeProfile(cpuProfile, name string) error {
	file, err := os.Create(cpuProfile + "." + name)
	if err != nil {
		return err
	}
	return errors.Join(pprof.Lookup(name).WriteTo(file, 0), file.Close())
}
