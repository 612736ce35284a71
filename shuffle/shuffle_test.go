package shuffle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// The expected ranges are those of Spark 4.1.2.
func TestCoalesceAsSparkDoes(t *testing.T) {
	spans := func(edges ...int) (list []physical.Span) {
		for i := 1; i < len(edges); i++ {
			list = append(list, physical.Span{From: edges[i-1], To: edges[i]})
		}
		return list
	}
	assert.Equal(t, spans(0, 2, 3, 5, 7), shuffle.Coalesce([]int64{60, 5, 70, 30, 30, 60, 5}, 64, 10))
	assert.Equal(t, spans(0, 1, 3), shuffle.Coalesce([]int64{70, 5, 62}, 64, 10))
	assert.Equal(t, spans(0, 3), shuffle.Coalesce([]int64{0, 0, 0}, 64, 10))
}

func TestTargetSizeLiesBetweenItsSettings(t *testing.T) {
	s, err := conf.Settings{}.With(conf.AdvisoryPartitionSize.Name, "64")
	require.NoError(t, err)
	s, err = s.With(conf.MinPartitionSize.Name, "10")
	require.NoError(t, err)
	assert.EqualValues(t, 10, shuffle.TargetSize(8, 2, s))
	assert.EqualValues(t, 25, shuffle.TargetSize(100, 4, s))
	assert.EqualValues(t, 64, shuffle.TargetSize(1000, 4, s))
}
