package s3_test

import (
	"testing"

	"github.com/gosql-engine/gosql/connectors/internal/storagesuite"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

func TestStorageSuite(t *testing.T) {
	storagesuite.Run(t, func(t *testing.T, proxy *networktest.Proxy) storagesuite.Folder {
		p := newPlace(t)
		if proxy != nil {
			p = p.with("endpoint=http://" + proxy.Forward(t, p.server.Host))
		}
		return storagesuite.Folder{URL: p.url, Settings: p.settings}
	})
}
