package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream"
)

// readCleaning reads the options cleanSource and sourceArchiveDir.
func (s *followed) readCleaning(source format.Source) error {
	o := source.Options
	mode := strings.ToLower(o.String("cleanSource", "off"))
	location, hasArchive := o.Lookup("sourceArchiveDir")
	switch {
	case mode == "off":
		return nil
	case mode != "delete" && mode != "archive":
		o.Invalid("cleanSource", "it takes off, delete or archive")
	case mode == "archive" && !hasArchive:
		o.Invalid("cleanSource", "it needs the option sourceArchiveDir")
	case mode == "archive":
		folder, err := storage.Resolve(location, source.Settings)
		if err != nil {
			return err
		}
		if !s.isGlob() && s.base.Contains(folder) || folder.Join(s.base.Name) == s.base {
			o.Invalid("sourceArchiveDir", "the stream would find the files there again")
		}
		s.archive = new(folder.Join(s.base.Name)) // As in Spark, a file keeps its whole path.
	}
	s.cleans = true
	return s.base.CheckWritable()
}

// Commit cleans the files of a batch away, and forgets their names, so that new files may take them.
func (f *follower) Commit(ctx context.Context, r stream.Range) error {
	if !f.cleans {
		return nil
	}
	var pieces, gone []piece
	if err := json.Unmarshal(r.Detail, &pieces); err != nil {
		return err
	}
	outcomes := make([]cleaning, len(pieces))
	if err := each(ctx, f.base.IsRemote(), len(pieces), func(ctx context.Context, i int) (err error) {
		if outcomes[i], err = f.clean(ctx, pieces[i]); err != nil && ctx.Err() == nil {
			f.logger.Warn("a file that the stream has read could not be cleaned away",
				"file", f.base.Join(string(pieces[i].Name)).String(), "cause", err)
		}
		return ctx.Err()
	}); err != nil {
		return err
	}
	var mayLiveOn []bool
	for i, p := range pieces {
		if outcomes[i] != stays && !f.nameOnly {
			gone, mayLiveOn = append(gone, p), append(mayLiveOn, outcomes[i] == wasGone)
		}
	}
	return f.seen.free(ctx, gone, func(i int, _ piece) bool { return mayLiveOn[i] })
}

// cleaning is what has become of a file that was to be cleaned away.
type cleaning uint8

const (
	stays cleaning = iota
	cleaned
	wasGone // It has been renamed, or an earlier run has cleaned it. Another file may have its name.
)

// clean removes a file only if all of it has been read.
func (f *follower) clean(ctx context.Context, p piece) (cleaning, error) {
	if p.IsLogged {
		return stays, nil
	}
	at := f.base.Join(string(p.Name))
	var isRead, hasGrown bool
	err := withPresentVersion(ctx, at, func(v version) error {
		isSame, err := v.startsWith(p.seenFile)
		// In a folder that has been copied, a file has another identity.
		isSame = isSame && (identityOf(v.File) == p.Identity || v.Modified.UnixNano() == p.Modified)
		hasGrown = isSame && v.Size > p.To
		// S3 gives an object's time more exactly in a listing than by itself.
		isRead = isSame && !hasGrown && (v.Modified.UnixNano() == p.Modified || isFlat(at) && v.Modified.Unix() == p.Modified/1e9)
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && !isRead && !hasGrown:
		return wasGone, nil
	case err != nil || hasGrown:
		return stays, err
	case f.archive == nil:
		err = at.Delete(ctx)
	default:
		err = moveAside(ctx, at, f.archive.Join(string(p.Name)))
	}
	if err != nil {
		return stays, err
	}
	return cleaned, nil
}

// moveAside moves a file to a name or, if that is taken, to one with a number in front.
func moveAside(ctx context.Context, from, to storage.Path) error {
	folder, name := to.Parent(), to.Base()
	for n := 1; ; n++ {
		isTaken, err := to.Exists(ctx)
		if err != nil {
			return err
		}
		if !isTaken {
			break
		}
		to = folder.Join(fmt.Sprintf("%d-%s", n, name))
	}
	if to.HasFolders() {
		if err := folder.MakeFolders(ctx); err != nil {
			return err
		}
		if from.Storage == to.Storage && from.Rename(ctx, to) == nil { // It fails between two disks.
			return nil
		}
	}
	if err := copyFile(ctx, from, to); err != nil {
		return err
	}
	return from.Delete(ctx)
}

func copyFile(ctx context.Context, from, to storage.Path) error {
	info, err := from.Stat(ctx)
	if err != nil {
		return err
	}
	original, err := format.NewFile(from, info).Open(ctx)
	if err != nil {
		return err
	}
	defer original.Close() //nolint:errcheck // Nothing is written through it.
	w, err := to.Create(ctx, storage.Usual)
	if err != nil {
		return err
	}
	const block = 4 << 20
	if _, err = io.CopyBuffer(w, io.NewSectionReader(original, 0, info.Size), make([]byte, min(info.Size+1, block))); err == nil {
		err = w.Finish(ctx)
	}
	if err != nil {
		return errors.Join(err, w.Abort())
	}
	return nil
}
