package txlog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Checkpoint writes a state as one file that appears in one step, points _last_checkpoint to it, and deletes the
// part of the log that has expired. It does nothing if the version has such a checkpoint already.
func (l *Log) Checkpoint(ctx context.Context, state *State) error {
	now := time.Now()
	others, err := state.otherActions(now)
	if err != nil {
		return err
	}
	data, err := l.encodeCheckpoint(ctx, state, others)
	if err != nil {
		return fmt.Errorf("cannot make the checkpoint of version %d of %s: %w", state.Version, l.root, err)
	}
	latest, err := l.Latest(ctx)
	if err != nil {
		return err
	}
	if latest.ID != state.ID || latest.Version < state.Version {
		return types.Errorf("DELTA_METADATA_CHANGED", "%s holds another table than the one that was to get a checkpoint", l.root)
	}
	err = l.folder.Join(versionPrefix(state.Version)+classicEnding).PutIfAbsent(ctx, data, storage.Usual)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	files := int64(len(state.Files))
	last := lastCheckpoint{state.Version, files + int64(len(others)), int64(len(data)), files}
	return errors.Join(l.pointTo(ctx, last), l.cleanUp(ctx, state, now))
}

// pointTo replaces _last_checkpoint. Readers do without it for the moment that it is gone.
func (l *Log) pointTo(ctx context.Context, last lastCheckpoint) error {
	if l.hint(ctx) > last.Version {
		return nil
	}
	data, err := json.Marshal(last)
	if err != nil {
		return err
	}
	path := l.folder.Join(lastCheckpointName)
	// On a local disk Spark keeps a checksum beside each file, and would take ours for damaged by the old one.
	old := []storage.Path{l.folder.Join("." + lastCheckpointName + ".crc"), path}
	if err := storage.Each(ctx, path, old, func(ctx context.Context, old storage.Path) error {
		return storage.UnlessMissing(old.Delete(ctx))
	}); err != nil {
		return err
	}
	if err := path.PutIfAbsent(ctx, append(data, '\n'), storage.Usual); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // Another writer's is as good.
}

// row is an action of a checkpoint.
type row struct {
	Action
	CheckpointMetadata *checkpointMetadata `json:"checkpointMetadata,omitempty"`
}

type checkpointMetadata struct {
	Version int64 `json:"version"`
}

// otherActions returns all that a checkpoint holds but the table's files.
func (s *State) otherActions(now time.Time) ([]row, error) {
	fileRetention, err := s.FileRetention()
	if err != nil {
		return nil, err
	}
	txnRetention, err := s.TxnRetention()
	if err != nil {
		return nil, err
	}
	var rows []row
	if s.WantsV2Checkpoints() {
		rows = append(rows, row{CheckpointMetadata: &checkpointMetadata{s.Version}})
	}
	add := func(a Action) { rows = append(rows, row{Action: a}) }
	add(Action{Protocol: &s.Protocol})
	add(Action{Metadata: &s.Metadata})
	for _, id := range slices.Sorted(maps.Keys(s.Txns)) {
		if txn := s.Txns[id]; txn.LastUpdated == nil || *txn.LastUpdated > now.Add(-txnRetention).UnixMilli() {
			add(Action{Txn: &txn})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Domains)) {
		add(Action{Domain: new(s.Domains[name])})
	}
	for _, r := range s.Tombstones {
		if r.DeletionTimestamp > now.Add(-fileRetention).UnixMilli() {
			tombstone := *r
			tombstone.DataChange = false
			add(Action{Remove: &tombstone})
		}
	}
	return rows, nil
}

func (l *Log) encodeCheckpoint(ctx context.Context, state *State, others []row) ([]byte, error) {
	source, err := l.parquetSource()
	if err != nil {
		return nil, err
	}
	files, err := l.newAddEncoder(state)
	if err != nil {
		return nil, err
	}
	schema := checkpointSchema(files.typ, state.WantsV2Checkpoints())
	encoding, err := parquet.NewEncoding(source, schema)
	if err != nil {
		return nil, err
	}
	rowType := types.StructType(schema...)
	parser, err := l.newParser(rowType, "FAILFAST")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := encoding.New(ctx, &out)
	write := func(rows *vector.Vector) error {
		if err := encoder.Write(&vector.Batch{Cols: rows.Kids, Len: rows.Len}); err != nil {
			return err
		}
		if encoder.Buffered() > source.MostHeld() {
			return encoder.Flush()
		}
		return ctx.Err()
	}
	const batchRows = 1024
	for some := range slices.Chunk(others, batchRows) {
		rows := vector.Make(rowType, len(some))
		for i := range some {
			text, err := json.Marshal(&some[i])
			if err == nil {
				err = parser.Value(rows, i, string(text))
			}
			if err != nil {
				return nil, err
			}
		}
		if err := write(rows); err != nil {
			return nil, err
		}
	}
	for some := range slices.Chunk(state.Files, batchRows) {
		rows := vector.Make(rowType, len(some))
		for _, column := range rows.Kids[1:] {
			vector.Fill(column.NullMask(), true)
		}
		if err := files.encode(rows.Kids[0], some); err != nil {
			return nil, err
		}
		if err := write(rows); err != nil {
			return nil, err
		}
	}
	err = encoder.Close()
	return out.Bytes(), err
}
