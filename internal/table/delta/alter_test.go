package delta_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// The changes that delta-spark makes too are in internal/sqltest, with its answers.

func TestSetNotNullChecksTheRows(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t USING delta AS SELECT 1 a, named_struct('x', int(NULL)) s, array(named_struct('y', 1)) l",
		"ALTER TABLE t ALTER COLUMN a SET NOT NULL")
	s.Refuse("INSERT INTO t (s) VALUES (NULL)", "DELTA_NOT_NULL_CONSTRAINT_VIOLATED")
	s.Refuse("ALTER TABLE t ALTER COLUMN s.x SET NOT NULL", "DELTA_NEW_NOT_NULL_VIOLATION", "1 row")
	s.Refuse("ALTER TABLE t ALTER COLUMN l.element.y SET NOT NULL", "DELTA_NESTED_NOT_NULL_CONSTRAINT")
}

func TestAConstraintMustMeanTheSameToEveryWriter(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t (a INT) USING delta", "DECLARE least = 0", "CREATE TEMPORARY FUNCTION f(x INT) RETURN x > 0")
	for _, check := range []string{"rand() < 2", "a IN (SELECT 1)", "max(a) > 0", "a > least", "f(a)"} {
		s.Refuse("ALTER TABLE t ADD CONSTRAINT c CHECK ("+check+")", "CHECK_CONSTRAINT")
	}
}

func TestANewConstraintConflictsWithRowsThatItHasNotSeen(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t (a INT) USING delta")
	for _, readsRows := range []bool{true, false} {
		a, err := openNamed(t, s, "t").Alter(t.Context())
		require.NoError(t, err)
		a.Operation.Name, a.ReadsRows = "ADD CONSTRAINT", readsRows
		require.NoError(t, a.AddConstraint("c", "a > 0"))
		s.Do("INSERT INTO t VALUES (0)")
		if err := a.Commit(t.Context(), ""); readsRows {
			assert.ErrorContains(t, err, "DELTA_CONCURRENT_APPEND")
		} else {
			assert.NoError(t, err)
		}
	}
}

func TestWhatNamesAColumnFollowsItOrKeepsIt(t *testing.T) {
	root, name := newPlace(t)
	s := enginetest.Start(t)
	s.Do("CREATE TABLE "+name+" (a INT, b INT, c INT, s STRUCT<x: INT>) TBLPROPERTIES (delta.dataSkippingStatsColumns = 'a, b, s.x')",
		"ALTER TABLE "+name+" SET TBLPROPERTIES (delta.columnMapping.mode = 'name')",
		"ALTER TABLE "+name+" RENAME COLUMN s TO `t,u`", "ALTER TABLE "+name+" DROP COLUMN b")
	s.Want("SHOW TBLPROPERTIES "+name+" ('delta.dataSkippingStatsColumns')", "delta.dataSkippingStatsColumns|`a`,`t,u`.`x`")

	const clustered = `{"protocol":{"minReaderVersion":2,"minWriterVersion":7,"writerFeatures":["columnMapping","clustering","domainMetadata"]}}
{"domainMetadata":{"domain":"delta.clustering","configuration":"{\"clusteringColumns\":[[\"c\"]]}","removed":false}}`
	require.NoError(t, os.WriteFile(root+"/_delta_log/00000000000000000004.json", []byte(clustered), 0o600))
	s.Do("ALTER TABLE " + name + " RENAME COLUMN c TO d")
	s.Refuse("ALTER TABLE "+name+" DROP COLUMN d", "DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN", "by d")
	s.Refuse("REPLACE TABLE "+name+" (z INT)", "DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN")
}
