package commit_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// The first release kept the marker in place during a commit, and its records name only files.
func TestWhatTheFirstReleaseLeftAtAKillIsRecovered(t *testing.T) {
	for record, want := range map[string]scenario{
		`{"version":1,"committed":false,"hidden":["k=1/n","k=3/n","k=4/never"]}`: {
			rows: oldRows, disk: "_SUCCESS k=1/ k=1/a k=1/b k=2/ k=2/a",
		},
		`{"version":1,"committed":true,"hidden":["k=0/gone","k=1/a","k=1/b","k=2/a"]}`: scenarios["overwrite"],
		`{"version":1,"committed":true,"hidden":null}`: {
			rows: "new|1 new|3 " + oldRows, disk: "_SUCCESS k=1/ k=1/a k=1/b k=1/n k=2/ k=2/a k=3/ k=3/n",
		},
	} {
		files := map[string]string{
			"k=1/n": "new", "k=3/n": "new",
			"_gosql_commit": record + "\n", "_gosql_lock": "", "_gosql_staging/2": "new", "_gosql_staging/record": "{",
		}
		maps.Copy(files, oldFiles)
		dir := tabletest.Folder(t, files)
		checkReads(t, dir, want.rows)
		tidy(t, dir)
		assert.Equal(t, want.disk, onDisk(t, dir), record)
	}
}

func TestARecordHasTheDocumentedForm(t *testing.T) {
	dir, s := oldFolder(t), scenarios["overwrite"]
	err := write(t.Context(), hooked(t, dir, failOn("Delete", "a", storagetest.ErrDied)), s.change, s.added...)
	require.ErrorIs(t, err, commit.ErrCommitted)
	record, err := os.ReadFile(filepath.Join(dir, "_gosql_commit"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "committed": true, "hidden": ["k=1/a", "k=1/b", "k=2/a"], "drop": ["k=9"]}`, string(record))
}

func TestARecordThatCannotBeTrustedStopsReadsAndWrites(t *testing.T) {
	outside := tabletest.Folder(t, map[string]string{"keep": "x"})
	absolute, err := json.Marshal(filepath.ToSlash(filepath.Join(outside, "keep")))
	require.NoError(t, err)
	for record, want := range map[string]string{
		``:                                      "is damaged",
		`{"version": 1, "hid`:                   "is damaged",
		`{"version": 2}`:                        "has version 2, and this release reads version 1",
		`{"version": 1, "hidden": ["../keep"]}`: "not in its folder",
		`{"version": 1, "hidden": ["."]}`:       "not in its folder",
		`{"version": 1, "drop": [".."]}`:        "not in its folder",
		`{"version": 1, "hidden": [` + string(absolute) + `]}`: "not in its folder",
	} {
		dir := tabletest.Folder(t, map[string]string{"keep": "x", "out/a": "x", "out/_gosql_commit": record})
		out := at(t, dir).Join("out")
		_, err := open(t.Context(), out, out)
		assert.ErrorContains(t, err, want, record)
		assert.ErrorContains(t, write(t.Context(), out, commit.Change{}, "n"), want, record)
		assert.Equal(t, "keep out/ out/_gosql_commit out/a", onDisk(t, dir))
	}
	assert.Equal(t, "keep", onDisk(t, outside))
}
