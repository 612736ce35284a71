package delta

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// outline is what a transaction is going to do, as far as that is known before any row is written.
type outline struct {
	base       *txlog.State     // nil for a new table
	definition *meta.Definition // of the table afterwards
	operation  table.Operation  // unless the change names its own
	// replaced are files that go, whatever the change says.
	replaced []*txlog.Add
	// rearranges means that the table has the same rows afterwards.
	rearranges bool
	// reads has tests, one of which is true for each file that the statement might have read.
	reads []func(*txlog.Add) bool
}

func anyFile(*txlog.Add) bool { return true }

// transaction is one commit in the making. It holds no lock: the commit finds out what others have done meanwhile.
type transaction struct {
	*sink
	outline
	shape *table.Shape
	files *newFiles
	data  *rolling.Files
	feed  func() (*rolling.Files, error)
}

// oldFile is a part that the table has.
type oldFile struct {
	*txlog.Add
	partition []string
}

func (f *oldFile) Partition() []string { return f.partition }

// part returns a file with its partition spelled as our writers do, whoever wrote it.
func (s *Snapshot) part(file int) *oldFile {
	f, constants := &oldFile{Add: s.files[file]}, s.Spec().Constants
	for _, column := range s.table.definition.Partitions() {
		f.partition = append(f.partition, table.PartitionValue(constants[column].Row(file), logSettings))
	}
	return f
}

// start begins the transaction of an outline, or returns [table.ErrSkipped] if the table has had this write before.
func (s *sink) start(ctx context.Context, scope *table.Scope, intent table.Intent, o outline) (_ table.Transaction, err error) {
	files := &newFiles{Unlogged: rolling.Unlogged{Root: s.root, HadRoot: true}, definition: o.definition}
	if o.base == nil {
		files.HadRoot, err = checkVacant(ctx, s.root)
	} else {
		err = s.admit(o.base)
	}
	if err != nil {
		return nil, err
	}
	if err := checkClustering(o.base, o.definition); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(intent.Reads, s.isOwnTable) {
		o.reads = append(o.reads, anyFile)
	}
	if err := s.checkTurn(scope, intent, o); err != nil {
		return nil, err
	}
	x := &transaction{sink: s, outline: o, files: files}
	s.PartitionBy = o.definition.PartitionColumns // A save need not name them.
	if intent.Schema == nil {
		return x, nil
	}
	if x.shape, err = shapeOf(o.definition, o.rearranges); err != nil {
		return nil, err
	}
	if x.data, err = x.files.layout(s.source, s.maxRows, false); err != nil {
		return nil, err
	}
	x.feed = sync.OnceValues(func() (*rolling.Files, error) { return x.files.layout(s.source, s.maxRows, true) })
	scope.OnEnd(func() { x.files.Discard(ctx) })
	return x, s.source.Options.Finish("writing delta")
}

type firstWriteKey storage.Path

// checkTurn refuses a write that would conflict with an earlier one of its own statement, once that was committed.
func (s *sink) checkTurn(scope *table.Scope, intent table.Intent, o outline) error {
	first, _ := table.Share(scope, firstWriteKey(local.Real(s.root)), func() (*outline, error) { return &o, nil })
	if first == &o {
		return nil
	}
	keepsDefinition := first.base != nil && first.definition == first.base.Definition
	if keepsDefinition && intent.Mode == table.Append && o.reads == nil && s.appID == "" {
		return nil
	}
	return types.Errorf("UNSUPPORTED_FEATURE",
		"a statement can write %s a second time only to append rows from elsewhere; use two statements", s.root)
}

// shapeOf returns what a table asks of new rows. Those that it has already are taken as they are.
func shapeOf(d *meta.Definition, rearranges bool) (*table.Shape, error) {
	if rearranges {
		return nil, nil
	}
	checks, err := d.Checks()
	shape := &table.Shape{
		Columns: d.Schema(), Partitions: d.Partitions(), Generated: map[string]string{}, Defaults: map[string]string{},
	}
	for _, f := range d.Fields {
		if text := f.Default(); text != "" {
			shape.Defaults[f.Name] = text
		}
	}
	for _, rule := range checks {
		if rule.Invariant {
			rule.Name = ""
		}
		shape.Checks = append(shape.Checks, table.Check{Name: rule.Name, Condition: rule.Expr})
	}
	for _, rule := range d.Generated() {
		shape.Generated[rule.Name] = rule.Expr
	}
	return shape, err
}

func (x *transaction) Shape() *table.Shape { return x.shape }

func (x *transaction) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	return x.data.NewWriter(ctx, budget), nil
}

func (x *transaction) KeepsFeed() bool { return x.definition.KeepsFeed() }

func (x *transaction) NewFeedWriter(ctx context.Context, budget int64) (table.Writer, error) {
	files, err := x.feed()
	if err != nil {
		return nil, err
	}
	return files.NewWriter(ctx, budget), nil
}

