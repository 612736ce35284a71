package folder

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// This file finds out how much of a file a batch can take. Other programs write files in place, so one may be
// unfinished when it is listed, and may grow or be replaced after it was read.

// How long a file must stay as it is before it counts as finished.
const (
	// usualQuiet is for a file that lacks its last line end, or of which nothing tells whether it is whole.
	usualQuiet = 100 * time.Millisecond
	// damagedQuiet is for one whose format shows that it is not whole. It is then reported.
	damagedQuiet = 2 * time.Second
	// logQuiet is for the unfinished line of a file that has been seen to grow. No batch waits for it.
	logQuiet = time.Minute
)

// version is a file as it was when it was opened.
type version struct {
	format.File
	ctx    context.Context
	object storage.Object // nil on a storage whose objects never change in place
}

// withVersion calls use with the file as it is now.
func withVersion(ctx context.Context, file format.File, use func(version) error) error {
	if isFlat(file.At) {
		return use(version{File: file})
	}
	v, err := openVersion(ctx, file.At)
	if err != nil {
		return err
	}
	return errors.Join(use(v), v.object.Close())
}

// openVersion is for a storage that is not flat. The caller closes the object.
func openVersion(ctx context.Context, at storage.Path) (version, error) {
	object, err := at.Open(ctx)
	if err != nil {
		return version{}, err
	}
	file := format.NewFile(at, object.Info())
	file.WrittenOnce = !file.IsRemote() // A new time alone must not fail the scan. The next listing judges it.
	return version{file, ctx, object}, nil
}

// bytes returns what the file has between two offsets.
func (v version) bytes(from, to int64) (string, error) {
	from, to = max(from, 0), min(to, v.Size)
	data := make([]byte, to-from)
	n, err := v.object.ReadAt(v.ctx, data, from)
	switch {
	case n == len(data):
		return string(data), nil
	case errors.Is(err, io.EOF):
		return "", storage.ErrChanged
	}
	return "", err
}

// markOf returns what tells a file that has only grown or been copied from one that has been rewritten: a checksum
// of the first and the last KiB before an offset or, on S3, of the object's tag. Checkpoints store it.
func markOf(v version, end int64) (uint32, error) {
	const sample = 1 << 10
	if v.object == nil {
		return crc32.ChecksumIEEE([]byte(v.Identity)), nil
	}
	text, err := v.bytes(0, min(end, sample))
	if err == nil && end > sample {
		var last string
		last, err = v.bytes(max(end-sample, sample), end)
		text += last
	}
	return crc32.ChecksumIEEE([]byte(text)), err
}

// startsWith reports whether a file still has the bytes that were read of it.
func (v version) startsWith(read seenFile) (bool, error) {
	if v.Size < read.To {
		return false, nil
	}
	mark, err := markOf(v, read.To)
	return mark == read.Mark, err
}

// recordEnds returns nil unless a file can be read a piece at a time.
func (f *follower) recordEnds(v version) []string {
	if growing, ok := f.files.format.(format.Growing); ok && v.object != nil {
		return growing.RecordEnds(v.File)
	}
	return nil
}

