package folder

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// wildcards are the characters that make a path a glob.
const wildcards = "*?[{"

// IsGlob reports whether a path that does not exist would be taken as a glob.
func IsGlob(path storage.Path) bool { return strings.ContainsAny(path.Name, wildcards) }

// match returns the path if it exists, and otherwise what it matches as a glob, with links followed.
func match(ctx context.Context, glob storage.Path) ([]entry, error) {
	info, err := glob.Stat(ctx)
	switch {
	case err == nil:
		return []entry{{glob, info}}, nil
	case !IsGlob(glob) && !errors.Is(err, fs.ErrNotExist):
		return nil, format.Failed(glob.String(), err)
	}
	var matches []entry
	if IsGlob(glob) {
		if matches, err = matchAll(ctx, glob); err != nil {
			return nil, err
		}
	}
	if matches == nil {
		return nil, types.Errorf("PATH_NOT_FOUND", "%s: %w", glob, fs.ErrNotExist)
	}
	slices.SortFunc(matches, func(a, b entry) int { return strings.Compare(a.path.Name, b.path.Name) })
	matches = slices.CompactFunc(matches, func(a, b entry) bool { return a.path == b.path })
	return slices.DeleteFunc(matches, func(m entry) bool { return hidden(m.path.Base()) }), nil
}

func matchAll(ctx context.Context, glob storage.Path) (matches []entry, err error) {
	patterns, err := expandBraces(glob.Name)
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		top := storage.Path{Storage: glob.Storage, Name: "/"}
		if matches, err = matchBelow(ctx, matches, top, strings.Split(path.Clean(pattern)[1:], "/")); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// matchBelow appends what lies below a path and matches the remaining parts of a pattern.
func matchBelow(ctx context.Context, matches []entry, at storage.Path, parts []string) ([]entry, error) {
	for len(parts) > 0 && !strings.ContainsAny(parts[0], wildcards+`\`) {
		at, parts = at.Join(parts[0]), parts[1:]
	}
	if len(parts) == 0 {
		info, err := at.Lstat(ctx)
		if err != nil {
			return matches, format.Failed(at.String(), storage.UnlessMissing(err))
		}
		found, there, err := follow(ctx, entry{at, info})
		if there {
			matches = append(matches, found)
		}
		return matches, err
	}
	entries, err := at.Entries(ctx)
	if err != nil {
		return matches, format.Failed(at.String(), storage.UnlessMissing(err))
	}
	for _, info := range entries {
		ok, _ := path.Match(parts[0], info.Name) // expandBraces has checked the pattern.
		// No wildcard leads into a hidden folder, such as that of a write's staged files.
		if !ok || len(parts) > 1 && hidden(info.Name) && !hidden(parts[0]) {
			continue
		}
		if matches, err = matchBelow(ctx, matches, at.Join(info.Name), parts[1:]); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

const maxAlternatives = 10000

// expandBraces turns a glob as Hadoop writes it into patterns for [path.Match]: a{b,c} gives ab and ac.
func expandBraces(glob string) ([]string, error) {
	var done []string
	for todo := []string{strings.ReplaceAll(glob, "[!", "[^")}; len(todo) > 0; {
		pattern := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		end := strings.IndexByte(pattern, '}')
		start := strings.LastIndexByte(pattern[:max(end, 0)], '{')
		if start < 0 {
			if _, err := path.Match(pattern, ""); err != nil {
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
