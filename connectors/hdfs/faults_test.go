package hdfs_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

// onAnswerTo returns a rule that calls a function in place of passing on the first answer to a name node's method.
func onAnswerTo(method string, act func() networktest.Action) networktest.Rule {
	var connection atomic.Int64
	return func(c networktest.Chunk) networktest.Action {
		if c.ToServer && bytes.Contains(c.Data, []byte(method)) {
			connection.CompareAndSwap(0, int64(c.Connection))
		}
		if !c.ToServer && connection.CompareAndSwap(int64(c.Connection), -1) {
			return act()
		}
		return networktest.Pass
	}
}

// Each step of these calls, to a name node or a data node, loses first its request and then its answer.
func TestAConnectionIsCutAtEachStep(t *testing.T) {
	ctx, proxy := t.Context(), networktest.New(t)
	folder := newFolder(t, behind(t, proxy, nameNode(t)))
	data := noise(70_000)
	for step := int64(1); ; step++ {
		var chunks atomic.Int64
		proxy.SetRule(func(networktest.Chunk) networktest.Action {
			if chunks.Add(1) == step {
				return networktest.Cut
			}
			return networktest.Pass
		})
		first, moved := folder.Join("first"), folder.Join("moved")
		require.NoError(t, first.PutIfAbsent(ctx, data, storage.Usual), step)
		require.NoError(t, first.Rename(ctx, moved), step)
		wantContent(t, moved, data)
		require.NoError(t, moved.Delete(ctx), step)
		require.Empty(t, names(t, folder), step)
		if chunks.Load() < step {
			require.Greater(t, step, int64(40))
			return
		}
	}
}

func TestTransfersGoOnAfterManyCuts(t *testing.T) {
	proxy := networktest.New(t)
	folder := newFolder(t, behind(t, proxy, nameNode(t)))
	data := noise(2*blockSize + 12345)
	w, err := folder.Join("a").Create(t.Context(), storage.Usual)
	require.NoError(t, err)
	for rest := data; len(rest) > 0; proxy.CutAll() {
		n, err := w.Write(rest[:min(len(rest), 300_001)])
		require.NoError(t, err)
		rest = rest[n:]
	}
	require.NoError(t, w.Finish(t.Context()))
	assert.Len(t, strings.Fields(admin(t, "holders", folder.Join("a").Name)), 2, "a cut costs no replica")

	proxy.SetRule(networktest.Every(1500_000, networktest.Cut))
	put(t, folder.Join("b"), data)
	proxy.SetRule(networktest.Every(250_000, networktest.Cut))
	wantContent(t, folder.Join("a"), data)
	wantContent(t, folder.Join("b"), data)
}

func TestAPutThatIsCancelledSaysWhetherItHappened(t *testing.T) {
	proxy := networktest.New(t)
	folder := newFolder(t, behind(t, proxy, nameNode(t)))
	for method, want := range map[string]error{"complete": context.Canceled, "rename2": nil} {
		ctx, cancel := context.WithCancel(t.Context())
		proxy.SetRule(onAnswerTo(method, func() networktest.Action {
			cancel()
			return networktest.Stall
		}))
		assert.ErrorIs(t, folder.Join(method).PutIfAbsent(ctx, []byte("x"), storage.Usual), want)
		cancel()
	}
	assert.Equal(t, []string{"rename2"}, names(t, folder))
}

func TestAStalledWriteEnds(t *testing.T) {
	proxy := networktest.New(t)
	address := behind(t, proxy, nameNode(t))
	for _, timeout := range []string{"500ms", "1h"} {
		ctx, cancel := context.WithCancel(t.Context())
		proxy.SetRule(nil)
		path := newFolder(t, address, "gosql.network.timeout="+timeout).Join("a")
		w, err := path.Create(ctx, storage.Usual)
		require.NoError(t, err)
		require.NoError(t, second(w.Write(noise(100_000))))
		proxy.SetRule(func(networktest.Chunk) networktest.Action {
			if timeout == "1h" {
				cancel()
			}
			return networktest.Stall
		})
		assert.ErrorContains(t, second(w.Write(noise(100_000))), path.String())
		assert.Error(t, w.Abort())
		proxy.SetRule(nil)
		assert.Error(t, w.Finish(t.Context()), "a file that lacks some of its bytes is never finished")
		cancel()
	}
}

func TestReadsDoNotAskTheNameNodeAgain(t *testing.T) {
	ctx, proxy := t.Context(), networktest.New(t)
	path := put(t, newFolder(t, proxy.Forward(t, nameNode(t))).Join("a"), noise(blockSize+1000))
	object, err := path.Open(ctx)
	require.NoError(t, err)
	proxy.SetRule(networktest.Always(networktest.Cut))
	for _, offset := range []int64{0, blockSize + 1, blockSize - 1} {
		assert.NoError(t, second(object.ReadAt(ctx, make([]byte, 100), offset)))
	}
}

