package delta_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
)

// writing is a session that writes one table, which its statements call @t.
type writing struct {
	*enginetest.Session
	t        *testing.T
	folder   string // on the disk
	location string // as the session names it
}

func startWriting(t *testing.T, settings ...string) *writing {
	folder := filepath.Join(t.TempDir(), "t")
	return &writing{Session: enginetest.Start(t, settings...), t: t, folder: folder, location: folder}
}

// through returns the same table as it is reached through a storage with hooks.
func (w *writing) through() (*writing, *storagetest.Storage) {
	store, other := storagetest.New(w.t, filepath.Dir(w.folder)), *w
	other.location = store.Path("/t").String()
	return &other, store
}

func (w *writing) sql(text string) string {
	return strings.ReplaceAll(text, "@t", "delta.`"+w.location+"`")
}

func (w *writing) do(statements ...string) {
	w.t.Helper()
	for _, text := range statements {
		w.Do(w.sql(text))
	}
}

// save writes a query. Its options are key=value, and by=a,b names the partition columns.
func (w *writing) save(mode table.SaveMode, query string, options ...string) error {
	target := table.Target{Format: "delta", Path: w.location, Mode: mode, Options: map[string]string{}}
	for _, option := range options {
		if key, value, _ := strings.Cut(option, "="); key == "by" {
			target.PartitionBy = strings.Split(value, ",")
		} else {
			target.Options[key] = value
		}
	}
	frame, err := w.SQL(w.t.Context(), w.sql(query), engine.Args{})
	require.NoError(w.t, err)
	return frame.Save(w.t.Context(), target)
}

func (w *writing) append(query string, options ...string) {
	w.t.Helper()
	require.NoError(w.t, w.save(table.Append, query, options...))
}

func (w *writing) rows() []string {
	return slices.Sorted(slices.Values(w.Do(w.sql("SELECT * FROM @t"))))
}

func (w *writing) has(rows ...string) {
	w.t.Helper()
	require.Equal(w.t, rows, w.rows())
}

// refuses checks that a statement fails and leaves no trace.
func (w *writing) refuses(statement string, parts ...string) {
	w.t.Helper()
	before := storagetest.Tree(w.t, w.folder)
	w.Refuse(w.sql(statement), parts...)
	assert.Equal(w.t, before, storagetest.Tree(w.t, w.folder))
}

func (w *writing) entries() []string {
	names, err := filepath.Glob(filepath.Join(w.folder, txlog.Folder, strings.Repeat("?", 20)+".json"))
	require.NoError(w.t, err)
	return names
}

// last returns the newest commit, as its lines are in the log.
func (w *writing) last() (actions []txlog.Action) {
	content, err := os.ReadFile(slices.Max(w.entries()))
	require.NoError(w.t, err)
	for line := range strings.Lines(string(content)) {
		var action txlog.Action
		require.NoError(w.t, json.Unmarshal([]byte(line), &action))
		actions = append(actions, action)
	}
	return actions
}

func (w *writing) lastInfo(key string) string { return string((*w.last()[0].CommitInfo)[key]) }

func (w *writing) added() (adds []*txlog.Add) {
	for _, action := range w.last() {
		if action.Add != nil {
			adds = append(adds, action.Add)
		}
	}
	return adds
}

// seed makes the table as another engine might have, with fields and properties in the log's JSON.
func (w *writing) seed(protocol, fields, properties string) {
	schema, err := json.Marshal(`{"type":"struct","fields":[` + fields + `]}`)
	require.NoError(w.t, err)
	entry := fmt.Sprintf(`{"protocol":{%s}}`+"\n"+`{"metaData":{"id":"x","format":{"provider":"parquet","options":{}},`+
		`"schemaString":%s,"partitionColumns":[],"configuration":{%s}}}`+"\n", protocol, schema, properties)
	require.NoError(w.t, os.MkdirAll(filepath.Join(w.folder, txlog.Folder), 0o777))
	require.NoError(w.t, os.WriteFile(filepath.Join(w.folder, txlog.Folder, fmt.Sprintf("%020d.json", 0)), []byte(entry), 0o666))
}

