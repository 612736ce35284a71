package delta

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/types"
)

// moment names a version by its number, or by a time.
type moment struct {
	version int64
	time    *time.Time // if it is not nil, it counts
}

// readMoment returns what one of two options says, or nil. The class is that of the error for both.
func readMoment(source format.Source, versionOption, timeOption, class string) (*moment, error) {
	version, hasVersion := source.Options.Lookup(versionOption)
	stamp, hasTime := source.Options.Lookup(timeOption)
	switch {
	case hasVersion && hasTime:
		return nil, types.Errorf(class, "give either %s or %s, and not both", versionOption, timeOption)
	case hasVersion:
		return parseVersion(versionOption, version)
	case hasTime:
		return parseTime(stamp, source.Settings)
	}
	return nil, nil
}

func parseVersion(owner, text string) (*moment, error) {
	version, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, types.Errorf("DELTA_TIME_TRAVEL_INVALID_BEGIN_VALUE", "%s must be a whole number, not %q", owner, text)
	}
	return &moment{version: version}, nil
}

func parseTime(text string, settings conf.Settings) (*moment, error) {
	micros, ok := calendar.ParseTimestamp(text, conf.TimeZone.Get(settings))
	if !ok {
		return nil, types.Errorf("DELTA_TIMESTAMP_INVALID", "%q is no timestamp", text)
	}
	return &moment{time: new(time.UnixMicro(micros))}, nil
}

// versionAt returns the version that was the latest at a moment.
func (t *Table) versionAt(ctx context.Context, m moment) (int64, error) {
	if m.time == nil {
		return m.version, nil
	}
	return t.log.VersionAt(ctx, *m.time)
}

// past is a table at one version, with the columns that it had then.
type past struct{ snapshot *Snapshot }

func (t *Table) asOf(ctx context.Context, m moment) (View, error) {
	version, err := t.versionAt(ctx, m)
	if err != nil {
		return nil, err
	}
	state, err := t.log.At(ctx, version)
	if err != nil {
		return nil, err
	}
	snapshot, err := t.defined(state.Definition).snapshotOf(state, state.Files, false)
	return past{snapshot}, err
}

func (p past) String() string {
	return fmt.Sprintf("%s at version %d", p.snapshot.table, p.snapshot.state.Version)
}

func (p past) Schema() types.Schema        { return p.snapshot.table.Schema() }
func (p past) Declared() types.Schema      { return p.snapshot.table.Declared() }
func (p past) MetadataColumn() types.Field { return p.snapshot.table.MetadataColumn() }

func (p past) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return p.snapshot, nil }

// Version implements [table.Versioned]. The same time or number may mean other rows when it is next resolved.
func (p past) Version(context.Context, *table.Scope) (string, error) {
	return p.snapshot.table.versionOf(p.snapshot.state), nil
}

var errTravelsTwice = types.Errorf("DELTA_UNSUPPORTED_TIME_TRAVEL_MULTIPLE_FORMATS",
	"a version or a time is given twice for one table")

func (p past) With(context.Context, map[string]string, conf.Settings) (View, error) {
	return nil, errTravelsTwice
}
