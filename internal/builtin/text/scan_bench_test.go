package text

import (
	"strings"
	"testing"
)

// BenchmarkIndex searches prose for a word whose first letter is common, with our loop and with the portable one.
func BenchmarkIndex(b *testing.B) {
	prose := strings.Repeat("the slow ships sail past some steep shores as the sun sets. ", 1000)
	for name, search := range map[string]func(s, part string) int{"ours": index, "portable": strings.Index} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(prose)))
			for b.Loop() {
				search(prose, "special")
			}
		})
	}
}
