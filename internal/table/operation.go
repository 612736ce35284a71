package table

import (
	"encoding/json"
	"strings"
)

// Operation describes a commit, for a table that keeps a history. It has Delta Lake's names, such as MERGE,
// predicate and numTargetRowsUpdated. The table adds the figures that it knows itself, such as those of files.
type Operation struct {
	Name       string
	Parameters map[string]string
	Metrics    map[string]int64
}

// Parameter returns the JSON in which an operation records texts, or lists, maps or structs of them.
// It leaves < and > as they are, since people read them.
func Parameter[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Such values do not fail.
	return strings.TrimSpace(text.String())
}
