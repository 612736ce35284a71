package exec

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// partitionJoin joins a partition of each input, with a table of its own.
type partitionJoin struct {
	*prober
	columns       [2][]*expr.Column
	memory, flags *memory.Reservation
}

func shuffledJoin(n *physical.Node, op *physical.Join, probe, build pipeline) pipeline {
	return pipeline{probe.partitions, func(w *worker) operator {
		j := &partitionJoin{
			prober: w.newProber(n, op), columns: [...][]*expr.Column{n.Inputs[0].Columns, n.Inputs[1].Columns},
			memory: w.memory.Reserve("a hash join"), flags: w.memory.Reserve("a hash join on one key"),
		}
		probeInput, buildInput := probe.open(w), build.open(w)
		return func(partition int, emit emitFunc) error {
			defer j.memory.Release()
			return j.run(
				func(each emitFunc) error { return probeInput(partition, each) },
				func(each emitFunc) error { return buildInput(partition, each) }, 1, emit)
		}
	}}
}

// holds adds b to rows, and reports whether a table of them still fits. One batch always does.
func (j *partitionJoin) holds(rows, b *vector.Batch) bool {
	rows.Append(b)
	return j.memory.Fits(tableSize(rows.Size(), int64(rows.Len))) || j.isOneBatch(rows, b)
}

// run joins in memory if the build rows fit. Otherwise it cuts both inputs by hash, and joins the parts in turn.
func (j *partitionJoin) run(probe, build source, depth int, emit emitFunc) error {
	// Not reused: its columns serve as dictionaries, which never change.
	rows := newBatch(j.columns[physical.Build])
	var parts *overflow
	defer func() { parts.release() }()
	if err := build(func(b *vector.Batch) error {
		if parts != nil {
			return parts.add(b)
		}
		if j.holds(rows, b) {
			return nil
		}
		parts, b, rows = j.newOverflow(j.columns[physical.Build], j.buildSide.Keys, depth), rows, nil
		return b.Chunks(new(vector.Batch), 0, b.Len, j.batchSize, parts.add)
	}); err != nil {
		return err
	}
	if parts == nil {
		return j.withTable(rows, probe, j.probe, emit)
	}
	if err := parts.finish(); err != nil {
		return err
	}
	probeParts := j.newOverflow(j.columns[physical.Probe], j.probeSide.Keys, depth)
	defer probeParts.release()
	if err := probe(probeParts.add); err != nil {
		return err
	}
	var total int64
	sizes := parts.output.Sizes()
	for _, size := range sizes {
		total += size
	}
	return probeParts.each(func(p int) error {
		// Hashing again cannot cut up the rows of one key.
		if 10*sizes[p] >= 9*total {
			return j.inSlices(probeParts.part(p), parts.part(p), emit)
		}
		return j.run(probeParts.part(p), parts.part(p), depth+1, emit)
	})
}

// withTable gives every probe batch to step, with a table of the rows.
func (j *partitionJoin) withTable(
	rows *vector.Batch, probe source, step func(*vector.Batch, emitFunc) error, emit emitFunc,
) error {
	table, err := newJoinTable(&j.task, j.op, rows, j.columns[physical.Build], j.memory)
	if err != nil {
		return err
	}
	defer table.recycle()
	defer j.leave()
	if err := j.use(table); err != nil {
		return err
	}
	if err := probe(func(b *vector.Batch) error { return step(b, emit) }); err != nil {
		return err
	}
	return j.emitBuildRows(0, rows.Len, emit)
}

// inSlices takes as many build rows at a time as fit, and reads the probe rows
// again for each slice. Which of those have matched is remembered throughout.
func (j *partitionJoin) inSlices(probe, build source, emit emitFunc) error {
	defer j.flags.Release()
	var matched, unknown []bool
	// remembering returns a step that works on the lasting flags of each batch's rows.
	remembering := func(step func(*vector.Batch, emitFunc) error) func(*vector.Batch, emitFunc) error {
		at := 0
		return func(b *vector.Batch, emit emitFunc) error {
			if j.probeSide.Keep != physical.KeepNone {
				if more := make([]bool, max(at+b.Len-len(matched), 0)); len(more) > 0 {
					matched, unknown = append(matched, more...), append(unknown, more...)
				}
				if err := j.flags.Need(int64(cap(matched) + cap(unknown))); err != nil {
					return err
				}
				j.probeMatched, j.unknown, j.unpadded = matched[at:at+b.Len:at+b.Len], unknown[at:at+b.Len:at+b.Len], nil
				at += b.Len
			}
			return step(b, emit)
		}
	}
	rows := newBatch(j.columns[physical.Build])
	joinSlice := func() error {
		slice := rows
		rows = newBatch(j.columns[physical.Build])
		return j.withTable(slice, probe, remembering(j.findMatches), emit)
	}
	if err := build(func(b *vector.Batch) error {
		if j.holds(rows, b) {
			return nil
		}
		return joinSlice()
	}); err != nil {
		return err
	}
	if err := joinSlice(); err != nil || j.probeSide.Keep == physical.KeepNone {
		return err
	}
	last := remembering(func(b *vector.Batch, emit emitFunc) error {
		j.unpadded = b.Live()
		return j.emitProbeRows(b, emit)
	})
	return probe(func(b *vector.Batch) error { return last(b, emit) })
}
