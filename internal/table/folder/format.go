// Package files is what all file formats share: finding files, options,
// partition folders, and the table that ties them to a [Format]. It is not
// offered to users and may change.
package files

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/types"
)

// File is one version of a file.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	Root     sandbox.Root
}

// Open opens the file for reading.
func (f File) Open() (*os.File, error) { return f.Root.Open(f.Path) }

// Source is how a table's files are to be read or written.
type Source struct {
	Options  *Options
	Settings conf.Settings
	Logger   *slog.Logger // never nil
}

func newSource(options map[string]string, settings conf.Settings, logger *slog.Logger) (s Source, err error) {
	s = Source{NewOptions(options), settings, cmp.Or(logger, slog.New(slog.DiscardHandler))}
	if zone, ok := s.Options.Lookup("timeZone"); ok {
		s.Settings, err = settings.With(conf.TimeZone.Name, zone)
	}
	return s, err
}

// NewFormat reads every option that a format honours, and returns the format for one table.
type NewFormat func(Source) (Format, error)

// Format reads one kind of file. It knows nothing of folders: the schemas that
// it sees leave out partition columns. It is safe for many goroutines.
type Format interface {
	// Infer returns the schema of the files, of which there may be none.
	Infer(ctx context.Context, files []File) (types.Schema, error)
	// Check refuses a user's schema that the format cannot fill.
	Check(schema types.Schema) error
	Stats(ctx context.Context, schema types.Schema, files []File) (format.Stats, error)
	// Splits cuts one file. The caller adds the file's name to errors, the readers' too.
	Splits(schema types.Schema, file File, request format.Request) ([]Split, error)
}

// RowIndexed is a Format whose splits know their FirstRow.
type RowIndexed interface {
	Format
	IndexesRows()
}

// Split is one task's share of a file.
type Split struct {
	Start, Length int64 // in bytes
	FirstRow      int64
	Open          func() (format.Reader, error)
}

// Failed returns err as a failure to read the file at path, or nil if err is nil.
func Failed(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return types.Errorf("FAILED_READ_FILE.NO_HINT", "cannot read %s: %w", path, err)
}

// NoSchema is the error of [Format.Infer] when there is nothing to infer from.
func NoSchema() error {
	return types.Errorf("UNABLE_TO_INFER_SCHEMA", "there is no file with data to take a schema from; give the schema yourself")
}
