package parallel_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/parallel"
)

func TestOverlapWaitsForManyAtOnceAndStopsAtAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now() // The clock is the test's own.
		assert.NoError(t, parallel.Overlap(t.Context(), 3*parallel.MostRequests, func(context.Context, int) error {
			time.Sleep(time.Second)
			return nil
		}))
		assert.Equal(t, 3*time.Second, time.Since(start))

		failure := errors.New("refused")
		assert.Equal(t, failure, parallel.Overlap(t.Context(), 1000, func(ctx context.Context, i int) error {
			assert.Less(t, i, parallel.MostRequests)
			if i == 5 {
				return failure
			}
			<-ctx.Done()
			return ctx.Err()
		}))
	})
}
