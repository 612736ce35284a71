package peers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

func TestSparkAndGosqlRefuseEachOthersCheckpoints(t *testing.T) {
	spark := startSpark(t)
	spark.language = "checkpoint"
	streamOn := func(checkpoint string) error {
		rate := (*session.Session)(enginetest.Start(t).Engine).ReadStream().Format("rate").Load()
		query, err := rate.WriteStream().Format("noop").Trigger(streaming.AvailableNow()).
			Option("checkpointLocation", checkpoint).Start(t.Context())
		if err != nil {
			return err
		}
		return query.AwaitTermination(t.Context())
	}

	theirs := t.TempDir()
	spark.Do(theirs)
	assert.ErrorContains(t, streamOn(theirs), "is a checkpoint of Spark")

	ours := t.TempDir()
	require.NoError(t, streamOn(ours))
	before := storagetest.Tree(t, ours)
	_, err := spark.Try(ours)
	assert.ErrorContains(t, err, "'gosql'")
	assert.Subset(t, storagetest.Tree(t, ours), before)
	assert.NoError(t, streamOn(ours))
}
