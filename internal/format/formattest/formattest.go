// Package formattest reads tables as text and makes random rows, for the tests of file formats. It is
// not offered to users and may change.
package formattest

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Everything returns the request for all of a table, with timestamps printed in UTC.
func Everything(table format.Table) format.Request {
	utc, err := conf.Settings{}.With(conf.TimeZone.Name, "UTC")
	if err != nil {
		panic(err)
	}
	request := format.Request{BatchSize: 2048, Workers: 2, Settings: utc}
	for i := range table.Schema() {
		request.Columns = append(request.Columns, i)
	}
	return request
}

// Rows returns the rows of a request, each as its cells as spark-sql prints them, joined by "|".
func Rows(ctx context.Context, table format.Table, request format.Request) ([]string, error) {
	return SomeRows(ctx, table, request, func(int) bool { return true })
}

// SomeRows is Rows for those rows, counted from 0, that keep accepts. Like the
// engine, it asks for no column of a batch in which it wants no row.
func SomeRows(ctx context.Context, table format.Table, request format.Request, keep func(row int) bool) ([]string, error) {
	splits, err := table.Splits(ctx, request)
	if err != nil {
		return nil, err
	}
	s := scan{request: request, keep: keep}
	for _, split := range splits {
		reader, err := split.Open(ctx)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(s.read(reader), reader.Close()); err != nil {
			return nil, err
		}
	}
	return s.rows, nil
}

type scan struct {
	request format.Request
	keep    func(row int) bool
	seen    int
	rows    []string
}

func (s *scan) read(reader format.Reader) error {
	for {
		n, err := reader.Next()
		if n == 0 || err != nil {
			return err
		}
		var sel []int32
		for i := range n {
			if s.keep(s.seen + i) {
				sel = append(sel, int32(i))
			}
		}
		if s.seen += n; sel == nil {
			continue
		}
		b := &vector.Batch{Cols: make([]*vector.Vector, len(s.request.Columns)), Len: n, Sel: sel}
		for c := range b.Cols {
			if b.Cols[c], err = reader.Column(c, sel); err != nil {
				return err
			}
		}
		s.rows = append(s.rows, Print(b, s.request.Settings)...)
	}
}

// Folder makes a temporary folder with the given files, by slash-separated path.
func Folder(t testing.TB, contents map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(root, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return root
}

// Check runs a property from a fixed seed, unless the flag -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}
