package delta

import (
	"context"
	"maps"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
)

// Detail is the row of DESCRIBE DETAIL. A table of another format has only some of it.
type Detail struct {
	Format            string            `gosql:"format"`
	ID                *string           `gosql:"id"`
	Name              *string           `gosql:"name"`
	Description       *string           `gosql:"description"`
	Location          *string           `gosql:"location"`
	CreatedAt         *time.Time        `gosql:"createdAt"`
	LastModified      *time.Time        `gosql:"lastModified"`
	PartitionColumns  []string          `gosql:"partitionColumns"`
	ClusteringColumns []string          `gosql:"clusteringColumns"`
	NumFiles          *int64            `gosql:"numFiles"`
	SizeInBytes       *int64            `gosql:"sizeInBytes"`
	Properties        map[string]string `gosql:"properties"`
	MinReaderVersion  *int32            `gosql:"minReaderVersion"`
	MinWriterVersion  *int32            `gosql:"minWriterVersion"`
	TableFeatures     []string          `gosql:"tableFeatures"`
}

// Detail describes the table as it is now.
func (t *Table) Detail(ctx context.Context) (Detail, error) {
	state, err := t.log.Latest(ctx)
	if err != nil {
		return Detail{}, err
	}
	d := Detail{
		Format: "delta", ID: &state.ID, Location: new(t.Root().String()),
		PartitionColumns: append([]string{}, state.PartitionColumns...),
		NumFiles:         new(int64(len(state.Files))), SizeInBytes: new(sizeOf(state.Files)), Properties: map[string]string{},
		MinReaderVersion: new(int32(state.MinReaderVersion)), MinWriterVersion: new(int32(state.MinWriterVersion)),
		TableFeatures: append([]string{}, state.Features()...),
	}
	d.ClusteringColumns, _ = clusteringColumns(state, state.Definition)
	maps.Copy(d.Properties, state.Configuration)
	if state.Name != "" {
		d.Name = &state.Name
	}
	if state.Description != "" {
		d.Description = &state.Description
	}
	if state.CreatedTime != nil {
		d.CreatedAt = new(time.UnixMilli(*state.CreatedTime))
	}
	modified, err := t.log.Modified(ctx, state)
	if err == nil {
		d.LastModified = &modified
	}
	return d, storage.UnlessMissing(err)
}

func sizeOf(files []*txlog.Add) (bytes int64) {
	for _, add := range files {
		bytes += add.Size
	}
	return bytes
}
