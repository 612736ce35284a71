package cluster_test

import (
	"context"
	"iter"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
)

// closedPort returns an address on which nothing listens any more.
func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func TestUnreachableServerIsNamed(t *testing.T) {
	address := closedPort(t)
	err := query(start(t, "sc://"+address+"/;token=SECRET"), "SELECT 1").Err()
	assert.Equal(t, "CONNECT.SERVER_UNREACHABLE", classOf(err))
	require.ErrorContains(t, err, address)
	assert.NotContains(t, err.Error(), "SECRET")
}

func TestBuilderKeepsTokensOutOfErrors(t *testing.T) {
	master := "sc://" + closedPort(t) + "/;token=SECRET"
	s, err := session.Builder().Master(master).GetOrCreate()
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Stop()) }()
	_, err = session.Builder().Master(master + "2").GetOrCreate()
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "SECRET")
	_, err = session.Builder().Master(strings.ToUpper(master)).Create()
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "SECRET")
}

// There is no server, so each is refused before anything is sent.
func TestWhatCannotTravelIsNamed(t *testing.T) {
	ctx, s, local := t.Context(), start(t, "sc://"+closedPort(t)), start(t, "local[1]")
	df := s.Range(3)
	run := func(df frame) error {
		_, err := df.Collect(ctx)
		return err
	}
	merge := func(m dataframe.MergeWriter) error {
		_, err := m.WhenMatched().Delete().Merge(ctx)
		return err
	}
	startStream := func(w dataframe.StreamWriter) error {
		_, err := w.Start(ctx)
		return err
	}
	ignore := func(context.Context, frame, int64) error { return nil }
	mysql := s.NewSession()
	require.NoError(t, mysql.Conf().Set("gosql.sql.dialect", "mysql"))
	for call, err := range map[string]error{
		"Map":              run(dataframe.Map(df, func(n int64) int64 { return n }).Describe()),
		"Filter":           dataframe.Filter(df, func(int64) bool { return true }).Write().Parquet(ctx, "out"),
		"ForeachPartition": dataframe.ForeachPartition(ctx, df, func(context.Context, iter.Seq2[int64, error]) error { return nil }),
		"a Go iterator":    run(session.FromSeq(s, slices.Values([]int{1}))),
		"ForeachBatch":     startStream(s.ReadStream().Text("in").WriteStream().ForeachBatch(ignore)),
		"a channel":        startStream(source.Channel(s, make(chan int)).WriteStream().Format("noop")),
		"Read().File":      run(s.Read().File("a.csv")),
		"upsert":           df.Write().Option("Upsert", true).JDBC(ctx, "jdbc:mysql://h/d", "t"),
		"BucketBy":         df.Write().BucketBy(2, "id").SaveAsTable(ctx, "t"),
		"TargetAs":         merge(df.MergeInto("t", "true").TargetAs("u")),
		"subquery":         merge(df.MergeInto("t", df.Exists())),
		"MySQL dialect":    query(mysql, "SELECT 1").Err(),
		"WithinGroup":      run(df.Agg(f.Call("mode").WithinGroup("id"))),
		"Explain":          df.Explain(ctx, dataframe.Analyze()),
		"own Session":      df.Union(local.Range(1)).Err(),
		"cluster.Into":     local.Range(1).Union(df).Err(),
	} {
		assert.Equal(t, "UNSUPPORTED_FEATURE.ON_CLUSTER", classOf(err), call)
		assert.ErrorContains(t, err, call)
	}
}
