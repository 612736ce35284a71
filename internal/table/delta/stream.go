package delta

import (
	"context"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// followed is the rows of a table and those that are added to it, or its change feed without an end.
type followed struct {
	stream.Unbounded
	table    *Table
	openedAt int64 // the version whose columns the table has
	isFeed   bool

	limits stream.FileLimits
	// start is the first commit to read, unless the stream starts with a snapshot or after the latest commit.
	start        *moment
	startsLatest bool

	// These say what becomes of a commit that removes rows, which otherwise ends the query.
	ignoresDeletes, ignoresChanges, skipsChanges bool
	failsOnLoss                                  bool
}

// followedRows is a stream that is no feed, and so has _metadata.
type followedRows struct{ *followed }

func (s followedRows) MetadataColumn() types.Field { return s.table.MetadataColumn() }

// OpenStream is [Read] for rows that keep arriving.
func OpenStream(ctx context.Context, spec table.Spec, settings conf.Settings) (stream.Table, error) {
	source, err := format.NewSource(spec.Options, settings, spec.Logger)
	if err != nil {
		return nil, err
	}
	root, err := rootOf(spec, source)
	if err != nil {
		return nil, err
	}
	s, err := follow(ctx, root, source)
	if err == nil && !isNilOrSame(spec.Schema, s.Schema()) {
		return nil, types.Errorf("DELTA_READ_SOURCE_SCHEMA_CONFLICT",
			"%s has a schema of its own, and cannot be read with another", s)
	}
	return s, err
}

// Stream is [OpenStream] for a table that is open.
func (t *Table) Stream(ctx context.Context, options map[string]string, settings conf.Settings) (stream.Table, error) {
	source, err := format.NewSource(options, settings, t.source.Logger)
	if err != nil {
		return nil, err
	}
	return follow(ctx, t.root, source)
}

func follow(ctx context.Context, root storage.Path, source format.Source) (stream.Table, error) {
	s := &followed{}
	if err := s.readOptions(source); err != nil {
		return nil, err
	}
	blank := &Table{root: root, source: source, log: txlog.Open(root, source)}
	state, err := blank.latestState(ctx)
	if err != nil {
		return nil, err
	}
	s.table, s.openedAt = blank.defined(state.Definition), state.Version
	if s.isFeed {
		return s, s.feed().checkNames()
	}
	return followedRows{s}, nil
}

func (s *followed) readOptions(source format.Source) (err error) {
	const usualFiles = 1000 // as in Spark
	o := source.Options
	for _, name := range []string{"versionAsOf", "timestampAsOf"} {
		if _, ok := o.All()[strings.ToLower(name)]; ok {
			return types.Errorf("DELTA_UNSUPPORTED_TIME_TRAVEL_VIEWS",
				"a stream takes startingVersion or startingTimestamp, not %s", name)
		}
	}
	o.Allow("mergeSchema") // Spark passes over it, and it is often given.
	if s.limits = stream.ReadFileLimits(o); s.limits == (stream.FileLimits{}) {
		s.limits.Files = usualFiles
	}
	s.isFeed, s.failsOnLoss = o.Bool("readChangeFeed", false), o.Bool("failOnDataLoss", true)
	s.skipsChanges = o.Bool("skipChangeCommits", false)
	s.ignoresChanges, s.ignoresDeletes = o.Bool("ignoreChanges", false), o.Bool("ignoreDeletes", false)
	_, hasTime := o.Lookup("startingTimestamp")
	if s.startsLatest = !hasTime && strings.EqualFold(o.String("startingVersion", ""), "latest"); !s.startsLatest {
		s.start, err = readMoment(source, "startingVersion", "startingTimestamp", "DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET")
	}
	if err != nil {
		return err
	}
	return o.Finish("a stream of " + Name)
}

func (s *followed) feed() *feed { return &feed{table: s.table} }

// IsRemote implements [table.Remote].
func (s *followed) IsRemote() bool { return s.table.IsRemote() }

func (s *followed) String() string {
	if s.isFeed {
		return "changes of " + s.table.String()
	}
	return s.table.String()
}

func (s *followed) Schema() types.Schema {
	if s.isFeed {
		return s.feed().Schema()
	}
	return s.table.Schema()
}

// Kind tells the feed apart, since it counts the files of a commit in another way.
func (s *followed) Kind() string {
	if s.isFeed {
		return "delta change feed"
	}
	return Name
}
