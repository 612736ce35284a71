package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// streamsSuite counts by window beside Spark, and then checks on gosql alone that large and long queries stay small.
var streamsSuite = suite{name: "streams", alone: runStreams, generate: generateStreams}

// The queries after those that run beside Spark.
const (
	manyKeysQuery = 4
	longRunQuery  = 5
)

// streamFolder is a folder of files that are read as a stream.
type streamFolder struct {
	name, format string
	files        int
	// rowsEach is the rows of a file, and rows is DuckDB's query for some of those of all files.
	rowsEach int
	rows     func(from, to int) string
}

func streamFolders(scale float64) []streamFolder {
	scaled := func(rows float64) int { return max(int(rows*scale), 1) }
	return []streamFolder{
		{"parquet", "parquet", 20, scaled(1_000_000), streamEvents},
		{"json", "json", 20, scaled(200_000), streamEvents},
		{"small", "parquet", 50, 1000, streamEvents},
		{"keys", "parquet", keyFiles, keysOf(scale) / keyFiles, newKeys},
		{"visits", "parquet", visitFiles, visitsEach, visitsTo(keysOf(scale))},
	}
}

// generateStreams gives the files times in the order of their rows, since that is the order in which they are read.
func generateStreams(ctx context.Context, db *sql.DB, root string, scale float64) error {
	modified := time.Now().Add(-time.Hour)
	for _, folder := range streamFolders(scale) {
		if err := os.Mkdir(filepath.Join(root, folder.name), 0o750); err != nil {
			return err
		}
		for i := range folder.files {
			path := filepath.Join(root, folder.name, fmt.Sprintf("%s-%03d.%s", folder.name, i, folder.format))
			options := "FORMAT " + folder.format
			rows := folder.rows(i*folder.rowsEach, (i+1)*folder.rowsEach)
			if folder.format == "json" {
				const iso = "strftime(make_timestamp(epoch_us(ts)), '%Y-%m-%dT%H:%M:%S.%gZ')"
				rows = "SELECT * REPLACE (" + iso + " AS ts) FROM (" + rows + ")"
			}
			modified = modified.Add(time.Second)
			if err := errors.Join(export(ctx, db, rows, path, options), os.Chtimes(path, modified, modified)); err != nil {
				return err
			}
		}
	}
	return nil
}

func runStreams(ctx context.Context, c config, out io.Writer) (err error) {
	if c.data, err = filepath.Abs(c.data); err != nil {
		return err
	}
	if _, err := c.suite.tables(ctx, c.data, c.scale); err != nil {
		return err
	}
	isChosen := func(number int) bool { return c.queries == nil || slices.Contains(c.queries, number) }
	beside := c
	beside.queries = slices.DeleteFunc(slices.Clone(c.queries), func(n int) bool {
		return n == manyKeysQuery || n == longRunQuery
	})
	if c.queries == nil || len(beside.queries) > 0 {
		err = compareStreams(ctx, beside, out, folderJobs(c))
	}
	if isChosen(manyKeysQuery) {
		err = errors.Join(err, reportManyKeys(ctx, c, out))
	}
	if isChosen(longRunQuery) {
		err = errors.Join(err, reportLongRun(ctx, c, out))
	}
	return err
}

func folderJobs(c config) []streamJob {
	job := func(title, folder, format, filesEach string) streamJob {
		path := filepath.Join(c.suite.folder(c.data, c.scale), folder)
		return streamJob{
			Title: title, Format: format, Schema: streamEventColumns, PerBatch: folder == "small",
			Options: map[string]string{"path": path, "maxFilesPerTrigger": filesEach},
		}
	}
	return []streamJob{
		job("Parquet", "parquet", "parquet", "4"),
		job("JSON", "json", "json", "4"),
		job("the median small batch", "small", "parquet", "1"),
	}
}
