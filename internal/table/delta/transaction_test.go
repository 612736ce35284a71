package delta_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
)

const twoPartitions = "VALUES (1, 'x'), (2, 'x'), (10, 'y'), (11, 'y') AS (n, p)"

func dataFilesIn(t *testing.T, folder string) []string {
	return slices.DeleteFunc(storagetest.Tree(t, folder), func(name string) bool { return !strings.HasSuffix(name, ".parquet") })
}

func TestAFaultAtAnyCallOfAWriteLeavesAWholeVersion(t *testing.T) {
	before := []string{"10|y", "11|y", "1|x", "2|x"}
	for statement, after := range map[string][]string{
		"INSERT OVERWRITE @t VALUES (3, 'x'), (4, 'z')": {"3|x", "4|z"},
		"UPDATE @t SET p = 'z' WHERE n = 1":             {"10|y", "11|y", "1|z", "2|x"},
	} {
		original := startWriting(t)
		original.append(twoPartitions, "by=p", "delta.enableChangeDataFeed=true")
		for _, fault := range []error{storagetest.ErrInjected, storagetest.ErrDied} {
			for call, reached := 1, true; reached; call++ {
				w := *original
				w.folder = t.TempDir() + "/t"
				w.location = w.folder
				require.NoError(t, os.CopyFS(w.folder, os.DirFS(original.folder)))
				faulty, store := w.through()
				store.SetHook(storagetest.FailAt(call, fault))
				_, err := faulty.Try(faulty.sql(statement))
				switch reached = store.Calls() >= call; {
				case err == nil || !reached:
					require.NoError(t, err)
					w.has(after...)
				case strings.Contains(err.Error(), "may have been committed"):
					assert.Contains(t, [][]string{before, after}, w.rows())
				default:
					w.has(before...)
					if fault == storagetest.ErrInjected { //nolint:errorlint // It is the very value.
						assert.Equal(t, dataFilesIn(t, original.folder), dataFilesIn(t, w.folder), "call %d: %v", call, err)
					}
				}
			}
		}
	}
}

func TestAKilledFirstWriteDoesNotBlockTheNext(t *testing.T) {
	w := startWriting(t)
	dying, store := w.through()
	store.SetHook(func(c storagetest.Call) error {
		if c.Method == "PutIfAbsent" {
			return storagetest.ErrDied
		}
		return nil
	})
	require.Error(t, dying.save(table.Append, twoPartitions, "by=p"))
	require.NotEmpty(t, dataFilesIn(t, w.folder))
	require.NoError(t, w.save(table.ErrorIfExists, "SELECT 5 n"))
	w.has("5")
}

func TestFoldersAreSyncedBeforeTheCommit(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 1 n, 1 j, 1 k", "by=j,k")
	watched, store := w.through()
	var calls []string
	store.SetHook(func(c storagetest.Call) error {
		switch c.Method {
		case "Create":
			calls = nil
		case "SyncFolder":
			calls = append(calls, c.Name)
		case "PutIfAbsent":
			calls = append(calls, "commit")
		}
		return nil
	})
	watched.append("SELECT 1 n, 1 j, 2 k")
	assert.Equal(t, []string{"/t/j=1/k=2", "/t/j=1", "/t", "commit"}, calls)
}

