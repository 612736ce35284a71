package storagesuite

import (
	"context"
	"io/fs"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/vector"
)

var impatient = conf.NetworkTimeout.Name + "=1s"

func (p *place) needsNetwork() {
	if !p.top.IsRemote() {
		p.Skip("no network lies before this storage")
	}
}

// survive writes and reads a folder and a Delta table under a rule, which it sets anew before each statement.
// A read must succeed. So must a write, unless it says that it failed and leaves the old rows or the new ones.
func (p *place) survive(s *enginetest.Session, rule func() networktest.Rule) {
	const rows = "SELECT id, md5(string(id)) AS s FROM range(30000)"
	const totals = "SELECT count(*), sum(id), count_if(s = md5(string(id))) FROM '$/%s'"
	const before, after = "1|0|0", "30000|449985000|30000"
	for _, format := range []string{"parquet", "json", "delta"} {
		p.proxy.SetRule(nil)
		s.Do(p.sql("CREATE TABLE %s USING %[1]s LOCATION '$/%[1]s' AS SELECT 0L AS id, '' AS s", format))
		p.proxy.SetRule(rule())
		_, err := s.Try("INSERT OVERWRITE " + format + " " + rows)
		if p.proxy.SetRule(nil); err != nil {
			require.True(p, p.top.HasFolders(), "an upload can always be sent again: %v", err)
			require.Contains(p, []string{before, after}, s.Do(p.sql(totals, format))[0], err)
			s.Do("INSERT OVERWRITE " + format + " " + rows)
		}
		p.proxy.SetRule(rule())
		s.Want(p.sql(totals, format), after)
	}
	p.proxy.SetRule(nil)
}

// atChunks returns a rule that acts on the chunks with some numbers, counted both ways from 1.
func atChunks(action networktest.Action, acted *atomic.Int64, numbers ...int64) networktest.Rule {
	var count atomic.Int64
	return func(networktest.Chunk) networktest.Action {
		n := count.Add(1)
		for _, number := range numbers {
			if n == number {
				acted.Add(1)
				return action
			}
		}
		return networktest.Pass
	}
}

func cuts(p *place) {
	p.needsNetwork()
	var acted atomic.Int64
	p.survive(p.session(), func() networktest.Rule { return atChunks(networktest.Cut, &acted, 2, 7, 12, 19, 30, 45, 70) })
	assert.Greater(p, acted.Load(), int64(12))
}

func stalls(p *place) {
	p.needsNetwork()
	var acted, round atomic.Int64
	p.survive(p.session(impatient), func() networktest.Rule { return atChunks(networktest.Stall, &acted, 2+3*round.Add(1)) })
	assert.Greater(p, acted.Load(), int64(3))
}

// A transfer that takes longer than the timeout is not cut short while it moves.
func throttling(p *place) {
	p.needsNetwork()
	data := noise(600 << 10)
	p.proxy.SetRule(networktest.Throttle(400 << 10))
	p.put("slow", string(data))
	assert.Equal(p, string(data), p.content(p.resolve(p.URL+"/slow", impatient)))
	p.survive(p.session(), func() networktest.Rule { return networktest.Throttle(8 << 20) })
}

func aSilentServerIsGivenUp(p *place) {
	p.needsNetwork()
	p.put("t/a.json", `{"n": 1}`)
	s := p.session(impatient)
	p.proxy.SetRule(networktest.Always(networktest.Stall))
	_, err := s.Try(p.sql("SELECT * FROM json.`$/t`"))
	require.Error(p, err)
	assert.NotErrorIs(p, err, fs.ErrNotExist)
	assert.NotContains(p, err.Error(), "PATH_NOT_FOUND")
	assert.Contains(p, err.Error(), p.URL)

	p.proxy.SetRule(nil)
	p.proxy.CutAll()
	s.Want(p.sql("SELECT * FROM json.`$/t`"), "1")
}

func cancellingEndsAWait(p *place) {
	p.needsNetwork()
	p.put("t/a.json", `{"n": 1}`)
	s := p.session(conf.NetworkTimeout.Name + "=1h")
	frame, err := s.SQL(p.Context(), p.sql("SELECT * FROM json.`$/t`"), engine.Args{})
	require.NoError(p, err)
	ctx, cancel := context.WithCancel(p.Context())
	defer cancel()
	p.proxy.SetRule(func(networktest.Chunk) networktest.Action {
		cancel()
		return networktest.Stall
	})
	assert.ErrorIs(p, frame.Run(ctx, func(*vector.Batch) error { return nil }), context.Canceled)
	p.proxy.SetRule(nil)
	p.proxy.CutAll()
}
