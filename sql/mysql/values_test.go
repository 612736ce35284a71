package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/sql/mysql"
)

// Any text gives rows or an error, and no more rows than it has bytes.
func FuzzValues(f *testing.F) {
	f.Add("INSERT INTO `t` (`a``b`, c) VALUES (-1.5e3, 'it''s\\n'), (_binary 0x41, b'1'), (NULL, x'00')")
	f.Fuzz(func(t *testing.T, statement string) {
		values, err := mysql.OpenValues(statement)
		for rows := 0; err == nil; rows++ {
			require.Less(t, rows, len(statement))
			var row []mysql.Cell
			if row, err = values.Next(); row == nil {
				return
			}
		}
	})
}
