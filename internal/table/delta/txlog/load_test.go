package txlog

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/types"
)

func TestDamageIsNamed(t *testing.T) {
	entry := func(content string) func(*disk) { return func(d *disk) { d.write(entryName(2), content) } }
	for name, c := range map[string]struct {
		damage func(*disk)
		named  string
	}{
		"empty":            {entry(""), entryName(2)},
		"blank":            {entry("\n"), entryName(2)},
		"zeros":            {entry("\x00\x00\x00"), entryName(2)},
		"cut short":        {entry(addLine("a") + "\n" + addLine("b")[:30]), entryName(2)},
		"no action":        {entry("[1]"), entryName(2)},
		"no path":          {entry(`{"remove":{"size":1}}`), entryName(2)},
		"a wrong type":     {entry(`{"add":{"path":"a","size":"large"}}`), entryName(2)},
		"the last, cut":    {func(d *disk) { d.write(entryName(4), `{"add"`) }, entryName(4)},
		"a gap":            {func(d *disk) { d.deleteEntries(2, 3) }, entryName(2)},
		"a far entry":      {func(d *disk) { d.commit(1e18, addLine("a")) }, entryName(5)},
		"no first entry":   {func(d *disk) { d.deleteEntries(0, 1) }, entryName(0)},
		"no protocol":      {func(d *disk) { d.commit(0, metadataLine("one")) }, entryName(0)},
		"a later hint":     {func(d *disk) { d.write(lastCheckpointName, `{"version":9,"size":1}`) }, entryName(5)},
		"a later checksum": {func(d *disk) { d.write("00000000000000000005.crc", "{}") }, entryName(5)},
		"Spark's, cut at a line's end": {func(d *disk) {
			d.commit(2, `{"commitInfo":{"operationMetrics":{"numFiles":"2"}}}`, addLine("a"))
			d.write("00000000000000000004.crc", `{"numFiles":6,"tableSizeBytes":6}`)
		}, entryName(2)},
		"Spark's, without its vector": {func(d *disk) {
			d.commit(4, `{"commitInfo":{"operationMetrics":{"numDeletionVectorsAdded":"1"}}}`)
			d.write("00000000000000000004.crc", `{"numFiles":4,"tableSizeBytes":4,"numDeletedRecordsOpt":1}`)
		}, entryName(4)},
		"a broken schema": {entry(`{"metaData":{"id":"one","schemaString":"{"}}`), entryName(2)},
		"a checkpoint without paths": {func(d *disk) {
			d.checkpoint(2)
			d.deleteEntries(0, 1)
			whole, err := os.ReadFile(filepath.Join(d.folder, checkpointName(2)))
			require.NoError(d.t, err)
			d.write(checkpointName(2), strings.ReplaceAll(string(whole), "path", "pqth"))
		}, checkpointName(2)},
		"a later part":     {func(d *disk) { d.write("00000000000000000005.checkpoint.0000000001.0000000002.parquet", "") }, entryName(5)},
		"after checkpoint": {func(d *disk) { d.checkpoint(2); d.delete(entryName(3)) }, entryName(3)},
		"a folder":         {func(d *disk) { d.delete(entryName(2)); d.write(entryName(2)+"/a", "") }, entryName(2)},
		"a lost checkpoint": {func(d *disk) {
			d.checkpoint(2)
			d.delete(entryName(0), checkpointName(2))
		}, checkpointName(2)},
		"the only checkpoint": {func(d *disk) {
			d.checkpoint(2)
			d.deleteEntries(0, 1)
			d.write(checkpointName(2), "PAR1")
		}, checkpointName(2)},
	} {
		t.Run(name, func(t *testing.T) {
			d := appends(t, 5)
			d.latest(d.open())
			c.damage(d)
			for _, l := range []*Log{d.open(), d.openAnew()} {
				_, err := l.Latest(t.Context())
				require.ErrorContains(t, err, c.named)
				assert.NotErrorIs(t, err, fs.ErrNotExist)
				assert.NotErrorIs(t, err, ErrNoTable)
			}
		})
	}
}

