package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// deltaSuite times Delta tables beside the deltalake package. Its large table has 10 million rows at scale 1.
var deltaSuite = suite{name: "delta", alone: runDelta, generate: generateDelta}

// deltaCase is one task on a table, which the statements call {table}.
type deltaCase struct {
	title string
	table string
	// A case is a query, a merge of the changes in a file, or with neither the opening of the table.
	query, changes string
}

// deltaCases are numbered from 1, as queries are.
var deltaCases = []deltaCase{
	{title: "merge, scattered keys", table: "orders", changes: "scattered"},
	{title: "merge, clustered keys", table: "orders", changes: "clustered"},
	{title: "full scan", table: "orders", query: deltaSummary},
	{
		title: "selective scan", table: "orders",
		query: `SELECT status, count(*) AS n, sum(price) AS price, max(product) AS product FROM {table}
			WHERE sold BETWEEN DATE '2023-03-01' AND DATE '2023-03-31' AND quantity > 15 GROUP BY status`,
	},
	{title: "open, many commits", table: "commits"},
	{title: "open, many commits and a checkpoint", table: "commits-checkpoint"},
	{title: "open, many files in JSON", table: "files"},
	{title: "open, many files in a checkpoint", table: "files-checkpoint"},
}

// deltaSummary reads every column. It is also the check of a merge.
const deltaSummary = `SELECT status, count(*) AS n, sum(id % 1000 * quantity) AS weighted, sum(customer) AS customers,
	sum(price) AS price, max(product) AS product, max(sold) AS sold FROM {table} GROUP BY status`

// statement returns gosql's text for the table in a folder.
func (d deltaCase) statement(folder, changes string) string {
	text := d.query
	switch {
	case d.changes != "":
		text = "MERGE INTO {table} t USING parquet.`" + changes + "` s ON t.id = s.id " +
			"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
	case text == "":
		text = "DESCRIBE DETAIL {table}"
	}
	return strings.ReplaceAll(text, "{table}", "delta.`"+folder+"`")
}

// deltaRun is the two engines, and the folder of the suite's data.
type deltaRun struct {
	config
	folder string
	ours   *gosql
	rival  *peer
}

func runDelta(ctx context.Context, c config, out io.Writer) (err error) {
	if c.python == "" {
		return errors.New("the suite delta needs -peers, with a Python that has the packages deltalake and pyarrow")
	}
	queries := make([]query, len(deltaCases))
	for i := range queries {
		queries[i].number = i + 1
	}
	if queries, err = choose(queries, c.queries); err != nil {
		return err
	}
	if c.data, err = filepath.Abs(c.data); err != nil {
		return err
	}
	if _, err := c.suite.tables(ctx, c.data, c.scale); err != nil {
		return err
	}
	run := deltaRun{config: c, folder: c.suite.folder(c.data, c.scale), rival: &peer{name: "deltalake", config: c}}
	defer run.rival.stop()
	if _, err := run.ask(ctx, peerRequest{Task: "prepare", Table: run.folder}); err != nil {
		return err
	}
	if run.ours, err = openGosql(ctx, nil, c.threads, c.settings); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.ours.Close()) }()

	r := report{out: out, rival: run.rival.name}
	r.printf("deltalake %s\n", run.rival.version)
	r.start(c)
	for _, q := range queries {
		r.add(q.number, run.measure(ctx, deltaCases[q.number-1]))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if err = r.finish(); c.profile == "" {
		return err
	}
	return errors.Join(err, profileRuns(c, queries, func(q query) error {
		d := deltaCases[q.number-1]
		return run.onCopy(d, func(folder string) error {
			_, _, err := clocked(ctx, run.ours, d.statement(folder, run.changes(d)))
			return err
		})
	}))
}

func (r *deltaRun) ask(ctx context.Context, request peerRequest) (peerReply, error) {
	if r.rival.process == nil {
		if err := r.rival.start(ctx); err != nil {
			return peerReply{}, err
		}
	}
	reply, err := r.rival.ask(request, r.timeout)
	if err != nil {
		err = fmt.Errorf("deltalake: %w", err)
	}
	return reply, err
}

func (r *deltaRun) changes(d deltaCase) string { return filepath.Join(r.folder, d.changes+".parquet") }

// measure runs a case on the engines in turn, and compares the answers of every run.
func (r *deltaRun) measure(ctx context.Context, d deltaCase) outcome {
	tasks := []string{"open"}
	if d.query != "" {
		tasks = []string{"query"}
	} else if d.changes != "" {
		tasks = []string{"merge", "merge a stream"} // The faster counts.
	}
	o := outcome{title: d.title}
	var ourCosts, theirCosts []cost
	for range r.repeats {
		got, took, err := r.onGosql(ctx, d)
		if err != nil {
			return outcome{err: err}
		}
		ourCosts, o.rows = append(ourCosts, took), len(got.rows)
		for _, task := range tasks {
			want, took, err := r.onDeltalake(ctx, d, task)
			if err == nil {
				err = compare(got, want, len(want.rows), nil)
			}
			if err != nil {
				return outcome{err: err}
			}
			theirCosts = append(theirCosts, took)
		}
	}
	o.ours, o.duck = r.pick(ourCosts), r.pick(theirCosts)
	return o
}

func (r *deltaRun) onGosql(ctx context.Context, d deltaCase) (answer result, took cost, err error) {
	err = r.onCopy(d, func(folder string) error {
		answer, took, err = timed(ctx, r.timeout, r.ours, d.statement(folder, r.changes(d)))
		switch {
		case err != nil:
		case d.changes != "":
			answer, err = r.readBack(ctx, folder)
		case d.query == "":
			detail := answer.rows[0]
			files, size := slices.Index(answer.columns, "numFiles"), slices.Index(answer.columns, "sizeInBytes")
			answer = result{columns: []string{"files", "size"}, rows: [][]cell{{detail[files], detail[size]}}}
		}
		return err
	})
	return answer, took, err
}

func (r *deltaRun) onDeltalake(ctx context.Context, d deltaCase, task string) (answer result, took cost, err error) {
	err = r.onCopy(d, func(folder string) error {
		reply, err := r.ask(ctx, peerRequest{Task: task, Table: folder, SQL: d.query, Changes: r.changes(d)})
		answer, took = reply.result(), cost{wall: reply.Wall, cpu: reply.CPU}
		if err == nil && d.changes != "" {
			answer, err = r.readBack(ctx, folder)
		}
		return err
	})
	return answer, took, err
}

// readBack has deltalake sum up a table, whichever engine has changed it.
func (r *deltaRun) readBack(ctx context.Context, folder string) (result, error) {
	reply, err := r.ask(ctx, peerRequest{Task: "query", Table: folder, SQL: deltaSummary})
	return reply.result(), err
}

// onCopy gives each run the table in a new folder, so that no engine remembers anything of it.
func (r *deltaRun) onCopy(d deltaCase, use func(folder string) error) error {
	return inScratch(r.data, func(folder string) error {
		if err := linkAll(filepath.Join(r.folder, d.table), folder); err != nil {
			return err
		}
		return use(folder)
	})
}

// linkAll copies a folder with hard links, which will do since Delta changes no file.
func linkAll(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, name), 0o750)
		}
		return os.Link(filepath.Join(from, name), filepath.Join(to, name))
	})
}
