package databasesuite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

// after returns a rule that takes an action on each connection that has carried so many bytes one way.
func after(bytes int64, toServer bool, action networktest.Action) networktest.Rule {
	return func(c networktest.Chunk) networktest.Action {
		if c.ToServer == toServer && c.Offset+int64(len(c.Data)) > bytes {
			return action
		}
		return networktest.Pass
	}
}

// killAt has the proxy pass so many chunks to the server, and then none on any connection, as if the program had died.
// It returns what ends that, and reports whether it came to it.
func (f *fixture) killAt(step int64) (revive func() (wasKilled bool)) {
	var chunks atomic.Int64
	f.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
		if c.ToServer && chunks.Add(1) > step {
			return networktest.Cut
		}
		return networktest.Pass
	})
	return func() bool {
		f.proxy.CutAll()
		f.awaitNoSessions()
		f.proxy.SetRule(nil)
		return chunks.Load() > step
	}
}

func writersKilledAtEachStep(f *fixture) {
	f.restart("gosql.network.timeout=500ms") // which bounds the search for a lost COMMIT
	for _, c := range []struct {
		query   string
		mode    table.SaveMode
		options []string
		written string
	}{
		{"FROM range(3, 5) SELECT *", table.Append, nil, "1,2,3,4"},
		{"FROM range(2, 4) SELECT *", table.Append, []string{"upsert", "true"}, "1,2,3"},
		{"FROM range(3, 5) SELECT *", table.Overwrite, nil, "3,4"},
		{"FROM range(3, 5) SELECT id, 7 AS added", table.Overwrite, nil, "3:7,4:7"},
		{"FROM range(3, 5) SELECT *", table.ErrorIfExists, nil, "3,4"},
	} {
		old := "1,2"
		if c.mode == table.ErrorIfExists {
			old = ""
		}
		rows := func() string {
			if !slices.Contains(strings.Split(f.ask(f.Tables), ","), "t") {
				return ""
			}
			return f.ask("SELECT * FROM t ORDER BY id")
		}
		for step, killed := int64(0), true; killed; step++ {
			if rows() != old {
				f.ask("DROP TABLE IF EXISTS t")
			}
			if rows() != old {
				f.ask("CREATE TABLE t (id BIGINT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)")
			}
			revive := f.killAt(step)
			err := f.save(c.query, c.mode, append(c.options, "batchsize", "1")...)
			killed = revive()
			if err == nil {
				require.Equal(f.t, c.written, rows(), step)
				continue
			}
			require.True(f.t, killed, err)
			require.ErrorContains(f.t, err, "FAILED_JDBC")
			require.Contains(f.t, []string{old, c.written}, rows(), step)
		}
		require.Equal(f.t, "t", f.ask(f.Tables), "the write that succeeds leaves nothing of those that were killed")
	}
}

func readersCutAtEachStep(f *fixture) {
	f.fill("id INT, pad TEXT", 1000, func(i int) string { return fmt.Sprint(i, ", REPEAT('x', 300)") })
	f.view("v", inRanges...)
	failures := 0
	for step, reached := int64(1), true; reached; step++ {
		var chunks atomic.Int64
		f.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
			if !c.ToServer && chunks.Add(1) == step {
				return networktest.Cut
			}
			return networktest.Pass
		})
		rows, err := f.Try("SELECT sum(id), sum(length(pad)) FROM v")
		if reached = chunks.Load() >= step; err == nil {
			require.Equal(f.t, []string{"500500|300000"}, rows, step)
			continue
		}
		require.ErrorContains(f.t, err, "FAILED_JDBC")
		require.ErrorContains(f.t, err, f.Quote("t"))
		failures++
	}
	require.Greater(f.t, failures, 10)
}

func stallsEndTheStatement(f *fixture) {
	f.restart("gosql.network.timeout=200ms")
	f.fill("id INT, pad TEXT", 1000, func(i int) string { return fmt.Sprint(i, ", REPEAT('x', 300)") })
	f.view("v")
	const read, write = "SELECT max(pad) FROM v", "INSERT OVERWRITE v SELECT id, repeat('y', 300) FROM range(1000)"
	stalled := regexp.MustCompile("FAILED_JDBC.*(stalled|stopped answering)")
	for statement, toServer := range map[string]bool{read: false, write: true} {
		f.proxy.SetRule(after(100_000, toServer, networktest.Stall)) // The server still answers on other connections.
		require.Regexp(f.t, stalled, f.Refuse(statement))

		var isDown atomic.Bool
		f.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
			if c.Offset > 100_000 || isDown.Load() {
				isDown.Store(true)
				return networktest.Stall
			}
			return networktest.Pass
		})
		require.Regexp(f.t, stalled, f.Refuse(statement))
		f.proxy.CutAll()
	}
	require.Equal(f.t, "1000:500500", f.ask(sumOfIDs))
}

func longQueriesAreNotCutShort(f *fixture) {
	f.restart("gosql.network.timeout=1s")
	f.ask("CREATE TABLE one (id INT)", "INSERT INTO one VALUES (1)", "CREATE TABLE t (id BIGINT)")
	slow := "SELECT id FROM one WHERE CONCAT(" + fmt.Sprintf(f.Sleep, "id * 3") + ", '') <> 'never'"
	f.view("slow", "dbtable", "", "query", slow)
	f.view("v")
	// The write has rows on their way while it waits for the query.
	f.Do("INSERT INTO v SELECT id FROM range(20000) UNION ALL TABLE slow")
	require.Equal(f.t, "20001:199990001", f.ask(sumOfIDs))
}

func slowLinesLoseNothing(f *fixture) {
	f.proxy.SetRule(networktest.Throttle(1 << 20))
	require.NoError(f.t, f.save("SELECT id, repeat('x', 200) AS pad FROM range(2000)", table.ErrorIfExists))
	f.view("v", inRanges...)
	f.Want("SELECT sum(id), sum(length(pad)) FROM v", "1999000|400000")
}
