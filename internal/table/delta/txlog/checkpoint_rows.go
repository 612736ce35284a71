package txlog

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// rowDecoder reads actions from the rows of a checkpoint. Files, which are many, come straight from the vectors.
// All else goes by way of JSON, so that it may have whichever types its writer chose.
type rowDecoder struct {
	*decoder
	columns *columns
	reader  format.Reader
	// lostStats is set once stats_parsed could not be read. A table is right without its statistics.
	lostStats bool
	// unclaimed is how many rows so far hold no action but, perhaps, an add.
	unclaimed int
}

// parsed returns a parsed part of add for the batch.
func (d *rowDecoder) parsed(column int) (*vector.Vector, error) {
	if column >= d.columns.readable {
		return nil, d.columns.refusal
	}
	v, err := d.reader.Column(column, nil)
	if err != nil {
		return nil, err
	}
	return v.Kids[0], nil
}

func (d *rowDecoder) batch(rows int) error {
	d.unclaimed += rows
	if err := d.adds(rows); err != nil {
		return err
	}
	if err := d.removes(rows); err != nil {
		return err
	}
	for c := 2; c < d.columns.others; c++ {
		v, err := d.reader.Column(c, nil)
		if err != nil {
			return err
		}
		name := d.columns.schema[c].Name
		for i := range rows {
			if v.IsNull(i) {
				continue
			}
			if d.buffer = appendStruct(d.buffer[:0], v, i); string(d.buffer) == "{}" {
				continue
			}
			if err := d.decode(`{"`+name+`":`+string(d.buffer)+`}`, false); err != nil {
				return fmt.Errorf("its %s action is damaged: %w", name, err)
			}
			d.unclaimed--
		}
	}
	if d.unclaimed > 0 && !d.columns.hasAdds {
		return errors.New("it has rows for files, and no column add.path")
	}
	return nil
}

// hasFile goes by the path too, since some writers leave no struct NULL.
func hasFile(action *vector.Vector, i int) bool {
	return !action.IsNull(i) && !action.Kids[0].IsNull(i) && action.Kids[0].Str(i) != ""
}

func (d *rowDecoder) adds(rows int) error {
	v, err := d.reader.Column(0, nil)
	if err != nil {
		return err
	}
	fields := v.Kids
	var partitions, stats *vector.Vector // Each is read once a file needs it.
	d.actions = slices.Grow(d.actions, rows)
	for i := range rows {
		if !hasFile(v, i) {
			continue
		}
		a := &Add{
			Path:               d.textAt(fields[addPath], i),
			PartitionValues:    d.partitionAt(fields[addPartitionValues], i),
			Size:               integerAt(fields[addSize], i),
			ModificationTime:   integerAt(fields[addModificationTime], i),
			DataChange:         flagAt(fields[addDataChange], i),
			Stats:              d.textAt(fields[addStats], i),
			Tags:               d.textsAt(fields[addTags], i),
			DeletionVector:     d.vectorAt(fields[addDeletionVector], i),
			ClusteringProvider: d.textAt(fields[addClusteringProvider], i),
		}
		if len(a.PartitionValues) == 0 && d.columns.partitions >= 0 {
			if partitions == nil {
				if partitions, err = d.parsed(d.columns.partitions); err != nil {
					return err
				}
			}
			if a.PartitionValues, err = partitionFromStruct(partitions, i); err != nil {
				return err
			}
			d.bytes += mapBytes + memberBytes*int64(len(a.PartitionValues))
		}
		if a.Stats == "" && stats == nil && d.columns.stats >= 0 && !d.lostStats {
			stats, err = d.parsed(d.columns.stats)
			d.lostStats = err != nil
		}
		if a.Stats == "" && stats != nil && !stats.IsNull(i) {
			d.buffer = appendStruct(d.buffer[:0], stats, i)
			a.Stats, d.bytes = string(d.buffer), d.bytes+int64(len(d.buffer))
		}
		d.actions, d.bytes = append(d.actions, Action{Add: a}), d.bytes+actionBytes
	}
	return nil
}

func (d *rowDecoder) removes(rows int) error {
	v, err := d.reader.Column(1, nil)
	if err != nil {
		return err
	}
	fields := v.Kids
	for i := range rows {
		if !hasFile(v, i) {
			continue
		}
		r := &Remove{
			Path:                 d.textAt(fields[removePath], i),
			DeletionTimestamp:    integerAt(fields[removeDeletionTimestamp], i),
			DataChange:           flagAt(fields[removeDataChange], i),
			ExtendedFileMetadata: flagAt(fields[removeExtendedFileMetadata], i),
			Size:                 integerAt(fields[removeSize], i),
			DeletionVector:       d.vectorAt(fields[removeDeletionVector], i),
		}
		if !fields[removePartitionValues].IsNull(i) {
			r.PartitionValues = d.partitionAt(fields[removePartitionValues], i)
		}
		d.actions, d.bytes = append(d.actions, Action{Remove: r}), d.bytes+actionBytes
		d.unclaimed--
	}
	return nil
}

func (d *rowDecoder) vectorAt(v *vector.Vector, i int) *DeletionVector {
	if v.IsNull(i) {
		return nil
	}
	deleted := &DeletionVector{
		StorageType:    d.textAt(v.Kids[vectorStorageType], i),
		PathOrInlineDv: d.textAt(v.Kids[vectorPathOrInline], i),
		SizeInBytes:    integerAt(v.Kids[vectorSizeInBytes], i),
		Cardinality:    integerAt(v.Kids[vectorCardinality], i),
	}
	if offsets := v.Kids[vectorOffset]; !offsets.IsNull(i) {
		deleted.Offset = new(offsets.Int(i))
	}
	d.bytes += memberBytes
	return deleted.unlessBlank()
}

func (d *rowDecoder) partitionAt(v *vector.Vector, i int) PartitionValues {
	if from, to := v.Range(i); v.IsNull(i) || from == to {
		return noPartition
	}
	d.buffer = appendMap(d.buffer[:0], v, i)
	values, ok := d.partitions[string(d.buffer)]
	if !ok {
		values = d.textsAt(v, i)
		d.share(string(d.buffer), values)
	}
	return values
}

func (d *rowDecoder) textsAt(v *vector.Vector, i int) map[string]*string {
	from, to := v.Range(i)
	if v.IsNull(i) || from == to {
		return nil
	}
	texts := make(map[string]*string, to-from)
	for j := from; j < to; j++ {
		var value *string
		if !v.Kids[1].IsNull(j) {
			value = new(d.textAt(v.Kids[1], j))
		}
		texts[d.textAt(v.Kids[0], j)] = value
	}
	d.bytes += mapBytes + memberBytes*int64(to-from)
	return texts
}

func (d *rowDecoder) textAt(v *vector.Vector, i int) string {
	if v.IsNull(i) {
		return ""
	}
	return d.kept(v.Str(i))
}

func integerAt(v *vector.Vector, i int) int64 {
	if v.IsNull(i) {
		return 0
	}
	return v.Int(i)
}

func flagAt(v *vector.Vector, i int) bool { return !v.IsNull(i) && vector.Values[bool](v)[i] }
