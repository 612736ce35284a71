package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
)

func TestLongChainsOfCallsRunOrAreRefused(t *testing.T) {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	defer func() { assert.NoError(t, spark.Stop()) }()
	one, id := spark.Range(1), f.Col("id")
	repeat := func(n int, step func(dataframe.DataFrame) dataframe.DataFrame) dataframe.DataFrame {
		df := one
		for range n {
			df = step(df)
		}
		return df
	}
	increment := func(df dataframe.DataFrame) dataframe.DataFrame { return df.WithColumn("id", id.Add(1)) }
	union := func(df dataframe.DataFrame) dataframe.DataFrame { return df.Union(one) }

	values, err := dataframe.Collect[int64](t.Context(), repeat(2000, increment))
	require.NoError(t, err)
	assert.Equal(t, []int64{2000}, values)
	n, err := repeat(2000, union).Count(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2001, n)

	deep, doubled := id, id
	for range 25_000 {
		deep = deep.Add(1)
	}
	for range 60 {
		doubled = doubled.Add(doubled)
	}
	for _, df := range []dataframe.DataFrame{
		repeat(25_000, increment), one.Select(deep), one.Select(doubled),
		repeat(60, func(df dataframe.DataFrame) dataframe.DataFrame { return df.Union(df) }), //nolint:gocritic // The receiver is the parameter.
	} {
		_, err := df.Count(t.Context())
		assert.ErrorContains(t, err, "TOO_COMPLEX")
	}
}