func TestOurEntryIsNamedWhereverItIsCut(t *testing.T) {
	d := appends(t, 1)
	actions := []Action{{Add: &Add{Path: "a"}}, {Remove: &Remove{Path: "f0"}}}
	_, err := d.open().Commit(t.Context(), Proposal{Base: d.latest(d.open()), Actions: actions})
	require.NoError(t, err)
	whole, err := os.ReadFile(filepath.Join(d.folder, entryName(1)))
	require.NoError(t, err)
	for length := range len(whole) - 1 {
		d.write(entryName(1), string(whole[:length]))
		_, err := d.open().Latest(t.Context())
		require.ErrorContains(t, err, entryName(1), length)
	}
}

func TestALogDoesNotGoBackwards(t *testing.T) {
	for _, versions := range []int{3, 120} {
		d := appends(t, versions)
		d.latest(d.open())
		d.delete(entryName(versions - 1))
		_, err := d.open().Latest(t.Context())
		assert.ErrorContains(t, err, entryName(versions-1))
	}
}

func TestATableThatIsMadeAgainIsAnother(t *testing.T) {
	for _, versions := range [][2]int{{3, 1}, {3, 3}, {3, 5}, {110, 112}} {
		d := appends(t, versions[0])
		l := d.open()
		d.latest(l)
		require.NoError(t, os.RemoveAll(d.folder))
		d.commit(0, firstLines(), metadataLine("two"))
		for version := 1; version < versions[1]; version++ {
			d.commit(version, addLine("another"))
		}
		state := d.latest(l)
		assert.Equal(t, "two", state.ID)
		assert.Equal(t, int64(versions[1]-1), state.Version)
		assert.NotContains(t, filesOf(state), "f0")

		require.NoError(t, os.RemoveAll(d.folder))
		_, err := l.Latest(t.Context())
		assert.ErrorIs(t, err, ErrNoTable)
	}
}

func TestCheckpointsAndTheirHintOnlyHelp(t *testing.T) {
	for name, change := range map[string]func(*disk){
		"no hint":          func(d *disk) { d.delete(lastCheckpointName) },
		"a stale hint":     func(d *disk) { d.write(lastCheckpointName, `{"version":2}`) },
		"a wrong hint":     func(d *disk) { d.write(lastCheckpointName, `{"version":5}`) },
		"a damaged hint":   func(d *disk) { d.write(lastCheckpointName, `{"version":`) },
		"no checkpoint":    func(d *disk) { d.delete(checkpointName(4)) },
		"half written":     func(d *disk) { d.write(checkpointName(4), "PAR1") },
		"parts missing":    func(d *disk) { d.write("00000000000000000005.checkpoint.0000000002.0000000002.parquet", "") },
		"a stale checksum": func(d *disk) { d.write("00000000000000000005.crc", `{"numFiles":9,"tableSizeBytes":9}`) },
		"loose metrics": func(d *disk) {
			d.commit(5, `{"commitInfo":{"operationMetrics":{"numFiles":"2"}}}`, addLine("f5"))
			d.write("00000000000000000005.crc", `{"numFiles":6,"tableSizeBytes":6}`)
		},
		"entries cleaned": func(d *disk) { d.deleteEntries(2, 4) },
	} {
		t.Run(name, func(t *testing.T) {
			d := appends(t, 6)
			d.checkpoint(2)
			d.checkpoint(4)
			d.deleteEntries(0, 1)
			change(d)
			assert.Equal(t, strings.Fields("f0 f1 f2 f3 f4 f5"), filesOf(d.latest(d.openAnew())))
		})
	}
}

func TestEntriesStandInForADamagedCheckpoint(t *testing.T) {
	for _, version := range []int{0, 1, 3} {
		d := appends(t, 4)
		d.checkpoint(int64(version))
		d.write(checkpointName(version), "")
		assert.Len(t, d.latest(d.openAnew()).Files, 4, version)
	}
}

