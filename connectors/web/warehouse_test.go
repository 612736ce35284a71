package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

func TestAStoredTableKeepsItsLoginAndQueryAndShowsNoSecret(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.URL.RawQuery != "v=1&sig=hunter3" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = w.Write([]byte("n\n7\n"))
	})
	folder := "spark.sql.warehouse.dir=" + t.TempDir()
	location := "http://me:hunter2@" + s.host() + "/n.csv?v=1&sig=hunter3"
	enginetest.Start(t, folder).Do("CREATE TABLE t USING csv OPTIONS (header true) LOCATION '" + location + "'")

	later := enginetest.Start(t, folder)
	later.Want("SELECT n FROM t", "7")
	for _, statement := range []string{
		"SHOW CREATE TABLE t", "DESCRIBE EXTENDED t", "DESCRIBE DETAIL t", "SHOW TABLE EXTENDED LIKE 't'",
	} {
		shown := strings.Join(later.Do(statement), "\n")
		assert.Contains(t, shown, s.host()+"/n.csv", statement)
		assert.NotContains(t, shown, "hunter", statement)
	}
}

func TestARemoteWarehouseIsRefusedWithoutARequest(t *testing.T) {
	s := serve(t, http.NotFound)
	_, err := warehouse.Open(t.Context(), s.URL+"/warehouse", nil, nil)
	assert.ErrorContains(t, err, "a warehouse must be a local folder")
	assert.Empty(t, s.targets())
}