func TestSaveModes(t *testing.T) {
	w := startWriting(t)
	require.NoError(t, w.save(table.ErrorIfExists, "VALUES ('x', 1), ('y', 2) AS (p, n)", "by=P"))
	assert.ErrorContains(t, w.save(table.ErrorIfExists, "SELECT 'x' p, 0 n"), "[DELTA_PATH_EXISTS]")
	require.NoError(t, w.save(table.Ignore, "SELECT 'x' p, 0 n"))
	w.append("SELECT 3 n, 'x' p", "userMetadata=the third")
	w.has("x|1", "x|3", "y|2")
	assert.Equal(t, "true", w.lastInfo("isBlindAppend"))
	assert.Equal(t, `"the third"`, w.lastInfo("userMetadata"))
	assert.JSONEq(t, `{"mode":"Append","partitionBy":"[]"}`, w.lastInfo("operationParameters"))
	assert.JSONEq(t, fmt.Sprintf(`{"numFiles":"1","numOutputRows":"1","numOutputBytes":"%d"}`, w.added()[0].Size),
		w.lastInfo("operationMetrics"))

	w.append("SELECT 'z' p, n FROM @t WHERE n = 2")
	assert.Equal(t, "false", w.lastInfo("isBlindAppend"))
	require.NoError(t, w.save(table.Overwrite, "SELECT 'x' p, 4 n", "partitionOverwriteMode=dynamic"))
	w.has("x|4", "y|2", "z|2")
	require.NoError(t, w.save(table.Overwrite, "SELECT p, n + 1 n FROM @t WHERE p > 'x'"))
	w.has("y|3", "z|3")

	versions := len(w.entries())
	w.append("SELECT * FROM @t WHERE false")
	require.NoError(t, w.save(table.Overwrite, "SELECT * FROM @t WHERE false", "partitionOverwriteMode=dynamic"))
	assert.Len(t, w.entries(), versions)
	require.NoError(t, w.save(table.Overwrite, "SELECT * FROM @t WHERE false"))
	w.has()
}

func TestSaveOfNoRowsMakesATable(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT id, 'a' s FROM range(0)", "delta.appendOnly=true")
	assert.Equal(t, "struct<id:bigint,s:string>", w.Schema(w.sql("SELECT * FROM @t")))
	w.append("SELECT 1 id", "delta.appendOnly=true")
	assert.ErrorContains(t, w.save(table.Append, "SELECT 1 id", "delta.appendOnly=false"), "ALTER TABLE")
	assert.ErrorContains(t, w.save(table.Overwrite, "SELECT 2 id"), "[DELTA_CANNOT_MODIFY_APPEND_ONLY]")
	w.has("1|NULL")
}

func TestANewTableTakesTheSessionsDefaultProperties(t *testing.T) {
	const prefix = "spark.databricks.delta.properties.defaults."
	w := startWriting(t, prefix+"enableChangeDataFeed=true", prefix+"appendOnly=true")
	w.append("SELECT 1 n", "delta.APPENDONLY=false")
	w.do("CREATE TABLE named (n INT) USING delta TBLPROPERTIES (delta.appendOnly = false)")
	for _, name := range []string{"@t", "named"} {
		assert.Subset(t, w.Do(w.sql("SHOW TBLPROPERTIES "+name)), []string{"delta.appendOnly|false", "delta.enableChangeDataFeed|true"})
	}
}

func TestSaveMatchesByName(t *testing.T) {
	w := startWriting(t, "spark.sql.caseSensitive=true")
	w.append("SELECT 1 id, named_struct('x', 1, 'y', 'a') s, array(named_struct('k', 1, 'v', 2)) a, map(1, named_struct('k', 1, 'v', 2)) m")
	w.append("SELECT named_struct('Y', 'b') S, 2S ID, array(named_struct('v', 3, 'k', 4), NULL) a, map(1, named_struct('v', 5)) m")
	w.append("SELECT CAST(NULL AS struct<y: string>) s, 3 id, NULL a")
	w.has(`1|{"x":1,"y":"a"}|[{"k":1,"v":2}]|{1:{"k":1,"v":2}}`,
		`2|{"x":null,"y":"b"}|[{"k":4,"v":3},null]|{1:{"k":null,"v":5}}`, "3|NULL|NULL|NULL")
	w.do("INSERT OVERWRITE @t BY NAME SELECT array(named_struct('v', 3, 'k', 4)) a, 4 id")
	w.has(`4|NULL|[{"k":4,"v":3}]|NULL`)
}

