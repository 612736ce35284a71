package folder_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// tree returns the path of everything below a folder.
func tree(t *testing.T, root string) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

func overwrite(path string) string {
	return "INSERT OVERWRITE DIRECTORY '" + filepath.ToSlash(path) + "' USING csv SELECT 'new'"
}

func TestAnOverwriteReplacesWhatAWriteCouldHaveLeft(t *testing.T) {
	root := tabletest.Folder(t, options{
		"part-00000-x.snappy.parquet": "", ".part-00000-x.snappy.parquet.crc": "", "_SUCCESS": "", "._SUCCESS.crc": "",
		"_common_metadata": "", "_committed_12": "", "january.csv": "", "february.CSV.gz": "", "k=1/j=2/a.csv": "", "k=1/_SUCCESS": "",
	})
	s := enginetest.Start(t)
	s.Do(overwrite(root))
	assert.Regexp(t, `^_SUCCESS part-00000-\w+\.csv$`, strings.Join(tree(t, root), " "))
}

func TestAnOverwriteRefusesAnythingElseAndDeletesNothing(t *testing.T) {
	s := enginetest.Start(t)
	for foreign, named := range map[string]string{
		".env": ".env", ".git/HEAD": ".git", "input.json": "input.json", "notes": "notes", ".secret.csv": ".secret.csv",
		"archive/old.csv": "archive", "part-time/a.csv": "part-time", "k=1/README.md": "k=1/README.md", "_temporary/0/a": "_temporary",
	} {
		root := tabletest.Folder(t, options{"part-0.csv": "old", "k=1/part-0.csv": "old", foreign: "precious"})
		before := tree(t, root)
		s.Refuse(overwrite(root), "UNSUPPORTED_OVERWRITE", " "+named+",")
		assert.Equal(t, before, tree(t, root))
	}
}

func TestAnOverwriteOfPartitionsLooksOnlyAtThose(t *testing.T) {
	root := tabletest.Folder(t, options{
		"_README": "", "k=a/part-0.csv": "1", "k=b<c/part-0.csv": "2", "k=d/part-0.csv": "3", "k=d/_notes": "",
	})
	s := enginetest.Start(t, "spark.sql.sources.partitionOverwriteMode=dynamic")
	s.Do("CREATE TABLE t (n INT, k STRING) USING csv PARTITIONED BY (k) LOCATION '"+filepath.ToSlash(root)+"'",
		"INSERT OVERWRITE t PARTITION (k = 'a') VALUES (10)",
		"INSERT OVERWRITE t VALUES (20, 'b<c')") // Spark does not escape that folder's name, and we do.
	s.Refuse("INSERT OVERWRITE t VALUES (100, 'a'), (300, 'd')", "k=d/_notes")
	s.Want("SELECT * FROM t ORDER BY k", "10|a", "20|b<c", "3|d")
}

func TestPreciousFoldersAreNeverOverwritten(t *testing.T) {
	top := tabletest.Folder(t, options{"k=1/k=2/input.csv": "1", "home/data.csv": "1", "root/data.csv": "1"})
	t.Chdir(filepath.Join(top, "k=1", "k=2"))
	t.Setenv("HOME", filepath.Join(top, "home"))
	t.Setenv("USERPROFILE", filepath.Join(top, "home"))
	before := tree(t, top)
	s := enginetest.Start(t)
	s.Refuse(overwrite("."), "working folder")
	s.Refuse(overwrite(".."), "working folder")
	s.Refuse(overwrite("../../home"), "home folder")
	enginetest.Start(t, "gosql.files.root="+filepath.Join(top, "root")).Refuse(overwrite("."), "gosql.files.root")
	assert.Equal(t, before, tree(t, top))

	link := filepath.Join(t.TempDir(), "link")
	if os.Symlink(filepath.Join(top, "home"), link) == nil {
		s.Refuse(overwrite(link), "home folder")
	}
}

func TestAWarehouseIsWrittenOnlyThroughItsTables(t *testing.T) {
	warehouse := t.TempDir()
	own := enginetest.Start(t, "spark.sql.warehouse.dir="+warehouse)
	own.Refuse("INSERT OVERWRITE DIRECTORY '"+filepath.ToSlash(warehouse)+"' USING json SELECT 1 AS n", "warehouse")
	own.Do("CREATE TABLE t AS SELECT 1 AS n")
	tables, err := filepath.Glob(filepath.Join(warehouse, "tables", "*"))
	require.NoError(t, err)
	for _, s := range []*enginetest.Session{own, enginetest.Start(t)} {
		for _, path := range []string{warehouse, filepath.Dir(tables[0]), tables[0], filepath.Join(tables[0], "k=1")} {
			s.Refuse(overwrite(path), "belongs to the warehouse")
		}
	}
	own.Do(overwrite(filepath.Join(warehouse, "exports")))
	own.Want("SELECT * FROM t", "1")
}

func TestAFolderThatIsRewrittenFromItselfLosesNoColumn(t *testing.T) {
	for _, c := range []struct{ format, early, late, lost string }{
		{"parquet", "1 AS fare", "2 AS fare, 3 AS tip", "`tip`"},
		{"parquet", "array(struct(1 AS fare)) AS legs", "array(struct(2 AS fare, 3 AS tip)) AS legs", "tip`"},
		{"csv", "1000", "2, 3", "`_c1`"}, // The larger file gives the columns.
	} {
		s, root := enginetest.Start(t), filepath.ToSlash(t.TempDir())
		for name, columns := range map[string]string{"2024-01": c.early, "2024-02": c.late} {
			one := t.TempDir()
			s.Do("INSERT OVERWRITE DIRECTORY '" + filepath.ToSlash(one) + "' USING " + c.format + " SELECT " + columns)
			require.NoError(t, os.Rename(filepath.Join(one, tree(t, one)[1]), filepath.Join(root, name+"."+c.format)))
		}
		before := tree(t, root)
		s.Do("CREATE TABLE e USING "+c.format+" LOCATION '"+root+"'", "CACHE LAZY TABLE kept AS FROM e")
		s.Refuse("INSERT OVERWRITE e SELECT * FROM e", "2024-02."+c.format, c.lost)
		s.Refuse("INSERT OVERWRITE e SELECT * FROM kept", c.lost)
		s.Refuse("INSERT OVERWRITE DIRECTORY '"+root+"' USING "+c.format+" FROM "+c.format+".`"+root+"/*`", c.lost)
		assert.Equal(t, before, tree(t, root))

		if c.format == "parquet" {
			s.Do("CREATE TABLE merged USING parquet OPTIONS (mergeSchema true) LOCATION '" + root + "'")
			rows := s.Do("FROM merged")
			s.Want("INSERT OVERWRITE merged SELECT * FROM merged")
			s.Want("FROM parquet.`"+root+"`", rows...)
		}
	}
}
