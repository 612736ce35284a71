package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine"
	files "github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// outputFile is where .output sends results.
type outputFile struct {
	path   string
	format string   // that its name or a later .format asks for; empty for the shell's own
	text   *os.File // nil for Parquet, which is written whole at the one result that it holds

	isWritten bool // The Parquet file has its result.
	// isDraft means that text lies beside an old file, which stays until a result is whole: the query may fail, or read it.
	isDraft, hasFailed bool
}

func (f *outputFile) isParquet() bool { return f.format == "parquet" }

// Write adds to a text file.
func (f *outputFile) Write(text []byte) (int, error) { return f.text.Write(text) }

// settle follows each result, with its outcome.
func (f *outputFile) settle(outcome error) (err error) {
	if f.hasFailed = outcome != nil; f.hasFailed || !f.isDraft {
		return outcome
	}
	if err := errors.Join(f.text.Close(), os.Rename(f.text.Name(), f.path)); err != nil {
		f.hasFailed = true
		return err
	}
	f.isDraft = false
	f.text, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	return err
}

func (f *outputFile) close() error {
	if f.text == nil {
		return nil
	}
	switch err := f.text.Close(); {
	case !f.isDraft:
		return err
	case f.hasFailed || err != nil:
		return errors.Join(err, os.Remove(f.text.Name()))
	}
	return os.Rename(f.text.Name(), f.path)
}

// newDraft creates a file that can be renamed to path, with the mode of any that is there.
func newDraft(path string) (*os.File, error) {
	mode := os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	return os.OpenFile(filepath.Join(filepath.Dir(path), ".gosql-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// formatsByEnding has the formats that a file's name asks for.
var formatsByEnding = map[string]string{
	".csv": "csv", ".tsv": "tsv", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".md": "markdown",
}

// unwritable has the endings of files that programs would fail to open if they held text.
var unwritable = []string{
	".arrow", ".avro", ".bz2", ".db", ".feather", ".gz", ".ods", ".orc", ".xls", ".xlsx", ".xml", ".xz", ".zip", ".zst",
}

// redirect sends results to a file, or with no path to standard output.
func (s *shell) redirect(path string) error {
	next, err := openOutput(path)
	if err != nil {
		return err
	}
	before := s.file
	s.file, s.out = next, s.stdout
	switch {
	case next != nil && next.isDraft:
		s.out = next
	case next != nil && next.text != nil:
		s.out = next.text // It may be a terminal.
	}
	if before != nil {
		return before.close()
	}
	return nil
}

func openOutput(path string) (file *outputFile, err error) {
	switch ending := strings.ToLower(filepath.Ext(path)); {
	case path == "":
		return nil, nil
	case slices.Contains(unwritable, ending):
		return nil, fmt.Errorf(".output writes no %s files: name one that ends in .csv, .tsv, .json, .md, .parquet or .txt", ending)
	case ending == ".parquet" || ending == ".parq" || ending == ".pq":
		_, err = os.Stat(filepath.Dir(path))
		return &outputFile{path: path, format: "parquet"}, err
	default:
		file = &outputFile{path: path, format: formatsByEnding[ending]}
		old, missing := os.Lstat(path)
		if file.isDraft = missing == nil && old.Mode().IsRegular() && old.Size() > 0; file.isDraft {
			file.text, err = newDraft(path)
		} else {
			file.text, err = os.Create(path)
		}
		return file, err
	}
}

func (s *shell) currentFormat() string {
	if s.file != nil && s.file.format != "" {
		return s.file.format
	}
	return s.format
}

// changeFormat sets the shell's format, and that of the text file that it is writing.
func (s *shell) changeFormat(name string) error {
	err := setFormat(&s.format, name)
	if err == nil && s.file != nil && !s.file.isParquet() {
		s.file.format = ""
	}
	return err
}

// writeParquet writes a result beside the file and then renames it, so a query that fails, or that reads the file, loses nothing.
func (s *shell) writeParquet(ctx context.Context, frame engine.Frame, schema types.Schema) error {
	if s.file.isWritten {
		return fmt.Errorf("%s has its one result: name another file with .output, or none for standard output", s.file.path)
	}
	encoding, err := s.parquetEncoding(schema)
	if err != nil {
		return err
	}
	draft, err := newDraft(s.file.path)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // After the rename there is nothing to remove.
	if err := errors.Join(s.encode(ctx, frame, schema, encoding.New(ctx, draft)), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	err = os.Rename(draft.Name(), s.file.path)
	s.file.isWritten = err == nil
	return err
}

func (s *shell) parquetEncoding(schema types.Schema) (files.Encoding, error) {
	seen := map[string]bool{}
	for _, name := range schema.Names() {
		if seen[strings.ToLower(name)] {
			return files.Encoding{}, types.Errorf("COLUMN_ALREADY_EXISTS",
				"a Parquet file cannot have two columns named %s: rename one with AS", name)
		}
		seen[strings.ToLower(name)] = true
	}
	source, err := files.NewSource(nil, s.engine.Settings().Current(), s.engine.Logger())
	if err != nil {
		return files.Encoding{}, err
	}
	return parquet.NewEncoding(source, schema)
}

// rowGroupBytes bounds the rows that wait in memory for their row group.
const rowGroupBytes = 32 << 20

func (s *shell) encode(ctx context.Context, frame engine.Frame, schema types.Schema, encoder files.Encoder) error {
	last, budget := newResult(schema), min(rowGroupBytes, s.engine.Runtime().Memory.Limit()/8)
	err := frame.Run(ctx, func(b *vector.Batch) error {
		last.add(b)
		if err := encoder.Write(b); err != nil || encoder.Buffered() < budget {
			return err
		}
		return encoder.Flush()
	})
	if err != nil {
		return err
	}
	s.last = last
	return encoder.Close()
}