func TestSaveRefusals(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 1 id, named_struct('x', 1) s, 'a' p", "by=p")
	before := storagetest.Tree(t, w.folder)
	for _, c := range [][]string{
		{"[DELTA_METADATA_MISMATCH]", "SELECT 'a' p, 2 more"},
		{"[DELTA_METADATA_MISMATCH]", "SELECT 'a' p, named_struct('z', 1) s"},
		{"[DELTA_METADATA_MISMATCH]", "SELECT 'a' p, 2 more", "overwriteSchema=true"},
		{"partitioned by (p), not by (id)", "SELECT 'a' p, 1 id", "by=id"},
		{"[DELTA_FAILED_TO_MERGE_FIELDS]", "SELECT 'a' p, 1L id", "mergeSchema=true"},
		{"[DELTA_FAILED_TO_MERGE_FIELDS]", "SELECT 'a' p, '1' id"},
		{"[DELTA_PARTITION_COLUMN_NOT_FOUND]", "SELECT 1 id"},
		{"[DELTA_DUPLICATE_COLUMNS_FOUND.DATA]", "SELECT 'a' p, 1 id, 2 ID"},
		{"[DELTA_DUPLICATE_COLUMNS_FOUND.DATA]", "SELECT 'a' p, named_struct('x', 1, 'X', 2) s"},
		{"[DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS]", "SELECT 'a' p", "txnAppId=a"},
		{"[DELTA_ILLEGAL_OPTION]", "SELECT 'a' p", "txnAppId=a", "txnVersion=-1"},
		{"header is not supported", "SELECT 'a' p", "header=true"},
		{"versionAsOf is not supported", "SELECT 'a' p", "versionAsOf=0"},
		{"the option compression", "SELECT 'a' p", "compression=lzo"},
		{"the option mergeSchema", "SELECT 'a' p", "mergeSchema=yes"},
		{"[DIVIDE_BY_ZERO]", "SELECT 'b' p, int(1 / (9000 - id)) id FROM range(0, 9999, 1, 1)", "maxRecordsPerFile=1000"},
	} {
		assert.ErrorContains(t, w.save(table.Append, c[1], c[2:]...), c[0], c[1])
	}
	assert.Equal(t, before, storagetest.Tree(t, w.folder))
}

func TestSaveChangesTheSchemaWhenAsked(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 1S id, named_struct('x', 1) s, NULL later", "delta.columnMapping.mode=id")
	w.append("SELECT 'new' `a b`, 100000 id, named_struct('y', 2) s", "mergeSchema=true")
	w.do("SET spark.databricks.delta.schema.autoMerge.enabled = true")
	w.append("SELECT 3 id, 1.5 later")
	w.has(`100000|{"x":null,"y":2}|NULL|new`, `1|{"x":1,"y":null}|NULL|NULL`, "3|NULL|1.5|NULL")

	const other = "SELECT 'k' p, date'2020-01-02' id"
	assert.ErrorContains(t, w.save(table.Overwrite, other, "overwriteSchema=true", "by=p", "partitionOverwriteMode=dynamic"),
		"[DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE]")
	require.NoError(t, w.save(table.Overwrite, other, "overwriteSchema=true", "by=p"))
	w.has("k|2020-01-02")
	w.Want(w.sql("SELECT id FROM @t VERSION AS OF 0"), "1")
}

func TestInsertAddsColumnsWhenAsked(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 1 id, named_struct('x', 1) s")
	w.refuses("INSERT INTO @t SELECT 2, NULL, 'a' more", "TOO_MANY_DATA_COLUMNS")
	w.do("INSERT INTO @t WITH (mergeSchema = true) SELECT 2L, NULL, 'a' more")
	w.do("SET spark.databricks.delta.schema.autoMerge.enabled = true")
	w.do("INSERT INTO @t BY NAME SELECT true last, named_struct('y', 2, 'x', 3) s, 3L id")
	w.has(`1|{"x":1,"y":null}|NULL|NULL`, "2|NULL|a|NULL", `3|{"x":3,"y":2}|NULL|true`)
}

func TestTheEmptyTextIsNullToTheRulesOfAPartitionColumn(t *testing.T) {
	w := startWriting(t)
	w.do("CREATE TABLE @t (n INT, p STRING NOT NULL) USING delta PARTITIONED BY (p)", "INSERT INTO @t VALUES (1, 'a')")
	assert.ErrorContains(t, w.save(table.Append, "SELECT 2 n, '' p"), "`p` is NOT NULL")
	w.refuses("UPDATE @t SET p = ''", "`p` is NOT NULL")
}

func TestAWriteForOtherColumnsDoesNotStart(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 1 a, 2 b", "delta.columnMapping.mode=name")
	opened, err := delta.Read(t.Context(), table.Spec{Paths: []string{w.folder}}, conf.Settings{})
	require.NoError(t, err)
	sink, err := opened.(*delta.Table).Sink(t.Context(), table.Insert{})
	require.NoError(t, err)
	w.do("ALTER TABLE @t DROP COLUMN b", "ALTER TABLE @t ADD COLUMN b INT")
	var scope table.Scope
	defer scope.End()
	_, err = sink.Begin(t.Context(), &scope, table.Intent{Mode: table.Append, Schema: opened.Schema()})
	assert.ErrorContains(t, err, "got other columns")
	_, err = opened.(*delta.Table).Edit(t.Context(), &scope, table.Insert{})
	assert.ErrorContains(t, err, "got other columns")
}

