package shell

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/types"
)

// TestMain moves to the module's root, which paths in the SQL files start from.
func TestMain(m *testing.M) {
	if err := os.Chdir("../.."); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// sqlCase is a line of a .jsonl file: a statement, and what Spark answered. With neither Schema nor Error it only has to succeed.
type sqlCase struct {
	SQL    string   `json:"sql"`
	Schema string   `json:"schema"`
	Rows   []string `json:"rows"`  // cells joined by tabs
	Order  []int    `json:"order"` // the columns whose sequence an ORDER BY fixes
	Error  *string  `json:"error"` // the class without its subclass; empty where Spark's error has none
}

// TestSQLFiles runs every testdata/sql/**/*.jsonl, each in a session of its
// own, and again in circumstances that must not change an answer. For one file:
//
//	go test ./internal/shell -run TestSQLFiles/command/insert
func TestSQLFiles(t *testing.T) {
	const root = "testdata/sql"
	var names []string
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path, ".jsonl"); ok {
			names = append(names, name)
		} else if name, ok := strings.CutSuffix(path, ".sql"); ok {
			assert.FileExists(t, filepath.Join(root, name+".jsonl"), "Spark's answers have not been recorded")
		}
		return err
	}))
	require.NotEmpty(t, names)
	modes := map[string]map[string]string{
		"default": nil,
		"spilled": {conf.MemoryLimit.Name: "1", conf.BatchSize.Name: "2", "spark.local.dir": t.TempDir()},
		"scattered": {
			"spark.master": "local[3]", conf.BatchSize.Name: "3", conf.BroadcastThreshold.Name: "-1",
			conf.ShufflePartitions.Name: "5", conf.Coalesce.Name: "false",
		},
	}
	for _, name := range names {
		for mode, settings := range modes {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				runSQLFile(t, filepath.Join(root, name+".jsonl"), settings)
			})
		}
	}
}

func runSQLFile(t *testing.T, path string, settings map[string]string) {
	o := engine.Options{Logger: slog.New(slog.DiscardHandler)}
	for key, text := range settings {
		var err error
		o.Settings, err = o.Settings.With(key, text)
		require.NoError(t, err)
	}
	e, err := engine.New(o)
	require.NoError(t, err)
	defer e.Stop()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for i, line := range bytes.Split(bytes.TrimSpace(text), []byte("\n")) {
		var c sqlCase
		require.NoError(t, json.Unmarshal(line, &c))
		if difference := c.judge(answer(t.Context(), e, c.SQL)); difference != "" {
			t.Errorf("%s:%d\n%s\n%s", path, i+1, c.SQL, difference)
		}
	}
}

// judge returns how an answer differs from Spark's, or "".
func (c sqlCase) judge(got reply, err error) string {
	switch {
	case c.Error != nil && err == nil:
		return "no error, but Spark gives [" + *c.Error + "]"
	case c.Error != nil:
		class := ""
		if e, ok := errors.AsType[*types.Error](err); ok {
			class, _, _ = strings.Cut(e.Class, ".")
		}
		if class == *c.Error || *c.Error == "" && class != "INTERNAL_ERROR" {
			return ""
		}
		return err.Error() + "\nbut Spark gives [" + *c.Error + "]"
	case err != nil:
		return err.Error()
	case c.Schema == "":
		return ""
	case got.Schema != c.Schema:
		return "got  " + got.Schema + "\nwant " + c.Schema
	}
	rows := make([]string, len(got.Result))
	for i, row := range got.Result {
		rows[i] = strings.Join(row, "\t")
	}
	floating := strings.Contains(c.Schema, ":double") || strings.Contains(c.Schema, ":float")
	same := func(a, b []string, columns []int) bool {
		return slices.EqualFunc(a, b, func(x, y string) bool {
			return slices.EqualFunc(cells(x, columns), cells(y, columns), func(x, y string) bool { return x == y || floating && nearlyEqual(x, y) })
		})
	}
	if same(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(c.Rows)), nil) && (c.Order == nil || same(rows, c.Rows, c.Order)) {
		return ""
	}
	return "got  " + strconv.Quote(strings.Join(rows, "\n")) + "\nwant " + strconv.Quote(strings.Join(c.Rows, "\n"))
}

// cells returns the listed cells of a row, or all of them.
func cells(row string, columns []int) []string {
	all := strings.Split(row, "\t")
	if columns == nil {
		return all
	}
	picked := make([]string, len(columns))
	for i, column := range columns {
		picked[i] = all[column]
	}
	return picked
}

// nearlyEqual reports whether two cells are doubles a rounding error apart. One number spelled two ways is not.
func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && strings.Contains(a, ".") && x != y && !math.IsInf(y, 0) && math.Abs(x-y) <= 1e-12*math.Abs(y)
}

func TestJudgeSeesEveryKindOfDifference(t *testing.T) {
	const schema = "struct<a:bigint,b:double>"
	query := sqlCase{Schema: schema, Rows: []string{"1000000000000000\t0.3", "2\t1.0"}, Order: []int{0}}
	rows := func(rows ...[]string) reply { return reply{Schema: schema, Result: rows} }
	first, second := []string{"1000000000000000", "0.30000000000000004"}, []string{"2", "1.0"}
	assert.Empty(t, query.judge(rows(first, second), nil))
	for name, got := range map[string]reply{
		"order":    rows(second, first),
		"count":    rows(first),
		"integer":  rows([]string{"1000000000000001", "0.3"}, second),
		"double":   rows(first, []string{"2", "1.001"}),
		"spelling": rows(first, []string{"2", "1.00"}),
		"name":     {Schema: "struct<x:bigint,b:double>", Result: [][]string{first, second}},
	} {
		assert.NotEmpty(t, query.judge(got, nil), name)
	}
	refused := sqlCase{Error: new("DIVIDE_BY_ZERO")}
	assert.Empty(t, refused.judge(reply{}, types.Errorf("DIVIDE_BY_ZERO.X", "")))
	assert.NotEmpty(t, refused.judge(reply{}, types.Errorf("CAST_OVERFLOW", "")))
	assert.NotEmpty(t, refused.judge(reply{}, nil))
	assert.NotEmpty(t, sqlCase{Error: new("")}.judge(reply{}, types.Errorf("INTERNAL_ERROR", "")))
	assert.NotEmpty(t, sqlCase{}.judge(reply{}, types.Errorf("CAST_OVERFLOW", "")))
}
