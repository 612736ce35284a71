package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

const (
	// markName is where Spark looks for the ID of a query. It fails on our file, which is not JSON.
	markName = "metadata"
	markBody = "This folder is the checkpoint of a streaming query of gosql. Spark cannot go on from it.\n"

	lockName      = "_gosql_query"
	recordPrefix  = "step-"
	segmentPrefix = "state-"
	draftPrefix   = ".draft-" // what a kill leaves of a PutIfAbsent
)

func numbered(prefix string, step int64) string { return fmt.Sprintf("%s%012d", prefix, step) }
func recordName(step int64) string              { return numbered(recordPrefix, step) }

// stepOf undoes numbered.
func stepOf(prefix, name string) (step int64, ok bool) {
	step, err := strconv.ParseInt(strings.TrimPrefix(name, prefix), 10, 64)
	return step, err == nil && step > 0 && numbered(prefix, step) == name
}

// mark follows the first record. So a folder with a mark and no record has lost that.
func mark(ctx context.Context, folder storage.Path) error {
	return folder.Join(markName).PutIfAbsent(ctx, seal([]byte(markBody)), storage.Usual)
}

// checkPlace refuses what can be no checkpoint of ours, before anything is written there.
func checkPlace(ctx context.Context, folder storage.Path) error {
	if err := folder.CheckWritable(); err != nil {
		return err
	}
	info, err := folder.Stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return folder.CheckNoFileAbove(ctx)
	case err != nil:
		return err
	case info.Kind != storage.Folder:
		return types.Errorf(notEmpty, "%s is a file, and a checkpoint needs a folder of its own", folder)
	}
	_, err = survey(ctx, folder)
	return err
}

const notEmpty = "STATE_STORE_CHECKPOINT_LOCATION_NOT_EMPTY"

// contents is what a listing has shown of our files in a folder.
type contents struct {
	folder      storage.Path
	isMarked    bool
	lastStep    int64 // 0 if there is no record
	hasSegments bool
	names       []string // of the records, the segments and the drafts
}

// survey lists a folder, and refuses one that is another program's. Files that are put beside a checkpoint are let be.
func survey(ctx context.Context, folder storage.Path) (contents, error) {
	found := contents{folder: folder}
	entries, err := folder.Entries(ctx)
	if storage.UnlessMissing(err) != nil {
		return found, err
	}
	var foreign []string
	for _, entry := range entries {
		if !found.add(entry) && !isIncidental(entry.Name) {
			foreign = append(foreign, entry.Name)
		}
	}
	switch {
	case found.isMarked:
		return found, found.checkMark(ctx)
	case len(foreign) > 0 && found.lastStep == 0:
		return found, occupied(folder, foreign[0])
	}
	return found, nil
}

// add reports whether an entry is ours.
func (c *contents) add(entry storage.Info) bool {
	step, isRecord := stepOf(recordPrefix, entry.Name)
	_, isSegment := stepOf(segmentPrefix, entry.Name)
	switch {
	case entry.Kind == storage.Folder:
		return false
	case entry.Name == markName:
		c.isMarked = true
		return true
	case isRecord:
		c.lastStep = max(c.lastStep, step)
	case isSegment:
		c.hasSegments = true
	case !strings.HasPrefix(entry.Name, draftPrefix):
		return false
	}
	c.names = append(c.names, entry.Name)
	return true
}

// isIncidental reports whether a name may be in a folder that counts as empty: a hidden file, a lock, a claim,
// or what a new volume comes with.
func isIncidental(name string) bool {
	return strings.HasPrefix(name, ".") || commit.IsOwn(name) || name == "lost+found"
}

func occupied(folder storage.Path, name string) error {
	return types.Errorf(notEmpty,
		"%s holds %q and is no checkpoint of gosql; give a checkpointLocation that is new or empty", folder, name)
}

func (c contents) checkMark(ctx context.Context) error {
	const longest = 4 << 10
	file := c.folder.Join(markName)
	object, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // Nothing is written through it.
	content := make([]byte, min(object.Info().Size, longest))
	if n, err := object.ReadAt(ctx, content, 0); n < len(content) {
		return err
	}
	switch {
	case bytes.HasPrefix(content, []byte(`{"id":`)):
		return types.Errorf("UNSUPPORTED_FEATURE",
			"%s is a checkpoint of Spark, which gosql cannot go on from; give a new checkpointLocation", c.folder)
	case !bytes.HasPrefix(content, []byte(magic)) && c.lastStep == 0:
		return occupied(c.folder, markName)
	}
	_, err = unseal(file, content)
	return err
}

// lastRecord returns the zero record for a new checkpoint.
func (c contents) lastRecord(ctx context.Context) (record, error) {
	if c.lastStep == 0 {
		if c.isMarked || c.hasSegments {
			return record{}, missing(c.folder, recordPrefix+"*")
		}
		return record{}, nil
	}
	last, err := readRecord(ctx, c.folder, c.lastStep)
	if err == nil && !c.isMarked && last.hasBatch() {
		return record{}, missing(c.folder, markName)
	}
	return last, err
}

// deleteAllBut deletes the records that were listed, and all that killed runs have left.
func (c contents) deleteAllBut(ctx context.Context, kept []segment) error {
	var litter []storage.Path
	for _, name := range c.names {
		if !slices.ContainsFunc(kept, func(s segment) bool { return s.name() == name }) {
			litter = append(litter, c.folder.Join(name))
		}
	}
	if err := commit.Delete(ctx, litter); err != nil {
		return err
	}
	if err := c.abortUploads(ctx); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // The bucket's own rules must end those uploads.
}

// abortUploads ends those of segments that were cut short. A later run's have higher numbers.
func (c contents) abortUploads(ctx context.Context) error {
	uploader, ok := c.folder.Storage.(storage.Uploader)
	if !ok || c.lastStep == 0 {
		return nil
	}
	for upload, err := range uploader.Uploads(ctx, c.folder.Name) {
		if err != nil {
			return err
		}
		step, isSegment := stepOf(segmentPrefix, c.folder.Relative(storage.Path{Name: upload.Name}))
		if !isSegment || step > c.lastStep+1 {
			continue
		}
		if err := uploader.AbortUpload(ctx, upload); storage.UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}