func TestADataNodeDies(t *testing.T) {
	ctx, address := t.Context(), nameNode(t)
	data := noise(3*blockSize + 7)
	old := put(t, newFolder(t, address).Join("old"), data)
	object, err := old.Open(ctx)
	require.NoError(t, err)

	// With three replicas, every pipeline has the node in some place.
	folder := newFolder(t, address, "spark.hadoop.dfs.replication=3")
	var writers []storage.Writer
	for i := range 6 {
		w, err := folder.Join(fmt.Sprint(i)).Create(ctx, storage.Usual)
		require.NoError(t, err)
		require.NoError(t, second(w.Write(data[:100_000])))
		writers = append(writers, w)
	}
	admin(t, "stop-data-node", strings.Fields(admin(t, "holders", old.Name))[0])
	defer admin(t, "start-data-node", "")

	got := make([]byte, len(data))
	require.NoError(t, second(object.ReadAt(ctx, got, 0)))
	assert.True(t, bytes.Equal(data, got))
	for i, w := range writers {
		require.NoError(t, second(w.Write(data[100_000:blockSize+9])))
		require.NoError(t, w.Finish(ctx))
		wantContent(t, folder.Join(fmt.Sprint(i)), data[:blockSize+9])
	}
	wantContent(t, put(t, folder.Join("new"), data), data)
}

// configurePair makes the name service "pair" the default one, with its name nodes behind a proxy.
func configurePair(t *testing.T, proxy *networktest.Proxy) {
	solo, nodes := nameNode(t), strings.Fields(admin(t, "pair", ""))
	site := "<configuration>"
	for name, value := range map[string]string{
		"fs.defaultFS":                    "hdfs://pair",
		"dfs.nameservices":                "solo,pair",
		"dfs.namenode.rpc-address.solo":   solo,
		"dfs.ha.namenodes.pair":           "a,b",
		"dfs.namenode.rpc-address.pair.a": proxy.Forward(t, nodes[0]),
		"dfs.namenode.rpc-address.pair.b": proxy.Forward(t, nodes[1]),
	} {
		site += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
	}
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "hdfs-site.xml"), []byte(site+"</configuration>"), 0o600))
	t.Setenv("HADOOP_CONF_DIR", folder)
}

// The name node makes a change, its answer is lost, and the other one has taken over by the next try.
func TestFailoverWithinAStatement(t *testing.T) {
	proxy := networktest.New(t)
	configurePair(t, proxy)
	s, url := enginetest.Start(t), freshURL("")
	s.Do("CREATE TABLE t (id BIGINT) USING delta LOCATION '" + url + "'")
	var failovers atomic.Int64
	failOver := func() networktest.Action {
		admin(t, "fail-over", "0")
		failovers.Add(1)
		return networktest.Cut
	}
	for _, method := range []string{"create", "addBlock", "complete", "rename2"} {
		proxy.SetRule(onAnswerTo(method, failOver))
		s.Do("INSERT INTO t SELECT * FROM range(1000)")
	}
	proxy.SetRule(onAnswerTo("getBlockLocations", failOver))
	s.Want("SELECT count(*), sum(id) FROM t", "4000|1998000")
	assert.EqualValues(t, 5, failovers.Load())

	ctx, folder := t.Context(), resolve(t, url)
	assert.ErrorIs(t, second(resolve(t, "hdfs://solo"+folder.Name).Stat(ctx)), fs.ErrNotExist)
	proxy.SetRule(onAnswerTo("rename2", failOver))
	require.NoError(t, put(t, folder.Join("a"), nil).Rename(ctx, folder.Join("b")))
	proxy.SetRule(onAnswerTo("delete", failOver))
	require.NoError(t, folder.Join("b").Delete(ctx))
}

func TestACallWaitsWhileNoNameNodeIsActive(t *testing.T) {
	configurePair(t, networktest.New(t))
	folder := newFolder(t, "pair", "gosql.network.timeout=1m")
	var done atomic.Bool
	var failover sync.WaitGroup
	defer failover.Wait()
	failover.Go(func() {
		defer done.Store(true)
		admin(t, "fail-over", "9000") // That is longer than a dropped connection is tried again.
	})
	for !done.Load() {
		require.NoError(t, second(folder.Stat(t.Context())))
	}
}

func TestASilentNameNodeBesideAStandbyIsGivenUp(t *testing.T) {
	proxy := networktest.New(t)
	silent, standby := proxy.Forward(t, nameNode(t)), admin(t, "standby", "")
	proxy.SetRule(networktest.Always(networktest.Stall))
	path := resolve(t, "hdfs://half/a", "gosql.network.timeout=1s", "spark.hadoop.dfs.ha.namenodes.half=a,b",
		"spark.hadoop.dfs.namenode.rpc-address.half.a="+silent, "spark.hadoop.dfs.namenode.rpc-address.half.b="+standby)
	_, err := path.Stat(t.Context())
	for _, part := range []string{"hdfs://half/a", "no name node is active", silent, standby + ": it is a standby"} {
		assert.ErrorContains(t, err, part)
	}
}

func TestSafeMode(t *testing.T) {
	configurePair(t, networktest.New(t))
	folder := newFolder(t, "pair")
	put(t, folder.Join("a.json"), []byte(`{"n": 1}`))
	admin(t, "safe-mode", "ENTER")
	defer admin(t, "safe-mode", "LEAVE")
	s := enginetest.Start(t)
	s.Want("SELECT * FROM json.`"+folder.String()+"`", "1")
	t.Log(s.Refuse("CREATE TABLE t USING delta LOCATION '"+folder.String()+"/t' AS SELECT 1 AS n", "safe mode"))
}
