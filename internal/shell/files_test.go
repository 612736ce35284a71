package shell

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	_ "github.com/gosql-engine/gosql/connectors/web"
)

func TestAURLIsAViewNamedAfterItsFile(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(saved(t, "my sales.csv", "n\n7\n")))))
	defer server.Close()
	_, stdout, stderr := call(t, "", "--format=csv", server.URL+"/my%20sales.csv?sig=a.b/c", "-e", "SELECT n FROM my_sales")
	assert.Equal(t, "n\n7\n", stdout+stderr)
	_, _, stderr = call(t, "", server.URL+"/missing.csv?sig=hunter")
	assert.Contains(t, stderr, "PATH_NOT_FOUND")
	assert.NotContains(t, stderr, "hunter")
}
