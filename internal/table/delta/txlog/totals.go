package txlog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
)

// checkTotals finds an entry of Spark's that has lost whole lines. The totals in a .crc file may be stale, and a
// commit's metrics count loosely, so an entry is damaged only if both say so.
func (l *Log) checkTotals(ctx context.Context, h *head) error {
	var recorded struct {
		NumFiles, TableSizeBytes int64
		NumDeletedRecordsOpt     *int64
	}
	if !l.readOptional(ctx, versionPrefix(h.Version)+checksumEnding, &recorded) {
		return nil
	}
	var bytes, deleted int64
	for _, add := range h.Files {
		bytes += add.Size
		if add.DeletionVector != nil {
			deleted += add.DeletionVector.Cardinality
		}
	}
	sameDeleted := recorded.NumDeletedRecordsOpt == nil || *recorded.NumDeletedRecordsOpt == deleted
	if recorded.NumFiles == int64(len(h.Files)) && recorded.TableSizeBytes == bytes && sameDeleted {
		return nil
	}
	for _, f := range h.basis {
		if f.ending() != ".json" {
			continue
		}
		actions, err := l.Actions(ctx, f.version)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if has, counted := countFiles(actions); has < counted {
			return unreadable(l.entry(f.version), fmt.Errorf("it is damaged: it has %d of its %d actions on files", has, counted))
		}
	}
	return nil
}

// fileMetrics has the metrics that count a commit's files, with the number of actions that each such file takes.
var fileMetrics = map[string]int{
	"numFiles": 1, "numAddedFiles": 1, "numTargetFilesAdded": 1, "numRestoredFiles": 1,
	"numRemovedFiles": 1, "numTargetFilesRemoved": 1, "numAddedChangeFiles": 1, "numTargetChangeFilesAdded": 1,
	"numDeletionVectorsAdded": 2, "numTargetDeletionVectorsAdded": 2,
}

// countFiles returns how many actions on files a commit has, and how many its metrics call for.
func countFiles(actions []Action) (has, counted int) {
	for _, a := range actions {
		if a.Add != nil || a.Remove != nil || a.CDC != nil {
			has++
		}
	}
	metrics := InfoOf(actions).Texts("operationMetrics")
	for name, each := range fileMetrics {
		if text := metrics[name]; text != nil {
			n, _ := strconv.Atoi(*text)
			counted += n * each
		}
	}
	return has, counted
}
