package txlog

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

func TestActionsAreReconciled(t *testing.T) {
	now := time.Now()
	steps := []struct {
		lines             []string
		files, tombstones string
	}{
		{[]string{firstLines(), addLine("a"), addLine("p=x%20y/b"), addLine("file:///t/c")}, "a p=x%20y/b file:///t/c", ""},
		{[]string{removeLine("p%3Dx%20y/b", now), removeLine("file:/t/c", now)}, "a", "p%3Dx%20y/b file:/t/c"},
		{[]string{addLine("/t/c"), addLine("p=x%2520y/b")}, "a /t/c p=x%2520y/b", "p%3Dx%20y/b"},
		{[]string{addLine("a", withVector(1)), removeLine("a", now)}, "/t/c p=x%2520y/b auv@1", "p%3Dx%20y/b a"},
		{[]string{removeLine("a", now, withVector(1)), addLine("a", withVector(2))}, "/t/c p=x%2520y/b auv@2", "p%3Dx%20y/b a auv@1"},
		{[]string{removeLine("a", now, withVector(1)), addLine("/t/c")}, "p=x%2520y/b auv@2 /t/c", "p%3Dx%20y/b a auv@1"},
		{[]string{removeLine("a", now, withVector(2)), addLine("a")}, "p=x%2520y/b /t/c a", "p%3Dx%20y/b auv@1 auv@2"},
	}
	d := newDisk(t)
	for version, step := range steps {
		d.commit(version, step.lines...)
		for _, l := range []*Log{d.open(), d.openAnew()} {
			state := d.latest(l)
			assert.Equal(t, step.files, strings.Join(filesOf(state), " "), version)
			assert.Equal(t, step.tombstones, strings.Join(tombstonesOf(state), " "), version)
		}
	}
	for version, step := range steps {
		state, err := d.open().At(t.Context(), int64(version))
		require.NoError(t, err)
		assert.Equal(t, step.files, strings.Join(filesOf(state), " "), version)
	}
}

func TestLaterActionsLeaveAnEarlierStateAlone(t *testing.T) {
	d := newDisk(t)
	d.commit(0, firstLines(), `{"txn":{"appId":"a","version":5}}`, `{"domainMetadata":{"domain":"x","configuration":"1","removed":false}}`)
	before := d.latest(d.open())
	d.commit(1, metadataLine("one", `"k":"v"`), `{"txn":{"appId":"a","version":3}}`, `{"domainMetadata":{"domain":"x","removed":true}}`)
	after := d.latest(d.open())
	assert.Equal(t, map[string]Txn{"a": {AppID: "a", Version: 5}}, before.Txns)
	assert.Equal(t, map[string]Domain{"x": {Domain: "x", Configuration: "1"}}, before.Domains)
	assert.Equal(t, int64(3), after.Txns["a"].Version)
	assert.Empty(t, after.Domains)
	assert.Equal(t, "v", after.Configuration["k"])
	assert.Same(t, after, d.latest(d.open()))
}

func TestWhatOtherWritersProduceIsRead(t *testing.T) {
	d := newDisk(t)
	d.commit(0, `{"protocol":{"minReaderVersion":1,"minWriterVersion":2,"readerFeatures":null}}`, `{"metaData":{"id":"no schema yet"}}`)
	d.write(entryName(1), byteOrderMark+strings.Join([]string{
		`{"commitInfo":[1,"odd"]}`, ``, `  `, `{"unheardOf":{"a":[{}]}}`, metadataLine("one", `"n":1`, `"none":null`),
		`{"txn":null,"remove":null,"add":{"path":"a","size":7,"stats":null,"tags":null,"partitionValues":null,"deletionVector":null}}`,
		`{ "add" : { "path" : "\u0062", "partitionValues" : { "p" : null, "q" : 1 }, "modificationTime" : 1.5e3, "stats" : {"numRecords":1} } }`,
		`{"add":{"path":"100%","deletionVector":{"storageType":"","pathOrInlineDv":"","sizeInBytes":0,"cardinality":0}}}`,
	}, "\r\n"))
	for _, name := range []string{
		"00000000000000000001.crc", ".00000000000000000002.json.crc", "00000000000000000002.json.tmp", "00000000000000000002.json#1",
		"00000000000000000000.00000000000000000002.compacted.json", "_commits/" + entryName(2), ".tmp/" + entryName(2),
		"99999999999999999999.json", lastCheckpointName,
	} {
		d.write(name, "not JSON")
	}
	state := d.latest(d.open())
	assert.Equal(t, map[string]string{"n": "1"}, state.Configuration)
	assert.Equal(t, []*Add{
		{Path: "a", Size: 7, PartitionValues: PartitionValues{}},
		{Path: "b", PartitionValues: PartitionValues{"p": nil, "q": new("1")}, ModificationTime: 1500, Stats: `{"numRecords":1}`},
		{Path: "100%", PartitionValues: PartitionValues{}},
	}, state.Files)
}

