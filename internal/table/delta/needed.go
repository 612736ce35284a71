package delta

import (
	"cmp"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
)

// fileSet collects the files that some actions name: those of data, and those of deletion vectors.
type fileSet struct {
	table *Table
	paths map[storage.Path]bool
	err   error // for the first that names no file
}

func (t *Table) newFileSet() *fileSet {
	return &fileSet{table: t, paths: map[storage.Path]bool{}}
}

func (s *fileSet) add(uri string, deleted *txlog.DeletionVector) {
	s.note(s.table.log.Locate(uri))
	if deleted != nil && deleted.StorageType != vectorInline {
		s.note(s.table.vectorPath(deleted))
	}
}

func (s *fileSet) note(path storage.Path, err error) {
	if s.err = cmp.Or(s.err, err); err != nil {
		return
	}
	s.paths[path] = true
}
