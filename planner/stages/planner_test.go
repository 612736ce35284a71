package stages_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/stages"
	"github.com/gosql-engine/gosql/shuffle"
	"github.com/gosql-engine/gosql/types"
)

// Nothing runs in these tests. They tell the planner what each stage wrote, and know a stage by the name of its column.

const (
	small = 1 << 10 // bytes that are broadcast
	large = 1 << 40 // and bytes that are not

	notAdaptive = "spark.sql.adaptive.enabled=false"
)

func source(name string) *physical.Node {
	columns := []*expr.Column{expr.NewColumn(name, types.LongType, false)}
	return physical.NewNode(&physical.Range{Step: 1, Count: 1000, Partitions: 4}, columns)
}

func distinct(input *physical.Node) *physical.Node {
	return input.Then(&physical.Aggregate{Keys: expr.Keep(input.Columns...)})
}

// join returns an inner join that outputs the probe side's column. The build side is estimated at so many bytes.
func join(probe, build *physical.Node, bytes float64) *physical.Node {
	op := &physical.Join{Name: "Inner", Pairs: true, NullSafe: []bool{false}}
	op.Sides[physical.Probe] = physical.JoinInput{Keys: expr.List(probe.Columns), Bytes: large}
	op.Sides[physical.Build] = physical.JoinInput{Keys: expr.List(build.Columns), Bytes: bytes}
	return physical.NewNode(op, probe.Columns, probe, build)
}

func union(inputs ...*physical.Node) *physical.Node {
	return physical.NewNode(&physical.Union{}, inputs[0].Columns, inputs...)
}

// driver stands in for a job.
type driver struct {
	*stages.Planner
	t      *testing.T
	byName map[string]*physical.Stage // the last that was handed out
}

func drive(t *testing.T, root *physical.Node, workers int, settings ...string) driver {
	t.Helper()
	id := -1
	o := stages.Options{Workers: workers, Memory: 1 << 30, NextID: func() int {
		id++
		return id
	}}
	for _, setting := range append([]string{"spark.sql.shuffle.partitions=4"}, settings...) {
		key, value, _ := strings.Cut(setting, "=")
		var err error
		o.Settings, err = o.Settings.With(key, value)
		require.NoError(t, err)
	}
	return driver{stages.NewPlanner(root, o), t, map[string]*physical.Stage{}}
}

// expect checks which stages are ready, each written as "hash a", "broadcast a" or "result".
func (d driver) expect(want ...string) {
	d.t.Helper()
	var ready []string
	for _, s := range d.Ready() {
		name := "result"
		if s.Exchange != nil {
			name = strings.Fields(s.Exchange.String())[1] + " " + s.Body.Columns[0].Name
		}
		ready = append(ready, name)
		d.byName[name] = s
	}
	require.Equal(d.t, want, ready)
}

// finish reports that a stage wrote partitions of the given sizes.
func (d driver) finish(name string, sizes ...int64) {
	written := shuffle.Written{Sizes: sizes, TaskSizes: func(p int) []int64 { return []int64{sizes[p] / 2, sizes[p] / 2} }}
	written.Rows = written.Bytes() / 8
	d.Finish(d.byName[name], written)
}

func (d driver) resultJoin() *physical.Join { return d.byName["result"].Body.Op.(*physical.Join) }

func TestIndependentStagesStartTogetherAndTheResultWaitsForAll(t *testing.T) {
	d := drive(t, join(join(source("facts"), source("a"), small), source("b"), small), 2)
	d.expect("broadcast b", "broadcast a")
	d.expect()
	d.finish("broadcast b", small)
	d.expect()
	d.finish("broadcast a", small)
	d.expect("result")
	assert.Len(t, d.byName["result"].Reads(), 2)
}

func TestAStageWaitsForItsOwnInputsOnly(t *testing.T) {
	d := drive(t, union(distinct(join(source("facts"), source("a"), small)), distinct(source("b"))), 2)
	d.expect("broadcast a", "hash b")
	d.finish("broadcast a", small)
	d.expect("hash facts")
}

func TestWorkersAndMemoryBoundTheStagesThatStartEarly(t *testing.T) {
	plan := func() *physical.Node {
		return union(distinct(source("a")), distinct(source("b")), distinct(source("c")), distinct(source("d")))
	}
	drive(t, plan(), 1).expect("hash a")

	d := drive(t, plan(), 2)
	d.expect("hash a", "hash b", "hash c")
	d.finish("hash a", 8, 8, 8, 8)
	d.expect("hash d")

	d = drive(t, plan(), 2)
	d.expect("hash a", "hash b", "hash c")
	d.finish("hash a", 1<<28, 8, 8, 8)
	d.expect()
	d.finish("hash b", 8, 8, 8, 8)
	d.finish("hash c", 8, 8, 8, 8)
	d.expect("hash d")
}

