package spill

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// Dir says where spill files go, and how much they may hold there.
type Dir struct {
	Path string
	// Limit is for all the process's spill files in the folder.
	// Zero keeps a tenth of the disk's free space, and -1 is no limit.
	Limit int64
}

// DirOf returns the folder and the limit that the settings give.
func DirOf(settings conf.Settings) Dir {
	return Dir{Path: cmp.Or(conf.LocalDir.Get(settings), os.TempDir()), Limit: conf.SpillLimit.Get(settings)}
}

// usage has the bytes of the process's spill files, by folder.
var usage = struct {
	sync.Mutex
	bytes map[string]int64
}{bytes: map[string]int64{}}

// claim is the part of a folder's usage that is one file's.
type claim struct {
	folder string
	bytes  int64
}

func newClaim(folder string) *claim { return &claim{folder: filepath.Clean(folder)} }

// grow adds bytes to the claim, unless the folder's files would then pass the limit.
func (c *claim) grow(bytes, limit int64) error {
	free, known := int64(0), false
	if limit == 0 {
		free, known = freeSpace(c.folder)
	}
	usage.Lock()
	defer usage.Unlock()
	used := usage.bytes[c.folder]
	switch {
	case limit > 0 && used+bytes > limit:
		return types.Errorf("SPILL_FAILED", "the spill files in %s (spark.local.dir) need over %d bytes, which is %s",
			c.folder, limit, conf.SpillLimit.Name)
	case known && free-bytes < (free+used)/10:
		return types.Errorf("SPILL_FAILED",
			"the spill files in %s hold %d bytes and would fill its disk, which has %d left; "+
				"choose a larger disk with spark.local.dir, or set %s", c.folder, used, free, conf.SpillLimit.Name)
	}
	usage.bytes[c.folder] += bytes
	c.bytes += bytes
	return nil
}

func (c *claim) release() {
	usage.Lock()
	defer usage.Unlock()
	usage.bytes[c.folder] -= c.bytes
	c.bytes = 0
	if usage.bytes[c.folder] == 0 {
		delete(usage.bytes, c.folder)
	}
}
