package peers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// engine is gosql or Spark.
type engine interface {
	Try(statement string) ([]string, error)
	Do(statements ...string) []string
}

// scenario is the life of a table. In its statements, $t stands for the table and $path for its folder.
type scenario struct {
	name string
	// first is run by one engine, and then by the other.
	first, then []string
	// queries must give the same rows too. Their filters make the readers rely on the writer's statistics.
	queries []string
	// notDeltalake says why that package cannot read the table, if it cannot.
	notDeltalake string
}

const orders = "SELECT int(id) AS id, concat('name ', id) AS name, int(id % 3) AS p FROM range(12)"

// changes has each kind of edit, on a table with the columns of orders.
func changes(from int) []string {
	return []string{
		fmt.Sprintf("DELETE FROM $t WHERE id = %d", from),
		fmt.Sprintf("UPDATE $t SET name = upper(name), p = p + 1 WHERE id = %d", from+1),
		fmt.Sprintf(`MERGE INTO $t t USING (VALUES (%d, 'merged', 0), (%d, NULL, 1), (%d, 'new', NULL) v(id, name, p)) s ON t.id = s.id
			WHEN MATCHED AND s.name IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`,
			from+2, from+3, from+100),
	}
}

func createOrders(properties string) []string {
	create := "CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES (" + properties + ") AS " + orders
	return append([]string{create}, changes(0)...)
}

const everyType = `(b BOOLEAN, i8 TINYINT, i16 SMALLINT, i32 INT, i64 BIGINT, f FLOAT, d DOUBLE, dec DECIMAL(9, 2), wide DECIMAL(38, 10),
	s STRING, bin BINARY, day DATE, ts TIMESTAMP, ntz TIMESTAMP_NTZ, list ARRAY<INT>, m MAP<STRING, INT>, st STRUCT<x: INT, y: STRING>)`

var insertEveryType = []string{
	`INSERT INTO $t VALUES (true, -128, 32767, 1, 9223372036854775807, 0.1, -1e300, 1.25, 1234567890123456789012345678.0123456789,
		repeat('é', 40) || 'z', X'0041', DATE'1969-12-31', TIMESTAMP'2024-02-29 23:59:59.999999', TIMESTAMP_NTZ'2001-01-01 00:00:00.000001',
		array(1, NULL), map('k', 1), named_struct('x', 1, 'y', NULL))`,
	`INSERT INTO $t (i32, f, d, s) VALUES (2, float('NaN'), double('Infinity'), ''), (3, -1.5, 2, 'a'), (4, NULL, NULL, NULL)`,
}

