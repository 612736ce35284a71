package conf

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// FilesRoot is an absolute path, or empty.
var FilesRoot = declare("gosql.files.root", "",
	"The folder below which every file that a query names must lie. It also bars network sources, and SET of the limits. Empty for none.",
	func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		if info, err := os.Stat(text); err != nil || !info.IsDir() {
			return "", errors.Join(errors.New("it takes a folder that exists"), err)
		}
		return filepath.Abs(text)
	})

// CheckChangeBySQL returns an error if the key is one that gosql.files.root keeps from SET and RESET.
func (s Settings) CheckChangeBySQL(key string) error {
	if FilesRoot.Get(s) != "" && (key == LocalDir.Name || strings.HasPrefix(key, "gosql.") && !strings.HasPrefix(key, "gosql.sql.")) {
		return types.Errorf("CANNOT_MODIFY_CONFIG", "SQL cannot change %s in a session with %s", key, FilesRoot.Name)
	}
	return nil
}
