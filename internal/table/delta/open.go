package delta

import (
	"context"
	"log/slog"
	"regexp"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// View is a way to read a Delta table: as it is, which is a [*Table], as it was, or as its changes.
type View interface {
	table.Table
	// Declared returns the columns with their comments, and with CHAR and VARCHAR.
	Declared() types.Schema
	// With returns the view that some options ask for, such as versionAsOf or readChangeFeed.
	// Only a *Table can be turned into another.
	With(ctx context.Context, options map[string]string, settings conf.Settings) (View, error)
}

// Read returns the view of a table that the options or the end of the path ask for.
func Read(ctx context.Context, spec table.Spec, settings conf.Settings) (View, error) {
	source, err := format.NewSource(spec.Options, settings, spec.Logger)
	if err != nil {
		return nil, err
	}
	root, err := rootOf(spec, source)
	if err != nil {
		return nil, err
	}
	wanted, err := readRequest(source)
	if err != nil {
		return nil, err
	}
	if root, err = wanted.takeFromPath(ctx, root, source.Settings); err != nil {
		return nil, err
	}
	view, err := open(ctx, root, source, wanted)
	if err != nil {
		return nil, err
	}
	if !isNilOrSame(spec.Schema, view.Schema()) {
		return nil, types.Errorf("UNSUPPORTED_FEATURE", "%s has a schema of its own, and cannot be read with another", view)
	}
	return view, nil
}

func isNilOrSame(given, own types.Schema) bool {
	return given == nil ||
		slices.Equal(given.Names(), own.Names()) && cast.SameShape(types.StructType(given...), types.StructType(own...))
}

// OpenAt is [Read] without options, for a folder that no path of a user's may name.
func OpenAt(ctx context.Context, root storage.Path, settings conf.Settings, logger *slog.Logger) (*Table, error) {
	source, err := format.NewSource(nil, settings, logger)
	if err != nil {
		return nil, err
	}
	view, err := open(ctx, root, source, request{})
	if err != nil {
		return nil, err
	}
	return view.(*Table), nil
}

func open(ctx context.Context, root storage.Path, source format.Source, wanted request) (View, error) {
	blank := &Table{root: root, source: source, log: txlog.Open(root, source)}
	view, err := blank.view(ctx, wanted)
	return view, blank.unlessAbsent(ctx, err)
}

// IsAt reports whether a spec has one path, which leads to a Delta table. What fails is left for its reader to report.
func IsAt(ctx context.Context, spec table.Spec, settings conf.Settings) bool {
	source, err := format.NewSource(spec.Options, settings, nil)
	if err != nil {
		return false
	}
	root, err := rootOf(spec, source)
	if err == nil {
		root, err = new(request).takeFromPath(ctx, root, source.Settings)
	}
	if err != nil {
		return false
	}
	found, err := root.Join(txlog.Folder).Stat(ctx)
	return err == nil && found.Kind == storage.Folder
}

func rootOf(spec table.Spec, source format.Source) (storage.Path, error) {
	paths := source.Options.Paths(spec.Paths)
	switch {
	case len(paths) == 0:
		return storage.Path{}, types.Errorf("DELTA_PATH_NOT_SPECIFIED", "no path is given to read from; set the option path")
	case len(paths) > 1:
		return storage.Path{}, types.Errorf("DELTA_MULTIPLE_LOAD_PATH",
			"a Delta table has one path, and %d are given; read each apart and use UNION", len(paths))
	}
	return storage.Resolve(paths[0], source.Settings)
}

// With implements [View].
func (t *Table) With(ctx context.Context, options map[string]string, settings conf.Settings) (View, error) {
	source, err := format.NewSource(options, settings, nil)
	if err != nil {
		return nil, err
	}
	wanted, err := readRequest(source)
	if err != nil {
		return nil, err
	}
	return t.view(ctx, wanted)
}

// view needs only the table's log.
func (t *Table) view(ctx context.Context, wanted request) (View, error) {
	switch {
	case wanted.asOf != nil && wanted.start != nil:
		return nil, errTravelInView
	case wanted.asOf != nil:
		return t.asOf(ctx, *wanted.asOf)
	case wanted.start != nil:
		return t.changes(ctx, *wanted.start, wanted.end)
	}
	state, err := t.log.Latest(ctx)
	if err != nil {
		return nil, err
	}
	return t.defined(state.Definition), nil
}

var errTravelInView = types.Errorf("DELTA_UNSUPPORTED_TIME_TRAVEL_VIEWS",
	"a change feed or an earlier version has no past of its own")

// request is what a reader's options ask for. Without any of its moments, that is the table as it is.
type request struct {
	asOf       *moment
	start, end *moment // of the change feed
}

func readRequest(source format.Source) (r request, err error) {
	o := source.Options
	o.Allow("mergeSchema", "compression", "maxRecordsPerFile", "partitionOverwriteMode") // They serve its writes.
	o.Only("ignoreCorruptFiles", "false")
	o.Only("ignoreMissingFiles", "false")
	if r.asOf, err = readMoment(source, "versionAsOf", "timestampAsOf", "DELTA_ONEOF_IN_TIMETRAVEL"); err != nil {
		return r, err
	}
	const twice = "DELTA_MULTIPLE_CDC_BOUNDARY"
	if r.start, err = readMoment(source, "startingVersion", "startingTimestamp", twice); err != nil {
		return r, err
	}
	if r.end, err = readMoment(source, "endingVersion", "endingTimestamp", twice); err != nil {
		return r, err
	}
	switch isFeed := o.Bool("readChangeFeed", false); {
	case isFeed && r.start == nil:
		return r, types.Errorf("DELTA_NO_START_FOR_CDC_READ", "a change feed needs startingVersion or startingTimestamp")
	case !isFeed && (r.start != nil || r.end != nil) && o.Err() == nil:
		return r, types.Errorf("INVALID_OPTIONS", "the options for a start and an end need readChangeFeed to be true")
	}
	return r, o.Finish("reading " + Name)
}

// momentInPath matches a name that ends in @v3, or in a time as @yyyyMMddHHmmssSSS.
var momentInPath = regexp.MustCompile(`^(.+)@(?:[vV](\d+)|(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d{3}))$`)

// takeFromPath moves a moment from the end of a path into the request, unless something has that very name.
func (r *request) takeFromPath(ctx context.Context, path storage.Path, settings conf.Settings) (_ storage.Path, err error) {
	name := path.Base()
	match := momentInPath.FindStringSubmatch(name)
	if match == nil {
		return path, nil
	}
	if exists, err := path.Exists(ctx); exists || err != nil {
		return path, err
	}
	switch {
	case r.asOf != nil:
		err = errTravelsTwice
	case match[2] != "":
		r.asOf, err = parseVersion("the version in a path", match[2])
	default:
		r.asOf, err = parseTime(momentInPath.ReplaceAllString(name, "$3-$4-$5 $6:$7:$8.$9"), settings)
	}
	return path.Parent().Join(match[1]), err
}
