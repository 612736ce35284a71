package storagetest

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// Tree returns the names of all that lies below a local folder, in order, with a slash after each folder.
func Tree(t testing.TB, folder string) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			names = append(names, name+"/")
		default:
			names = append(names, name)
		}
		return err
	}))
	return names
}
