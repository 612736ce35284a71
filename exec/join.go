package exec

import (
	"context"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

func (s *stageRun) join(ctx context.Context, n *physical.Node, op *physical.Join) (pipeline, error) {
	probe, err := s.prepare(ctx, n.Inputs[physical.Probe])
	if err != nil {
		return probe, err
	}
	if op.Broadcast {
		table := s.outputOf(n.Inputs[physical.Build].Op.(*physical.Read).Stage).table
		return broadcastJoin(n, op, probe, table), nil
	}
	build, err := s.prepare(ctx, n.Inputs[physical.Build])
	return shuffledJoin(n, op, probe, build), err
}

// keptRowsPerTask is how many rows of a broadcast table one task goes through, to output those that the join keeps.
const keptRowsPerTask = 64 << 10

// broadcastJoin probes one shared table. If the join keeps build rows, they are
// further partitions, whose tasks wait until all probing is done.
func broadcastJoin(n *physical.Node, op *physical.Join, probe pipeline, table *joinTable) pipeline {
	var finished atomic.Int64
	probed, partitions := make(chan struct{}), probe.partitions
	if op.Sides[physical.Build].Keep != physical.KeepNone {
		partitions += table.rows.Len/keptRowsPerTask + 1
	}
	return pipeline{partitions, func(w *worker) operator {
		p, input := w.newProber(n, op), probe.open(w)
		refused := p.use(table)
		return func(partition int, emit emitFunc) error {
			if refused != nil {
				return refused
			}
			if partition >= probe.partitions {
				if err := w.waitFor(probed); err != nil {
					return err
				}
				from := (partition - probe.partitions) * keptRowsPerTask
				return p.emitBuildRows(from, min(from+keptRowsPerTask, table.rows.Len), emit)
			}
			err := input(partition, func(b *vector.Batch) error { return p.probe(b, emit) })
			if err == nil && finished.Add(1) == int64(probe.partitions) {
				close(probed)
			}
			return err
		}
	}}
}