func TestActionsAreReadAsTheyAreWritten(t *testing.T) {
	d := appends(t, 1)
	state := d.latest(d.open())
	deleted := &DeletionVector{StorageType: "u", PathOrInlineDv: "v", Offset: new(int64(1)), SizeInBytes: 2, Cardinality: 3}
	partition := PartitionValues{"p": new("é\"\n"), "q": nil}
	want := []Action{
		{CommitInfo: &CommitInfo{"operation": json.RawMessage(`"WRITE"`), "parameters": json.RawMessage(`{"a":[1]}`)}},
		{Protocol: &state.Protocol}, {Metadata: &state.Metadata},
		{Txn: &Txn{"app", 1, new(int64(2))}}, {Domain: &Domain{"d", "{}", true}},
		{Add: &Add{"a", partition, 1, 2, true, `{"numRecords":1}`, partition, deleted, "liquid"}},
		{Remove: &Remove{"r", 1, true, true, partition, 2, deleted}}, {CDC: &CDC{"c", partition, 1, false}},
	}
	var lines []string
	for _, action := range want {
		line, err := json.Marshal(action)
		require.NoError(t, err)
		lines = append(lines, string(line))
	}
	d.commit(1, lines...)
	got, err := d.open().Actions(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	_, err = d.open().Actions(t.Context(), 2)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestALargeEntryIsReadInPieces(t *testing.T) {
	padded := func(path string, length int) string { // with its line end
		return addLine(path, `,"stats":"`, strings.Repeat("x", length-len(addLine(path, `,"stats":""`))-1), `"`)
	}
	for shift := -1; shift <= 1; shift++ {
		d := appends(t, 1)
		d.commit(1, padded("a", pieceBytes+shift), addLine("b"), padded("c", 2*pieceBytes), addLine("d"))
		assert.Equal(t, []string{"f0", "a", "b", "c", "d"}, filesOf(d.latest(d.open())), shift)
	}
}

func TestAnUnknownFeatureIsRefusedBeforeItsTypes(t *testing.T) {
	d := newDisk(t)
	d.commit(0, `{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":["holograms"],"writerFeatures":["holograms"]}}`,
		strings.Replace(metadataLine("one"), "long", "cube", 1))
	_, err := d.open().Latest(t.Context())
	assert.ErrorContains(t, err, "holograms")
}

func TestALogBeyondTheMemoryLimitIsRefused(t *testing.T) {
	d := appends(t, 1)
	var err error
	d.source.Settings, err = d.source.Settings.With(conf.MemoryLimit.Name, "64m")
	require.NoError(t, err)
	for _, content := range []string{
		strings.Repeat(`{"add":{"path":"a"}}`+"\n", 700_000),
		addLine(strings.Repeat("a", 10<<20)),
	} {
		d.write(entryName(1), content)
		_, err = d.open().Latest(t.Context())
		assert.True(t, types.HasClass(err, classMemory), err)
		assert.ErrorContains(t, err, entryName(1))
	}
}

func TestPathsAreURIs(t *testing.T) {
	d := newDisk(t)
	root, err := storage.Resolve("/t", conf.Settings{})
	require.NoError(t, err)
	l := Open(root, d.source)
	for uri, name := range map[string]string{
		"p=a%2520b/c+d%20e": "/t/p=a%20b/c+d e", "100%": "/t/100%", "t=00:00/a": "/t/t=00:00/a", "a#b?c": "/t/a#b?c",
		"/u/a%20b": "/u/a b", "file:///u/a%20b": "/u/a b", "file:/u/a": "/u/a",
	} {
		path, err := l.Locate(uri)
		require.NoError(t, err)
		assert.Equal(t, name, path.Name)
	}
	assert.Equal(t, "p=a%2520b%20%C3%A9%3A%23%3F/c+d", URI("p=a%20b é:#?/c+d"))

	d.source.Settings, err = d.source.Settings.With(conf.FilesRoot.Name, d.folder)
	require.NoError(t, err)
	root, err = storage.Resolve("t", d.source.Settings)
	require.NoError(t, err)
	for _, uri := range []string{"../..", "%2E%2E/%2E%2E", "/", fmt.Sprintf("file://%s/..", d.folder)} {
		path, err := Open(root, d.source).Locate(uri)
		require.NoError(t, err)
		_, err = path.Stat(t.Context())
		assert.ErrorIs(t, err, fs.ErrPermission, uri)
	}
}
