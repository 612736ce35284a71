package txlog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

// disk is a table's log that a test writes by hand, as another engine would.
type disk struct {
	t       testing.TB
	folder  string // of the log
	storage *storagetest.Storage
	source  format.Source
}

func newDisk(t testing.TB) *disk {
	root := t.TempDir()
	source, err := format.NewSource(nil, conf.Settings{}, nil)
	require.NoError(t, err)
	d := &disk{t: t, folder: filepath.Join(root, Folder), storage: storagetest.New(t, root), source: source}
	require.NoError(t, os.Mkdir(d.folder, 0o777))
	return d
}

func copyOf(t testing.TB, folder string) *disk {
	d := newDisk(t)
	require.NoError(t, os.CopyFS(d.folder, os.DirFS(folder)))
	return d
}

// appends returns a log whose versions each add one file, named f0, f1 and so on.
func appends(t testing.TB, versions int, properties ...string) *disk {
	d := newDisk(t)
	d.commit(0, firstLines(properties...), addLine("f0"))
	d.append(1, versions-1)
	return d
}

func (d *disk) append(first, last int) {
	for version := first; version <= last; version++ {
		d.commit(version, addLine(fmt.Sprint("f", version)))
	}
}

// open returns the log as the process knows it.
func (d *disk) open() *Log { return Open(d.storage.Path("/"), d.source) }

// openAnew returns the log as a new process finds it.
func (d *disk) openAnew() *Log {
	return Open(storagetest.New(d.t, filepath.Dir(d.folder)).Path("/"), d.source)
}

func (d *disk) write(name, content string) {
	require.NoError(d.t, os.MkdirAll(filepath.Dir(filepath.Join(d.folder, name)), 0o777))
	require.NoError(d.t, os.WriteFile(filepath.Join(d.folder, name), []byte(content), 0o666))
}

func (d *disk) commit(version int, lines ...string) {
	d.write(entryName(version), strings.Join(lines, "\n")+"\n")
}

func (d *disk) delete(names ...string) {
	for _, name := range names {
		require.NoError(d.t, os.Remove(filepath.Join(d.folder, name)))
	}
}

func (d *disk) deleteEntries(first, last int) {
	for version := first; version <= last; version++ {
		d.delete(entryName(version))
	}
}

func (d *disk) touch(name string, at time.Time) {
	require.NoError(d.t, os.Chtimes(filepath.Join(d.folder, name), at, at))
}

func (d *disk) checkpoint(version int64) {
	l := d.openAnew()
	state, err := l.At(d.t.Context(), version)
	require.NoError(d.t, err)
	require.NoError(d.t, l.Checkpoint(d.t.Context(), state))
}

func (d *disk) latest(l *Log) *State {
	d.t.Helper()
	state, err := l.Latest(d.t.Context())
	require.NoError(d.t, err)
	return state
}

func entryName(version int) string      { return fmt.Sprintf("%020d.json", version) }
func checkpointName(version int) string { return fmt.Sprintf("%020d.checkpoint.parquet", version) }

const oneColumn = `{"type":"struct","fields":[{"name":"i","type":"long","nullable":true,"metadata":{}}]}`

// firstLines creates a table with properties such as `"key":"value"`.
func firstLines(properties ...string) string {
	return `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}` + "\n" + metadataLine("one", properties...)
}

func metadataLine(id string, properties ...string) string {
	return fmt.Sprintf(`{"metaData":{"id":%q,"format":{"provider":"parquet","options":{}},"schemaString":%q,`+
		`"partitionColumns":[],"configuration":{%s}}}`, id, oneColumn, strings.Join(properties, ","))
}

func addLine(path string, more ...string) string {
	return fmt.Sprintf(`{"add":{"path":%q,"partitionValues":{},"size":1,"modificationTime":2,"dataChange":true%s}}`,
		path, strings.Join(more, ""))
}

func removeLine(path string, at time.Time, more ...string) string {
	return fmt.Sprintf(`{"remove":{"path":%q,"deletionTimestamp":%d,"dataChange":true%s}}`, path, at.UnixMilli(), strings.Join(more, ""))
}

func withVector(offset int) string {
	return fmt.Sprintf(`,"deletionVector":{"storageType":"u","pathOrInlineDv":"v","offset":%d,"sizeInBytes":3,"cardinality":4}`, offset)
}

// filesOf returns each file's path and the id of its deletion vector.
func filesOf(state *State) (files []string) {
	for _, f := range state.Files {
		files = append(files, f.Path+f.DeletionVector.ID())
	}
	return files
}

func tombstonesOf(state *State) (files []string) {
	for _, f := range state.Tombstones {
		files = append(files, f.Path+f.DeletionVector.ID())
	}
	return files
}
