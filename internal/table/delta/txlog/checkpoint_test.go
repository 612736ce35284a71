package txlog

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// bySpark returns a copy of a log in testdata, which has three versions and a checkpoint of the last.
func bySpark(t *testing.T, name string) *disk { return copyOf(t, filepath.Join("testdata", name)) }

func (d *disk) names(pattern string) (names []string) {
	paths, err := filepath.Glob(filepath.Join(d.folder, pattern))
	require.NoError(d.t, err)
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, d.folder+string(filepath.Separator)))
	}
	return names
}

// comparable returns a state's files in the order of their paths, without what a checkpoint does not keep.
func (s *State) comparable(withStats bool) (files []Add) {
	for _, f := range s.Files {
		file := *f
		if file.DataChange = false; !withStats {
			file.Stats = ""
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b Add) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func TestSparksCheckpointsHoldWhatItsEntriesDo(t *testing.T) {
	for _, name := range []string{"parts", "v2"} {
		t.Run(name, func(t *testing.T) {
			entries, checkpoint := bySpark(t, name), bySpark(t, name)
			entries.delete(entries.names("*.checkpoint.*")...)
			checkpoint.deleteEntries(0, 2)
			want, got := entries.latest(entries.open()), checkpoint.latest(checkpoint.open())
			require.Len(t, want.Files, 2)
			assert.Equal(t, want.Definition, got.Definition)
			assert.Equal(t, want.comparable(name == "parts"), got.comparable(name == "parts"))
			assert.Equal(t, tombstonesOf(want), tombstonesOf(got))

			// Ours holds the same as Spark's.
			entries.checkpoint(2)
			entries.deleteEntries(0, 2)
			ours := entries.latest(entries.openAnew())
			assert.Equal(t, got.Definition, ours.Definition)
			assert.Equal(t, got.comparable(true), ours.comparable(true))
		})
	}
}

func TestStatisticsInAStructBecomeJSON(t *testing.T) {
	d := bySpark(t, "v2")
	const bounds = `"f":0.10000000149011612,"m":12345678901234567890.12,"ts":"2020-01-02T03:04:05.678Z","s":{"x":"é"}`
	assert.Equal(t, `{"numRecords":3,"minValues":{"i":3,`+bounds+`},"maxValues":{"i":5,`+bounds+
		`},"nullCount":{"i":0,"f":0,"m":0,"ts":0,"s":{"x":0,"a":0}},"tightBounds":true}`, d.latest(d.open()).comparable(true)[0].Stats)
}

func TestTypedValuesAreExactOrLeftOut(t *testing.T) {
	kids := []*vector.Vector{
		vector.Of(types.DoubleType, math.Inf(-1)), vector.OfStrings(types.BinaryType, "a"), vector.Of[int32](types.DateType, -1),
		vector.Of[int64](types.TimestampNTZType, 1), vector.Of[int64](types.TimestampType, 1000), vector.Null(types.LongType),
	}
	var fields types.Schema
	for i, kid := range kids {
		fields = append(fields, field(fmt.Sprint(i), kid.Type))
	}
	row := vector.Make(types.StructType(fields...), 1)
	row.BorrowKids(kids...)
	assert.Equal(t, `{"2":"1969-12-31","3":"1970-01-01T00:00:00.000001","4":"1970-01-01T00:00:00.001Z"}`, string(appendStruct(nil, row, 0)))
	partition, err := partitionFromStruct(row, 0)
	require.NoError(t, err)
	assert.Equal(t, PartitionValues{
		"0": new("-Infinity"), "1": new("a"), "2": new("1969-12-31"), "3": new("1970-01-01 00:00:00.000001"),
		"4": new("1970-01-01T00:00:00.001Z"), "5": nil,
	}, partition)
}

func TestAMissingPieceOfACheckpointIsNamed(t *testing.T) {
	d := bySpark(t, "v2")
	sidecar := d.names(sidecarFolder + "/*")[0]
	d.delete(sidecar)
	assert.Len(t, d.latest(d.openAnew()).Files, 2)
	d.delete(entryName(0))
	_, err := d.openAnew().Latest(t.Context())
	assert.ErrorContains(t, err, sidecar)

	d = bySpark(t, "parts")
	part := d.names("*.checkpoint.*")[0]
	d.delete(part)
	assert.Len(t, d.latest(d.openAnew()).Files, 2)
	d.delete(entryName(0))
	_, err = d.openAnew().Latest(t.Context())
	assert.ErrorContains(t, err, part)
}

func TestACheckpointInJSON(t *testing.T) {
	const name = "00000000000000000007.checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json"
	start := `{"checkpointMetadata":{"version":7,"tags":{"numOfAddFiles":"2"}}}` + "\n" + firstLines() + "\n" + addLine("a") + "\n"
	d := newDisk(t)
	d.write(name, start+addLine("b")+"\n"+removeLine("b", time.Now()))
	assert.Equal(t, []string{"a", "b"}, filesOf(d.latest(d.open())))
	d.write(name, start)
	_, err := d.open().Latest(t.Context())
	assert.ErrorContains(t, err, name)
}

func TestACheckpointKeepsWhatHasNotExpired(t *testing.T) {
	now := time.Now()
	d := appends(t, 3, `"delta.setTransactionRetentionDuration":"interval 1 day"`)
	lines := []string{
		removeLine("f0", now.Add(-8*day)), removeLine("f1", now.Add(-6*day)),
		fmt.Sprintf(`{"txn":{"appId":"old","version":1,"lastUpdated":%d}}`, now.Add(-2*day).UnixMilli()),
		fmt.Sprintf(`{"txn":{"appId":"new","version":2,"lastUpdated":%d}}`, now.UnixMilli()),
		`{"domainMetadata":{"domain":"d","configuration":"{}","removed":false}}`,
	}
	for i := range 3000 {
		lines = append(lines, addLine(fmt.Sprint(i), withVector(i), `,"tags":{"a":null},"stats":"{\"numRecords\":1}"`))
	}
	d.commit(3, lines...)
	want := d.latest(d.open())
	d.write("._last_checkpoint.crc", "of an earlier one")
	d.checkpoint(3)
	assert.Empty(t, d.names(".*"))
	d.checkpoint(3)
	d.checkpoint(2)
	d.deleteEntries(0, 3)
	got := d.latest(d.openAnew())
	assert.Equal(t, want.comparable(true), got.comparable(true))
	assert.Equal(t, []string{"f1"}, tombstonesOf(got))
	assert.Equal(t, map[string]Txn{"new": want.Txns["new"]}, got.Txns)
	assert.Equal(t, want.Domains, got.Domains)
	hint, err := os.ReadFile(filepath.Join(d.folder, lastCheckpointName))
	require.NoError(t, err)
	assert.Contains(t, string(hint), `{"version":3,"size":3006,`)
}

// aged returns a log of ten versions with checkpoints at 2, 4 and 6, in which version 5 is the last that is over 30 days old.
func aged(t *testing.T, properties ...string) *disk {
	d := appends(t, 10, properties...)
	for _, version := range []int64{2, 4, 6} {
		d.checkpoint(version)
	}
	return d.backdated()
}

func (d *disk) backdated() *disk {
	for version := range 10 {
		d.touch(entryName(version), time.Now().Add(-[]time.Duration{32 * day, 29 * day}[version/6]))
	}
	return d
}

func TestCleanUpKeepsEveryVersionWithinRetention(t *testing.T) {
	d := aged(t)
	for _, name := range []string{"00000000000000000001.crc", "00000000000000000001.notes", "_sidecars/old.parquet", "_sidecars/new.parquet"} {
		d.write(name, "")
	}
	d.touch("_sidecars/old.parquet", time.Now().Add(-40*day))
	d.checkpoint(9)
	assert.Equal(t, []string{"00000000000000000001.notes", checkpointName(4), entryName(4)}, d.names("0*")[:3])
	assert.Equal(t, []string{filepath.Join(sidecarFolder, "new.parquet")}, d.names("_sidecars/*"))
	for version := 4; version < 10; version++ {
		state, err := d.openAnew().At(t.Context(), int64(version))
		require.NoError(t, err)
		assert.Len(t, state.Files, version+1)
	}

	for _, property := range []string{`"delta.enableExpiredLogCleanup":"false"`, `"delta.logRetentionDuration":"interval 5 weeks"`} {
		d = aged(t, property)
		d.checkpoint(9)
		assert.Len(t, d.names("*.json"), 10, property)
	}

	d = aged(t)
	d.write(checkpointName(4), "damaged")
	assert.ErrorContains(t, d.open().Checkpoint(t.Context(), d.latest(d.open())), checkpointName(4))
	assert.Len(t, d.names("*.json"), 10)
}

func TestCleanUpKeepsTheSidecarsInUse(t *testing.T) {
	d := bySpark(t, "v2")
	d.commit(3, addLine("a"))
	for _, name := range append(d.names("*[012].json"), d.names("_sidecars/*")...) {
		d.touch(name, time.Now().Add(-40*day))
	}
	d.checkpoint(3)
	assert.Equal(t, []string{entryName(2), entryName(3)}, d.names("*.json"))
	state, err := d.openAnew().At(t.Context(), 2)
	require.NoError(t, err)
	assert.Len(t, state.Files, 2)
}

func TestACheckpointMayDieAtAnyCall(t *testing.T) {
	start := aged(t)
	for call, died := 1, true; died; call++ {
		d := copyOf(t, start.folder).backdated()
		l := d.open()
		state := d.latest(l)
		d.storage.SetHook(storagetest.FailAt(call, storagetest.ErrDied))
		err := l.Checkpoint(t.Context(), state)
		died = d.storage.Calls() >= call
		assert.Equal(t, died, err != nil, call)
		assert.Equal(t, filesOf(state), filesOf(d.latest(d.openAnew())), call)
		_, err = d.openAnew().At(t.Context(), 5)
		assert.NoError(t, err, call)
	}
}
