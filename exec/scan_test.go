package exec_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/physical"
)

// manySplits is a snapshot of so many splits, each of which calls open when its turn comes.
type manySplits struct {
	table.Snapshot
	count int
	open  func() error
}

func (m *manySplits) Scan(context.Context, table.Request) (table.Scan, error) {
	return table.Scan{Splits: slices.Repeat([]table.Split{m}, m.count)}, nil
}

func (m *manySplits) Open(context.Context) (format.Reader, error) { return nil, m.open() }

func TestWaitingSplitsAreChargedUntilTheirStageEnds(t *testing.T) {
	const count, leastBytes = 200_000, 500
	for _, limit := range []int64{roomy, 1 << 20} {
		job, opened := newJob(t, 1, limit), errors.New("opened")
		var used int64
		snapshot := &manySplits{count: count, open: func() error {
			used = job.pool.Used()
			return opened
		}}
		_, err := job.Run(t.Context(), &physical.Stage{Body: physical.NewNode(&physical.Scan{Snapshot: snapshot}, nil)}, nil)
		require.ErrorIs(t, err, opened, "a small limit refuses no scan for its splits")
		assert.GreaterOrEqual(t, used, min(count*leastBytes, limit))
		assert.Zero(t, job.pool.Used())
	}
}
