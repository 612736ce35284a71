package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The blanks that a script may have in its string literals.
const (
	folderBlank = "{folder}" // The suite's data.
	outBlank    = "{out}"    // A folder to write, which does not exist yet.
)

// parseScript returns the queries of a script, in which each statement ends its line with a semicolon.
// A comment on a statement's first line is its title. Two titles add to the query before instead:
// "duckdb" gives DuckDB's spelling, and "check" a query by which DuckDB reads back what was written.
func parseScript(script string) ([]query, error) {
	var queries []query
	for text := range strings.SplitSeq(strings.ReplaceAll(script, "\r", "")+"\n", ";\n") {
		title := ""
		if commented, ok := strings.CutPrefix(strings.TrimSpace(text), "--"); ok {
			title, text, _ = strings.Cut(commented, "\n")
		}
		title, text = strings.TrimSpace(title), strings.TrimSpace(text)
		switch {
		case text == "":
		case title != "duckdb" && title != "check":
			queries = append(queries, query{number: len(queries) + 1, title: title, duck: text, spark: text})
		case queries == nil:
			return nil, fmt.Errorf("the statement under -- %s follows no query", title)
		case title == "duckdb":
			queries[len(queries)-1].duck = text
		default:
			queries[len(queries)-1].check = text
		}
	}
	return queries, nil
}

// withPath fills a blank in. The engines escape quotes differently, so the path must have none.
func withPath(text, blank, path string) string {
	return strings.ReplaceAll(text, blank, filepath.ToSlash(path))
}

// inScratch calls use with the path of a folder that does not exist yet, and deletes the folder afterwards.
func inScratch(root string, use func(out string) error) error {
	scratch, err := os.MkdirTemp(root, "written-")
	if err != nil {
		return err
	}
	return errors.Join(use(filepath.Join(scratch, "out")), os.RemoveAll(scratch))
}

// attempt times one run of a spelling of the query. The answer of a write is what its check reads back.
func (q query) attempt(ctx context.Context, c config, e, duck engine, text string) (answer result, took cost, err error) {
	if q.check == "" {
		return timed(ctx, c.timeout, e, text)
	}
	err = inScratch(c.data, func(out string) error {
		if _, took, err = timed(ctx, c.timeout, e, withPath(text, outBlank, out)); err != nil {
			return err
		}
		answer, _, err = timed(ctx, c.timeout, duck, withPath(q.check, outBlank, out))
		return err
	})
	return answer, took, err
}

// unchecked times one run of the query on gosql, and drops its answer.
func (q query) unchecked(ctx context.Context, c config, ours engine) (took cost, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	err = inScratch(c.data, func(out string) error {
		_, took, err = clocked(ctx, ours, withPath(q.spark, outBlank, out))
		return err
	})
	return took, err
}
