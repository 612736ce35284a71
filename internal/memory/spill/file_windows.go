package spill

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// An open file cannot lose its name here, but the system deletes this one with its last handle.
func createNameless(dir string) (*os.File, error) {
	name := filepath.Join(dir, "gosql-spill-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