func TestANewTableNeedsAFolderOfItsOwn(t *testing.T) {
	w := startWriting(t)
	assert.ErrorContains(t, w.save(table.Append, "SELECT 1 / (9000 - id) n FROM range(0, 9999, 1, 1)"), "[DIVIDE_BY_ZERO]")
	assert.NoDirExists(t, w.folder)
	w.Do("INSERT OVERWRITE DIRECTORY '" + w.folder + "/old' USING parquet SELECT 1 n")
	for _, mode := range []table.SaveMode{table.ErrorIfExists, table.Append, table.Overwrite} {
		assert.ErrorContains(t, w.save(mode, "SELECT 2 n"), "is no Delta table, but holds old/part-")
	}
}

func TestSaveDoesNotMakeATableOfAPartition(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT 1 n, 2 p", "by=p")
	w.location += "/p=2"
	assert.ErrorContains(t, w.save(table.Overwrite, "SELECT 3 n"), "cannot be written through the folder of a partition")
}

func TestAnApplicationWritesEachVersionOnce(t *testing.T) {
	w := startWriting(t)
	for n, version := range []string{"5", "5", "4", "6"} {
		w.append(fmt.Sprintf("SELECT %d n", n), "txnAppId=load", "txnVersion="+version)
	}
	w.append("SELECT 4 n", "txnAppId=other", "txnVersion=0")
	w.append("SELECT 0 n WHERE false", "txnAppId=load", "txnVersion=7")
	w.do("SET spark.databricks.delta.write.txnAppId = load", "SET spark.databricks.delta.write.txnVersion = 7")
	w.do("INSERT INTO @t VALUES (5)", "DELETE FROM @t")
	w.has("0", "3", "4")
	w.do("SET spark.databricks.delta.write.txnVersion = 8", "UPDATE @t SET n = n + 1", "UPDATE @t SET n = n + 1")
	w.has("1", "4", "5")
}

func TestPartitionValuesAreSpelledAsTheProtocolSays(t *testing.T) {
	w := startWriting(t, "spark.sql.session.timeZone=America/New_York", "spark.sql.ansi.enabled=false")
	const row = `SELECT 'a b%é/:+' s, timestamp'2020-11-01 01:30:00.5-05:00' ts, timestamp_ntz'2020-01-02 03:04:05' ntz,
		date'2020-01-02' d, 0.00000001 dec, true b, '' e, 1 n`
	w.append(row, "by=s,ts,ntz,d,dec,b,e")
	add := w.added()[0]
	values, err := json.Marshal(add.PartitionValues)
	require.NoError(t, err)
	assert.JSONEq(t, `{"s": "a b%é/:+", "ts": "2020-11-01T06:30:00.500000Z", "ntz": "2020-01-02 03:04:05.000000",
		"d": "2020-01-02", "dec": "0.00000001", "b": "true", "e": null}`, string(values))
	assert.True(t, strings.HasPrefix(add.Path, "s=a%20b%2525%C3%A9%252F%253A+/"), add.Path)

	// An hour earlier, the clocks in New York showed the same.
	w.append(strings.Replace(row, "-05:00", "-04:00", 1))
	require.NoError(t, w.save(table.Overwrite, strings.Replace(row, "1 n", "2 n", 1), "partitionOverwriteMode=dynamic"))
	w.Want(w.sql("SELECT s, unix_millis(ts), n FROM @t ORDER BY n"), "a b%é/:+|1604208600500|1", "a b%é/:+|1604212200500|2")
}

func TestInsertWithPartitionColumnsAnywhere(t *testing.T) {
	w := startWriting(t)
	w.append("VALUES (1, 'a', 'x'), (1, 'b', 'y'), (2, 'c', 'x') AS (k, v, j)", "by=j,k")
	w.do("INSERT INTO @t VALUES (3, 'd', 'y')", "INSERT INTO @t PARTITION (j = 'z', k = 4) VALUES ('e')")
	w.do("INSERT OVERWRITE @t PARTITION (j = 'x', k) VALUES (5, 'f')")
	w.has("1|b|y", "3|d|y", "4|e|z", "5|f|x")
	w.do("SET spark.sql.sources.partitionOverwriteMode = dynamic", "INSERT OVERWRITE @t VALUES (3, 'g', 'y')")
	w.has("1|b|y", "3|g|y", "4|e|z", "5|f|x")
}

