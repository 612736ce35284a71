package managed

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/gosql-engine/gosql/internal/storage"
)

// LoggedPath returns the folder of a table that has a log of its own, and so needs neither locks nor leases.
// Nothing makes the folder again through that path, so a write that races a DROP fails and leaves nothing behind.
func (a *Area) LoggedPath(folder string) storage.Path {
	path := a.Path(folder)
	path.Storage = fenced{a.disk, path.Name}
	return path
}

type fenced struct {
	disk
	root string
}

func (f fenced) MakeFolder(ctx context.Context, name string) error {
	if name == f.root {
		return fmt.Errorf("the table in %s has been dropped: %w", f.Location(name), fs.ErrNotExist)
	}
	return f.disk.MakeFolder(ctx, name)
}
