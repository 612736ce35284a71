package tables

import (
	"context"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/rate"
	"github.com/gosql-engine/gosql/internal/table/stream/socket"
	"github.com/gosql-engine/gosql/types"
)

// OpenStream is [Open] for rows that keep arriving.
func OpenStream(ctx context.Context, spec table.Spec, settings conf.Settings) (stream.Table, error) {
	switch strings.ToLower(spec.Format) {
	case rate.Name:
		return rate.Open(spec)
	case rate.MicroBatchName:
		return rate.OpenMicroBatch(spec)
	case socket.Name:
		return socket.Open(spec, settings)
	}
	if err := check(spec.Format, settings); err != nil {
		return nil, err
	}
	if open := servers[strings.ToLower(spec.Format)].OpenStream; open != nil {
		return open(ctx, spec, settings)
	}
	switch {
	case OnServer(spec.Format):
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_2049", "the format %s cannot be read as a stream", spec.Format)
	case IsDelta(spec.Format):
		return delta.OpenStream(ctx, spec, settings)
	}
	return folder.OpenStream(ctx, spec, settings)
}

// NewStreamSink returns the sink of a streaming query. The mode of the target has no meaning.
func NewStreamSink(
	ctx context.Context, target table.Target, output stream.Output, settings conf.Settings,
) (stream.Sink, error) {
	if err := check(target.Format, settings); err != nil {
		return nil, err
	}
	if newSink := servers[strings.ToLower(target.Format)].NewStreamSink; newSink != nil {
		return newSink(ctx, target, output, settings)
	}
	if OnServer(target.Format) {
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_2049",
			"a stream cannot be written in the format %s; write each batch to it in ForeachBatch", target.Format)
	}
	if _, hasPath := format.NewOptions(target.Options).Lookup("path"); !hasPath && target.Path == "" {
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_2047", "the sink %s needs a folder; set the option path", target.Format)
	}
	root, err := rolling.Folder(target, settings)
	switch {
	case err != nil:
		return nil, err
	case IsDelta(target.Format):
		return delta.NewStreamSink(ctx, root, target, output, settings)
	}
	return folder.NewStreamSink(ctx, root, target, output, settings)
}