func TestFilesRollOverAndAreCompressedAsAsked(t *testing.T) {
	w := startWriting(t)
	w.append("SELECT id FROM range(0, 5, 1, 1)", "maxRecordsPerFile=2", "compression=zstd")
	require.Len(t, w.added(), 3)
	for _, add := range w.added() {
		info, err := os.Stat(filepath.Join(w.folder, add.Path))
		require.NoError(t, err)
		assert.Equal(t, info.Size(), add.Size)
		assert.True(t, strings.HasSuffix(add.Path, ".zstd.parquet"))
	}
}

func TestRowsAreHeldToTheTablesRules(t *testing.T) {
	w := startWriting(t)
	w.seed(`"minReaderVersion":1,"minWriterVersion":4`, `
		{"name":"id","type":"integer","nullable":false,"metadata":{"delta.invariants":"{\"expression\":{\"expression\":\"id < 100\"}}"}},
		{"name":"code","type":"string","nullable":true,"metadata":{"__CHAR_VARCHAR_TYPE_STRING":"char(3)"}},
		{"name":"s","type":{"type":"struct","fields":[{"name":"x","type":"integer","nullable":false,"metadata":{}}]},"nullable":true,"metadata":{}},
		{"name":"a","type":{"type":"array","elementType":"integer","containsNull":false},"nullable":true,"metadata":{}},
		{"name":"twice","type":"long","nullable":true,"metadata":{"delta.generationExpression":"id * 2"}}`,
		`"delta.constraints.known":"code BETWEEN 'a' AND 'n'"`)
	w.append("SELECT 1 id, 'a' code, named_struct('x', 1) s")
	w.do("INSERT INTO @t (id, code, s, a) VALUES (2, 'b', struct(1), array(1))", "INSERT INTO @t VALUES (3, 'c', struct(1), NULL, 6)")
	w.do("INSERT INTO @t SELECT * FROM VALUES (4, 'd', struct(1), NULL, 8), (NULL, 'z', NULL, NULL, 0) ORDER BY 2 LIMIT 1")
	w.has(`1|a  |{"x":1}|NULL|2`, `2|b  |{"x":1}|[1]|4`, `3|c  |{"x":1}|NULL|6`, `4|d  |{"x":1}|NULL|8`)
	for row, want := range map[string]string{
		"NULL, 'a', struct(1), NULL, NULL":       "[DELTA_NOT_NULL_CONSTRAINT_VIOLATED] `id` is NOT NULL",
		"1, 'a', struct(NULL), NULL, 2":          "`s`.`x` is NOT NULL",
		"1, 'a', NULL, NULL, 2":                  "`s`.`x` is NOT NULL",
		"1, 'a', struct(1), array(1, NULL), 2":   "`a`.`element` is NOT NULL",
		"1, 'xyz', struct(1), NULL, 2":           "constraint known (code BETWEEN 'a' AND 'n'): code = xyz",
		"1, NULL, struct(1), NULL, 2":            "[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES]",
		"100, 'a', struct(1), NULL, 200":         "the invariant (id < 100): id = 100",
		"1, 'a', struct(1), NULL, 3":             "(twice <=> id * 2): id = 1, twice = 3",
		"1, 'abcd', struct(1), array(1), 1L * 2": "too long for CHAR(3)",
	} {
		w.refuses("INSERT INTO @t SELECT "+row, want)
	}
	assert.ErrorContains(t, w.save(table.Append, "SELECT 'a' code"), "[DELTA_MISSING_NOT_NULL_COLUMN_VALUE]")
	assert.ErrorContains(t, w.save(table.Append, "SELECT 1 id, 'abcd' code"), "too long for CHAR(3)")
	w.refuses("UPDATE @t SET code = 'z' WHERE id = 2", "constraint known")
	w.refuses("UPDATE @t SET s.x = NULL", "`s`.`x` is NOT NULL")
	w.do("UPDATE @t SET id = 10 WHERE id = 1", "DELETE FROM @t WHERE id < 10")
	w.has(`10|a  |{"x":1}|NULL|20`)
}

func TestAWriterFeatureThatWeLackRefusesTheWrite(t *testing.T) {
	w := startWriting(t)
	w.seed(`"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["rowTracking"]`,
		`{"name":"id","type":"integer","nullable":true,"metadata":{}}`, "")
	for _, statement := range []string{"INSERT INTO @t VALUES (1)", "DELETE FROM @t"} {
		w.refuses(statement, "[DELTA_UNSUPPORTED_FEATURES_FOR_WRITE]", "rowTracking")
	}
}
