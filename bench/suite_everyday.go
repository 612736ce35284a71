package main

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	//go:embed everyday/data.sql
	everydayData string
	//go:embed everyday/queries.sql
	everydayQueries string
)

// everydaySuite has the kinds of work that pipelines do, on 5 million events at scale 1 and the tables around them.
var everydaySuite = suite{
	name: "everyday",
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		if err := os.Mkdir(filepath.Join(folder, "files"), 0o750); err != nil {
			return err
		}
		if err := invent(ctx, db); err != nil {
			return err
		}
		blanks := strings.NewReplacer("{rows}", strconv.Itoa(int(5e6*scale)), "{wide columns}", wideColumns(200))
		_, err := db.ExecContext(ctx, withPath(blanks.Replace(everydayData), folderBlank, folder))
		return err
	},
	queries: func(context.Context, *sql.DB) ([]query, error) { return parseScript(everydayQueries) },
}

// wideColumns returns a select list of integers, doubles and strings in turn: n0, d1, s2, n3 and so on.
func wideColumns(count int) string {
	kinds := []string{
		"evenly(i * 4 + %[1]d // 64, %[1]d %% 64, 1000)::INT AS n%[1]d",
		"evenly(i * 4 + %[1]d // 64, %[1]d %% 64, 1000000) / 8 AS d%[1]d",
		"word(skewed(i * 4 + %[1]d // 64, %[1]d %% 64, 200)) AS s%[1]d",
	}
	columns := make([]string, count)
	for i := range columns {
		columns[i] = fmt.Sprintf(kinds[i%len(kinds)], i)
	}
	return strings.Join(columns, ", ")
}
