package delta_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// The page's statements run in order. The comments after one are its rows.
func TestTheManualsTasksWorkAsWritten(t *testing.T) {
	page, err := os.ReadFile("../../../docs/changing-rows.md")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	s := enginetest.Start(t)
	statement := regexp.MustCompile(`(?s)(.*?);\n((?:-- [^\n]*\n)*)`)
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for _, step := range statement.FindAllStringSubmatch(block[1], -1) {
			rows := s.Do(step[1])
			if step[2] != "" {
				assert.Equal(t, step[2], "-- "+strings.Join(rows, "\n-- ")+"\n", step[1])
			}
		}
	}
	// Compression leaves the start of each address as it is, since nothing before it is alike.
	var everything []byte
	require.NoError(t, fs.WalkDir(os.DirFS("lake"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile("lake/" + path)
		everything = append(everything, content...)
		return err
	}))
	assert.Contains(t, string(everything), "ann@")
	assert.NotContains(t, string(everything), "bob@")
}
