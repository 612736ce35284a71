package folder_test

import (
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql-engine/gosql/internal/table/folder"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type options = map[string]string

func open(t *testing.T, path string, o options) (*folder.Table, error) {
	return folder.Open(t.Context(), table.Spec{Format: "text", Paths: []string{path}, Options: o}, conf.Settings{})
}

func rows(t *testing.T, table table.Table, ranges ...format.Range) string {
	request := tabletest.Everything(table)
	request.Ranges = ranges
	got, err := tabletest.Rows(t.Context(), table, request)
	require.NoError(t, err)
	return strings.Join(got, " ")
}

func read(t *testing.T, path string, o options) string {
	table, err := open(t, path, o)
	require.NoError(t, err)
	return rows(t, table)
}

func TestPathsAndGlobs(t *testing.T) {
	root := tabletest.Folder(t, options{
		"a.txt": "a", "b.txt": "b", "c.log": "c", "[x].txt": "x", "sub/d.txt": "d", "_SUCCESS": "no", ".a.crc": "no", "_temporary/e.txt": "no",
	})
	assert.Equal(t, "x a b c", read(t, root, nil))
	assert.Equal(t, "x a b d", read(t, root, options{"recursiveFileLookup": "true", "pathGlobFilter": "*.{txt,csv}"}))
	assert.Equal(t, "a c d", read(t, root+"/{a*,{c.lo?,sub}}", nil))
	assert.Equal(t, "b", read(t, root+"/[!a].txt", nil))
	assert.Equal(t, "x", read(t, root+"/[x].txt", nil), "a name that exists is not a glob")
	assert.Equal(t, "a", read(t, "file:///"+strings.TrimPrefix(filepath.ToSlash(root), "/")+"/a.txt", nil))

	for _, missing := range []string{"z.txt", "z*"} {
		_, err := open(t, filepath.Join(root, missing), nil)
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.ErrorContains(t, err, "[PATH_NOT_FOUND] "+filepath.Join(root, missing))
	}
	_, err := open(t, "s3a://bucket/a", nil)
	assert.ErrorContains(t, err, "s3a:// paths need a connector")
}

func TestFilesLeftOutAreWarnedOf(t *testing.T) {
	root := tabletest.Folder(t, options{"k=1/a": "a", "stray": "b"})
	var log strings.Builder
	spec := table.Spec{Format: "text", Paths: []string{root}, Logger: slog.New(slog.NewTextHandler(&log, nil))}
	table, err := folder.Open(t.Context(), spec, conf.Settings{})
	require.NoError(t, err)
	assert.Equal(t, "a|1", rows(t, table))
	assert.Contains(t, log.String(), "stray")
}

func TestPartitions(t *testing.T) {
	root := tabletest.Folder(t, options{
		"y=1/r=a%2Fb/f": "p", "y=1/r=100%/f": "q", "y=2/r=__HIVE_DEFAULT_PARTITION__/f": "r", "y=10/r=c/f": "s",
	})
	table, err := open(t, root, nil)
	require.NoError(t, err)
	assert.Equal(t, "struct<value:string,y:int,r:string>", table.Schema().String())
	assert.Equal(t, "q|1|100% p|1|a/b s|10|c r|2|NULL", rows(t, table))
	assert.Equal(t, "s|10|c r|2|NULL", rows(t, table, format.Range{Column: 1, Min: vector.Of[int32](types.IntegerType, 2)}))
	assert.Equal(t, "q|1|100% p|1|a/b", rows(t, table, format.Range{Column: 2, Max: vector.OfStrings(types.StringType, "b")}))
	assert.Equal(t, "s|c", read(t, root+"/y=10", nil))
	assert.Equal(t, "s|10|c", read(t, root+"/*/r=c", options{"basePath": root}))
	metadata := tabletest.Everything(table)
	metadata.Columns = []int{len(table.Schema())}
	described, err := tabletest.Rows(t.Context(), table, metadata)
	require.NoError(t, err)
	assert.Contains(t, described[1], `/y=1/r=a%252Fb/f","file_name":"f","file_size":1,`)

	require.NoError(t, os.Rename(filepath.Join(root, "y=2"), filepath.Join(root, "y=3")))
	assert.Contains(t, rows(t, table), "r|3|NULL", "the files are listed for each scan")
	require.NoError(t, os.Rename(filepath.Join(root, "y=3"), filepath.Join(root, "y=x")))
	_, err = tabletest.Splits(t, table, tabletest.Everything(table))
	assert.ErrorContains(t, err, "[INVALID_PARTITION_VALUE]")
	require.NoError(t, os.Rename(filepath.Join(root, "y=x"), filepath.Join(root, "z=1")))
	_, err = open(t, root, nil)
	assert.ErrorContains(t, err, "[CONFLICTING_PARTITION_COLUMN_NAMES]")
}

func TestPartitionTypes(t *testing.T) {
	for values, want := range map[string]string{
		"01,-2": "int", "1,3000000000": "bigint", "1,1.5": "double", "3000000000,1.5": "string",
		"1,123456789012345678901": "decimal(21,0)", "2024-02-29": "date", "2023-02-29": "string", "2024-01-01,1": "string",
		"2024-01-01,2024-01-01 10%3A00%3A00": "timestamp", "true": "string", "__HIVE_DEFAULT_PARTITION__,7": "int",
	} {
		contents := options{}
		for value := range strings.SplitSeq(values, ",") {
			contents["k="+value+"/f"] = "x"
		}
		table, err := open(t, tabletest.Folder(t, contents), nil)
		require.NoError(t, err)
		assert.Equal(t, want, table.Schema()[1].Type.String(), values)
	}
}

func TestManyFoldersKeepTheirOrder(t *testing.T) {
	files, want := options{"p=07/_hidden/x": "no"}, []string{}
	for p := range 40 {
		for q := range 2 {
			files[fmt.Sprintf("p=%02d/q=w%d/x", p, q)] = "row"
			want = append(want, fmt.Sprintf("row|%d|w%d", p, q))
		}
	}
	assert.Equal(t, strings.Join(want, " "), read(t, tabletest.Folder(t, files), nil))
}
