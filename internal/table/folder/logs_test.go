package folder_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

func TestATableWithALogOfItsOwnIsRefused(t *testing.T) {
	s := enginetest.Start(t)
	for kind, c := range map[string]struct{ log, data, advice string }{
		"Delta Lake": {"_delta_log/00000000000000000000.json", "k=1", "name it as delta.`"},
		"Hudi":       {".hoodie/hoodie.properties", "k=1", "not supported"},
		"Iceberg":    {"metadata/00001-a.metadata.json", "data/k=1", "not supported"},
	} {
		top := filepath.ToSlash(tabletest.Folder(t, options{"t/" + c.log: "log", "t/" + c.data + "/part-0.txt": "a"}))
		before, data := tree(t, top), top+"/t/"+c.data
		for _, path := range []string{top + "/t", top + "/t/*", data, data + "/*.txt", top} {
			s.Refuse("FROM text.`"+path+"`", kind, c.advice)
			if kind != "Delta Lake" || path != top+"/t" { // That one is read as what it is.
				s.Refuse("FROM '"+path+"'", kind)
			}
		}
		for _, path := range []string{top + "/t", data, data + "/j=2"} {
			s.Refuse("INSERT OVERWRITE DIRECTORY '"+path+"' USING text SELECT 'b'", kind, "cannot be written")
		}
		assert.Equal(t, before, tree(t, top))
		s.Want("FROM text.`"+data+"/part-0.txt`", "a")
		s.Want("FROM text.`"+filepath.ToSlash(filepath.Dir(top+"/t/"+c.log))+"`", "log")
	}
}

func TestATableThatGainsALogIsRefusedFromThenOn(t *testing.T) {
	root := tabletest.Folder(t, options{"a.txt": "a", "metadata/about.json": "{}", "other/_delta_log/0.json": "", "other/b.txt": "b"})
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t USING text LOCATION '" + filepath.ToSlash(root) + "'")
	s.Want("FROM t", "a")
	require.NoError(t, os.Mkdir(filepath.Join(root, "_delta_log"), 0o750))
	s.Refuse("FROM t", "Delta Lake")
	s.Refuse("INSERT INTO t VALUES ('c')", "Delta Lake")
}

// logged returns a file of a stream's log, as Spark writes it, for a folder that has been moved since.
func logged(names ...string) string {
	text := "v1"
	for _, name := range names {
		text += "\n" + `{"path":"file:///old/place/` + name + `","size":1,"isDir":false,"modificationTime":1,` +
			`"blockReplication":1,"blockSize":33554432,"action":"add"}`
	}
	return text
}

func TestAStreamsLogSaysWhichFilesCount(t *testing.T) {
	files := options{
		"k=a b/part-1": "1", "k=a%2Fb/part-1": "2", "k=c/part-2": "3", "k=c/part-1": "failed", "k=d/part-3": "not committed",
		"_spark_metadata/0":         logged("k=gone/part-0"),
		"_spark_metadata/1.compact": logged("k=a%20b/part-1", "k=a%252Fb/part-1"),
		"_spark_metadata/2":         logged("k=c/part-2"),
		"_spark_metadata/3":         logged(),
		"_spark_metadata/.4.x.tmp":  logged("k=d/part-3"),
	}
	s, root := enginetest.Start(t), filepath.ToSlash(tabletest.Folder(t, files))
	s.Do("CREATE TABLE t USING text LOCATION '" + root + "'")
	s.Want("FROM t", "1|a b", "2|a/b", "3|c")
	s.Refuse("INSERT INTO t VALUES ('4', 'c')", "output of a stream")
	s.Refuse("INSERT OVERWRITE DIRECTORY '"+root+"/k=c' USING text SELECT '4'", "output of a stream")

	for want, damage := range map[string]options{
		"lacks batch 4":                  {"_spark_metadata/5": logged()},
		"k=e/part-4, which is not there": {"_spark_metadata/4": logged("k=e/part-4")},
		"only version v1":                {"_spark_metadata/4": "v2"},
	} {
		maps.Copy(damage, files)
		s.Refuse("FROM text.`"+filepath.ToSlash(tabletest.Folder(t, damage))+"`", want)
	}
}
