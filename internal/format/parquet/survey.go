package parquet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// SchemaFilePrefix starts the name of a file that has no rows, and is there only to give a folder its columns.
const SchemaFilePrefix = "0-schema-"

// decides reports whether a folder may take its columns from the file. Any other that has no rows may not know them.
func (f *footer) decides() bool {
	return f.hasRows() || strings.HasPrefix(f.file.At.Base(), SchemaFilePrefix)
}

// Survey is what someone must know of a file who means to read its rows and write them again.
type Survey struct {
	// Columns have the types under which their values are written as they are stored, whatever a session has set.
	// They are nil if the file has no rows, unless it is named as one that gives a folder its columns.
	Columns types.Schema
	HasRows bool
	// Loss says what could not be written again as it is, or is "".
	Loss string
	// MayHaveNanos means that only [HasNanos] can tell whether its timestamps would be cut short.
	MayHaveNanos bool
}

// SurveyFile reads a file's footer.
func SurveyFile(ctx context.Context, source format.Source, file format.File) (Survey, error) {
	f, _, err := exactly(source).footers.get(ctx, file)
	if err != nil || !f.decides() {
		return Survey{}, format.Failed(file.Path, err)
	}
	_, bySpark := f.keyValues[sparkVersionKey]
	isInt96 := func(l *leaf) bool { return l.physical == physInt96 }
	return Survey{
		Columns: f.schema(reading{}), HasRows: f.hasRows(), Loss: f.loss(),
		MayHaveNanos: !bySpark && slices.ContainsFunc(f.leaves, isInt96),
	}, nil
}

// exactly returns a format that knows of all the notes in a footer, and drops no nanosecond.
func exactly(source format.Source) *parquetFormat {
	return &parquetFormat{
		reading: reading{settings: source.Settings, extended: true},
		footers: footers{most: source.MostHeld() / 2, annotate: true, kept: map[string]*footer{}},
	}
}

func (f *footer) loss() string {
	switch {
	case f.keyValues["geo"] != "":
		return "has GeoParquet's description of its columns"
	case strings.Contains(f.keyValues[sparkSchemaKey], `"type":"udt"`):
		return "has a column of a user-defined type"
	}
	return f.root.loss()
}

func (n *node) loss() string {
	switch {
	case n.err != nil:
		return fmt.Sprintf("has the column %s, which is not laid out as Parquet says", n.leaf.path)
	case n.collation != "":
		return fmt.Sprintf("has the column %s with the collation %s", n.name, n.collation)
	case n.variant:
		return ""
	case n.kind == types.KindNull && n.leaf.unsigned:
		return fmt.Sprintf("has the column %s as an unsigned integer", n.leaf.path)
	case n.kind == types.KindNull && !n.leaf.isWritten():
		return fmt.Sprintf("has the column %s as %s", n.leaf.path, n.leaf.describe())
	}
	for _, kid := range n.kids {
		if loss := kid.loss(); loss != "" {
			return loss
		}
	}
	return ""
}

// isWritten reports whether our writer has a type that means what the element does.
func (e *element) isWritten() bool {
	if _, bySpark := e.dataType(reading{}); !bySpark {
		return false
	}
	isFixedBinary := e.physical == physFixed && e.annotation == asPlain
	return !isFixedBinary && !slices.Contains([]annotation{asEnum, asJSON, asBSON}, e.annotation)
}

// HasNanos reports whether one of a file's timestamps lies between two microseconds.
func HasNanos(ctx context.Context, source format.Source, file format.File, columns types.Schema) (bool, error) {
	const batchSize = 1024
	request := format.Request{BatchSize: batchSize, Workers: 1, Settings: source.Settings}
	for i, f := range columns {
		if slices.Contains(slices.Collect(f.Type.Walk()), types.TimestampType) {
			request.Columns = append(request.Columns, i)
		}
	}
	splits, err := exactly(source).Splits(ctx, columns, file, request)
	for i := 0; i < len(splits) && err == nil; i++ {
		err = readThrough(ctx, splits[i], len(request.Columns))
	}
	if _, cut := (format.Nanos{}).Micros(1); errors.Is(err, cut) {
		return true, nil
	}
	return false, format.Failed(file.Path, err)
}

func readThrough(ctx context.Context, split format.Split, columns int) (err error) {
	reader, err := split.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	for {
		if rows, err := reader.Next(); rows == 0 || err != nil {
			return err
		}
		for i := range columns {
			if _, err := reader.Column(i, nil); err != nil {
				return err
			}
		}
	}
}
