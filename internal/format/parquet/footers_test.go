package parquet

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	_ "github.com/gosql-engine/gosql/internal/storage/local" // serves plain paths
)

func TestFootersKeepToTheirShare(t *testing.T) {
	content := written(t, 1)
	var files []format.File
	for _, name := range []string{"a", "b", "c"} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, content, 0o600))
		at, err := storage.Resolve(path, conf.Settings{})
		require.NoError(t, err)
		info, err := at.Stat(t.Context())
		require.NoError(t, err)
		files = append(files, format.NewFile(at, info))
	}
	source, err := format.NewSource(nil, conf.Settings{}, nil)
	require.NoError(t, err)
	opened, err := New(source)
	require.NoError(t, err)
	p := opened.(*parquetFormat)
	schema, err := p.Infer(t.Context(), files[:1])
	require.NoError(t, err)
	one := p.footers.size
	p.footers.most = one

	var splits []format.Split
	for _, file := range files {
		more, err := p.Splits(t.Context(), schema, file, format.Request{Columns: []int{0}, BatchSize: 100})
		require.NoError(t, err)
		splits = append(splits, more...)
	}
	assert.Len(t, p.footers.kept, 1)
	require.Len(t, splits, 6)
	for _, split := range splits {
		reader, err := split.Open(t.Context())
		require.NoError(t, err)
		rows, err := reader.Next()
		require.NoError(t, err)
		v, err := reader.Column(0, nil)
		require.NoError(t, err)
		assert.Equal(t, []int{9, 9}, []int{rows, v.Len})
		require.NoError(t, reader.Close())
	}

	p.footers = footers{most: one / 8}
	_, err = p.Infer(t.Context(), files)
	assert.ErrorContains(t, err, "[UNABLE_TO_ACQUIRE_MEMORY]")
}

func TestAnotherFieldInThePlaceOfTheBloomFiltersLengthIsSkipped(t *testing.T) {
	const field15 = 15 << 4
	for want, metadata := range map[int32][]byte{
		21: {field15 | wireI32, 42, 0},
		0:  {field15 | wireList, 1<<4 | wireStruct, 0, 0},
	} {
		var c chunk
		in := newThrift(metadata)
		c.parseMetadata(&in)
		assert.NoError(t, in.err)
		assert.Equal(t, want, c.bloomBytes)
	}
}
