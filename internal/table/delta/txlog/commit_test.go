package txlog_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// writer is one process's view of a table.
type writer struct {
	*txlog.Log
	t    *testing.T
	disk *storagetest.Storage
}

func newWriter(t *testing.T, folder string) writer {
	disk := storagetest.New(t, folder)
	return writerAt(t, disk.Path("t"), disk)
}

func writerAt(t *testing.T, root storage.Path, disk *storagetest.Storage) writer {
	source, err := format.NewSource(nil, conf.Settings{}, nil)
	require.NoError(t, err)
	return writer{txlog.Open(root, source), t, disk}
}

// creation makes a table that has the files "a 1" and "b 1". A file's first letter stands for its partition.
func creation(t *testing.T, properties map[string]string) txlog.Proposal {
	d, err := meta.New(types.Schema{{Name: "n", Type: types.LongType, Nullable: true}}, nil, nil, time.Now())
	require.NoError(t, err)
	metadata, protocol := d.Metadata, d.Protocol
	metadata.Configuration = properties
	if properties["delta.enableInCommitTimestamps"] != "" {
		protocol = protocol.With(meta.InCommitTimestamp)
	}
	return txlog.Proposal{Actions: []txlog.Action{{Protocol: &protocol}, {Metadata: &metadata}, adding("a%201"), adding("b%201")}}
}

func adding(path string) txlog.Action {
	return txlog.Action{Add: &txlog.Add{
		Path: path, PartitionValues: txlog.PartitionValues{}, Size: 1, DataChange: true, ModificationTime: time.Now().UnixMilli(),
	}}
}

func removing(path string) txlog.Action {
	return txlog.Action{Remove: txlog.Removal(adding(path).Add, time.Now(), true)}
}

func (w writer) state() *txlog.State {
	state, err := w.Latest(w.t.Context())
	require.NoError(w.t, err)
	return state
}

func (w writer) must(p txlog.Proposal) int64 {
	version, err := w.Commit(w.t.Context(), p)
	require.NoError(w.t, err)
	return version
}

func (w writer) append(path string) (int64, error) {
	return w.Commit(w.t.Context(), txlog.Proposal{Base: w.state(), Actions: []txlog.Action{adding(path)}})
}

func TestACommitFollowsOnlyTheRivalsThatItDoesNotOverlap(t *testing.T) {
	proposal := func(read txlog.Reads, actions ...txlog.Action) txlog.Proposal {
		return txlog.Proposal{Read: read, Actions: actions}
	}
	in := func(partition byte) txlog.Reads {
		return txlog.Reads{Any: true, Files: func(add *txlog.Add) bool { return add.Path[0] == partition }}
	}
	compaction := func(to string) txlog.Proposal {
		p := proposal(txlog.Reads{}, removing("a%201"), adding(to))
		p.Actions[0].Remove.DataChange, p.Actions[1].Add.DataChange = false, false
		return p
	}
	vacuum := func(retention time.Duration) txlog.Proposal {
		parameters := map[string]string{txlog.SpecifiedRetention: strconv.FormatInt(retention.Milliseconds(), 10)}
		return txlog.Proposal{Operation: table.Operation{Name: txlog.VacuumStart, Parameters: parameters}}
	}
	progress := func(app string) txlog.Proposal {
		return proposal(txlog.Reads{AppID: app}, txlog.Action{Txn: &txlog.Txn{AppID: app, Version: 1}}, adding("c"+app))
	}
	definition := creation(t, nil).Actions
	var blind txlog.Reads
	appendA, editA := proposal(blind, adding("a2")), proposal(in('a'), removing("a%201"), adding("a3"))
	constrain := proposal(txlog.Reads{Any: true}, definition[1])

	for name, c := range map[string]struct {
		rival, ours txlog.Proposal
		level, want string
	}{
		"two appends":                    {rival: appendA, ours: proposal(blind, adding("a4"))},
		"an append after an edit":        {rival: editA, ours: appendA},
		"edits of two partitions":        {rival: proposal(in('b'), removing("b%201"), adding("b2")), ours: editA},
		"a compaction after an append":   {rival: appendA, ours: compaction("a5")},
		"two applications":               {rival: progress("x"), ours: progress("y")},
		"a vacuum of the usual length":   {rival: vacuum(168 * time.Hour), ours: appendA},
		"a compaction of unread files":   {rival: compaction("b5"), ours: proposal(in('b'), adding("b6"))},
		"a blind append at a low level":  {rival: appendA, ours: editA, level: "WriteSerializable"},
		"an edit after an append":        {rival: appendA, ours: editA, want: "DELTA_CONCURRENT_APPEND"},
		"an upsert at a low level":       {proposal(in('a'), adding("a2")), editA, "WriteSerializable", "DELTA_CONCURRENT_APPEND"},
		"a constraint at a low level":    {appendA, constrain, "WriteSerializable", "DELTA_CONCURRENT_APPEND"},
		"a file that was only read":      {rival: proposal(blind, removing("a%201")), ours: proposal(in('a'), adding("c")), want: "DELTA_CONCURRENT_DELETE_READ"},
		"another spelling of its path":   {rival: proposal(blind, removing("%61%201")), ours: editA, want: "DELTA_CONCURRENT_DELETE_READ"},
		"an edit after a compaction":     {rival: compaction("a5"), ours: editA, want: "DELTA_CONCURRENT_DELETE_READ"},
		"two compactions":                {rival: compaction("a5"), ours: compaction("a6"), want: "DELTA_CONCURRENT_DELETE_DELETE"},
		"new metadata":                   {rival: constrain, ours: appendA, want: "DELTA_METADATA_CHANGED"},
		"a new protocol":                 {rival: proposal(blind, definition[0]), ours: appendA, want: "DELTA_PROTOCOL_CHANGED"},
		"one application twice":          {rival: progress("x"), ours: progress("x"), want: "DELTA_CONCURRENT_TRANSACTION"},
		"a vacuum that keeps no history": {rival: vacuum(0), ours: appendA, want: "CONCURRENT_WRITE"},
	} {
		// The rival comes before the commit begins, or at the last moment.
		for _, isLate := range []bool{false, true} {
			t.Run(fmt.Sprint(name, isLate), func(t *testing.T) {
				folder := t.TempDir()
				us, them := newWriter(t, folder), newWriter(t, folder)
				create := creation(t, map[string]string{"delta.isolationLevel": c.level})
				create.Actions[1].Metadata.ID = definition[1].Metadata.ID
				us.must(create)
				c.ours.Base, c.rival.Base = us.state(), them.state()
				rival := sync.OnceFunc(func() { them.must(c.rival) })
				us.disk.SetHook(func(call storagetest.Call) error {
					if !isLate || call.Method == "PutIfAbsent" {
						rival()
					}
					return nil
				})
				version, err := us.Commit(t.Context(), c.ours)
				if c.want == "" {
					require.NoError(t, err)
					assert.EqualValues(t, 2, version)
					return
				}
				require.ErrorContains(t, err, "["+c.want+"]")
				assert.ErrorContains(t, err, "version 1")
				assert.EqualValues(t, 1, them.state().Version)
			})
		}
	}
}

