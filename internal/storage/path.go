package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// Path is a name in a storage. Its methods do what their namesakes in
// [Storage], [FileSystem] and [Locker] do. Where the storage lacks the ability,
// the error wraps [errors.ErrUnsupported].
type Path struct {
	Storage Storage
	Name    string
}

// String returns the path or URL that users know.
func (p Path) String() string { return p.Storage.Location(p.Name) }

// Join returns a path below p.
func (p Path) Join(names ...string) Path {
	return Path{p.Storage, path.Join(p.Name, path.Join(names...))}
}

// Parent returns the folder that holds p. The top folder is its own parent.
func (p Path) Parent() Path { return Path{p.Storage, path.Dir(p.Name)} }

// Base returns the last part of the name.
func (p Path) Base() string { return path.Base(p.Name) }

// IsTop reports whether p is the folder that holds everything in its storage.
func (p Path) IsTop() bool { return p.Name == "/" }

// Contains reports whether other is p or lies below it, going by names alone.
func (p Path) Contains(other Path) bool {
	rest, ok := strings.CutPrefix(other.Name, p.Name)
	isBelow := ok && (rest == "" || rest[0] == '/' || p.IsTop())
	return isBelow && p.Canonical().Storage.Location("/") == other.Canonical().Storage.Location("/")
}

// Canonical returns the same path for all the spellings of an [Aliased] storage.
func (p Path) Canonical() Path {
	if aliased, ok := p.Storage.(Aliased); ok {
		p.Storage = aliased.Canonical()
	}
	return p
}

// Relative returns the name within p of a path that p contains, which is "." for p itself.
func (p Path) Relative(below Path) string {
	return path.Clean("./" + strings.TrimPrefix(below.Name, p.Name))
}

func (p Path) Stat(ctx context.Context) (Info, error)          { return p.Storage.Stat(ctx, p.Name) }
func (p Path) List(ctx context.Context) iter.Seq2[Info, error] { return p.Storage.List(ctx, p.Name) }
func (p Path) Open(ctx context.Context) (Object, error)        { return p.Storage.Open(ctx, p.Name) }
func (p Path) Delete(ctx context.Context) error                { return p.Storage.Delete(ctx, p.Name) }

func (p Path) Create(ctx context.Context, access Access) (Writer, error) {
	return p.Storage.Create(ctx, p.Name, access)
}

func (p Path) PutIfAbsent(ctx context.Context, data []byte, access Access) error {
	return p.Storage.PutIfAbsent(ctx, p.Name, data, access)
}

// ListAfter is List for the names that sort after one. Every storage has it.
func (p Path) ListAfter(ctx context.Context, after string) iter.Seq2[Info, error] {
	if seeker, ok := p.Storage.(Seeker); ok && after != "" {
		return seeker.ListAfter(ctx, p.Name, after)
	}
	return func(yield func(Info, error) bool) {
		for entry, err := range p.List(ctx) {
			if (err != nil || entry.Name > after) && !yield(entry, err) {
				return
			}
		}
	}
}

// HasFolders reports whether the storage has real folders, which must be made before a file is put in one.
func (p Path) HasFolders() bool {
	_, ok := p.Storage.(FileSystem)
	return ok
}

// IsRemote reports whether the storage is a [Remote].
func (p Path) IsRemote() bool {
	_, ok := p.Storage.(Remote)
	return ok
}

func (p Path) lacks(ability string) error {
	return fmt.Errorf("the storage of %s has no %s: %w", p, ability, errors.ErrUnsupported)
}

func (p Path) Lstat(ctx context.Context) (Info, error) {
	if files, ok := p.Storage.(FileSystem); ok {
		return files.Lstat(ctx, p.Name)
	}
	return p.Stat(ctx)
}

func (p Path) MakeFolder(ctx context.Context) error {
	if files, ok := p.Storage.(FileSystem); ok {
		return files.MakeFolder(ctx, p.Name)
	}
	return p.lacks("folders")
}

