package commit

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Marker tells other programs that the folder holds a whole write. Each commit makes a new one,
// so that its time is the commit's, and so that a reader can tell whether there has been another.
const Marker = "_SUCCESS"

// withdrawMarkers takes away what tells other programs that the folder is whole, since for a while it is not.
// The folder's own marker waits in the staging folder, so that it can come back if the change is undone.
func (f *locked) withdrawMarkers(ctx context.Context, removed []string) error {
	if _, err := f.nextStaged(ctx); err != nil {
		return err
	}
	if err := f.path.Join(Marker).Rename(ctx, f.path.Join(stagingName, Marker)); storage.UnlessMissing(err) != nil {
		return err
	}
	for _, name := range removed {
		if path.Base(name) != Marker {
			continue
		}
		if err := f.path.Join(name).Delete(ctx); storage.UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

// returnMarker makes a new marker after a commit, and otherwise puts back the one that was withdrawn, if any.
func (f *locked) returnMarker(ctx context.Context, committed bool) error {
	marker, staging := f.path.Join(Marker), f.path.Join(stagingName)
	if committed {
		if err := marker.WriteAll(ctx, nil, storage.Usual); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	switch info, err := staging.Lstat(ctx); {
	case err != nil || info.Kind != storage.Folder: // A link would lead to another folder's marker.
		return storage.UnlessMissing(err)
	case committed:
		return storage.UnlessMissing(staging.Join(Marker).Delete(ctx))
	default:
		return storage.UnlessMissing(staging.Join(Marker).Rename(ctx, marker))
	}
}

// renewMarker replaces the marker in one step.
func (f *locked) renewMarker(ctx context.Context) error { return f.put(ctx, Marker, nil) }