// Parts also counts the partitions as read, so that a file which another writer adds to one is a conflict.
func (x *transaction) Parts(_ context.Context, prefixes [][]string) ([]table.Part, error) {
	if x.base == nil || len(prefixes) == 0 || x.replaced != nil {
		return nil, nil
	}
	wanted := map[string]bool{}
	for _, prefix := range prefixes {
		wanted[table.PartitionKey(prefix)] = true
	}
	t := x.table.defined(x.base.Definition)
	among := func(files []*txlog.Add) (parts []table.Part, err error) {
		snapshot, err := t.snapshotOf(x.base, files, true)
		for n := 0; n < len(files) && err == nil; n++ {
			if f := snapshot.part(n); wanted[table.PartitionKey(f.partition[:len(prefixes[0])])] {
				parts = append(parts, f)
			}
		}
		return parts, err
	}
	x.reads = append(x.reads, func(add *txlog.Add) bool {
		parts, err := among([]*txlog.Add{add})
		return err != nil || parts != nil
	})
	return among(x.base.Files)
}

// Commit leaves the log alone if nothing changes.
func (x *transaction) Commit(ctx context.Context, change table.Change) error {
	operation := change.Operation
	if operation.Name == "" {
		operation = x.operation
	}
	if x.definition.IsAppendOnly() && (operation.Name == "DELETE" || operation.Name == "UPDATE") {
		return types.Errorf("DELTA_CANNOT_MODIFY_APPEND_ONLY", "%s only takes new rows: it has delta.appendOnly", x.root)
	}
	actions, counts := x.actions(change)
	if actions == nil {
		return nil
	}
	if err := x.files.Sync(ctx); err != nil {
		return err
	}
	metrics := counts.metrics(operation.Name)
	maps.Copy(metrics, operation.Metrics)
	operation.Metrics = metrics
	read := txlog.Reads{Any: x.reads != nil, AppID: x.appID, Files: func(add *txlog.Add) bool {
		return slices.ContainsFunc(x.reads, func(reads func(*txlog.Add) bool) bool { return reads(add) })
	}}
	proposal := txlog.Proposal{Base: x.base, Actions: actions, Operation: operation, Read: read, UserMetadata: x.userMetadata}
	x.files.MayBeLogged = true // also if the commit panics
	_, err := x.table.log.Commit(ctx, proposal)
	x.files.MayBeLogged = err == nil || errors.Is(err, txlog.ErrUndecided)
	return err
}

func (x *transaction) actions(change table.Change) (actions []txlog.Action, counts fileCounts) {
	now, d := time.Now(), x.definition
	if x.base == nil || !d.Equal(x.base.Protocol) {
		actions = append(actions, txlog.Action{Protocol: &d.Protocol})
	}
	if x.base == nil || d != x.base.Definition {
		actions = append(actions, txlog.Action{Metadata: &d.Metadata})
	}
	if x.appID != "" {
		actions = append(actions, txlog.Action{Txn: &txlog.Txn{AppID: x.appID, Version: x.appVersion, LastUpdated: new(now.UnixMilli())}})
	}
	for _, part := range change.Add {
		if f, ok := part.(*newFile); ok { // A partition without files does not exist.
			actions = append(actions, f.action(!x.rearranges))
			counts.add(f)
		}
	}
	removed := slices.Clone(x.replaced)
	for _, part := range change.Remove {
		removed = append(removed, part.(*oldFile).Add)
	}
	for _, add := range removed {
		actions = append(actions, txlog.Action{Remove: txlog.Removal(add, now, !x.rearranges)})
		counts.remove(add)
	}
	return actions, counts
}

// fileCounts is what a commit does to files.
type fileCounts struct {
	added, addedBytes, addedRows, feed    int64
	removed, removedBytes, removedVectors int64
}

func (c *fileCounts) add(f *newFile) {
	if f.isFeed {
		c.feed++
	} else {
		c.added, c.addedBytes, c.addedRows = c.added+1, c.addedBytes+f.Size, c.addedRows+f.rows
	}
}

func (c *fileCounts) remove(add *txlog.Add) {
	c.removed, c.removedBytes = c.removed+1, c.removedBytes+add.Size
	if add.DeletionVector != nil {
		c.removedVectors++
	}
}

// metrics has the counts under the names that Delta's history gives them for an operation.
func (c *fileCounts) metrics(operation string) map[string]int64 {
	switch operation {
	case "MERGE":
		return map[string]int64{
			"numTargetFilesAdded": c.added, "numTargetBytesAdded": c.addedBytes, "numOutputRows": c.addedRows,
			"numTargetFilesRemoved": c.removed, "numTargetBytesRemoved": c.removedBytes,
			"numTargetChangeFilesAdded": c.feed, "numTargetDeletionVectorsRemoved": c.removedVectors,
		}
	case streamingUpdate:
		return map[string]int64{
			"numAddedFiles": c.added, "numOutputBytes": c.addedBytes, "numOutputRows": c.addedRows, "numRemovedFiles": c.removed,
		}
	case "DELETE", "UPDATE", "OPTIMIZE":
		return map[string]int64{
			"numAddedFiles": c.added, "numAddedBytes": c.addedBytes, "numAddedChangeFiles": c.feed,
			"numRemovedFiles": c.removed, "numRemovedBytes": c.removedBytes, "numDeletionVectorsRemoved": c.removedVectors,
		}
	}
	metrics := map[string]int64{"numFiles": c.added, "numOutputRows": c.addedRows, "numOutputBytes": c.addedBytes}
	if c.removed > 0 {
		metrics["numRemovedFiles"], metrics["numRemovedBytes"] = c.removed, c.removedBytes
	}
	return metrics
}
