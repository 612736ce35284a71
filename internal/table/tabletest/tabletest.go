// Package tabletest reads tables as text, writes to them, and makes random rows, for the tests of formats
// and tables. It is not offered to users and may change.
package tabletest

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
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Everything returns the request for all of a table, with timestamps printed in UTC.
func Everything(table table.Table) format.Request {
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
func Rows(ctx context.Context, table table.Table, request format.Request) ([]string, error) {
	return SomeRows(ctx, table, request, func(int) bool { return true })
}

// SomeRows is Rows for those rows, counted from 0, that keep accepts. Like the
// engine, it asks for no column of a batch in which it wants no row.
func SomeRows(ctx context.Context, t table.Table, request format.Request, keep func(row int) bool) ([]string, error) {
	var scope table.Scope
	defer scope.End()
	splits, err := splitsIn(ctx, &scope, t, request)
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

func splitsIn(ctx context.Context, scope *table.Scope, t table.Table, request format.Request) ([]table.Split, error) {
	snapshot, err := scope.Snapshot(ctx, t)
	if err != nil {
		return nil, err
	}
	scan, err := snapshot.Scan(ctx, table.Request{Request: request})
	return scan.Splits, err
}

// Scope returns a scope that ends with the test.
func Scope(t testing.TB) *table.Scope {
	scope := &table.Scope{}
	t.Cleanup(scope.End)
	return scope
}

// Splits returns those of a new snapshot, which lasts as long as the test.
func Splits(t testing.TB, of table.Table, request format.Request) ([]table.Split, error) {
	return splitsIn(t.Context(), Scope(t), of, request)
}

// Stats returns those of a new snapshot.
func Stats(t testing.TB, of table.Table) (format.Stats, error) {
	snapshot, err := Scope(t).Snapshot(t.Context(), of)
	if err != nil {
		return format.Stats{}, err
	}
	return snapshot.Stats(t.Context())
}

// Write commits batches to a sink, through one writer.
func Write(ctx context.Context, sink *table.Sink, intent table.Intent, batches ...*vector.Batch) error {
	var scope table.Scope
	defer scope.End()
	w, err := table.BeginWrite(ctx, &scope, sink, intent)
	if err != nil {
		return err
	}
	const budget = 64 << 20
	err = w.Task(ctx, 0, budget, func(writer table.Writer) error {
		for _, b := range batches {
			if err := writer.Write(b); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.Commit(ctx)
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