// measure gives an arrival the file's present version, and in From and To the bytes that can be read of it now.
func (f *follower) measure(ctx context.Context, a *arrival) error {
	err := withVersion(ctx, a.File, func(v version) (err error) {
		switch {
		case identityOf(v.File) != identityOf(a.File):
			err = storage.ErrChanged
		case a.before != nil:
			v.From, err = f.resumeAt(v, *a.before)
		case a.original != nil:
			v.From, err = f.startOfCopy(v, *a.original)
		}
		if err != nil {
			return err
		}
		v.To, a.born = v.Size, v.born()
		if v.From < v.Size && v.object != nil && !a.isLogged && !isOurs(a.Name) {
			if v.To, err = f.finishedUpTo(v); err != nil {
				return err
			}
		}
		if a.mark, err = markOf(v, v.To); err == nil && v.Size > 0 {
			a.File = v.File
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		f.logger.Warn("a file was removed or renamed before the stream had read it", "file", a.Path)
		return nil
	}
	if _, isOurOwn := errors.AsType[*types.Error](err); isOurOwn {
		return err
	}
	if errors.Is(err, storage.ErrChanged) {
		return nil // The next listing has it again.
	}
	return format.Failed(a.Path, err)
}

// resumeAt returns where the unread rows of a file start, or fails if they cannot be told from those that were read.
func (f *follower) resumeAt(v version, read seenFile) (int64, error) {
	if v.Size == 0 {
		return 0, storage.ErrChanged // It is being written again, perhaps with the same bytes.
	}
	problem, err := f.changeOf(v, read)
	switch {
	case problem == "" || err != nil:
		return read.To, err
	case f.ignoresChanges:
		f.logger.Warn("a file has changed since the stream read it, and the change is not read", "file", v.Path)
		return v.Size, nil
	}
	return 0, types.Errorf("FAILED_READ_FILE.NO_HINT",
		"%s %s since the stream read it, so its new rows cannot be told from the old; give new data a new name once it is "+
			"whole, rotate a log by renaming it within its folder (in logrotate: delaycompress, and no copytruncate), "+
			"or set the option ignoreChanges to pass over the change", v.Path, problem)
}

// changeOf says what has happened to a file, unless it has at most been given more lines.
func (f *follower) changeOf(v version, read seenFile) (problem string, _ error) {
	switch isSame, err := v.startsWith(read); {
	case err != nil || !isSame:
		return "has been replaced or rewritten", err
	case v.Size == read.To:
		return "", nil
	}
	ends := f.recordEnds(v)
	for _, end := range ends {
		around, err := v.bytes(read.To-int64(len(end)), read.To+int64(len(end)))
		if err != nil || strings.Contains(around, end) {
			return "", err
		}
	}
	if ends == nil {
		return "has grown", nil
	}
	return "has grown within its last line", nil
}

// finishedUpTo returns the end of the file's last whole record, which is From if none has come since that.
func (f *follower) finishedUpTo(v version) (int64, error) {
	end, quiet := v.From, usualQuiet
	var damage error
	if ends := f.recordEnds(v); ends != nil {
		var err error
		if end, err = v.lastRecordEnd(ends); err != nil || end == v.Size {
			return end, err
		}
	} else if f.files.kind == "parquet" || f.files.kind == "arrow" {
		if _, damage = f.batch.format.Infer(v.ctx, []format.File{v.File}); damage == nil {
			return v.Size, nil
		}
		quiet = damagedQuiet
	}
	if v.From > 0 {
		if time.Since(v.Modified) < logQuiet {
			return end, nil
		}
		return v.Size, nil
	}
	if isQuiet, err := f.staysQuiet(v, quiet); err != nil || !isQuiet {
		return end, err
	}
	return v.Size, damage
}

// lastRecordEnd looks only at the end of the file. It returns From if no record ends there.
func (v version) lastRecordEnd(ends []string) (int64, error) {
	for _, searched := range []int64{1 << 10, 1 << 20} {
		from := max(v.Size-searched, v.From)
		text, err := v.bytes(from, v.Size)
		if err != nil {
			return 0, err
		}
		last := 0
		for _, end := range ends {
			if at := strings.LastIndex(text, end); at >= 0 {
				last = max(last, at+len(end))
			}
		}
		if last > 0 {
			return from + int64(last), nil
		}
	}
	return v.From, nil
}

// staysQuiet waits until a file is so old, and reports whether it has not changed by then. The time of the listing
// bounds the wait, since the storage's clock may be ahead of ours.
func (f *follower) staysQuiet(v version, quiet time.Duration) (bool, error) {
	until := slices.MinFunc([]time.Time{v.Modified, f.listedAt}, time.Time.Compare).Add(quiet)
	for {
		now, err := v.At.Stat(v.ctx)
		if err != nil || now.Size != v.Size || !now.Modified.Equal(v.Modified) {
			return false, err
		}
		left := time.Until(until)
		if left <= 0 {
			return true, nil
		}
		select {
		case <-time.After(min(left, usualQuiet)):
		case <-v.ctx.Done():
			return false, v.ctx.Err()
		}
	}
}

// findAgain plans the batch that an earlier run has left undone. It returns the pieces as they will be read.
func (f *follower) findAgain(ctx context.Context, pieces []piece) (read []piece, err error) {
	if f.batch, err = f.forBatch(); err != nil {
		return nil, err
	}
	arrivals := make([]arrival, len(pieces))
	if err := each(ctx, f.base.IsRemote(), len(pieces), func(ctx context.Context, i int) (err error) {
		arrivals[i], err = f.findPiece(ctx, pieces[i])
		return err
	}); err != nil {
		return nil, err
	}
	for _, a := range arrivals {
		if a.To > a.From {
			read, f.planned = append(read, f.pieceOf(a)), append(f.planned, a.found)
		}
	}
	return read, nil
}

// findPiece returns an arrival without bytes for a file that is passed over.
func (f *follower) findPiece(ctx context.Context, p piece) (a arrival, _ error) {
	a.found = f.foundAt(p)
	at := a.At
	if p.Identity != "" && at.HasFolders() {
		if v, err := openRenamed(ctx, at, p.seenFile); err == nil { // A failure is met again, and explained, below.
			at = v.At
			_ = v.object.Close() // Nothing was written through it.
		}
	}
	var isSame bool
	err := withPresentVersion(ctx, at, func(v version) (err error) {
		if isSame, err = v.startsWith(p.seenFile); err != nil {
			return err
		}
		a.File, a.born = v.File, v.born()
		if isSame = isSame && (v.Size == p.To || f.recordEnds(v) != nil); isSame {
			a.From, a.To, a.mark = p.From, p.To, p.Mark
			return nil
		}
		if a.To = v.Size; f.recordEnds(v) != nil {
			a.From = min(p.From, v.Size)
		}
		a.mark, err = markOf(v, v.Size)
		return err
	})
	switch isMissing := errors.Is(err, fs.ErrNotExist); {
	case isMissing && f.ignoresMissing:
		f.logger.Warn("a file of a batch that is repeated is gone, and its rows are left out", "file", at.String())
		return arrival{}, nil
	case isMissing:
		return a, types.Errorf("FAILED_READ_FILE.FILE_NOT_EXIST",
			"%s belongs to a batch that was not finished, and is gone; put it back, or set the option ignoreMissingFiles", at)
	case err == nil && !isSame && !f.ignoresChanges:
		return a, types.Errorf("FAILED_READ_FILE.NO_HINT",
			"%s belongs to a batch that was not finished, and has changed since; the sink may have its old rows. "+
				"Put it back, or set the option ignoreChanges to read it as it is now", at)
	}
	return a, format.Failed(at.String(), err)
}

// withPresentVersion is withVersion for a file that has not been listed.
func withPresentVersion(ctx context.Context, at storage.Path, use func(version) error) error {
	info, err := at.Stat(ctx)
	if err != nil {
		return err
	}
	return withVersion(ctx, format.NewFile(at, info), use)
}
