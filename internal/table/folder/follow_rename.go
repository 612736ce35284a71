package folder

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
)

// This file follows a file through renames, such as those that rotate a log.

// identityOf returns what stays with a file when it is renamed, or "" on a storage that has no such thing.
func identityOf(file format.File) string {
	if !file.At.HasFolders() {
		return ""
	}
	return file.Identity
}

// born returns when the file was made, or 0 if the storage does not say.
func (v version) born() int64 {
	if dated, ok := v.object.(interface{ Born() int64 }); ok {
		return dated.Born()
	}
	return 0
}

// is reports whether this is the very file that was read. A later file may have been given the identity of that.
func (v version) is(read seenFile) (bool, error) {
	if identityOf(v.File) != read.Identity || v.born() != read.Born {
		return false, nil
	}
	if read.Born == 0 && v.Size == read.To && v.Modified.UnixNano() != read.Modified {
		return false, nil // A rename keeps the time.
	}
	return v.startsWith(read)
}

// whereabouts knows the present names of files by their identities.
type whereabouts struct {
	listed map[string][]found // one for each link
	// beside has all the files of each folder that has lost one, since a rename may take that out of a glob.
	beside map[storage.Path]map[string]format.File
}

// newWhereabouts also returns the files without those that a rename during the listing has left in it a second time.
func newWhereabouts(ctx context.Context, files []found) (whereabouts, []found) {
	w := whereabouts{map[string][]found{}, map[storage.Path]map[string]format.File{}}
	counts := map[string]int{}
	for _, file := range files {
		counts[identityOf(file.File)]++
	}
	delete(counts, "")
	files = slices.DeleteFunc(files, func(file found) bool {
		if counts[file.Identity] < 2 {
			return false
		}
		now, err := file.At.Stat(ctx)
		return errors.Is(err, fs.ErrNotExist) || err == nil && now.Identity != file.Identity
	})
	for _, file := range files {
		w.listed[file.Identity] = append(w.listed[file.Identity], file)
	}
	return w, files
}

// find returns the file with an identity, if it is listed or lies beside the name that it had.
func (w whereabouts) find(ctx context.Context, identity string, was found) (_ found, isThere bool, err error) {
	if links := w.listed[identity]; links != nil {
		return links[max(slices.IndexFunc(links, func(link found) bool { return link.At == was.At }), 0)], true, nil
	}
	folder := was.At.Parent()
	if w.beside[folder] == nil {
		w.beside[folder], err = filesByIdentity(ctx, folder)
	}
	was.File, isThere = w.beside[folder][identity]
	return was, isThere, err
}

func filesByIdentity(ctx context.Context, folder storage.Path) (map[string]format.File, error) {
	files := map[string]format.File{}
	for entry, err := range folder.List(ctx) {
		if err != nil {
			return files, format.Failed(folder.String(), storage.UnlessMissing(err))
		}
		if entry.Kind == storage.File {
			files[entry.Identity] = format.NewFile(folder.Join(entry.Name), entry)
		}
	}
	return files, nil
}

// renamed is a file, and the row that it has under an earlier name.
type renamed struct {
	found
	row piece
}

