package fileset

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

func TestAFilesURLIsEscapedAsSparkDoes(t *testing.T) {
	const name, inSpark = "数 据+%!'(a),;=@&$~#^é\u3000x.txt", "数%20据+%25!'(a),;=@&$~%23%5Eé%E3%80%80x.txt"
	assert.Equal(t, "file:/data/"+inSpark, URL(format.File{Path: "/data/" + name}))
	remote := storagetest.NewObjectStore(t, t.TempDir(), storagetest.StoreOptions{})
	assert.Equal(t, remote.Path("").String()+inSpark, URL(format.NewFile(remote.Path(name), storage.Info{})))
}
