package checkpoint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// shape is the stored form of a [Query].
type shape struct {
	Sources []string `json:"sources"`
	Stores  []layout `json:"stores,omitempty"`
}

// layout is the stored form of a store's layout, with the names of the types.
type layout struct {
	Meaning string   `json:"meaning"`
	Keys    []string `json:"keys,omitempty"`
	Values  []string `json:"values,omitempty"`
}

func shapeOf(query Query) shape {
	s := shape{Sources: query.Sources}
	for _, store := range query.Stores {
		given := store.Layout()
		var names []string
		for _, column := range given.Columns {
			names = append(names, asInJSON(column.String()))
		}
		s.Stores = append(s.Stores, layout{asInJSON(given.Meaning), names[:given.Keys], names[given.Keys:]})
	}
	return s
}

// asInJSON returns what comes back from JSON for a text that need not be UTF-8.
func asInJSON(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// checkFits refuses a query that cannot go on from the offsets and the state of this one.
func (s shape) checkFits(now shape, folder storage.Path) error {
	const change = "the query does not fit the checkpoint %s: %s; undo the change, or give a new checkpointLocation"
	if !slices.Equal(s.Sources, now.Sources) {
		return types.Errorf("STATE_STORE_INVALID_CONFIG_AFTER_RESTART",
			change, folder, contrast("its sources", s.Sources, now.Sources))
	}
	if before, after := s.meanings(), now.meanings(); !slices.Equal(before, after) {
		before, after = withoutEqualEnds(before, after)
		return types.Errorf("STREAMING_STATEFUL_OPERATOR_NOT_MATCH_IN_STATE_METADATA",
			change, folder, contrast("the parts of its state that differ", before, after))
	}
	for i, before := range s.Stores {
		after := now.Stores[i]
		if !slices.Equal(before.Keys, after.Keys) {
			return types.Errorf("STATE_STORE_KEY_SCHEMA_NOT_COMPATIBLE",
				change, folder, contrast(fmt.Sprintf("the keys of %q", before.Meaning), before.Keys, after.Keys))
		}
		if !slices.Equal(before.Values, after.Values) {
			return types.Errorf("STATE_STORE_VALUE_SCHEMA_NOT_COMPATIBLE",
				change, folder, contrast(fmt.Sprintf("the values of %q", before.Meaning), before.Values, after.Values))
		}
	}
	return nil
}

func (s shape) meanings() (all []string) {
	for _, store := range s.Stores {
		all = append(all, fmt.Sprintf("%q", store.Meaning))
	}
	return all
}

func withoutEqualEnds(a, b []string) (_, _ []string) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

func contrast(what string, before, after []string) string {
	return fmt.Sprintf("%s were [%s], and are now [%s]", what, strings.Join(before, ", "), strings.Join(after, ", "))
}
