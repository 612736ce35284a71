package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func TestAScopeMakesEachThingOnceAndReleasesTheNewestFirst(t *testing.T) {
	type key string
	var scope table.Scope
	var released []string
	var hold func(name string) string
	hold = func(name string) string {
		held, err := table.Share(&scope, key(name), func() (string, error) {
			if name == "outer" {
				hold("inner")
			}
			scope.OnEnd(func() { released = append(released, name) })
			return strings.ToUpper(name), nil
		})
		require.NoError(t, err)
		return held
	}
	assert.Equal(t, []string{"OUTER", "INNER", "OUTER"}, []string{hold("outer"), hold("inner"), hold("outer")})
	assert.Empty(t, released)
	scope.End()
	scope.End()
	assert.Equal(t, []string{"outer", "inner"}, released)
}

func TestAnyValueMakesOneFolderThatReadsBackTheSame(t *testing.T) {
	tabletest.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a%2F=/\\.:<é \x00")), 1, 8, -1)
		key, value := text.Draw(t, "key"), text.Draw(t, "value")
		folder := table.PartitionFolder([]string{key}, []string{value})
		assert.NotRegexp(t, `[/\\:<\x00]|[. ]$`, folder)
		gotKey, gotValue, ok := table.ParseFolder(folder)
		assert.Equal(t, []any{key, value, true}, []any{gotKey, gotValue, ok})
	})
}

func TestARouterSendsEachLiveRowToItsPartition(t *testing.T) {
	schema := types.Schema{{Name: "n", Type: types.LongType}, {Name: "k", Type: types.StringType, Nullable: true}}
	keys := vector.OfStrings(types.StringType, "a", "", "dropped", "a")
	keys.AppendNull()
	batch := &vector.Batch{Cols: []*vector.Vector{vector.Of[int64](types.LongType, 0, 1, 2, 3, 4), keys}, Len: 5}
	batch.Sel = []int32{0, 1, 3, 4}
	var opened, sent []string
	router := table.NewRouter(schema, []int{1}, conf.Settings{}, func(values []string) (string, error) {
		opened = append(opened, values...)
		return values[0], nil
	})
	for range 2 {
		require.NoError(t, router.Route(batch, func(partition string, rows *vector.Batch) error {
			sent = append(sent, fmt.Sprint(partition, tabletest.Print(rows, conf.Settings{})))
			return nil
		}))
	}
	assert.Equal(t, []string{"a", table.NullPartition}, opened)
	once := []string{"a[0|a 3|a]", table.NullPartition + "[1| 4|NULL]"}
	assert.Equal(t, append(once, once...), sent)
}