func TestAScanWaitsForTheKeysThatFilterIt(t *testing.T) {
	filter := &physical.KeyFilter{}
	scan := source("a")
	scan.Op = &physical.Scan{Filters: []physical.ScanFilter{{Source: filter}}}
	root := join(join(source("facts"), scan, small), source("b"), small)
	root.Op.(*physical.Join).Filters = []*physical.KeyFilter{filter}
	d := drive(t, root, 2)
	d.expect("broadcast b")
	d.finish("broadcast b", small)
	d.expect("broadcast a")
}

func TestABuildSideThatProvesSmallSparesTheOtherShuffle(t *testing.T) {
	d := drive(t, join(source("facts"), source("a"), large), 2)
	d.expect("hash a")
	d.finish("hash a", 8, 8, 8, 8)
	d.expect("broadcast a")
	d.finish("broadcast a", 32)
	d.expect("result")
	assert.True(t, d.resultJoin().Broadcast)

	drive(t, join(source("facts"), source("a"), large), 2, notAdaptive).expect("hash a", "hash facts")
}

func TestABroadcastThatDoesNotFitBecomesAShuffle(t *testing.T) {
	d := drive(t, join(source("facts"), source("a"), small), 2, notAdaptive)
	d.expect("broadcast a")
	broadcast := d.byName["broadcast a"]
	d.Finish(broadcast, shuffle.Written{Rows: 1, Sizes: []int64{small}, TooLarge: true})
	d.expect("hash a", "hash facts")
	d.finish("hash a", 8, 8, 8, 8)
	d.finish("hash facts", 8, 8, 8, 8)
	d.expect("result")
	assert.False(t, d.resultJoin().Broadcast)
	assert.True(t, broadcast.Exchange.Join.Broadcast, "a stage that has been handed out does not change")
	assert.Equal(t, physical.Broadcast, broadcast.Exchange.To.Scheme)
}

func TestAnEmptyInputPrunesTheStagesThatItMakesNeedless(t *testing.T) {
	d := drive(t, join(distinct(join(source("facts"), source("a"), small)), source("b"), small), 2)
	d.expect("broadcast b", "broadcast a")
	require.True(t, d.Needs(d.byName["broadcast a"]))
	d.finish("broadcast b", 0)
	assert.False(t, d.Needs(d.byName["broadcast a"]))
	d.expect("result")
	assert.IsType(t, &physical.Values{}, d.byName["result"].Body.Op)
}

func TestExchangesThatAreSharedMakeOneStage(t *testing.T) {
	shared := &physical.Shared{}
	reader := func() *physical.Node {
		x := &physical.Exchange{To: physical.Partitioning{Scheme: physical.AsIs, Count: 1}, Asked: true, Shared: shared}
		shared.Readers = append(shared.Readers, x)
		return source("a").Then(x)
	}
	d := drive(t, union(reader(), reader()), 2)
	d.expect("shared a")
	d.finish("shared a", small)
	d.expect("result")
	reads := d.byName["result"].Reads()
	require.Len(t, reads, 2)
	assert.Equal(t, reads[0].Stage, reads[1].Stage)
}

func TestAJoinsPartitionsAreMergedAndCutAlike(t *testing.T) {
	d := drive(t, join(source("facts"), source("a"), large), 2, "spark.sql.autoBroadcastJoinThreshold=-1")
	d.expect("hash a")
	d.finish("hash a", 8, 8, 8, 8)
	d.expect("hash facts")
	d.finish("hash facts", 8, 8, 8, 1<<30)
	d.expect("result")
	reads := d.byName["result"].Reads()
	merged, skewed := physical.Span{To: 3}, physical.Span{From: 3, To: 4}
	assert.Equal(t, []physical.Span{merged, skewed, skewed}, reads[0].Spans)
	pieces := []physical.Span{{From: 3, To: 4, EndTask: 1}, {From: 3, To: 4, FirstTask: 1, EndTask: 2}}
	assert.Equal(t, append([]physical.Span{merged}, pieces...), reads[1].Spans)
}

func TestAllListsEachStageAfterThoseThatItReads(t *testing.T) {
	all := drive(t, distinct(join(distinct(source("facts")), source("a"), large)), 2).All()
	require.Len(t, all, 3)
	for i, s := range all {
		assert.Equal(t, i, s.ID)
		assert.Equal(t, i == len(all)-1, s.Exchange == nil)
		for _, read := range s.Reads() {
			assert.Less(t, read.Stage, i)
		}
	}
}
