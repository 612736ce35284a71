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
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

// wildcards are the characters that make a path a glob.
const wildcards = "*?[{"

// IsGlob reports whether a path that does not exist would be taken as a glob.
func IsGlob(path storage.Path) bool { return strings.ContainsAny(path.Name, wildcards) }

// match returns the path if it exists, and otherwise what it matches as a glob, with links followed.
// For the format auto, ** stands for any number of folders. To Spark it is the same as *.
func (s *scout) match(ctx context.Context, glob storage.Path) ([]entry, error) {
	if !IsGlob(glob) {
		return s.matchName(ctx, glob)
	}
	var named, matches []entry
	var nameErr, globErr error
	if err := each(ctx, glob.IsRemote(), 2, func(ctx context.Context, i int) error {
		if i == 0 {
			named, nameErr = s.matchName(ctx, glob)
		} else if glob.IsRemote() || nameErr != nil {
			matches, globErr = s.matchAll(ctx, glob)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	switch {
	case nameErr == nil:
		return named, nil
	case matches == nil && glob.IsRemote() && !errors.Is(nameErr, fs.ErrNotExist):
		return nil, nameErr
	case globErr != nil:
		return nil, globErr
	case matches == nil:
		return nil, notFound(glob)
	}
	slices.SortFunc(matches, func(a, b entry) int { return strings.Compare(a.path.Name, b.path.Name) })
	matches = slices.CompactFunc(matches, func(a, b entry) bool { return a.path == b.path })
	return slices.DeleteFunc(matches, func(m entry) bool { return hidden(m.path.Base()) }), nil
}

func (s *scout) matchName(ctx context.Context, path storage.Path) ([]entry, error) {
	switch info, err := path.Stat(ctx); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, notFound(path)
	case err != nil:
		return nil, format.Failed(path.String(), err)
	default:
		return []entry{{path, info}}, nil
	}
}

func notFound(path storage.Path) error {
	return types.Errorf("PATH_NOT_FOUND", "%s: %w", path, fs.ErrNotExist)
}

// search is a path, and the parts of a pattern that are left to match below it.
type search struct {
	at    storage.Path
	parts []string
}

// matchAll goes down a level at a time, so that a remote storage can be asked for all its folders at once.
func (s *scout) matchAll(ctx context.Context, glob storage.Path) (matches []entry, err error) {
	patterns, err := expandBraces(glob.Name)
	if err != nil {
		return nil, err
	}
	var level []search
	for _, pattern := range patterns {
		level = append(level, search{storage.Path{Storage: glob.Storage, Name: "/"}, splitPattern(pattern, s.everything)})
	}
	for len(level) > 0 {
		steps := make([]step, len(level))
		if err := each(ctx, glob.IsRemote(), len(level), func(ctx context.Context, i int) error {
			s.searches <- struct{}{}
			defer func() { <-s.searches }()
			return s.descend(ctx, level[i], &steps[i])
		}); err != nil {
			return nil, err
		}
		level = nil
		for _, step := range steps {
			matches, level = append(matches, step.matches...), append(level, step.next...)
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

// likelyTop returns the top that a path will turn out to have if it is a folder or a glob, and the folders that will be
// listed in full.
func likelyTop(path storage.Path) (top storage.Path, listed []storage.Path) {
	folder := fixedFolder(path)
	if folder == path || literalPrefix(folder.Relative(path)) == "" && !strings.Contains(path.Name, "{") {
		listed = []storage.Path{folder}
	}
	return commit.Top(folder), listed
}

// literalPrefix returns what each name that matches a pattern starts with.
func literalPrefix(pattern string) string {
	if end := strings.IndexAny(pattern, wildcards+`\`+anyFolders); end >= 0 {
		return pattern[:end]
	}
	return pattern
}

// step is what one look at the storage gives a search.
type step struct {
	matches []entry
	next    []search
}

// descend takes a search past the next part that has a wildcard.
func (s *scout) descend(ctx context.Context, from search, to *step) error {
	at, parts := from.at, from.parts
	for len(parts) > 0 && literalPrefix(parts[0]) == parts[0] {
		at, parts = at.Join(parts[0]), parts[1:]
	}
	if len(parts) == 0 {
		info, err := at.Lstat(ctx)
		if err != nil {
			return format.Failed(at.String(), storage.UnlessMissing(err))
		}
		return to.addMatch(ctx, entry{at, info})
	}
	found := s.listStartingWith(ctx, at, literalPrefix(parts[0]))
	if found.err != nil {
		return format.Failed(at.String(), storage.UnlessMissing(found.err))
	}
	for _, info := range found.entries {
		if err := to.add(ctx, entry{at.Join(info.Name), info}, parts); err != nil {
			return err
		}
	}
	return nil
}

// add takes in an entry of a folder in which some parts are to be matched.
func (s *step) add(ctx context.Context, e entry, parts []string) error {
	if parts[0] == anyFolders {
		if !hidden(e.Name) {
			child, there, err := follow(ctx, e)
			if err != nil {
				return err
			}
			if there && child.Kind == storage.Folder {
				s.next = append(s.next, search{e.path, parts})
			}
		}
		parts = parts[1:]
	}
	switch ok, _ := path.Match(parts[0], e.Name); { // expandBraces has checked the pattern.
	case !ok:
	case len(parts) == 1:
		return s.addMatch(ctx, e)
	case hidden(e.Name) && !hidden(parts[0]): // No wildcard leads into a hidden folder, such as that of staged files.
	case e.Kind != storage.File:
		s.next = append(s.next, search{e.path, parts[1:]})
	}
	return nil
}

func (s *step) addMatch(ctx context.Context, e entry) error {
	e, there, err := follow(ctx, e)
	if there {
		s.matches = append(s.matches, e)
	}
	return err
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
