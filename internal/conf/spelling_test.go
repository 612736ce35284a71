package conf

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANearMissIsRefused(t *testing.T) {
	const mode = "spark.sql.sources.partitionOverwriteMode"
	for key, meant := range map[string]string{
		"spark.sql.sources.partitionOverwiteMode":    mode,
		"spark.sql.sources.partitionoverwritemode":   mode,
		"SPARK.SQL.SOURCES.PARTITIONOVERWRITEMODE":   mode,
		"spark.sql.source.partitionOverwriteMode":    mode,
		"spark.sql.sources.partition_overwrite_mode": mode,
		"spark.sql.partitionOverwriteMode":           mode,
		"sql.sources.partitionOverwriteMode":         mode,
		mode + " ":                                   mode,
		"spark.sql.session.timezone":                 "spark.sql.session.timeZone",
		"spark.sql.ansi":                             "spark.sql.ansi.enabled",
		"spark.sql.ansi.enable":                      "spark.sql.ansi.enabled",
		"spark.sql.files.ignoreCorruptFile":          "spark.sql.files.ignoreCorruptFiles",
		"spark.mastr":                                "spark.master",
		"GoSQL.files.root":                           "gosql.files.root",
	} {
		s, err := Settings{}.With(key, "false")
		require.ErrorContains(t, err, "[SQL_CONF_NOT_FOUND]", key)
		require.ErrorContains(t, err, "`"+meant+"`", key)
		assert.Empty(t, s.Keys())
	}
}

func TestOtherKeysAreNoSlips(t *testing.T) {
	listed, err := os.ReadFile("testdata/spark_keys.txt")
	require.NoError(t, err)
	keys := []string{
		"day", "timeZone", "app.name", "memory.limit", "spark.myjob.batchSize", "spark.sql.catalog.lake",
		"spark.hadoop.fs.s3a.endpoint", "spark.databricks.delta.schema.autoMerge.enabled", "spark.app.id",
	}
	for line := range strings.Lines(string(listed)) {
		if !strings.HasPrefix(line, "#") {
			keys = append(keys, strings.TrimSpace(line))
		}
	}
	require.Greater(t, len(keys), 1000)
	for _, key := range keys {
		assert.NoError(t, CheckSpelling(key), "if it is a key of Spark's, add it to lookalikes")
	}
	assert.Subset(t, keys, lookalikes)
}
