package conf

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysAreHonouredKeptOrRefused(t *testing.T) {
	for _, c := range []struct{ key, text, refusal string }{
		{"spark.sql.ansi.enabled", " FALSE ", ""},
		{"spark.sql.ansi.enabled", "no", "[INVALID_CONF_VALUE]"},
		{"spark.executor.memory", "8g", ""},
		{"spark.sql.codegen.wholeStage", "false", ""},
		{"report_date", "2024-01-01", ""},
		{"gosql.memory.limt", "1g", "[SQL_CONF_NOT_FOUND]"},
		{"spark.sql.legacy.allowUntypedScalaUDF", "False", ""},
		{"spark.sql.legacy.allowUntypedScalaUDF", "true", "only its default, false"},
		{"spark.sql.legacy.parquet.int96RebaseModeInRead", "CORRECTED", ""},
		{"spark.sql.legacy.parquet.int96RebaseModeInRead", "LEGACY", "only its default, CORRECTED"},
		{"spark.sql.defaultCatalog", "lake", "only its default, spark_catalog"},
		{"spark.redaction.regex", "(?i)pin", "only its default"},
		{"spark.sql.redaction.string.regex", "[0-9]{16}", "is not supported"},
		{"spark.sql.sources.validatePartitionColumns", "false", "only its default, true"},
		{"spark.sql.extensions", "io.example.Extension", "is not supported"},
	} {
		s, err := Settings{}.With(c.key, c.text)
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal, c.key)
			assert.Empty(t, s.Keys())
			continue
		}
		require.NoError(t, err, c.key)
		text, _ := s.Lookup(c.key)
		assert.Equal(t, c.text, text)
	}
}

func TestSettingsAreImmutable(t *testing.T) {
	first, err := Settings{}.With(MemoryLimit.Name, "2GB")
	require.NoError(t, err)
	second, err := first.With(MemoryLimit.Name, "512m")
	require.NoError(t, err)
	assert.EqualValues(t, 2<<30, MemoryLimit.Get(first))
	assert.EqualValues(t, 512<<20, MemoryLimit.Get(second))
	assert.Empty(t, second.Without(MemoryLimit.Name).Keys())
	assert.Len(t, second.Keys(), 1)
}

func TestLookupKnowsFixedDefaults(t *testing.T) {
	text, ok := Settings{}.Lookup("spark.sql.globalTempDatabase")
	assert.True(t, ok)
	assert.Equal(t, "global_temp", text)
	_, ok = Settings{}.Lookup("spark.sql.extensions")
	assert.False(t, ok)
}

func TestNoSettingIsBothFixedAndDeclared(t *testing.T) {
	require.NotEmpty(t, Fixed())
	for _, d := range Fixed() {
		assert.False(t, IsDeclared(d.Name), "%s is declared, so its entry in undeclared.go is dead", d.Name)
	}
}