func TestWritersThatRaceEachGetAVersionOfTheirOwn(t *testing.T) {
	const writers, appends = 4, 12
	folder := t.TempDir()
	first := newWriter(t, folder)
	first.must(creation(t, map[string]string{"delta.enableInCommitTimestamps": "true"}))
	var all sync.WaitGroup
	for n := range writers {
		w := newWriter(t, folder)
		all.Go(func() {
			for i := range appends {
				_, err := w.append(fmt.Sprint("c", n, "-", i))
				assert.NoError(t, err)
			}
		})
	}
	all.Wait()
	assert.Len(t, first.state().Files, 2+writers*appends)
	commits, err := first.Commits(t.Context())
	require.NoError(t, err)
	require.Len(t, commits, 1+writers*appends)
	for i, c := range commits[1:] {
		assert.True(t, c.Time.After(commits[i].Time), "the time of version %d", c.Version)
	}
	assert.FileExists(t, filepath.Join(folder, "t", "_delta_log", "00000000000000000040.checkpoint.parquet"))
}

func TestOnlyOneWriterCreatesATable(t *testing.T) {
	folder := t.TempDir()
	us, them := newWriter(t, folder), newWriter(t, folder)
	us.disk.SetHook(func(call storagetest.Call) error {
		if call.Method == "PutIfAbsent" {
			them.must(creation(t, nil))
		}
		return nil
	})
	for range 2 {
		_, err := us.Commit(t.Context(), creation(t, nil))
		assert.ErrorContains(t, err, "another writer came first and created the table")
	}
}

func TestACommitDoesNotLandInATableThatWasMadeAgain(t *testing.T) {
	folder := t.TempDir()
	w := newWriter(t, folder)
	w.must(creation(t, nil))
	late := txlog.Proposal{Base: w.state(), Actions: []txlog.Action{adding("c")}}
	require.NoError(t, os.RemoveAll(filepath.Join(folder, "t")))
	_, err := w.Commit(t.Context(), late)
	require.ErrorIs(t, err, txlog.ErrNoTable)
	w.must(creation(t, nil))
	_, err = w.Commit(t.Context(), late)
	assert.ErrorContains(t, err, "put another table in its place")
}

// forgetful stores an object, and then reports a failure.
type forgetful struct {
	*storagetest.Storage
	failure error
}

func (f *forgetful) PutIfAbsent(ctx context.Context, name string, data []byte, access storage.Access) error {
	return errors.Join(f.Storage.PutIfAbsent(ctx, name, data, access), f.failure)
}

func TestAFailedPutSaysWhetherItMayHaveHappened(t *testing.T) {
	folder := t.TempDir()
	disk := &forgetful{Storage: storagetest.New(t, folder)}
	w := writerAt(t, storage.Path{Storage: disk, Name: "/t"}, disk.Storage)
	w.must(creation(t, nil))

	disk.failure = fs.ErrExist // The request was sent twice.
	version, err := w.append("c1")
	require.NoError(t, err)
	assert.EqualValues(t, 1, version)

	disk.failure = storagetest.ErrInjected
	_, err = w.append("c2")
	assert.ErrorIs(t, err, txlog.ErrUndecided)

	disk.SetHook(func(call storagetest.Call) error {
		if call.Method == "PutIfAbsent" {
			return storage.ErrFull
		}
		return nil
	})
	_, err = w.append("c3")
	require.ErrorIs(t, err, storage.ErrFull)
	assert.NotErrorIs(t, err, txlog.ErrUndecided)
	assert.EqualValues(t, 2, w.state().Version)
}

func TestTheFirstCommitWithItsOwnTimeSaysSo(t *testing.T) {
	w := newWriter(t, t.TempDir())
	w.must(creation(t, nil))
	base := w.state()
	_, err := w.append("c")
	require.NoError(t, err)
	enabling := creation(t, map[string]string{"delta.enableInCommitTimestamps": "true"})
	version := w.must(txlog.Proposal{Base: base, Actions: enabling.Actions[:2]})

	commits, err := w.Commits(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2, version)
	assert.Equal(t, version, w.state().TimestampsSince())
	assert.Equal(t, fmt.Sprint(commits[2].Time.UnixMilli()), w.state().Configuration[meta.PropertyTimestampsSinceTime])
}
