package storagesuite_test

import (
	"path/filepath"
	"testing"

	"github.com/gosql-engine/gosql/connectors/internal/storagesuite"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

func TestLocalFiles(t *testing.T) {
	storagesuite.Run(t, func(t *testing.T, _ *networktest.Proxy) storagesuite.Folder {
		return storagesuite.Folder{URL: filepath.ToSlash(filepath.Join(t.TempDir(), "new"))}
	})
}
