package tables

import (
	"context"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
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
	if OnServer(spec.Format) || IsDelta(spec.Format) {
		return nil, types.Errorf("UNSUPPORTED_FEATURE", "the format %s cannot be read as a stream", spec.Format)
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
	return nil, types.Errorf("UNSUPPORTED_FEATURE",
		"a stream cannot be written in the format %s; write each batch to it in ForeachBatch", target.Format)
}
