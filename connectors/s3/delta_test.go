package s3_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The script prints the table that it is given, and then appends to it.
const deltalakeScript = `
import os, sys, deltalake, pyarrow
rows = deltalake.DeltaTable(sys.argv[1]).to_pyarrow_table().sort_by("n").to_pylist()
print(*(f"{row['n']}|{row['k']}" for row in rows), sep="\n", flush=True)
more = pyarrow.table({"n": pyarrow.array([3, 4], pyarrow.int32()), "k": ["a +%订单", "c/d"]})
deltalake.write_deltalake(sys.argv[1], more, mode="append")
os._exit(0)
`

func TestADeltaTableIsSharedWithDeltalake(t *testing.T) {
	p, python := newPlace(t), os.Getenv("GOSQL_TEST_DELTALAKE")
	if python == "" {
		t.Skip("GOSQL_TEST_DELTALAKE names no Python with the package deltalake")
	}
	s := p.session()
	s.Do(p.sql("CREATE TABLE t (n INT, k STRING) USING delta PARTITIONED BY (k) LOCATION '$'"),
		"INSERT INTO t VALUES (0, 'b'), (1, 'a +%订单'), (2, 'b')", "DELETE FROM t WHERE n = 0")

	peer := exec.CommandContext(t.Context(), python, "-c", deltalakeScript, p.url)
	peer.Env = append(os.Environ(), "AWS_ENDPOINT_URL="+p.server.String(), "AWS_ALLOW_HTTP=true", "AWS_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID="+ownerKey, "AWS_SECRET_ACCESS_KEY="+ownerSecret, "AWS_METADATA_ENDPOINT="+deadEndpoint, "PYTHONUTF8=1")
	peer.Stderr = t.Output()
	seen, err := peer.Output()
	require.NoError(t, err)
	assert.Equal(t, "1|a +%订单\n2|b\n", string(seen))

	s.Do("INSERT INTO t VALUES (5, 'c/d')")
	s.Want("SELECT * FROM t ORDER BY n", "1|a +%订单", "2|b", "3|a +%订单", "4|c/d", "5|c/d")
}
