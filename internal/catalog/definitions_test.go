package catalog

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryVersionOfDefinitionsKeepsItsEntries(t *testing.T) {
	const names = 60
	random := rand.New(rand.NewPCG(1, 0))
	versions, wanted := []*definitions[int]{nil}, []map[string]*int{{}}
	for i := range 500 {
		name, definition := strconv.Itoa(random.IntN(names)), &i
		if random.IntN(3) == 0 {
			definition = nil
		}
		want := maps.Clone(wanted[i])
		put(want, name, definition)
		versions, wanted = append(versions, versions[i].with(name, definition)), append(wanted, want)
	}
	for i, version := range versions {
		require.Equal(t, wanted[i], version.all())
		for n := range names {
			require.Equal(t, wanted[i][strconv.Itoa(n)], version.get(strconv.Itoa(n)))
		}
	}
}
