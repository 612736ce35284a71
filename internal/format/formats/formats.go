// Package formats is the one place that lists the file formats. It is not
// offered to users and may change.
package formats

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/format/csv"
	"github.com/gosql-engine/gosql/internal/format/json"
	"github.com/gosql-engine/gosql/internal/format/mysqldump"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/format/text"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

type entry struct {
	read  files.NewFormat
	write files.NewEncoding // nil for a format that is only read
}

// database is the format whose tables lie on a server.
const database = "jdbc"

var byName = map[string]entry{
	"arrow":     {arrow.New, arrow.NewEncoding},
	"csv":       {csv.New, csv.NewEncoding},
	"json":      {json.New, json.NewEncoding},
	"parquet":   {parquet.New, parquet.NewEncoding},
	"text":      {text.New, text.NewEncoding},
	"mysqldump": {mysqldump.New, nil},
	auto.Name:   {auto.New, nil},
	database:    {},
}

// Names returns the formats, in order.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Has reports whether name, in any letter case, is a format.
func Has(name string) bool {
	_, ok := byName[strings.ToLower(name)]
	return ok
}

// OnServer reports whether name is the format that has no files, and so no path.
func OnServer(name string) bool { return strings.EqualFold(name, database) }

func unknown(name string) error {
	return types.Errorf("DATA_SOURCE_NOT_FOUND", "there is no format named %q; the formats are %s", name, strings.Join(Names(), ", "))
}

// Open finds the files of spec and their schema. The table lists the files
// again at each scan, so it may be kept, as in a view.
func Open(ctx context.Context, spec format.Spec, settings conf.Settings) (format.Table, error) {
	if !Has(spec.Format) {
		return nil, unknown(spec.Format)
	}
	if OnServer(spec.Format) {
		if err := sandbox.Of(settings).RefuseNetwork(database); err != nil {
			return nil, err
		}
		return jdbc.Open(ctx, spec, settings)
	}
	if strings.EqualFold(spec.Format, auto.Name) {
		var err error
		if spec, _, err = auto.Find(ctx, spec, settings); err != nil {
			return nil, err
		}
	}
	return files.Open(ctx, spec, settings, byName[strings.ToLower(spec.Format)].read)
}

// Write puts rows into the target's folder, all or nothing. It does not call
// rows if the target is refused or ignored. They may be read from the folder itself.
func Write(ctx context.Context, target format.Target, settings conf.Settings, rows format.Rows) error {
	switch e, ok := byName[strings.ToLower(target.Format)]; {
	case !ok:
		return unknown(target.Format)
	case OnServer(target.Format):
		if err := sandbox.Of(settings).RefuseNetwork(database); err != nil {
			return err
		}
		return jdbc.Write(ctx, target, settings, rows)
	case e.write == nil:
		return types.Errorf("UNSUPPORTED_FEATURE", "the format %s is only read; write with another, such as parquet or csv", target.Format)
	default:
		return files.Write(ctx, target, settings, e.write, rows)
	}
}