// Rename moves p to another path in the same storage.
func (p Path) Rename(ctx context.Context, to Path) error {
	if files, ok := p.Storage.(FileSystem); ok {
		return files.Rename(ctx, p.Name, to.Name)
	}
	return p.lacks("rename")
}

func (p Path) SyncFolder(ctx context.Context) error {
	if files, ok := p.Storage.(FileSystem); ok {
		return files.SyncFolder(ctx, p.Name)
	}
	return p.lacks("folders")
}

// Exists reports whether anything has the name.
func (p Path) Exists(ctx context.Context) (bool, error) {
	_, err := p.Lstat(ctx)
	return err == nil, UnlessMissing(err)
}

// UnlessMissing returns err, or nil if it only says that something is not there.
func UnlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Entries returns all that List gives, in the order of the names.
func (p Path) Entries(ctx context.Context) ([]Info, error) {
	var entries []Info
	for entry, err := range p.List(ctx) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// OpenListed is Open for a version that Stat or a listing has described, which saves a [Remote] a round trip.
// Another storage opens whichever version it has now.
func (p Path) OpenListed(ctx context.Context, version Info) (Object, error) {
	if remote, ok := p.Storage.(Remote); ok {
		return remote.OpenKnown(ctx, p.Name, version)
	}
	return p.Open(ctx)
}

// ReadAll returns the content of a small object.
func (p Path) ReadAll(ctx context.Context) ([]byte, error) {
	object, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	return readAndClose(ctx, object)
}

// ReadListed is to ReadAll as OpenListed is to Open.
func (p Path) ReadListed(ctx context.Context, version Info) ([]byte, error) {
	object, err := p.OpenListed(ctx, version)
	if err != nil {
		return nil, err
	}
	return readAndClose(ctx, object)
}

func readAndClose(ctx context.Context, object Object) ([]byte, error) {
	data := make([]byte, object.Info().Size)
	n, err := object.ReadAt(ctx, data, 0)
	if n == len(data) {
		err = nil // The last byte may come with io.EOF.
	}
	return data, errors.Join(err, object.Close())
}

// WriteAll creates and finishes an object. If it fails, it leaves none.
func (p Path) WriteAll(ctx context.Context, data []byte, access Access) error {
	w, err := p.Create(ctx, access)
	if err != nil {
		return err
	}
	if len(data) > 0 {
		_, err = w.Write(data)
	}
	if err == nil {
		err = w.Finish(ctx)
	}
	if err != nil {
		return errors.Join(err, w.Abort())
	}
	return nil
}

// MakeFolders makes a folder and those above it, as far as they are missing, so that they outlast a power cut.
func (p Path) MakeFolders(ctx context.Context) error {
	_, err := p.Stat(ctx)
	if !errors.Is(err, fs.ErrNotExist) || p.IsTop() {
		return err
	}
	if flat, ok := p.Storage.(Flat); ok {
		return flat.MarkFolder(ctx, p.Name)
	}
	if err := p.Parent().MakeFolders(ctx); err != nil {
		return err
	}
	if err := p.MakeFolder(ctx); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return p.Parent().SyncFolder(ctx)
}

// DeleteAll removes p, if it is there, with all that lies below it. It follows no link.
func (p Path) DeleteAll(ctx context.Context) error {
	info, err := p.Lstat(ctx)
	if err != nil {
		return UnlessMissing(err)
	}
	return p.deleteAll(ctx, info.Kind)
}

func (p Path) deleteAll(ctx context.Context, kind Kind) error {
	if kind == Folder {
		entries, err := p.Entries(ctx)
		if err != nil {
			return UnlessMissing(err)
		}
		for _, entry := range entries {
			if err := p.Join(entry.Name).deleteAll(ctx, entry.Kind); err != nil {
				return err
			}
		}
	}
	return UnlessMissing(p.Delete(ctx))
}