var scenarios = []scenario{{
	name:    "edits and classic checkpoints",
	first:   createOrders("'delta.checkpointInterval' = '2'"),
	then:    append(changes(4), "INSERT INTO $t REPLACE WHERE p = 2 VALUES (50, 'replaced', 2)", "OPTIMIZE $t"),
	queries: []string{"SELECT * FROM $t VERSION AS OF 1", "SELECT id FROM $t WHERE p IS NULL OR id BETWEEN 5 AND 8"},
}, {
	name:  "every type",
	first: append([]string{"CREATE TABLE $t " + everyType + " USING delta TBLPROPERTIES ('delta.checkpointInterval' = '2')"}, insertEveryType...),
	then:  []string{"UPDATE $t SET st.x = 7 WHERE i32 < 4", insertEveryType[0]},
	queries: []string{
		"SELECT i32 FROM $t WHERE ts > TIMESTAMP'2024-02-29 23:59:59.999500' AND ntz > TIMESTAMP_NTZ'2001-01-01 00:00:00'",
		"SELECT i32 FROM $t WHERE s > repeat('é', 40) AND f = float(0.1) AND wide = 1234567890123456789012345678.0123456789",
		"SELECT i32 FROM $t WHERE f > 100 AND d > 1e308",
		"SELECT i32 FROM $t WHERE st.x = 7 AND st.y IS NULL",
	},
}, {
	name: "partitions that need escapes",
	first: []string{
		"CREATE TABLE $t (s STRING, n INT, ts TIMESTAMP, day DATE, dec DECIMAL(5, 2), b BOOLEAN) USING delta PARTITIONED BY (s, ts, day, dec, b)",
		`INSERT INTO $t VALUES ('a b/c%20=é+#?', 1, TIMESTAMP'2024-01-02 03:04:05.678901', DATE'2024-01-02', 1.50, true),
			(NULL, 2, NULL, NULL, NULL, NULL)`,
	},
	then:    []string{"UPDATE $t SET n = n + 10", "INSERT INTO $t SELECT s, 3, ts, day, dec, b FROM $t", "OPTIMIZE $t"},
	queries: []string{"SELECT n FROM $t WHERE ts = TIMESTAMP'2024-01-02 03:04:05.678901' AND dec = 1.5"},
}, {
	name: "column mapping by name",
	first: append(createOrders("'delta.columnMapping.mode' = 'name'"),
		"ALTER TABLE $t ADD COLUMNS (`a note` STRUCT<x: INT, y: INT>)", "INSERT INTO $t VALUES (60, 'n', 0, struct(1, 2))"),
	then: []string{
		"ALTER TABLE $t RENAME COLUMN `a note`.x TO z", "ALTER TABLE $t DROP COLUMN name", "ALTER TABLE $t ADD COLUMNS (name STRING)",
		"UPDATE $t SET name = 'again' WHERE id > 10",
	},
	queries: []string{"SELECT id FROM $t WHERE id = 60 AND p = 0"},
}, {
	name:  "column mapping by id",
	first: createOrders("'delta.columnMapping.mode' = 'id'"),
	then:  append(changes(4), "ALTER TABLE $t RENAME COLUMN name TO title"),
}, {
	name:    "deletion vectors and the change feed",
	first:   createOrders("'delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true'"),
	then:    append(changes(4), "RESTORE $t TO VERSION AS OF 4"),
	queries: []string{"SELECT count(*) FROM $t", "SELECT id, name, p, _change_type, _commit_version FROM table_changes_by_path('$path', 0, 3)"},
}, {
	name:  "V2 checkpoints and in-commit timestamps",
	first: createOrders("'delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = '2', 'delta.enableInCommitTimestamps' = 'true'"),
	then:  changes(4),
}, {
	name: "wider types and variants",
	first: []string{
		"CREATE TABLE $t (n INT, f FLOAT, day DATE, v VARIANT) USING delta TBLPROPERTIES ('delta.enableTypeWidening' = 'true')",
		`INSERT INTO $t SELECT 1, 0.5, DATE'2024-01-02', parse_json('{"a":[1,"x"]}')`,
		"ALTER TABLE $t ALTER COLUMN n TYPE BIGINT",
	},
	then: []string{
		"ALTER TABLE $t SET TBLPROPERTIES ('delta.feature.timestampNtz' = 'supported')",
		"ALTER TABLE $t ALTER COLUMN f TYPE DOUBLE", "ALTER TABLE $t ALTER COLUMN day TYPE TIMESTAMP_NTZ",
		"INSERT INTO $t SELECT 5000000000, 0.1, TIMESTAMP_NTZ'2024-01-02 03:04:05', parse_json('7')",
	},
	queries:      []string{"SELECT n FROM $t WHERE day = TIMESTAMP_NTZ'2024-01-02 00:00:00'"},
	notDeltalake: "it lacks typeWidening",
}, {
	name: "constraints, evolution and VACUUM",
	first: []string{
		"CREATE TABLE $t (id INT NOT NULL, name STRING) USING delta", "ALTER TABLE $t ADD CONSTRAINT positive CHECK (id > 0)",
		"INSERT INTO $t VALUES (1, 'a'), (2, 'b')",
	},
	then: []string{
		"MERGE WITH SCHEMA EVOLUTION INTO $t t USING (" + orders + ") s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *",
		"VACUUM $t RETAIN 0 HOURS",
	},
}}

// folder is the path of a table.
type folder string

func newFolder(t *testing.T) folder { return folder(filepath.ToSlash(t.TempDir()) + "/t") }

func (f folder) sql(text string) string {
	return strings.NewReplacer("$t", "delta.`"+string(f)+"`", "$path", string(f)).Replace(text)
}

// run returns the rows of the last statement, sorted.
func (f folder) run(e engine, statements ...string) (rows []string) {
	for _, text := range statements {
		rows = e.Do(f.sql(text))
	}
	return slices.Sorted(slices.Values(rows))
}

// throughDeltalake returns the rows that the package reads for a query, as gosql prints them.
func (f folder) throughDeltalake(t *testing.T, deltalake peer, ours engine, query string) []string {
	file := filepath.ToSlash(t.TempDir()) + "/rows.parquet"
	deltalake.Do(fmt.Sprintf("export(query(%q, %q), %q)", f, query, file))
	return f.run(ours, "SELECT * FROM '"+file+"'")
}

const uncheckedVacuum = "spark.databricks.delta.retentionDurationCheck.enabled=false"

