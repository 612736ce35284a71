package hbase

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// About 13 MB of rows, whose cells lie in two families, and a summary that tells if one is lost, doubled or torn.
const (
	manyMapping = "k INT :key, a STRING f:a, b INT g:b"
	manyRows    = "SELECT int(id) AS k, rpad(id, 1000, '.') AS a, int(-id) AS b FROM range(12000)"
	manySummary = "SELECT count(*), count(DISTINCT k), count_if(a = rpad(k, 1000, '.') AND b = -k) FROM t"
	manyAnswer  = "12000|12000|12000"
)

// later returns a call of the peer that any goroutine may make.
func (f *fixture) later(command string, lines ...string) func() {
	return func() {
		_, err := f.tryPeer(command, lines...)
		assert.NoError(f.t, err)
	}
}

// during runs a statement, and holds its connections for an event once 2 MB have gone one way.
func during(t *testing.T, proxy *networktest.Proxy, toServer bool, event, statement func()) {
	var happened atomic.Bool
	proxy.SetRule(after(2<<20, toServer, func() { event(); happened.Store(true) }, networktest.Pass))
	statement()
	require.True(t, happened.Load())
}

func TestScansSurviveTheirRegions(t *testing.T) {
	f := connect(t).create(manyMapping)
	f.Do("INSERT INTO t " + manyRows)
	proxy := proxied(t)
	outwaitTheLease := func() { time.Sleep(3 * time.Second) }
	for _, event := range []func(){f.later("move"), outwaitTheLease, f.later("split", "int=7000")} {
		during(t, proxy, false, event, func() { f.Want(manySummary, manyAnswer) })
	}
}

func TestScansSurviveAMerge(t *testing.T) {
	f := connect(t).create(manyMapping, "split int=4000", "split int=8000")
	f.Do("INSERT INTO t " + manyRows)
	during(t, proxied(t), false, f.later("merge"), func() { f.Want(manySummary, manyAnswer) })
}

func TestPutsSurviveTheirRegions(t *testing.T) {
	for _, event := range [][]string{{"move"}, {"split", "int=7000"}, {"merge"}} {
		t.Run(event[0], func(t *testing.T) {
			f := connect(t).create(manyMapping, "split int=1000")
			during(t, proxied(t), true, f.later(event[0], event[1:]...), func() { f.Do("INSERT INTO t " + manyRows) })
			require.Len(t, f.peer("dump", "int f:a string g:b int"), 12000)
			f.Want(manySummary, manyAnswer)
		})
	}
}

func TestPutsWaitForABusyRegion(t *testing.T) {
	f := connect(t).create(manyMapping, "MEMSTORE_FLUSHSIZE 65536", "hbase.hregion.memstore.block.multiplier 1")
	var wasBusy atomic.Bool
	proxied(t).SetRule(func(c networktest.Chunk) networktest.Action {
		if bytes.Contains(c.Data, []byte("RegionTooBusyException")) {
			wasBusy.Store(true)
		}
		return networktest.Pass
	})
	f.Do("INSERT INTO t " + manyRows)
	require.True(t, wasBusy.Load())
	f.Want(manySummary, manyAnswer)
}

func TestCutConnections(t *testing.T) {
	f := connect(t).create(manyMapping, "split int=3000")
	proxy := proxied(t)
	proxy.SetRule(networktest.Every(5_000_000, networktest.Cut))
	f.Do("INSERT INTO t " + manyRows)
	proxy.SetRule(networktest.Every(2_500_000, networktest.Cut))
	f.Want(manySummary, manyAnswer)
}

func TestServersThatGoDownAreWaitedFor(t *testing.T) {
	f := connect(t).create(manyMapping)
	proxy, nobody := proxied(t), closedPort(t)
	var isDown atomic.Bool
	through := dial
	dial = func(p network.Policy, ctx context.Context, kind, address string) (net.Conn, error) {
		if isDown.Load() && address != f.quorum {
			return p.Dial(ctx, kind, nobody)
		}
		return through(p, ctx, kind, address)
	}
	restart := func() {
		isDown.Store(true)
		proxy.CutAll()
		time.AfterFunc(2*time.Second, func() { isDown.Store(false) })
	}
	during(t, proxy, true, restart, func() { f.Do("INSERT INTO t " + manyRows) })
	during(t, proxy, false, restart, func() { f.Want(manySummary, manyAnswer) })

	isDown.Store(true)
	f.Refuse(manySummary, "gave up after 4 tries", "region server", "refused")
}

