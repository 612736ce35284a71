package local

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
)

// Precious returns why no write may empty a folder, or "" if there is no such reason. Links cannot disguise it.
func Precious(folder storage.Path) string {
	disk, ok := folder.Storage.(Disk)
	if !ok {
		return ""
	}
	target, err := os.Stat(folder.String())
	if err != nil {
		return ""
	}
	if working, err := os.Getwd(); err == nil && holds(target, working) {
		return "it is the working folder, or holds that"
	}
	if disk.root != "" && holds(target, disk.root) {
		return "it is " + conf.FilesRoot.Name + ", where relative paths start"
	}
	if home, err := os.UserHomeDir(); err == nil && holds(target, home) {
		return "it is the home folder, or holds that"
	}
	return ""
}

// holds reports whether a folder is the one at path, or lies above it.
func holds(folder fs.FileInfo, path string) bool {
	path, err := filepath.EvalSymlinks(path)
	for below := ""; err == nil && path != below; path, below = filepath.Dir(path), path {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

// Real returns the one name of a place that may have several: a local path with its links followed as far as they
// lead, and any other in its canonical spelling.
func Real(path storage.Path) storage.Path {
	disk, ok := path.Storage.(Disk)
	if !ok {
		return path.Canonical()
	}
	followed, err := filepath.EvalSymlinks(path.String())
	if err != nil && !path.IsTop() {
		return Real(path.Parent()).Join(path.Base())
	}
	if err != nil || filepath.VolumeName(followed) != disk.volume {
		return path
	}
	return storage.Path{Storage: disk, Name: filepath.ToSlash(followed[len(disk.volume):])}
}
