// Package tables is the one place that tells which kind of table a format's name means: a folder of
// files, a Delta table, or a table on a database server. It is not offered to users and may change.
package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	_ "github.com/gosql-engine/gosql/internal/table/sqldb/mysql" // MySQL needs no connector.
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// Server is a kind of table that lies on a server, and so has options in place of a path.
// It checks each address with [storage.Allowed] before it connects.
type Server struct {
	Open    func(context.Context, table.Spec, conf.Settings) (table.Table, error)
	NewSink func(table.Target, conf.Settings) (*table.Sink, error)
	// OpenStream is nil for a kind that cannot be read as a stream.
	OpenStream func(context.Context, table.Spec, conf.Settings) (stream.Table, error)
	// NewStreamSink is nil for a kind that a stream cannot be written to.
	NewStreamSink func(context.Context, table.Target, stream.Output, conf.Settings) (stream.Sink, error)
	// Premade means that a write never creates a table, which must be there and has columns of its own.
	Premade bool
}

// servers has a zero Server for each format that the connector of its name serves, until that is imported.
var servers = map[string]Server{"jdbc": {Open: sqldb.Open, NewSink: sqldb.NewSink}, "hbase": {}, "kafka": {}}

// Register gives a format, in lower case, its tables. It is for the init function of a connector.
func Register(format string, server Server) { servers[format] = server }

// Names returns the formats, in order.
func Names() []string {
	names := slices.AppendSeq(append(formats.Names(), delta.Name), maps.Keys(servers))
	slices.Sort(names)
	return names
}

// Has reports whether name, in any letter case, is a format.
func Has(name string) bool {
	_, ok := formats.Lookup(name)
	return ok || OnServer(name) || IsDelta(name)
}

// IsDelta reports whether name is the format of Delta Lake tables.
func IsDelta(name string) bool { return strings.EqualFold(name, delta.Name) }

// Detect returns a spec with the format of Delta tables, if it has the format auto and its path leads to one.
func Detect(ctx context.Context, spec table.Spec, settings conf.Settings) table.Spec {
	if strings.EqualFold(spec.Format, auto.Name) && delta.IsAt(ctx, spec, settings) {
		spec.Format = delta.Name
	}
	return spec
}

// OpenAuto returns the Delta table that a spec of the format auto leads to, or else what openFiles gives.
func OpenAuto(
	ctx context.Context, spec table.Spec, settings conf.Settings, openFiles func(context.Context) (table.Table, error),
) (table.Table, error) {
	if !isRemote(spec, settings) {
		if delta.IsAt(ctx, spec, settings) {
			return delta.Read(ctx, spec, settings)
		}
		return openFiles(ctx)
	}
	// It saves a round trip to try both at once. The folder of a Delta table never opens as files.
	trying, stop := context.WithCancel(ctx)
	defer stop()
	var asking sync.WaitGroup
	var isDelta bool
	asking.Go(func() {
		if isDelta = delta.IsAt(trying, spec, settings); isDelta {
			stop()
		}
	})
	files, err := openFiles(trying)
	if asking.Wait(); isDelta {
		return delta.Read(ctx, spec, settings)
	}
	return files, err
}

func isRemote(spec table.Spec, settings conf.Settings) bool {
	paths := format.NewOptions(spec.Options).Paths(spec.Paths)
	if len(paths) == 0 {
		return false
	}
	path, err := storage.Resolve(paths[0], settings)
	return err == nil && path.IsRemote()
}

// OnServer reports whether name is a format that has no files, and so no path.
func OnServer(name string) bool {
	_, ok := servers[strings.ToLower(name)]
	return ok
}

// IsPremade reports whether name is a format whose tables are [Server.Premade].
func IsPremade(name string) bool { return servers[strings.ToLower(name)].Premade }

// check refuses a format that is unknown, or that a session with these settings may not use.
func check(name string, settings conf.Settings) error {
	if !Has(name) {
		return NotFound(name)
	}
	name = strings.ToLower(name)
	switch server, ok := servers[name]; {
	case !ok:
		return nil
	case server.Open == nil:
		return storage.NotImported(name+" tables", name)
	}
	return storage.AllowedBy(settings).CheckSource(name)
}

// NotFound returns the error for a name that is no format.
func NotFound(name string) error {
	problem := fmt.Sprintf("there is no format named %q", name)
	switch strings.ToLower(name) {
	case "iceberg", "hudi":
		// Whoever took the advice to use parquet on such a table's folder would get its deleted rows too.
		problem = fmt.Sprintf("%s tables are not supported, and their Parquet files alone are not the table", name)
	case "orc", "avro", "xml":
		problem = fmt.Sprintf("%s files are not supported", name)
	}
	return types.Errorf("DATA_SOURCE_NOT_FOUND", "%s; the formats are %s", problem, strings.Join(Names(), ", "))
}

// Open finds the columns of a table. Each statement takes a new snapshot of it, so it may be kept, as in a view.
func Open(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Table, error) {
	if err := check(spec.Format, settings); err != nil {
		return nil, err
	}
	openFiles := func(ctx context.Context) (table.Table, error) {
		t, err := folder.Open(ctx, spec, settings)
		if err != nil {
			return nil, err
		}
		return t, nil
	}
	switch {
	case OnServer(spec.Format):
		return servers[strings.ToLower(spec.Format)].Open(ctx, spec, settings)
	case IsDelta(spec.Format):
		return delta.Read(ctx, spec, settings)
	case strings.EqualFold(spec.Format, auto.Name):
		return OpenAuto(ctx, spec, settings, openFiles)
	}
	return openFiles(ctx)
}

// NewSink returns the sink that a target names. It reads only the options.
func NewSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	if err := check(target.Format, settings); err != nil {
		return nil, err
	}
	if OnServer(target.Format) {
		return servers[strings.ToLower(target.Format)].NewSink(target, settings)
	}
	if IsDelta(target.Format) {
		return delta.NewSink(target, settings)
	}
	return folder.NewSink(target, settings)
}
