package folder

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// This file notices the rotations that copy or compress a log, whose rows would be read a second time.

// rotatedName matches any name. Its groups are the name of a log, a rotation's number or date, and a compression.
var rotatedName = regexp.MustCompile(`(?s)^(.+?)([._-]\d[\d._-]*)?(\.(?:gz|bz2|deflate|lz4|snappy|xz|zip|zst|zstd))?$`)

// logOf returns the log that a file would be a rotation of, going by its name. That may be the file itself.
func logOf(file storage.Path) (log storage.Path, isCompressed bool) {
	groups := rotatedName.FindStringSubmatch(file.Base())
	return file.Parent().Join(groups[1]), groups[3] != ""
}

// findOriginals gives each new file that is named as a rotation the row of a file that it may have been made from.
// That is its log or, for one that is compressed, the file of its name or any rotation that is gone.
func (f *follower) findOriginals(ctx context.Context, files []found) error {
	ofName, ofLog := map[storage.Path][]*arrival{}, map[storage.Path][]*arrival{}
	for i := range f.backlog {
		a := &f.backlog[i]
		if a.before != nil || a.isLogged || !a.At.HasFolders() {
			continue
		}
		switch log, isCompressed := logOf(a.At); {
		case isCompressed:
			plain := a.At.Parent().Join(strings.TrimSuffix(a.At.Base(), path.Ext(a.At.Name)))
			ofName[plain], ofLog[log] = append(ofName[plain], a), append(ofLog[log], a)
		case log != a.At:
			ofName[log] = append(ofName[log], a)
		}
	}
	if len(ofName) == 0 {
		return nil
	}
	present := make(map[storage.Path]*found, len(files))
	for i, file := range files {
		present[file.At] = &files[i]
	}
	return f.seen.each(ctx, func(row piece) error {
		at := f.base.Join(string(row.Name))
		suspect := func(arrivals []*arrival) {
			for _, a := range arrivals {
				if a.Modified.Unix() >= row.Modified/1e9 { // A compressor may keep the time, in whole seconds.
					a.original = new(row)
				}
			}
		}
		if !row.isDisplaced {
			suspect(ofName[at])
		}
		if now := present[at]; now == nil || now.Identity != row.Identity || now.Size < row.To {
			if log, isCompressed := logOf(at); !isCompressed {
				suspect(ofLog[log])
			}
		}
		return nil
	})
}

// startOfCopy returns where the rows of a new file start, or fails if it has rows that were read of another.
func (f *follower) startOfCopy(v version, original piece) (int64, error) {
	at := f.base.Join(string(original.Name))
	switch isCopy, err := v.isCopyOf(at, original.seenFile); {
	case err != nil || !isCopy:
		return 0, err
	case f.ignoresChanges:
		f.logger.Warn("a file seems to be a copy of one that the stream has read, and is not read", "file", v.Path)
		return v.Size, nil
	}
	return 0, types.Errorf("FAILED_READ_FILE.NO_HINT",
		"%s seems to be a copy of %s, whose rows the stream has read; rotate a log by renaming it, and leave compressed "+
			"rotations out with a glob such as *.log. If its rows are new, give it another name; if not, the option "+
			"ignoreChanges passes over it", v.Path, at)
}

// isCopyOf takes a compressed file for a copy. Another may be unfinished, or its original may have been cut since.
func (v version) isCopyOf(at storage.Path, read seenFile) (bool, error) {
	if _, isCompressed := logOf(v.At); isCompressed {
		return true, nil
	}
	if isCopy, err := v.startsWith(read); isCopy || err != nil {
		return isCopy, err
	}
	mark, err := markOf(v, v.Size)
	if err != nil {
		return false, err
	}
	var isCopy bool
	err = withPresentVersion(v.ctx, at, func(original version) (err error) {
		isCopy, err = original.startsWith(seenFile{To: v.Size, Mark: mark})
		isCopy = isCopy || original.Identity == read.Identity && original.Size < read.To
		return err
	})
	return isCopy, storage.UnlessMissing(err)
}
