package shell

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
)

func TestHistoryKeepsNoSecret(t *testing.T) {
	e, err := engine.New(engine.Options{Master: "local", Logger: newLogger(t.Output())})
	require.NoError(t, err)
	defer e.Stop()
	s := &shell{engine: e}
	for entry, want := range map[string]bool{
		"SELECT 1; CREATE TABLE t USING jdbc OPTIONS (password 86753091);": true,
		"CREATE TABLE t USING jdbc OPTIONS (password hunter2);":            true,
		"-- password = 'hunter2'\nSELECT 1;":                               true,
		"CREATE TABLE t USING jdbc OPTIONS (password '${db}');":            false,
		"SELECT token FROM t LIMIT 5; SELECT 'hourly';":                    false,
		".read tokens/token.sql":                                           false,
	} {
		assert.Equal(t, want, s.hasSecret(entry), entry)
	}

	history := historyFile(filepath.Join(t.TempDir(), "history"))
	for _, statement := range []string{"SET p=hunter2", "SET day=1", "SELECT aes_encrypt('a', '${p}'), ${day}"} {
		require.NoError(t, history.add(statement+";"))
		_, err := e.SQL(t.Context(), statement, engine.Args{})
		require.NoError(t, err)
	}
	require.NoError(t, history.forget(s.hasSecret))
	entries, err := history.load()
	require.NoError(t, err)
	assert.Equal(t, []string{"SET day=1;", "SELECT aes_encrypt('a', '${p}'), ${day};"}, entries)
}
