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
	"The folder below which every file that a query names must lie. It also bars SET of the limits, "+
		"and network sources outside gosql.files.allowedUrls. Empty for none.",
	func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		if info, err := os.Stat(text); err != nil || !info.IsDir() {
			return "", errors.Join(errors.New("it takes a folder that exists"), err)
		}
		return filepath.Abs(text)
	})

// AllowedURLs matters only with [FilesRoot].
var AllowedURLs = declare("gosql.files.allowedUrls", "",
	"The URLs, with commas between, at and below which a session with gosql.files.root may still read and write.",
	parseURLPrefixes)

// CheckChangeBySQL returns an error if the key is one that gosql.files.root keeps from SET and RESET.
func (s Settings) CheckChangeBySQL(key string) error {
	isLimit := key == LocalDir.Name || strings.HasPrefix(key, "gosql.") && !strings.HasPrefix(key, "gosql.sql.")
	// An endpoint would lead an allowed URL to another server. Spark takes Hadoop's settings without the prefix too.
	if FilesRoot.Get(s) != "" && (isLimit || isRoute(key)) {
		return types.Errorf("CANNOT_MODIFY_CONFIG", "SQL cannot change %s in a session with %s", key, FilesRoot.Name)
	}
	return nil
}