func TestAStalledConnectionIsReplaced(t *testing.T) {
	f := connect(t, "gosql.network.timeout=2s").create(manyMapping)
	proxy := proxied(t)
	proxy.SetRule(networktest.Every(10_000_000, networktest.Stall))
	f.Do("INSERT INTO t " + manyRows)
	f.Want(manySummary, manyAnswer)
}

// The scan takes over 3 s, in which the server would never fill an answer. Its heartbeats also fall within rows.
func TestHeartbeatsKeepASlowScanAlive(t *testing.T) {
	f := connect(t, "gosql.network.timeout=2s").create(manyMapping, "coprocessor SlowScans")
	f.Do("INSERT INTO t " + manyRows + " LIMIT 250")
	f.Want(manySummary, "250|250|250")
}

func TestAFailedWriteSaysWhatMayBeStored(t *testing.T) {
	f := connect(t).create(manyMapping)
	proxy := proxied(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	proxy.SetRule(after(7<<20, true, cancel, networktest.Stall))
	err := f.save(ctx, manyRows, table.Append)
	require.ErrorIs(t, err, context.Canceled)
	proxy.SetRule(nil)

	counts := regexp.MustCompile(`of its 12000 rows, (\d+) are stored, (\d+) may be, and (\d+) are not`).FindStringSubmatch(err.Error())
	require.NotNil(t, counts, err)
	stored, _ := strconv.Atoi(counts[1])
	unsure, _ := strconv.Atoi(counts[2])
	require.Positive(t, stored)
	require.Equal(t, strconv.Itoa(12000-stored-unsure), counts[3])
	f.Want(fmt.Sprintf("SELECT count_if(k < %d), count_if(k >= %d) FROM t", stored, stored+unsure), counts[1]+"|0")

	f.Refuse("INSERT INTO t VALUES (1, repeat('a', 11000000), 1)", "exceeds limit", "0 are stored, 1 may be")
}

// The first batch stalls, so the error tells how many rows it has. All 100,000 would take over 25 MB to send.
func TestASmallMemoryLimitMakesBatchesSmall(t *testing.T) {
	f := connect(t, "gosql.memory.limit=32m").create("k INT :key, a BOOLEAN f:a")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	proxied(t).SetRule(after(50_000, true, cancel, networktest.Stall))
	err := f.save(ctx, "SELECT int(id) AS k, true AS a FROM range(100000)", table.Append)
	require.Regexp(t, `of its 100000 rows, 0 are stored, 1?\d{4} may be`, err)
}

func TestASilentClusterIsGivenUp(t *testing.T) {
	f := connect(t).create(manyMapping)
	f.Do("INSERT INTO t "+manyRows, "SET gosql.network.timeout=1s", "CREATE OR REPLACE TABLE t "+f.using(manyMapping))
	proxy := proxied(t)
	proxy.SetRule(after(2<<20, false, func() {}, networktest.Stall))
	f.Refuse(manySummary, "cannot read the HBase table "+f.name, "gave up", "timeout")
	proxy.SetRule(after(2<<20, true, func() {}, networktest.Stall))
	f.Refuse("INSERT INTO t "+manyRows, "gave up", "0 are stored")
}

func TestCancellingEndsAWait(t *testing.T) {
	f := connect(t, "gosql.network.timeout=1h").create(manyMapping)
	f.Do("INSERT INTO t " + manyRows)
	proxy := proxied(t)
	for _, passed := range []int{1, 300, 2 << 20} { // in ZooKeeper, hbase:meta and the table
		ctx, cancel := context.WithCancel(t.Context())
		proxy.SetRule(after(passed, false, func() { time.AfterFunc(50*time.Millisecond, cancel) }, networktest.Stall))
		frame, err := f.SQL(ctx, manySummary, engine.Args{})
		if err == nil {
			err = frame.Run(ctx, func(*vector.Batch) error { return nil })
		}
		require.ErrorIs(t, err, context.Canceled)
	}
}
