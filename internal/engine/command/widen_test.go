package command_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
)

const (
	narrowRows = `SELECT int(id) id, named_struct('a', id) s, array(named_struct('a', id)) list, int(id) p FROM range(3)`
	narrow     = "struct<id:int,s:struct<a:bigint>,list:array<struct<a:bigint>>,p:int>"
	wide       = "struct<id:int,s:struct<a:bigint,b:string>,list:array<struct<a:bigint,b:int>>,extra:double,p:int>"
)

func evolve(target, extra string) string {
	return "MERGE WITH SCHEMA EVOLUTION INTO " + target + ` t USING (
		SELECT id, named_struct('a', 7L, 'b', 'new') s, array(named_struct('a', 7L, 'b', 8)) list, ` + extra + ` extra, id p
		FROM VALUES 2, 3 AS v(id)
	) n ON t.id = n.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`
}

var wideRows = []string{
	`0|{"a":0,"b":null}|[{"a":0,"b":null}]|NULL|0`, `1|{"a":1,"b":null}|[{"a":1,"b":null}]|NULL|1`,
	`2|{"a":7,"b":"new"}|[{"a":7,"b":8}]|0.5|2`, `3|{"a":7,"b":"new"}|[{"a":7,"b":8}]|0.5|3`,
}

func TestAMergeGivesATableNewColumnsAndFields(t *testing.T) {
	eachPlace(t, func(t *testing.T, s *enginetest.Session, at place) {
		s.Do("CREATE TABLE t" + at.using + "PARTITIONED BY (p) AS " + narrowRows)
		earlier, err := s.SQL(t.Context(), "SELECT s, p FROM t WHERE id = 2", engine.Args{})
		require.NoError(t, err)
		s.Refuse(evolve("t", "1 / (id - 3)"), "DIVIDE_BY_ZERO")
		assert.Equal(t, narrow, s.Schema("FROM t"))

		s.Do(evolve("t", "0.5D"))
		if at.settings != nil {
			s = enginetest.Start(t, at.settings...)
		}
		assert.Equal(t, wide, s.Schema("FROM t"))
		s.Want("FROM t ORDER BY id", wideRows...)
		require.NoError(t, earlier.Run(t.Context(), func(b *vector.Batch) error {
			assert.Equal(t, []string{`{"a":7}|2`}, tabletest.Print(b, conf.Settings{}))
			return nil
		}))
		s.Do("INSERT INTO t SELECT * FROM t WHERE id = 3", "UPDATE t SET s.b = 'b', extra = 1 WHERE id = 0")
		s.Want("SELECT s.b, extra FROM t WHERE id IN (0, 3) ORDER BY id", "b|1.0", "new|0.5", "new|0.5")
	})
}

func TestAMergeGivesAFolderNewColumnsAndFields(t *testing.T) {
	s, dir := enginetest.Start(t), storagetest.New(t, t.TempDir()).Path("t").String()
	s.Do("CREATE TABLE t USING parquet PARTITIONED BY (p) LOCATION '" + dir + "' AS " + narrowRows)
	folder := "parquet.`" + dir + "`"
	s.Do(evolve(folder, "0.5D"))
	assert.Equal(t, wide, s.Schema("FROM "+folder))
	s.Want("FROM "+folder+" ORDER BY id", wideRows...)
}

func TestAMergeWhoseCommitFailsAddsNoColumn(t *testing.T) {
	disk := storagetest.New(t, t.TempDir())
	warehouse := conf.WarehouseDir.Name + "=" + disk.Path("warehouse").String()
	s := enginetest.Start(t, warehouse)
	for name, location := range map[string]string{"inside": "", "outside": "LOCATION '" + disk.Path("t").String() + "'"} {
		s.Do("CREATE TABLE " + name + " USING parquet PARTITIONED BY (p) " + location + " AS " + narrowRows)
		rows := s.Do("FROM " + name)
		disk.SetHook(func(c storagetest.Call) error {
			if c.Method == "Rename" && path.Base(c.Name) == "_gosql_commit" {
				return storagetest.ErrInjected
			}
			return nil
		})
		_, err := s.Try(evolve(name, "0.5D"))
		require.ErrorIs(t, err, storagetest.ErrInjected)
		disk.SetHook(nil)
		s.Want("FROM "+name, rows...)
		enginetest.Start(t, warehouse).Want("FROM "+name, rows...)
	}
}