func TestWritersConflictOnlyWhereTheyOverlap(t *testing.T) {
	for _, c := range []struct{ ours, theirs, conflict, rows string }{
		{"INSERT INTO @t VALUES (3, 'x')", "DELETE FROM @t", "", "3|x"},
		{"INSERT INTO @t SELECT max(n) + 1, 'x' FROM @t", "INSERT INTO @t VALUES (12, 'y')", "CONCURRENT_APPEND", "10|y 11|y 12|y 1|x 2|x"},
		{"INSERT OVERWRITE @t PARTITION (p = 'x') VALUES (3)", "INSERT INTO @t VALUES (12, 'y')", "", "10|y 11|y 12|y 3|x"},
		{"INSERT OVERWRITE @t PARTITION (p = 'z') VALUES (3)", "INSERT INTO @t VALUES (4, 'z')", "CONCURRENT_APPEND", "10|y 11|y 1|x 2|x 4|z"},
		{"UPDATE @t SET n = 0 WHERE p = 'x'", "DELETE FROM @t WHERE p = 'y'", "", "0|x 0|x"},
		{"UPDATE @t SET n = 0 WHERE n < 2", "UPDATE @t SET n = 12 WHERE n = 11", "", "0|x 10|y 12|y 2|x"},
		{"UPDATE @t SET n = 0 WHERE n < 2", "INSERT INTO @t VALUES (-1, 'y')", "CONCURRENT_APPEND", "-1|y 10|y 11|y 1|x 2|x"},
		{"UPDATE @t SET n = 0 WHERE p = 'x'", "DELETE FROM @t WHERE p = 'x'", "CONCURRENT_DELETE", "10|y 11|y"},
		{"UPDATE @t SET n = (SELECT max(n) FROM @t) WHERE p = 'x'", "DELETE FROM @t WHERE p = 'y'", "CONCURRENT_DELETE", "1|x 2|x"},
		{"INSERT INTO @t VALUES (-1, 'x')", "ALTER TABLE @t ADD CONSTRAINT positive CHECK (n > 0)", "CHANGED", "10|y 11|y 1|x 2|x"},
	} {
		w := startWriting(t)
		w.append(twoPartitions, "by=p")
		ours, store := w.through()
		var once sync.Once
		store.SetHook(func(call storagetest.Call) error {
			if call.Method == "PutIfAbsent" {
				once.Do(func() { w.do(c.theirs) })
			}
			return nil
		})
		if _, err := ours.Try(ours.sql(c.ours)); c.conflict == "" {
			assert.NoError(t, err, c.ours)
		} else {
			assert.ErrorContains(t, err, c.conflict, c.ours)
		}
		assert.Equal(t, strings.Fields(c.rows), w.rows(), c.ours)
	}
}

func TestEditsRewriteOnlyTheirFilesAndFeedTheChanges(t *testing.T) {
	w := startWriting(t)
	w.append(twoPartitions, "by=p", "delta.enableChangeDataFeed=true", "delta.columnMapping.mode=id")
	w.do(`MERGE WITH SCHEMA EVOLUTION INTO @t t USING (VALUES (1, 'x', 'new'), (3, 'z', 'too') AS (n, p, more)) s ON t.n = s.n
		WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`)
	w.has("10|y|NULL", "11|y|NULL", "1|x|new", "2|x|NULL", "3|z|too")
	assert.Contains(t, w.lastInfo("operationMetrics"), `"numTargetFilesRemoved":"1"`)
	w.do("DELETE FROM @t WHERE n = 10", "DELETE FROM @t WHERE n = 99")
	assert.Len(t, w.entries(), 3)
	w.Want("SELECT n, p, more, _change_type FROM table_changes('"+w.sql("@t")+"', 1) ORDER BY n, more",
		"1|x|NULL|update_preimage", "1|x|new|update_postimage", "3|z|too|insert", "10|y|NULL|delete")
}

func TestAStatementDoesNotConflictWithItself(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 0 n")
	w.do("FROM VALUES (1) INSERT OVERWRITE @t SELECT 1 INSERT INTO @t SELECT 2")
	w.refuses("FROM VALUES (1) INSERT INTO @t SELECT 3 INSERT OVERWRITE @t SELECT 4", "use two statements")
	w.refuses("FROM @t INSERT INTO @t SELECT 3 INSERT INTO @t SELECT 4", "use two statements")
	w.has("1", "2")
}

func TestAnAppendOnlyTableTakesOnlyInserts(t *testing.T) {
	w := startWriting(t)
	w.append(twoPartitions, "delta.appendOnly=true")
	const merge = "MERGE INTO @t t USING (SELECT 1 n, 'z' p UNION SELECT 3, 'z') s ON t.n = s.n "
	for _, statement := range []string{"DELETE FROM @t WHERE false", "UPDATE @t SET n = 0", merge + "WHEN MATCHED THEN DELETE"} {
		w.refuses(statement, "[DELTA_CANNOT_MODIFY_APPEND_ONLY]")
	}
	w.do(merge + "WHEN NOT MATCHED THEN INSERT *")
	w.has("10|y", "11|y", "1|x", "2|x", "3|z")
}

func TestAnEditDropsTheRowsOfADeletionVectorForGood(t *testing.T) {
	f := forge(t)
	f.define("id:long", nil)
	f.commit(
		action("add", f.file("FROM range(0, 5, 1, 1)"), "deletionVector", inlineVector(t, 1, 2)),
		action("add", f.file("FROM range(5, 8, 1, 1)"), "deletionVector", inlineVector(t, 0)),
	)
	f.want("UPDATE $t SET id = -id WHERE id IN (2, 3, 5)", "1")
	f.want("SELECT id FROM $t ORDER BY id", "-3", "0", "4", "6", "7")
	f.want("DELETE FROM $t WHERE id > 0", "3")
	f.want("SELECT id FROM $t ORDER BY id", "-3", "0")
}
