package storagesuite

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

// orderVariable holds, as JSON, the order for a process that acts as a writer.
const orderVariable = "GOSQL_TEST_WRITER"

// order is what a writer's process does. In the statements, $ stands for the folder.
type order struct {
	Folder               string
	Settings, Statements []string
	// DieAt, for local files, is the number of the storage's call at which the process kills itself.
	DieAt int
}

// actAsWriter carries out the process's order, and reports whether it has one.
func actAsWriter(t *testing.T) bool {
	text, ok := os.LookupEnv(orderVariable)
	if !ok {
		return false
	}
	var o order
	require.NoError(t, json.Unmarshal([]byte(text), &o))
	if o.DieAt > 0 {
		self, err := os.FindProcess(os.Getpid())
		require.NoError(t, err)
		files := storagetest.New(t, o.Folder)
		files.SetHook(storagetest.RunAt(o.DieAt, func() { _ = self.Kill(); select {} }))
		o.Folder = strings.TrimSuffix(files.Path("").String(), "/")
	}
	s := enginetest.Start(t, o.Settings...)
	for _, statement := range o.Statements {
		s.Do(strings.ReplaceAll(statement, "$", o.Folder))
	}
	return true
}

// runWriter starts a process for an order, and kills it at a step: a message to the server, or a call of
// the local storage. It reports whether the process got to its end first.
func (p *place) runWriter(topTest string, o order, step int) (finished bool) {
	ctx, kill := context.WithCancel(p.Context())
	defer kill()
	var sent atomic.Int64
	p.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
		if !c.ToServer || sent.Add(1) < int64(step) {
			return networktest.Pass
		}
		kill()
		return networktest.Stall
	})
	defer p.proxy.SetRule(nil)
	defer p.proxy.CutAll()
	if !p.top.IsRemote() {
		o.DieAt = step
	}
	text, err := json.Marshal(o)
	require.NoError(p, err)
	writer := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+topTest+"$")
	writer.Env = append(os.Environ(), orderVariable+"="+string(text))
	output, err := writer.CombinedOutput()
	require.NotContains(p, string(output), "FAIL", "step %d", step)
	return err == nil
}

func killAtEachStep(p *place, topTest, format string) {
	create := fmt.Sprintf("CREATE TABLE t (n INT, k INT) USING %s PARTITIONED BY (k) LOCATION '$/t'", format)
	s := p.session(impatient)
	s.Do(p.sql("%s", create), "INSERT INTO t "+generation(0))
	o := order{Folder: p.URL, Settings: p.settings(impatient), Statements: []string{create, "INSERT OVERWRITE t " + generation(1)}}
	const old, fresh = "6|0|0", "6|1|1"
	outcomes := map[string]int{}
	for step := 1; ; step++ {
		require.Less(p, step, 1000, "the writer never gets to its end")
		finished := p.runWriter(topTest, o, step)
		got := s.Do(p.sql("SELECT count(*), min(n), max(n) FROM '$/t'"))[0]
		if finished {
			require.Equal(p, fresh, got)
			break
		}
		require.Contains(p, []string{old, fresh}, got, "step %d", step)
		outcomes[got]++

		s.Do("INSERT OVERWRITE t " + generation(0))
		s.Want("SELECT count(*), min(n), max(n) FROM t", old)
		if format != "delta" { // A Delta table leaves its tidying to VACUUM.
			require.Len(p, p.tree(p.top), 4, "three files and the marker are left after step %d", step)
			require.Empty(p, p.pending(), "step %d", step)
		}
	}
	p.Logf("killed at %d steps before the commit, and at %d after it", outcomes[old], outcomes[fresh])
	assert.Greater(p, outcomes[old], 3)
}