// followRenames moves the rows of renamed files to their present names. It returns the listed files, and those
// that renames have taken out of the listing. It fails with [storage.ErrChanged] if the listing is out of date.
func (f *follower) followRenames(ctx context.Context, files []found) ([]found, error) {
	if !f.base.HasFolders() {
		return files, nil
	}
	where, files := newWhereabouts(ctx, files)
	var moved []renamed
	var strays []found
	readUpTo := map[string]int64{} // by identity, of the files that have a row under their present name
	err := f.seen.each(ctx, func(row piece) error {
		if row.Identity == "" {
			return nil
		}
		was := f.foundAt(row)
		file, isThere, err := where.find(ctx, row.Identity, was)
		if !isThere || err != nil {
			return err
		}
		if file.At == was.At && !row.isDisplaced {
			readUpTo[row.Identity] = row.To
		} else {
			moved = append(moved, renamed{file, row})
		}
		if _, isListed := where.listed[row.Identity]; !isListed {
			strays = append(strays, file)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	strangers, err := f.moveRows(ctx, moved, readUpTo)
	if err != nil {
		return nil, err
	}
	strays = slices.DeleteFunc(strays, func(file found) bool { return strangers[file.Identity] })
	moved = slices.DeleteFunc(moved, func(r renamed) bool { return strangers[r.Identity] })
	files = append(files, where.withLaterRotations(strays, files)...)
	return files, f.dropRotatedOut(ctx, moved, files)
}

// dropRotatedOut frees the names of the oldest files of a log that has rotated. They have been deleted, and after
// several rotations files that no listing has had may have their names.
func (f *follower) dropRotatedOut(ctx context.Context, moved []renamed, files []found) error {
	if len(moved) == 0 {
		return nil
	}
	hasRotated := map[storage.Path]bool{}
	for _, r := range moved {
		hasRotated[f.foundAt(r.row).At] = true
	}
	var rotations []piece
	for _, file := range files {
		if log, _ := logOf(file.At); hasRotated[log] {
			rotations = append(rotations, f.pieceOf(arrival{found: file}))
		}
	}
	var taken []piece
	nameOf := func(i int) fileName { return rotations[i].Name }
	if err := f.seen.find(ctx, len(rotations), nameOf, func(i int, rows state.Rows, row int, _ bool) {
		if seenAt(rows, row).Identity != rotations[i].Identity {
			taken = append(taken, rotations[i])
		}
	}); err != nil {
		return err
	}
	return f.seen.free(ctx, taken, func(int, piece) bool { return true })
}

// moveRows gives each file the row that has read most of it; a batch that was repeated may have left it two.
// It returns the identities that have passed to files which have no row.
func (f *follower) moveRows(
	ctx context.Context, moved []renamed, readUpTo map[string]int64,
) (strangers map[string]bool, _ error) {
	var old, kept []piece
	best := map[string]piece{}
	for _, r := range moved {
		var isSame bool
		err := withVersion(ctx, r.File, func(v version) (err error) {
			if v.Identity != r.Identity {
				return storage.ErrChanged
			}
			isSame, err = v.is(r.row.seenFile)
			return err
		})
		if errors.Is(err, fs.ErrNotExist) {
			err = storage.ErrChanged
		}
		if err != nil {
			return nil, format.Failed(r.Path, err)
		}
		old = append(old, r.row)
		if row := r.row; isSame && row.To > readUpTo[r.Identity] {
			row.Name, row.Depth, row.isDisplaced = f.nameOf(r.At), depthOf(r.found), false
			best[r.Identity], readUpTo[r.Identity] = row, row.To
		} else if !isSame && !row.isDisplaced {
			row.Identity = "" // Its name may yet lead to a copy.
			kept = append(kept, row)
		}
	}
	strangers = map[string]bool{}
	for _, r := range moved {
		strangers[r.Identity] = readUpTo[r.Identity] == 0
	}
	if err := f.seen.replace(ctx, old, kept); err != nil {
		return nil, err
	}
	return strangers, f.seen.note(ctx, slices.Collect(maps.Values(best)))
}

// withLaterRotations adds to the files that have left the listing those that have followed them out of it,
// which no listing may ever have had. It returns each once.
func (w whereabouts) withLaterRotations(strays, listed []found) (all []found) {
	if len(strays) == 0 {
		return nil
	}
	isListed, isStray, oldest := pathSet(listed), map[storage.Path]bool{}, map[storage.Path]found{}
	for _, file := range strays {
		if !isStray[file.At] {
			isStray[file.At], all = true, append(all, file)
		}
		log, _ := logOf(file.At)
		if first, ok := oldest[log]; isListed[log] && (!ok || file.Modified.Before(first.Modified)) {
			oldest[log] = file
		}
	}
	for _, files := range w.beside {
		for _, file := range files {
			log, isCompressed := logOf(file.At)
			later, ok := oldest[log]
			if ok && !isCompressed && !isListed[file.At] && !isStray[file.At] && file.Modified.After(later.Modified) {
				later.File = file
				all = append(all, later)
			}
		}
	}
	return all
}

// openRenamed opens the file that was read, under its name or another in its folder. If that is not there,
// as after a move to another disk, it opens whatever has the name.
func openRenamed(ctx context.Context, at storage.Path, read seenFile) (version, error) {
	for now, attempt := at, 0; read.Identity != "" && attempt < maxAttempts; attempt++ {
		v, err := openVersion(ctx, now)
		if err == nil {
			isSame, err := v.is(read)
			if isSame && err == nil {
				return v, nil
			}
			if err := errors.Join(err, v.object.Close()); err != nil {
				return version{}, err
			}
		}
		files, err := filesByIdentity(ctx, at.Parent())
		if err != nil {
			return version{}, err
		}
		file, isThere := files[read.Identity]
		if !isThere || file.At == now {
			break
		}
		now = file.At
	}
	return openVersion(ctx, at)
}

// tracking is the disk as a batch's scan sees one file, which may be renamed at any moment.
type tracking struct {
	storage.Storage
	read seenFile
}

func (t tracking) Open(ctx context.Context, name string) (storage.Object, error) {
	v, err := openRenamed(ctx, storage.Path{Storage: t.Storage, Name: name}, t.read)
	if err != nil {
		return nil, err
	}
	if isSame, err := v.startsWith(t.read); err != nil || !isSame {
		return nil, errors.Join(cmp.Or(err, storage.ErrChanged), v.object.Close())
	}
	return v.object, nil
}

// track makes the local files of some pieces readable under the names that those have.
func (s *followed) track(files []format.File, pieces []piece) {
	read := make(map[fileName]seenFile, len(pieces))
	for _, p := range pieces {
		read[p.Name] = p.seenFile
	}
	for i, file := range files {
		if !file.IsRemote() {
			files[i].At.Storage = tracking{file.At.Storage, read[s.nameOf(file.At)]}
		}
	}
}
