package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/types"
)

// match returns the path if it exists, and otherwise what it matches as a glob.
func match(disk sandbox.Root, path string) ([]string, error) {
	_, err := disk.Stat(path)
	if err == nil {
		return []string{path}, nil
	}
	var matches []string
	if strings.ContainsAny(path, "*?[{") {
		patterns, err := expandBraces(path)
		if err != nil {
			return nil, err
		}
		for _, pattern := range patterns {
			more, err := disk.Glob(pattern)
			if errors.Is(err, fs.ErrPermission) {
				return nil, err
			} else if err != nil {
				return nil, badGlob(path)
			}
			matches = append(matches, slices.DeleteFunc(more, func(m string) bool { return inHiddenFolder(m, pattern) })...)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, Failed(path, err)
	}
	if matches == nil {
		return nil, types.Errorf("PATH_NOT_FOUND", "%s: %w", path, fs.ErrNotExist)
	}
	slices.Sort(matches)
	return slices.DeleteFunc(slices.Compact(matches), func(m string) bool { return hidden(filepath.Base(m)) }), nil
}

const maxAlternatives = 10000

// expandBraces turns a glob as Hadoop writes it into patterns for [filepath.Match]: a{b,c} gives ab and ac.
func expandBraces(glob string) ([]string, error) {
	var done []string
	for todo := []string{strings.ReplaceAll(glob, "[!", "[^")}; len(todo) > 0; {
		pattern := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		end := strings.IndexByte(pattern, '}')
		start := strings.LastIndexByte(pattern[:max(end, 0)], '{')
		if start < 0 {
			if _, err := filepath.Match(pattern, ""); err != nil {
				return nil, badGlob(glob)
			}
			done = append(done, pattern)
			continue
		}
		for choice := range strings.SplitSeq(pattern[start+1:end], ",") {
			todo = append(todo, pattern[:start]+choice+pattern[end+1:])
		}
		if len(done)+len(todo) > maxAlternatives {
			return nil, types.Errorf("INVALID_OPTIONS", "the glob %s has over %d alternatives", glob, maxAlternatives)
		}
	}
	return done, nil
}

func badGlob(glob string) error {
	return types.Errorf("INVALID_OPTIONS", "%s is not a well-formed glob", glob)
}

// inHiddenFolder reports whether a wildcard led into a hidden folder, such as that of a write's staged files.
func inHiddenFolder(match, pattern string) bool {
	for match != filepath.Dir(match) {
		match, pattern = filepath.Dir(match), filepath.Dir(pattern)
		if name := filepath.Base(match); hidden(name) && !hidden(filepath.Base(pattern)) {
			return true
		}
	}
	return false
}
