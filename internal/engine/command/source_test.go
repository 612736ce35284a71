package command

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

func TestReferencesOfAStatementForACluster(t *testing.T) {
	for statement, isRefused := range map[string]bool{
		"INSERT OVERWRITE t SELECT * FROM u WHERE day = '${day}'":     true,
		"DELETE FROM t WHERE day > '${day}'":                          true,
		"CALL purge('${day}')":                                        true, // Only the cluster parses this.
		"VACUUM '/lake/${day}'":                                       true,
		"DESCRIBE HISTORY '/lake/${day}'":                             false,
		"INSERT OVERWRITE t SELECT * FROM u WHERE day = '${env:DAY}'": false,
		"SELECT '${day}'":                                             false,
	} {
		assert.Equal(t, isRefused, CheckReferences(statement, conf.Settings{}) != nil, statement)
	}
}

func TestAPositionFromAClusterIsMasked(t *testing.T) {
	source := Source{text: "CREATE TABLE t USING jdbc OPTIONS (password\n'hush', a 1)"}
	assert.Equal(t, "******, a 1)", source.HidePosition(types.Position{Line: 2, Column: 1, Text: "'hush', a 1)"}).Text)
}
