package lineage

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/format"
	sources "github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
)

// Parallelize returns the items in runs of about one length.
func Parallelize[T any](e *engine.Engine, items []T, partitions []int) *Dataset[T] {
	return newDataset(e, "Parallelize", nil, func(_ context.Context, s *Step) (compute[T], error) {
		return func(t *Task, partition int, emit func(T) error) error {
			return emitAll(t, items[share(len(items), partition, s.partitions):share(len(items), partition+1, s.partitions)], emit)
		}, s.count(partitions, s.parallelism(e.Runtime().Workers()))
	})
}

func emitAll[T any](t *Task, items []T, emit func(T) error) error {
	for _, item := range items {
		if err := t.check(); err != nil {
			return err
		}
		if err := emit(item); err != nil {
			return err
		}
	}
	return nil
}

// TextFile returns the lines of files, cut into partitions as a query's scan cuts them.
func TextFile(e *engine.Engine, paths []string) *Dataset[string] {
	return newDataset(e, "TextFile", nil, func(ctx context.Context, s *Step) (compute[string], error) {
		splits, err := textSplits(ctx, e, paths)
		s.partitions = max(len(splits), 1)
		return func(t *Task, partition int, emit func(string) error) error {
			if len(splits) == 0 {
				return nil
			}
			return readLines(t, splits[partition], emit)
		}, err
	})
}

func textSplits(ctx context.Context, e *engine.Engine, paths []string) ([]sources.Split, error) {
	settings := e.Settings().Current()
	files, err := folder.Open(ctx, sources.Spec{Format: "text", Paths: paths, Logger: e.Logger()}, settings)
	if err != nil {
		return nil, err
	}
	var scope sources.Scope
	defer scope.End() // A listing of plain files holds nothing.
	snapshot, err := scope.Snapshot(ctx, files)
	if err != nil {
		return nil, err
	}
	request := format.Request{Columns: []int{0}, BatchSize: batchRows, Workers: e.Runtime().Workers(), Settings: settings}
	scan, err := snapshot.Scan(ctx, sources.Request{Request: request})
	return scan.Splits, err
}

func readLines(t *Task, split sources.Split, emit func(string) error) (err error) {
	reader, err := split.Open(t.Context)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := reader.Close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	for {
		n, err := reader.Next()
		if n == 0 || err != nil {
			return err
		}
		lines, err := reader.Column(0, nil)
		for i := 0; i < n && err == nil; i++ {
			if err = t.check(); err == nil {
				err = emit(string(lines.BytesAt(i)))
			}
		}
		if err != nil {
			return err
		}
	}
}