// Each engine starts a table and the other goes on with it. After both halves, all three read both tables alike.
func TestTablesPassBetweenSparkAndGosql(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			spark, ours, deltalake := startSpark(t), enginetest.Start(t, uncheckedVacuum), startDeltalake(t)
			spark.Do("SET " + uncheckedVacuum)
			bySpark, byUs := newFolder(t), newFolder(t)
			for _, statements := range [][]string{s.first, s.then} {
				bySpark.run(spark, statements...)
				byUs.run(ours, statements...)
				for i, query := range append([]string{"SELECT * FROM $t"}, s.queries...) {
					want := bySpark.run(spark, query)
					assert.Equal(t, want, byUs.run(spark, query), "Spark reads ours: %s", query)
					assert.Equal(t, want, bySpark.run(ours, query), "we read Spark's: %s", query)
					assert.Equal(t, want, byUs.run(ours, query), "we read ours: %s", query)
					if i == 0 && s.notDeltalake == "" {
						assert.Equal(t, want, byUs.throughDeltalake(t, deltalake, ours, "SELECT * FROM t"), "deltalake reads ours")
					}
				}
				protocol := func(f folder) []string { return cellsFrom(f.run(ours, "DESCRIBE DETAIL $t"), 12) }
				assert.Equal(t, protocol(bySpark), protocol(byUs), "the protocol")
				bySpark, byUs = byUs, bySpark
			}
		})
	}
}

func cellsFrom(rows []string, first int) []string { return strings.Split(rows[0], "|")[first:] }

// A reader that has only the checkpoint must find the whole table there.
func TestOurCheckpointsStandWithoutTheirCommits(t *testing.T) {
	for _, policy := range []string{"classic", "v2"} {
		spark, ours, deltalake, f := startSpark(t), enginetest.Start(t), startDeltalake(t), newFolder(t)
		f.run(ours, createOrders("'delta.checkpointInterval' = '4', 'delta.checkpointPolicy' = '"+policy+"'")...)
		ours.Do("SET spark.databricks.delta.write.txnAppId=job", "SET spark.databricks.delta.write.txnVersion=7")
		want := f.run(ours, "INSERT INTO $t VALUES (70, 'last', 1)", "SELECT * FROM $t")
		removeCommitsBefore(t, f, 4)
		assert.Equal(t, want, f.run(spark, "SELECT * FROM $t"), policy)
		assert.Equal(t, want, f.throughDeltalake(t, deltalake, ours, "SELECT * FROM t"), policy)
		assert.Equal(t, []string{"7"}, deltalake.Do(fmt.Sprintf("result = [[DeltaTable(%q).transaction_version('job')]]", f)))
	}
}

func removeCommitsBefore(t *testing.T, f folder, version int) {
	for earlier := range version {
		require.NoError(t, os.Remove(fmt.Sprintf("%s/_delta_log/%020d.json", f, earlier)))
	}
}

func TestTablesPassBetweenDeltalakeAndGosql(t *testing.T) {
	deltalake, ours, f := startDeltalake(t), enginetest.Start(t), newFolder(t)
	python := func(code string) { deltalake.Do(fmt.Sprintf("path = %q\n%s", f, code)) }
	agree := func(want ...string) {
		t.Helper()
		assert.Equal(t, want, f.run(ours, "SELECT * FROM $t"))
		assert.Equal(t, want, f.throughDeltalake(t, deltalake, ours, "SELECT * FROM t"))
	}
	python(`write_deltalake(path, pa.table({"id": [1, 2, 3], "p": ["a b", "c/%", None], "name": ["x", "y", "z"]}),
		partition_by="p", configuration={"delta.enableChangeDataFeed": "true"})`)
	python(`DeltaTable(path).update(predicate="id = 1", new_values={"name": "X"})`)
	python(`DeltaTable(path).create_checkpoint()`)
	removeCommitsBefore(t, f, 1)
	agree("1|a b|X", "2|c/%|y", "3|NULL|z")

	f.run(ours, "UPDATE $t SET p = 'c/%' WHERE id = 1", "DELETE FROM $t WHERE p IS NULL", "INSERT INTO $t VALUES (4, 'a b', 'w')")
	agree("1|c/%|X", "2|c/%|y", "4|a b|w")
	assert.Equal(t, []string{"4"}, f.throughDeltalake(t, deltalake, ours, "SELECT id FROM t WHERE id > 3 AND name <= 'w'"))

	python(`DeltaTable(path).merge(pa.table({"id": [2, 5], "p": ["c/%", "e"], "name": ["Y", "v"]}), "t.id = s.id", "s", "t"` +
		`).when_matched_update_all().when_not_matched_insert_all().execute()`)
	python(`DeltaTable(path).optimize.compact()`)
	python(`DeltaTable(path).vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)`)
	agree("1|c/%|X", "2|c/%|Y", "4|a b|w", "5|e|v")
	assert.Equal(t, []string{"2|Y|update_postimage", "2|y|update_preimage", "5|v|insert"},
		f.run(ours, "SELECT id, name, _change_type FROM table_changes_by_path('$path', 5, 5)"))
}
