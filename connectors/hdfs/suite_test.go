package hdfs_test

import (
	"testing"

	"github.com/gosql-engine/gosql/connectors/internal/storagesuite"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

func TestStorageSuite(t *testing.T) {
	address := nameNode(t)
	storagesuite.Run(t, func(t *testing.T, proxy *networktest.Proxy) storagesuite.Folder {
		if proxy != nil {
			return storagesuite.Folder{URL: freshURL(behind(t, proxy, address))}
		}
		return storagesuite.Folder{URL: freshURL(address)}
	})
}
