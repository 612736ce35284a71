package commit

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

// The names that a write uses in its folder. Spark and Hadoop pass over them, as they start with _.
const (
	ownPrefix   = "_gosql_"
	recordName  = ownPrefix + "commit"
	lockName    = ownPrefix + "lock"
	gateName    = ownPrefix + "committing"
	slowName    = ownPrefix + "listing"
	stagingName = ownPrefix + "staging"

	// These start the names on a remote storage. The protocol needs the first three to sort in this order.
	claimPrefix   = ownPrefix + "claim_"
	donePrefix    = ownPrefix + "done_"
	planPrefix    = ownPrefix + "plan_"
	pulsePrefix   = ownPrefix + "pulse_"
	stagingPrefix = stagingName + "_"
)

// IsOwn reports whether a name is one that a write uses for itself.
func IsOwn(name string) bool { return strings.HasPrefix(name, ownPrefix) }

const version = 1

// record is the JSON in the file recordName.
type record struct {
	Version   int      `json:"version"`
	Committed bool     `json:"committed"`
	Hidden    []string `json:"hidden"` // slash-separated paths below the folder
	// A folder with no file that counts is not there if it holds a hidden one or Drop has it, unless Keep has it.
	// The two decide no rows, so a reader that passes over them still reads the right ones.
	Drop []string `json:"drop,omitempty"`
	Keep []string `json:"keep,omitempty"`
}

func (r *record) names() []string { return slices.Concat(r.Hidden, r.Drop, r.Keep) }

// emptied returns the folders that go if they are empty, each after its parent.
func (r *record) emptied() []string {
	kept := withAncestors(r.Keep)
	return slices.DeleteFunc(withAncestors(slices.Concat(parents(r.Hidden), r.Drop)), func(name string) bool {
		_, isKept := slices.BinarySearch(kept, name)
		return isKept
	})
}

// readRecord returns the folder's record, or nil if it has none.
func readRecord(ctx context.Context, folder storage.Path) (*record, error) {
	path := folder.Join(recordName)
	data, err := path.ReadAll(ctx)
	if err != nil {
		return nil, storage.UnlessMissing(err)
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, damaged(path, err)
	}
	if err := checkVersion(path, r.Version, version); err != nil {
		return nil, err
	}
	return &r, checkNames(path, r.names())
}

func damaged(record storage.Path, cause error) error {
	return fmt.Errorf("the commit record %s is damaged: %w", record, cause)
}

func checkVersion(record storage.Path, found, known int) error {
	if found != known {
		return fmt.Errorf("the commit record %s has version %d, and this release reads version %d", record, found, known)
	}
	return nil
}

// checkNames refuses a record that would lead out of its folder.
func checkNames(record storage.Path, names []string) error {
	folder := record.Parent()
	for _, name := range names {
		if !filepath.IsLocal(name) || folder.Join(name) == folder {
			return damaged(record, fmt.Errorf("%q is not in its folder", name))
		}
	}
	return nil
}
