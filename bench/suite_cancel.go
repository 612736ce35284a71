package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// cancelSuite cancels queries at moments spread over their run, and times how long they take to return.
var cancelSuite = suite{
	name: "cancel", alone: runCancel,
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		rows := fmt.Sprintf("SELECT i AS id, md5(i::VARCHAR) AS s FROM range(%d) t(i)", int64(5e6*scale))
		return export(ctx, db, rows, filepath.Join(folder, "t.parquet"), "FORMAT parquet")
	},
}

var cancelled = []struct{ name, memory, text string }{
	{"scan", "0", "SELECT count(*) FROM t WHERE upper(s) LIKE '%ABC%'"},
	{"join", "0", "SELECT count(*) FROM t a JOIN t b ON a.s = b.s"},
	{"sort", "0", "SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY s) AS n FROM t)"},
	{"spill", "32m", "SELECT max(n) FROM (SELECT s, count(*) AS n FROM t GROUP BY s)"},
}

func runCancel(ctx context.Context, c config, out io.Writer) error {
	tables, err := c.suite.tables(ctx, c.data, c.scale)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("cancel, scale %g: from the cancellation to the return, in ms\n%-6s %10s %8s %8s %8s\n",
		c.scale, "", "whole run", "cancels", "median", "longest")
	for _, q := range cancelled {
		settings := map[string]string{"gosql.memory.limit": q.memory}
		maps.Copy(settings, c.settings)
		ours, err := openGosql(ctx, tables, c.threads, settings)
		if err != nil {
			return err
		}
		whole, delays, err := cancelDelays(ctx, ours, q.text, 5*c.repeats)
		if err = errors.Join(err, ours.Close()); err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		text += fmt.Sprintf("%-6s %10s %8d %8s %8s\n",
			q.name, milliseconds(whole), len(delays), milliseconds(delays[len(delays)/2]), milliseconds(slices.Max(delays)))
	}
	_, err = io.WriteString(out, text)
	return err
}

// cancelDelays runs a query once to its end, and then cancels it at evenly spread
// moments. The delays are in order, and leave out runs that ended before their moment.
func cancelDelays(
	ctx context.Context, e engine, text string, moments int,
) (whole time.Duration, delays []time.Duration, err error) {
	start := time.Now()
	if _, err := e.run(ctx, text); err != nil {
		return 0, nil, err
	}
	whole = time.Since(start)
	for k := range moments {
		moment := time.Now().Add(whole * time.Duration(k+1) / time.Duration(moments+1))
		limited, cancel := context.WithDeadline(ctx, moment)
		_, err := e.run(limited, text)
		delay := time.Since(moment)
		if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return 0, nil, err
		}
		if delay >= 0 {
			delays = append(delays, delay)
		}
	}
	if len(delays) == 0 {
		return 0, nil, errors.New("every run ended before it could be cancelled; use a larger scale")
	}
	slices.Sort(delays)
	return whole, delays, nil
}
