package folder

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// followed is the rows that arrive in a folder, or in what a glob matches: new files, and lines that are appended.
type followed struct {
	stream.Unbounded
	files *Table
	// base is the folder that the names in a checkpoint are relative to, so that it can be moved.
	base storage.Path

	limits      stream.FileLimits
	latestFirst bool
	nameOnly    bool
	// maxAge, if hasMaxAge, is how much older than the newest a file may be when it is first seen.
	maxAge    time.Duration
	hasMaxAge bool
	// These let a query go on where it cannot read every row once.
	ignoresChanges, ignoresMissing bool

	cleans  bool
	archive *storage.Path // where the folder's files are moved, if they are cleaned and not deleted
}

// OpenStream is [Open] for files that keep arriving.
func OpenStream(ctx context.Context, spec table.Spec, settings conf.Settings) (stream.Table, error) {
	s, err := newFollowed(spec, settings)
	if err != nil {
		return nil, err
	}
	t := s.files
	if spec.Schema == nil && t.kind != "text" && !conf.StreamSchemaInference.Get(settings) {
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_2048",
			"a stream of %s files needs a schema; give one with Schema, or set %s to take it from the files that are there",
			t.kind, conf.StreamSchemaInference.Name)
	}
	_, parts, err := t.finder.find(ctx, t.source.Logger)
	isAwaited := isNotFound(err) && s.mayBeAbsent()
	if err != nil && !isAwaited {
		return nil, err
	}
	if s.archive != nil {
		if _, err := s.archive.Exists(ctx); err != nil { // Cleaning only warns, so it would never be done.
			return nil, err
		}
	}
	if t.schema, err = t.resolveSchema(ctx, spec.Schema, parts); err != nil {
		return nil, err
	}
	return s, nil
}

func isNotFound(err error) bool { return types.HasClass(err, "PATH_NOT_FOUND") }

// mayBeAbsent holds for a glob, and for a folder that is gone whenever it has been cleaned.
func (s *followed) mayBeAbsent() bool { return s.isGlob() || s.cleans && isFlat(s.base) }

func (s *followed) isGlob() bool { return s.base != s.files.finder.paths[0] }

func isFlat(path storage.Path) bool {
	_, ok := path.Storage.(storage.Flat)
	return ok
}

// newFollowed reads the options. It touches no storage.
func newFollowed(spec table.Spec, settings conf.Settings) (*followed, error) {
	const missing = "ignoreMissingFiles" // A table that is no stream refuses it.
	given := format.NewOptions(spec.Options)
	s := &followed{ignoresMissing: given.Bool(missing, false)}
	switch paths := given.Paths(spec.Paths); {
	case given.Err() != nil:
		return nil, given.Err()
	case len(paths) == 0:
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_2047", "a stream of files needs a folder; set the option path")
	case len(paths) > 1:
		return nil, types.Errorf("INVALID_OPTIONS", "a stream follows one folder or glob, and was given %d", len(paths))
	}
	spec.Options = maps.Clone(spec.Options)
	maps.DeleteFunc(spec.Options, func(key, _ string) bool { return strings.EqualFold(key, missing) })
	source, finder, err := newSource(spec, settings)
	if err != nil {
		return nil, err
	}
	if source.Lossless {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"the format auto needs all of its files at once, so a stream must name another, such as csv or json")
	}
	s.files, s.base = newTable(source, finder), fixedFolder(finder.paths[0])
	finder.keepsLogs = true
	s.readOptions(source.Options)
	if err := s.readCleaning(source); err != nil {
		return nil, err
	}
	return s, s.files.setFormat(spec.Format, finder.shown)
}

func (s *followed) readOptions(o *format.Options) {
	if s.limits = stream.ReadFileLimits(o); s.limits.Files > 0 && s.limits.Bytes > 0 {
		o.Invalid("maxBytesPerTrigger", "it cannot be given together with maxFilesPerTrigger")
	}
	s.latestFirst = o.Bool("latestFirst", false)
	s.nameOnly = o.Bool("fileNameOnly", false)
	s.ignoresChanges = o.Bool("ignoreChanges", false)
	s.maxAge, s.hasMaxAge = stream.ReadDuration(o, "maxFileAge")
	if s.latestFirst && s.limits != (stream.FileLimits{}) {
		s.hasMaxAge = false // The first batch would make the rest of a backlog too old.
	}
	o.Allow("maxCachedFiles", "discardCachedInputRatio") // They only tune how often Spark lists.
}

func (s *followed) String() string              { return s.files.String() }
func (s *followed) Schema() types.Schema        { return s.files.Schema() }
func (s *followed) MetadataColumn() types.Field { return s.files.MetadataColumn() }
func (s *followed) IsRemote() bool              { return s.files.IsRemote() }
func (s *followed) Kind() string                { return "files" }

// forBatch returns the table of the files with a format of its own. What that keeps of each file goes with the batch.
func (s *followed) forBatch() (*Table, error) {
	source := s.files.source
	source.Options = format.NewOptions(source.Options.All())
	entry, _ := formats.Lookup(s.files.kind)
	fresh, err := entry.Read(source)
	t := s.files.withFormat(fresh)
	t.schema = s.files.schema
	return t, err
}