func TestVersionsThatAreNotKept(t *testing.T) {
	d := appends(t, 6)
	d.checkpoint(2)
	d.checkpoint(4)
	d.delete(entryName(0))
	for _, version := range []int64{-1, 1, 6, newest} {
		_, err := d.open().At(t.Context(), version)
		assert.True(t, types.HasClass(err, "DELTA_VERSION_NOT_FOUND"), err)
		assert.ErrorContains(t, err, "2 to 5")
	}
	state, err := d.open().At(t.Context(), 3)
	require.NoError(t, err)
	assert.Len(t, state.Files, 4)
}

func TestAListingThatMissesAnEntryIsNoGap(t *testing.T) {
	d := appends(t, 4)
	hidden := filepath.Join(d.folder, "hidden")
	require.NoError(t, os.Rename(filepath.Join(d.folder, entryName(2)), hidden))
	listings := 0
	d.storage.SetHook(func(c storagetest.Call) error {
		if c.Method == "List" {
			listings++
		} else if listings == 1 {
			_ = os.Rename(hidden, filepath.Join(d.folder, entryName(2))) // Only the first time is there one.
		}
		return nil
	})
	assert.Len(t, d.latest(d.open()).Files, 4)
	assert.Equal(t, 1, listings)
}

func TestACleanUpAtAnyMomentIsNoDamage(t *testing.T) {
	for call, happened := 1, true; happened; call++ {
		d := appends(t, 5)
		d.checkpoint(2)
		happened = false
		d.storage.SetHook(storagetest.RunAt(call, func() {
			happened = true
			d.append(5, 7)
			d.checkpoint(6)
			d.delete(checkpointName(2))
			d.deleteEntries(0, 5)
		}))
		state := d.latest(d.open())
		assert.Len(t, state.Files, int(state.Version)+1, call)
		assert.GreaterOrEqual(t, state.Version, int64(4), call)
	}
}

func TestALongLogIsFollowedWithoutListings(t *testing.T) {
	const start, commits = 120, 200
	d := appends(t, start)
	d.latest(d.open())
	calls := map[string]int{}
	d.storage.SetHook(func(c storagetest.Call) error {
		calls[c.Method]++
		return nil
	})
	for version := start; version < start+commits; version++ {
		d.append(version, version)
		assert.Len(t, d.latest(d.open()).Files, version+1)
	}
	assert.Less(t, calls["List"], commits/4)
	assert.Equal(t, commits, calls["Open"])

	d.append(start+commits+1, start+commits+1)
	_, err := d.open().Latest(t.Context())
	assert.ErrorContains(t, err, entryName(start+commits))
}

func FuzzLog(f *testing.F) {
	checkpoints, err := filepath.Glob("testdata/*/*.parquet")
	require.NoError(f, err)
	for _, name := range checkpoints {
		data, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(data, true)
	}
	f.Add([]byte(firstLines()+"\n"+addLine("a", withVector(1), `,"partitionValues":{"p":null},"tags":{"a":"b"}`)), false)
	f.Add([]byte(firstLines()+`{"commitInfo":{"a":1}}{"remove":{"path":"%"}}{"txn":{"appId":"a"}}{"sidecar":{"path":".."}}`), false)
	f.Fuzz(func(t *testing.T, data []byte, isCheckpoint bool) {
		d, name := newDisk(t), entryName(0)
		if isCheckpoint {
			name = checkpointName(0)
		}
		d.write(name, string(data))
		state, err := d.open().Latest(t.Context())
		if err != nil {
			require.NotContains(t, err.Error(), "INTERNAL_ERROR")
			return
		}
		if d.open().Checkpoint(t.Context(), state) == nil {
			assert.Equal(t, filesOf(state), filesOf(d.latest(d.openAnew())))
		}
	})
}
