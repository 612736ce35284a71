package managed

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// claim is an entry among the readers: a lease, or files that were retired for the sake of leases.
//
// Its epoch keeps new queries from holding on to old files. Retired files get the highest epoch of the leases
// that are held, and a new lease gets a higher one than any retired files. So files are needed only by the
// leases of their own epoch and earlier ones.
type claim struct {
	folder string
	epoch  int
	id     string
	kind   string
}

// The kinds of claim.
const (
	leased  = "lease"   // a file that is locked while a query runs
	retired = "retired" // a folder with the files that one commit removed
	dropped = "dropped" // the folder of a table
)

func newClaim(folder string, epoch int, kind string) claim {
	return claim{folder, epoch, strings.ToLower(rand.Text()[:12]), kind}
}

func (a *Area) path(c claim) storage.Path {
	return a.readers.Join(fmt.Sprintf("%s.%d.%s.%s", c.folder, c.epoch, c.id, c.kind))
}

var claimName = regexp.MustCompile(`^(.+)\.(\d+)\.(\w+)\.(lease|retired|dropped)$`)

// claims lists those on a table's folder, or on every table's if that is "".
func (a *Area) claims(ctx context.Context, folder string) (claims []claim, err error) {
	for entry, err := range a.readers.List(ctx) {
		if err != nil {
			return nil, storage.UnlessMissing(err)
		}
		if m := claimName.FindStringSubmatch(entry.Name); m != nil && (folder == "" || m[1] == folder) {
			epoch, _ := strconv.Atoi(m[2]) // One that is too large counts as the largest.
			claims = append(claims, claim{m[1], epoch, m[3], m[4]})
		}
	}
	return claims, nil
}

// lease keeps a table's files until the scope ends, or end is called. Whoever cannot write
// to the warehouse reads without one, and fails if a file is removed meanwhile.
func (a *Area) lease(ctx context.Context, scope *table.Scope, folder string) (end func(), err error) {
	lock, err := a.takeLease(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, storage.ErrFull):
		return func() {}, nil
	case err != nil:
		return nil, format.Failed(a.Path(folder).String(), err)
	}
	end = sync.OnceFunc(func() {
		_ = lock.Release() // A lock file that stays behind locks nothing.
		a.Sweep(context.WithoutCancel(ctx))
	})
	scope.OnEnd(end)
	return end, nil
}

func (a *Area) takeLease(ctx context.Context, folder string) (storage.Lock, error) {
	claims, err := a.claims(ctx, folder)
	if err != nil {
		return nil, err
	}
	if err := a.readers.MakeFolders(ctx); err != nil {
		return nil, err
	}
	lease := newClaim(folder, 0, leased)
	for _, c := range claims {
		if c.kind == retired {
			lease.epoch = max(lease.epoch, c.epoch+1)
		}
	}
	return a.path(lease).Lock(ctx)
}

// heldLeases returns the leases that are held, and deletes those of processes that have died.
func (a *Area) heldLeases(ctx context.Context, folder string) (held []claim, err error) {
	claims, err := a.claims(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, c := range claims {
		if c.kind != leased {
			continue
		}
		switch locked, err := a.path(c).IsLocked(ctx); {
		case err != nil:
			return nil, err
		case locked:
			held = append(held, c)
		default:
			if lock, err := a.path(c).TryLock(ctx); err == nil {
				_ = lock.Release() // That deletes it.
			}
		}
	}
	return held, nil
}

// retire takes the files that a commit has removed out of their table's folder.
// A query whose lease it does not see lists after the commit, and so does not want them.
func (a *Area) retire(ctx context.Context, folder string, files []storage.Path) error {
	leases, err := a.heldLeases(ctx, folder)
	if err != nil {
		return err
	}
	if len(leases) == 0 {
		return commit.Delete(ctx, files)
	}
	batch := newClaim(folder, 0, retired)
	for _, lease := range leases {
		batch.epoch = max(batch.epoch, lease.epoch)
	}
	if err := a.path(batch).MakeFolder(ctx); err != nil {
		return err
	}
	for _, file := range files {
		err := file.Rename(ctx, a.placeOf(batch, file.Name))
		if errors.Is(err, fs.ErrNotExist) { // The leases may have ended, and the batch been swept.
			err = storage.UnlessMissing(file.Delete(ctx))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// placeOf returns where a claim would keep the file that had a name.
func (a *Area) placeOf(c claim, name string) storage.Path {
	within := strings.TrimPrefix(name, a.Path(c.folder).Name)
	if c.kind == dropped {
		return a.path(c).Join(within)
	}
	return a.path(c).Join(fmt.Sprintf("%.16x", sha256.Sum256([]byte(within))))
}

// Sweep deletes the retired files that no query needs, and the leases of processes that have died.
// What it cannot delete, a later sweep will.
func (a *Area) Sweep(ctx context.Context) {
	claims, _ := a.claims(ctx, "")
	if len(claims) == 0 {
		return
	}
	// One listing could show files that were retired while it ran, and miss the lease that they wait for.
	leases, err := a.heldLeases(ctx, "")
	if err != nil {
		return
	}
	for _, c := range claims {
		needsIt := func(lease claim) bool { return lease.folder == c.folder && lease.epoch <= c.epoch }
		if c.kind != leased && !slices.ContainsFunc(leases, needsIt) {
			_ = a.path(c).DeleteAll(ctx)
		}
	}
}

// retaining is the storage of one table, in which a file that was retired can still be opened by its old name.
type retaining struct {
	disk
	area   *Area
	folder string
}

func (r retaining) Open(ctx context.Context, name string) (storage.Object, error) {
	object, missing := r.disk.Open(ctx, name)
	// Every listing looks for a commit record in each folder. Only the table's own folder has one.
	isNeverThere := commit.IsOwn(path.Base(name)) && path.Dir(name) != r.area.Path(r.folder).Name
	if !errors.Is(missing, fs.ErrNotExist) || isNeverThere {
		return object, missing
	}
	claims, err := r.area.claims(ctx, r.folder)
	if err != nil {
		return nil, err
	}
	for _, c := range claims {
		if c.kind == leased {
			continue
		}
		if object, err := r.area.placeOf(c, name).Open(ctx); !errors.Is(err, fs.ErrNotExist) {
			return object, err
		}
	}
	return nil, missing
}
