package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/table"
)

// inFolder returns functions that run statements in which $ stands for a new folder.
func inFolder(t *testing.T) (folder string, cells func(string) string, failure func(string) error) {
	e, folder := started(t), filepath.ToSlash(t.TempDir())
	cells = func(text string) string { return cellsOf(t, frameOf(t, e, strings.ReplaceAll(text, "$", folder))) }
	return folder, cells, func(text string) error {
		_, err := e.SQL(t.Context(), strings.ReplaceAll(text, "$", folder), Args{})
		return err
	}
}

func TestInsertIntoATableOnFiles(t *testing.T) {
	folder, cells, failure := inFolder(t)
	cells("CREATE TABLE t (y INT, n BIGINT, m STRING) USING parquet PARTITIONED BY (y, m) LOCATION '$/t'")
	assert.Empty(t, cells("SELECT * FROM t"))
	for _, step := range [][2]string{
		{"INSERT INTO t VALUES (1, 2023, '01'), (2, 2023, '02'), (3, 2024, '01')", "1 2023 01 2 2023 02 3 2024 01"},
		{"INSERT INTO t PARTITION (y = 2024, m = '') VALUES (4)", "1 2023 01 2 2023 02 3 2024 01 4 2024 NULL"},
		{"INSERT OVERWRITE t PARTITION (y = 2023, m) SELECT n + 10, m FROM t WHERE n = 1", "3 2024 01 4 2024 NULL 11 2023 01"},
		{"SET spark.sql.sources.partitionOverwriteMode = dynamic", "3 2024 01 4 2024 NULL 11 2023 01"},
		{"INSERT OVERWRITE t VALUES (5, 2024, '01')", "4 2024 NULL 5 2024 01 11 2023 01"},
	} {
		cells(step[0])
		assert.Equal(t, step[1], cells("SELECT * FROM t ORDER BY n"), step[0])
	}
	assert.ErrorContains(t, failure("INSERT OVERWRITE t SELECT 1 DIV (id - 9000), 2024, '01' FROM range(10000)"), "[DIVIDE_BY_ZERO]")
	assert.ErrorContains(t, failure("TRUNCATE TABLE t"), "INSERT OVERWRITE")
	cells("DROP TABLE t")
	assert.DirExists(t, folder+"/t/y=2024/m=01")

	cells("CREATE TEMPORARY VIEW v USING parquet OPTIONS (path '$/t')")
	cells("INSERT INTO v VALUES (6, 2025, 3)")
	assert.Equal(t, "4 2024 NULL 5 2024 1 6 2025 3 11 2023 1", cells("SELECT * FROM parquet.`$/t` ORDER BY n"))
	cells("CREATE TEMPORARY VIEW some USING parquet OPTIONS (path '$/t/*=2024')")
	assert.ErrorContains(t, failure("INSERT INTO some VALUES (7, 1)"), "one whole folder")
}

func TestCreateTableAsAndInsertIntoADirectory(t *testing.T) {
	_, cells, failure := inFolder(t)
	cells("CREATE TABLE t USING parquet PARTITIONED BY (odd) LOCATION '$/t' AS SELECT id % 2 AS odd, id FROM range(3)")
	assert.Equal(t, "0 0 1 1 2 0", cells("SELECT * FROM t ORDER BY id"))
	assert.ErrorContains(t, failure("CREATE TABLE u USING parquet LOCATION '$/t' AS SELECT 1 AS id"), "[PATH_ALREADY_EXISTS]")

	cells("INSERT OVERWRITE DIRECTORY '$/d' USING text SELECT concat('#', id) FROM t WHERE odd = 0")
	cells("INSERT OVERWRITE DIRECTORY USING text OPTIONS (path '$/d', compression 'gzip') SELECT value || '!' FROM text.`$/d`")
	assert.Equal(t, "#0! #2!", cells("SELECT * FROM text.`$/d` ORDER BY 1"))
}

func TestSaveKeepsTheSchemaOfNoRows(t *testing.T) {
	e, folder := started(t), filepath.Join(t.TempDir(), "out")
	require.NoError(t, frameOf(t, e, "SELECT id, 'a' AS s FROM range(0)").Save(t.Context(), table.Target{Path: folder}))
	schema, err := frameOf(t, e, "SELECT * FROM parquet.`"+folder+"`").Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "struct<id:bigint,s:string>", schema.String())
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 2, "a file and _SUCCESS")
}
