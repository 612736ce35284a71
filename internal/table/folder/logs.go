package folder

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// logOwner is a table whose own log says which files count. Its folder also holds files that were
// deleted or never committed, and a file that is put there by other means is not part of it.
type logOwner struct {
	folder storage.Path
	kind   string // such as "a Delta Lake table"
	sign   string // the name that shows it
}

// logSigns are the names that show a log. Hudi marks each partition too.
var logSigns = []struct{ name, kind string }{
	{deltaLogName, "a Delta Lake table"},
	{".hoodie", "a Hudi table"},
	{".hoodie_partition_metadata", "part of a Hudi table"},
	{icebergLogName, "an Iceberg table"},
}

const deltaLogName = "_delta_log"

// Iceberg keeps its log and its files in two folders with everyday names.
const icebergLogName, icebergDataName = "metadata", "data"

// refuse returns the error for doing something to o's folder, or nil if o is nil.
func (o *logOwner) refuse(done string) error {
	if o == nil {
		return nil
	}
	if o.sign == deltaLogName {
		return types.Errorf("UNSUPPORTED_FEATURE",
			"%s is %s (it has %s) and cannot be %s; name it as delta.`%[1]s`, or use the format delta", o.folder, o.kind, o.sign, done)
	}
	return types.Errorf("UNSUPPORTED_FEATURE", "%s is %s (it has %s), which is not supported and cannot be %s",
		o.folder, o.kind, o.sign, done)
}

// findLogOwner returns the table with a log that a folder is, or holds the files of, or nil.
func findLogOwner(ctx context.Context, folder storage.Path) (*logOwner, error) {
	s := newScout(nil) // It lists nothing.
	if err := s.lookForLogs(ctx, []storage.Path{folder}, nil); err != nil {
		return nil, err
	}
	return s.findLogOwner(ctx, folder)
}

// signsOf returns the paths that findLogOwner looks at first.
func signsOf(folder storage.Path) (signs []storage.Path) {
	for _, sign := range logSigns {
		signs = append(signs, folder.Join(sign.name))
	}
	if folder.Base() == icebergDataName {
		signs = append(signs, folder.Parent().Join(icebergLogName))
	}
	return signs
}

func (s *scout) findLogOwner(ctx context.Context, folder storage.Path) (_ *logOwner, failure error) {
	in := func(folder storage.Path) func(string) bool {
		return func(name string) bool {
			err := s.lookUp(ctx, folder.Join(name))
			if failure == nil && !errors.Is(err, fs.ErrPermission) { // A folder above may lie outside what is allowed.
				failure = storage.UnlessMissing(err)
			}
			return err == nil
		}
	}
	owner, err := logOwnerAt(ctx, folder, in(folder))
	if owner == nil && err == nil && folder.Base() == icebergDataName {
		above := in(folder.Parent())
		owner, err = logOwnerAt(ctx, folder.Parent(), func(name string) bool { return name == icebergLogName && above(name) })
	}
	return owner, errors.Join(err, failure)
}

// logOwnerAt returns the table with a log that a folder is, or nil. Has tells whether the folder holds a name.
func logOwnerAt(ctx context.Context, folder storage.Path, has func(name string) bool) (*logOwner, error) {
	for _, sign := range logSigns {
		switch {
		case !has(sign.name):
		case sign.name == icebergLogName:
			return icebergAt(ctx, folder, sign.kind)
		default:
			return &logOwner{folder, sign.kind, sign.name}, nil
		}
	}
	return nil, nil
}

func icebergAt(ctx context.Context, folder storage.Path, kind string) (*logOwner, error) {
	for entry, err := range folder.Join(icebergLogName).List(ctx) {
		if err != nil {
			return nil, storage.UnlessMissing(err)
		}
		if strings.HasSuffix(strings.TrimSuffix(entry.Name, ".gz"), ".metadata.json") || entry.Name == "version-hint.text" {
			return &logOwner{folder, kind, icebergLogName + "/" + entry.Name}, nil
		}
	}
	return nil, nil
}
