package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// referee is real Spark, behind a program that speaks gosql-shell's pipe
// protocol. It settles differences from DuckDB, which divides and rounds by other rules.
type referee struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

// openReferee starts the program, and makes a view of each file.
func openReferee(ctx context.Context, command []string, tables []table) (_ *referee, err error) {
	r := &referee{process: exec.CommandContext(ctx, command[0], command[1:]...)} //nolint:gosec // The user names the program.
	r.process.Stderr = os.Stderr
	if r.in, err = r.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := r.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if r.out, err = json.NewDecoder(out), r.process.Start(); err != nil {
		return nil, err
	}
	for _, t := range tables {
		if t.path, err = filepath.Abs(t.path); err == nil {
			_, err = r.ask(t.forGosql()[0])
		}
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

func (r *referee) Close() error { return errors.Join(r.in.Close(), r.process.Wait()) }

func (r *referee) ask(sql string) ([][]string, error) {
	var answer struct {
		Result [][]string `json:"result"`
		Err    string     `json:"err"`
	}
	if err := json.NewEncoder(r.in).Encode(map[string]string{"sql": sql}); err != nil {
		return nil, fmt.Errorf("asking Spark: %w", err)
	}
	if err := r.out.Decode(&answer); err != nil {
		return nil, fmt.Errorf("reading Spark's answer: %w", err)
	}
	if answer.Err != "" {
		return nil, fmt.Errorf("Spark: %s", answer.Err) //nolint:staticcheck // Spark is a name.
	}
	return answer.Result, nil
}

// sameAsSpark reports whether our answer is Spark's, letter for letter but for
// doubles. Rows that tie on the key columns may come in any order.
func sameAsSpark(ours result, spark [][]string, keys []int) bool {
	doubles := make([]bool, len(ours.columns))
	got, want := result{columns: ours.columns}, result{columns: ours.columns}
	for _, row := range ours.rows {
		row = slices.Clone(row)
		for i, c := range row {
			if doubles[i] = doubles[i] || c.kind == double; c.kind == integer || c.kind == decimal {
				row[i].kind = verbatim
			}
		}
		got.rows = append(got.rows, row)
	}
	for _, texts := range spark {
		if len(texts) != len(doubles) {
			return false
		}
		row := make([]cell, len(texts))
		for i, text := range texts {
			switch {
			case text == "NULL":
			case doubles[i]:
				row[i] = sparkDouble(text)
			default:
				row[i] = cell{verbatim, text}
			}
		}
		want.rows = append(want.rows, row)
	}
	return compare(got, want, len(want.rows), keys) == nil
}

// settle asks real Spark about an answer that differs from DuckDB's. Spark runs
// only meanwhile, so that it takes no time from the other queries.
func settle(ctx context.Context, c config, q query, tables []table, o outcome) outcome {
	spark, err := openReferee(ctx, c.spark, tables)
	if err != nil {
		return outcome{err: errors.Join(o.err, err)}
	}
	rows, err := spark.ask(q.spark)
	if err = errors.Join(err, spark.Close()); err != nil {
		return outcome{err: errors.Join(o.err, err)}
	}
	if !sameAsSpark(*o.differs, rows, sortKeys(q.duck, o.differs.columns)) {
		return outcome{err: fmt.Errorf("%w; Spark's answer is not ours either", o.err)}
	}
	o.err, o.settled = nil, true
	return o
}
