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
// If deep is set, ** stands for any number of folders. To Spark it is the same as *.
func match(ctx context.Context, glob storage.Path, deep bool) ([]entry, error) {
	info, err := glob.Stat(ctx)
	switch {
	case err == nil:
		return []entry{{glob, info}}, nil
	case (!IsGlob(glob) || glob.IsRemote()) && !errors.Is(err, fs.ErrNotExist): // Windows takes no * in a name.
		return nil, format.Failed(glob.String(), err)
	}
	var matches []entry
	if IsGlob(glob) {
		if matches, err = matchAll(ctx, glob, deep); err != nil {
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

func matchAll(ctx context.Context, glob storage.Path, deep bool) (matches []entry, err error) {
	patterns, err := expandBraces(glob.Name)
	if err != nil {
		return nil, err
	}
	for _, pattern := range patterns {
		top := storage.Path{Storage: glob.Storage, Name: "/"}
		if matches, err = matchBelow(ctx, matches, top, splitPattern(pattern, deep)); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// anyFolders is the part of a pattern that matches any number of folders. No name has a slash.
const anyFolders = "/"

func splitPattern(pattern string, deep bool) (parts []string) {
	for part := range strings.SplitSeq(path.Clean(pattern)[1:], "/") {
		if !deep || !strings.HasPrefix(part, "**") {
			parts = append(parts, part)
			continue
		}
		if len(parts) == 0 || parts[len(parts)-1] != anyFolders {
			parts = append(parts, anyFolders)
		}
		if part != "**" {
			parts = append(parts, part[1:])
		}
	}
	if last := len(parts) - 1; parts[last] == anyFolders {
		return parts[:last] // A folder is read with all that lies below it.
	}
	return parts
}

// fixedFolder returns the innermost folder that holds all the matches of a glob.
func fixedFolder(glob storage.Path) storage.Path {
	for IsGlob(glob) {
		glob = glob.Parent()
	}
	return glob
}

// matchBelow appends what lies below a path and matches the remaining parts of a pattern.
func matchBelow(ctx context.Context, matches []entry, at storage.Path, parts []string) ([]entry, error) {
	for len(parts) > 0 && !strings.ContainsAny(parts[0], wildcards+`\`+anyFolders) {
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
	if parts[0] == anyFolders {
		return matchAtAnyDepth(ctx, matches, at, entries, parts)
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

// matchAtAnyDepth is matchBelow for parts that start with anyFolders, in a folder that has the given entries.
func matchAtAnyDepth(
	ctx context.Context, matches []entry, at storage.Path, entries []storage.Info, parts []string,
) ([]entry, error) {
	matches, err := matchBelow(ctx, matches, at, parts[1:])
	if err != nil {
		return nil, err
	}
	for _, info := range entries {
		if hidden(info.Name) {
			continue
		}
		child, there, err := follow(ctx, entry{at.Join(info.Name), info})
		if err == nil && there && child.Kind == storage.Folder {
			matches, err = matchBelow(ctx, matches, child.path, parts)
		}
		if err != nil {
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
