// Package storage is named bytes: the lowest of the three layers under a table.
// Formats and tables reach files only through it, so gosql.files.root cannot be
// bypassed. Each kind of storage is a subfolder. It is not offered to users and
// may change.
package storage

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"
)

// Storage holds objects under names such as /data/part-0.csv: absolute, clean,
// and separated by slashes on every system. It is comparable, and safe for many
// goroutines. Its errors wrap fs.ErrNotExist, fs.ErrExist, fs.ErrPermission and
// [ErrFull] where those apply.
type Storage interface {
	// Location returns the path or URL by which users know a name.
	Location(name string) string
	// Stat describes an object or a folder. It follows links.
	Stat(ctx context.Context, name string) (Info, error)
	// List describes what lies directly in a folder, in any order. It follows no link among the entries.
	List(ctx context.Context, folder string) iter.Seq2[Info, error]
	Open(ctx context.Context, name string) (Object, error)
	// Create starts an object under a name that is free. Others may see it before it is finished.
	Create(ctx context.Context, name string, access Access) (Writer, error)
	// PutIfAbsent makes a whole object in one step that outlasts a power cut, unless the name is taken.
	PutIfAbsent(ctx context.Context, name string, data []byte, access Access) error
	// Delete removes an object, a link or an empty folder. A folder that is not empty is fs.ErrExist.
	Delete(ctx context.Context, name string) error
}

// Seeker is a storage that saves work when only the later names of a folder are wanted.
type Seeker interface {
	Storage
	// ListAfter is List for the names that sort after one.
	ListAfter(ctx context.Context, folder, after string) iter.Seq2[Info, error]
}

// Remote is a storage on another machine, where each call waits for a round trip. Its callers
// make few calls, and many at once.
type Remote interface {
	Storage
	// OpenKnown is Open without a round trip, for a version that Stat or a listing has described. A read fails
	// with [ErrChanged] if the object has another size, or another identity than one that is given.
	OpenKnown(ctx context.Context, name string, version Info) (Object, error)
}

// Aliased is a storage whose locations have several spellings, as with s3:// and s3a://.
type Aliased interface {
	Storage
	// Canonical returns the same storage, with the spelling that stands for them all.
	Canonical() Storage
}

// Flat is a storage with no real folders, such as S3. A folder is there for as long as a name starts with
// its own. Delete may succeed where there is nothing, and an object is seen only once it is finished.
type Flat interface {
	Remote
	// ListPrefix is List for the names that start with prefix. Where there are none, it gives no error.
	ListPrefix(ctx context.Context, folder, prefix string) iter.Seq2[Info, error]
	// ListTree is ListPrefix for the objects at any depth, each named by its path within the folder.
	// A folder is among them only where an object marks it.
	ListTree(ctx context.Context, folder, prefix string) iter.Seq2[Info, error]
	// MarkFolder makes a folder be there while it is empty, until it is deleted.
	MarkFolder(ctx context.Context, name string) error
}

// Uploader is a storage that can hold a whole object back, which serves where others rename.
type Uploader interface {
	Storage
	// Upload starts an object that nobody sees, even after Finish, until it is published.
	Upload(ctx context.Context, name string) (Upload, error)
	// Uploads lists those of any process that are held back, at any depth below a folder.
	Uploads(ctx context.Context, folder string) iter.Seq2[Pending, error]
	// AbortUpload makes sure that an upload is never published, unless it already has been.
	AbortUpload(ctx context.Context, upload Pending) error
}

// Upload is an object that is held back.
type Upload interface {
	Writer
	// Publish gives a finished upload its name, in one step. It fails if the upload has been aborted.
	Publish(ctx context.Context) error
	// Pending describes a finished upload, so that any process can abort it.
	Pending() Pending
}

// Pending describes an upload that is neither published nor aborted.
type Pending struct {
	Name    string // in full
	ID      string
	Started time.Time
}

// FileSystem is a storage that has real folders, and can rename.
type FileSystem interface {
	Storage
	// Lstat is Stat that follows no link.
	Lstat(ctx context.Context, name string) (Info, error)
	// MakeFolder makes a folder inside one that exists.
	MakeFolder(ctx context.Context, name string) error
	// Rename moves an object in one step, and replaces any that has the new name.
	Rename(ctx context.Context, from, to string) error
	// SyncFolder makes the names in a folder outlast a power cut.
	SyncFolder(ctx context.Context, name string) error
}

// Locker is a storage with locks that end with the process that holds them. No
// method waits: a lock that someone else holds is [ErrLocked].
type Locker interface {
	Storage
	// TryLock takes a lock that is a file, which is there for as long as it is held.
	TryLock(ctx context.Context, name string) (Lock, error)
	// IsLocked reports whether someone holds the lock that TryLock takes. It needs no right to write.
	IsLocked(ctx context.Context, name string) (bool, error)
	// TryLockFolder locks a folder itself. It needs no right to write, and leaves no trace.
	TryLockFolder(ctx context.Context, name string, mode LockMode) (Lock, error)
}

// Lock is a lock that is held.
type Lock interface{ Release() error }

// LockMode says whether others may hold a lock at the same time.
type LockMode uint8

// The lock modes.
const (
	Shared LockMode = iota
	Exclusive
)

// Access says who may read a new object.
type Access uint8

// The choices of access.
const (
	Usual   Access = iota // whoever the storage's defaults allow
	Private               // its owner alone
)

var (
	// ErrLocked means that someone else holds a lock.
	ErrLocked = errors.New("it is locked")
	// ErrChanged means that another version has taken the place of the one that was being read.
	ErrChanged = errors.New("the file changed while it was being read")
	// ErrFull means that the storage, or the user's share of it, has no room.
	ErrFull = errors.New("the storage is full")
)

// Info describes one version of what has a name.
type Info struct {
	Name     string // the last part of it
	Kind     Kind
	Size     int64
	Modified time.Time
	// Identity differs between objects that have had the same name, and may stay when one grows. It may be empty.
	Identity string
}

// Kind says what has a name.
type Kind uint8

// The kinds.
const (
	File Kind = iota
	Folder
	Link
	Device // or a pipe or a socket
)

// Object is an object that is open for reading. It is safe for many goroutines.
type Object interface {
	// Info describes the version that was opened.
	Info() Info
	// ReadAt is that of [io.ReaderAt].
	ReadAt(ctx context.Context, p []byte, offset int64) (int, error)
	Close() error
}

// Writer fills a new object, and ends with Finish or Abort. A Write may be costly, so write large blocks.
type Writer interface {
	io.Writer
	// Finish makes the content outlast a power cut.
	Finish(ctx context.Context) error
	// Abort deletes the object.
	Abort() error
}

// Buffering is a Writer that holds bytes in memory until it has enough to send, which its caller charges for.
type Buffering interface {
	Writer
	Buffered() int64
	// Spill frees that memory. What is too little to send waits in another storage.
	Spill(to Storage) error
}
