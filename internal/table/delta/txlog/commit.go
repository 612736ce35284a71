package txlog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/types"
)

// Proposal is a change that is to become the next version of a table.
type Proposal struct {
	Base         *State   // what the change was worked out from; nil for a new table
	Actions      []Action // without a CommitInfo
	Operation    table.Operation
	UserMetadata string
	Read         Reads
}

// Reads is what a change depends on, beside the table's definition and the files that it removes.
type Reads struct {
	// Any means that the statement has read the table's rows.
	Any bool
	// Files reports whether the statement would have read a file, had that been in Base. Nil stands for all files.
	Files func(*Add) bool
	// AppID is the application whose progress the statement has looked up, if any.
	AppID string
}

// ErrUndecided is in the error of a commit that may have happened all the same, so that its files must stay.
var ErrUndecided = errors.New("the change may have been committed; see DESCRIBE HISTORY before you repeat it")

// Removal returns the action that takes a file out of the table.
func Removal(add *Add, now time.Time, dataChange bool) *Remove {
	return &Remove{
		Path: add.Path, DeletionTimestamp: now.UnixMilli(), DataChange: dataChange, DeletionVector: add.DeletionVector,
		ExtendedFileMetadata: true, PartitionValues: add.PartitionValues, Size: add.Size,
	}
}

// Commit makes a proposal the table's next version, which it returns. If other writers have come first, it follows
// them, unless their changes conflict with it. It tries for as long as ctx lasts, as each loss is another's progress.
func (l *Log) Commit(ctx context.Context, p Proposal) (int64, error) {
	c, err := l.newCommit(p)
	if err != nil {
		return 0, err
	}
	if err := c.catchUp(ctx); err != nil {
		return 0, err
	}
	for {
		won, err := c.attempt(ctx)
		if err != nil {
			return 0, err
		}
		if won {
			c.checkpointIfDue(ctx)
			return c.version, nil
		}
		if err := c.follow(ctx); err != nil {
			return 0, err
		}
	}
}

// commit is a proposal on its way into the log.
type commit struct {
	Proposal
	log        *Log
	id         string           // tells our entry from any other
	definition *meta.Definition // of the table, once the commit is made
	version    int64            // the one to try next; all before it are known not to conflict
	known      *footprint       // made at the first rival
}

// newCommit refuses a proposal that the table's protocol or properties forbid.
func (l *Log) newCommit(p Proposal) (c *commit, err error) {
	c = &commit{Proposal: p, log: l, id: uuid.NewString()}
	if p.Base != nil {
		c.version, c.definition = p.Base.Version+1, p.Base.Definition
		if err := p.Base.CheckWrite(); err != nil {
			return nil, err
		}
	}
	if c.definition, err = l.DefinitionAfter(c.definition, p.Actions); err != nil {
		return nil, err
	}
	removesRows := func(a Action) bool { return a.Remove != nil && a.Remove.DataChange }
	if p.Base != nil && p.Base.IsAppendOnly() && slices.ContainsFunc(p.Actions, removesRows) {
		return nil, types.Errorf("DELTA_CANNOT_MODIFY_APPEND_ONLY",
			"%s only takes new rows; to change or remove any, set its property delta.appendOnly to false", l.root)
	}
	return c, c.definition.CheckWrite()
}

func (a Action) redefines() bool { return a.Protocol != nil || a.Metadata != nil }

func (a Action) changesRows() bool {
	return a.Add != nil && a.Add.DataChange || a.Remove != nil && a.Remove.DataChange
}

// catchUp follows the commits that there are by now. A free name alone proves nothing:
// its entry may have been cleaned up, or the table may have been deleted and made again.
func (c *commit) catchUp(ctx context.Context) error {
	latest, err := c.log.Latest(ctx)
	switch {
	case errors.Is(err, ErrNoTable) && c.Base == nil:
		return c.makeLogFolder(ctx)
	case err != nil:
		return err
	case c.Base == nil:
		return c.conflict(protocolChanged, "created the table")
	case latest.ID != c.Base.ID || latest.Version < c.Base.Version:
		return c.conflict(metadataChanged, "put another table in its place")
	}
	for c.version <= latest.Version {
		if err := c.follow(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) makeLogFolder(ctx context.Context) error {
	if !c.log.root.HasFolders() {
		return nil
	}
	return c.failed(c.log.folder.MakeFolders(ctx))
}

// attempt puts the entry, unless its version is taken.
func (c *commit) attempt(ctx context.Context) (won bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	content, err := c.encode(ctx)
	if err != nil {
		return false, err
	}
	// From here on the outcome must be learned, even if the statement is cancelled.
	entry := c.log.entry(c.version)
	ctx, cancel := entry.Linger(ctx)
	defer cancel()
	failure := entry.PutIfAbsent(ctx, content, storage.Usual)
	if failure == nil {
		return true, nil
	}
	// A put that is sent twice can lose to itself, and one that fails can have happened.
	found, err := entry.ReadAll(ctx)
	isOurs := err == nil && bytes.Equal(found, content)
	isRefused := errors.Is(failure, errors.ErrUnsupported) || errors.Is(failure, fs.ErrPermission)
	mayStillArrive := entry.IsRemote() && !isRefused
	switch isTaken := errors.Is(failure, fs.ErrExist); {
	case isTaken && err == nil, isOurs && entry.IsRemote(): // A disk may have failed to make it last.
		return isOurs, nil
	case err == nil && !isOurs, errors.Is(err, fs.ErrNotExist) && !mayStillArrive:
		return false, c.failed(failure)
	}
	return false, c.failed(fmt.Errorf("%w; %w", failure, ErrUndecided))
}

func (c *commit) failed(err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf("TASK_WRITE_FAILED", "cannot write version %d of %s: %w", c.version, c.log.root, err)
}

// encode returns the entry for the version that is tried next.
func (c *commit) encode(ctx context.Context) ([]byte, error) {
	info, actions := c.describe(), c.Actions
	if c.definition.InCommitTimestamps() {
		stamp, err := c.timestamp(ctx, info.Timestamp)
		if err != nil {
			return nil, err
		}
		info.InCommitTimestamp = stamp
		if c.Base != nil && !c.Base.InCommitTimestamps() {
			actions = c.startingTimestamps(stamp)
		}
	}
	info.Actions = 1 + len(actions)
	var content bytes.Buffer
	lines := json.NewEncoder(&content)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(map[string]description{"commitInfo": info}); err != nil {
		return nil, err
	}
	for _, action := range actions {
		if err := lines.Encode(action); err != nil {
			return nil, err
		}
	}
	return content.Bytes(), nil
}

// description is our commitInfo, with the fields that delta-spark writes and one of our own.
type description struct {
	InCommitTimestamp int64             `json:"inCommitTimestamp,omitempty"`
	Timestamp         int64             `json:"timestamp"`
	Operation         string            `json:"operation"`
	Parameters        map[string]string `json:"operationParameters"`
	ReadVersion       *int64            `json:"readVersion,omitempty"`
	IsolationLevel    isolation         `json:"isolationLevel"`
	IsBlindAppend     bool              `json:"isBlindAppend"`
	Metrics           map[string]string `json:"operationMetrics"`
	UserMetadata      string            `json:"userMetadata,omitempty"`
	Engine            string            `json:"engineInfo"`
	ID                string            `json:"txnId"`
	// Actions counts the entry's lines, this one too, so that a reader can tell that some are lost.
	Actions int `json:"gosqlNumActions"`
}

func (c *commit) describe() description {
	removes := func(a Action) bool { return a.Remove != nil }
	d := description{
		Timestamp: time.Now().UnixMilli(), Operation: c.Operation.Name, UserMetadata: c.UserMetadata,
		Parameters: map[string]string{}, Metrics: map[string]string{}, Engine: "gosql", ID: c.id,
		IsolationLevel: c.isolation(), IsBlindAppend: !c.Read.Any && !slices.ContainsFunc(c.Actions, removes),
	}
	if c.Base != nil {
		d.ReadVersion = &c.Base.Version
	}
	maps.Copy(d.Parameters, c.Operation.Parameters)
	for name, value := range c.Operation.Metrics {
		d.Metrics[name] = strconv.FormatInt(value, 10)
	}
	return d
}

// timestamp returns the time to record in the entry: now, or just after the previous commit's if the clock is behind.
func (c *commit) timestamp(ctx context.Context, now int64) (int64, error) {
	if c.Base == nil {
		return now, nil
	}
	if !c.Base.InCommitTimestamps() {
		previous, err := c.log.entry(c.version - 1).Stat(ctx)
		return max(now, previous.Modified.UnixMilli()+1), c.failed(storage.UnlessMissing(err))
	}
	previous, err := c.log.inCommitTimestamp(ctx, c.version-1)
	return max(now, previous.UnixMilli()+1), err
}

// startingTimestamps returns the actions of a commit that is the first to record its time, which its metadata must say.
func (c *commit) startingTimestamps(stamp int64) []Action {
	metadata := c.definition.Metadata
	metadata.Configuration = maps.Clone(metadata.Configuration)
	metadata.Configuration[meta.PropertyTimestampsSinceVersion] = strconv.FormatInt(c.version, 10)
	metadata.Configuration[meta.PropertyTimestampsSinceTime] = strconv.FormatInt(stamp, 10)
	others := slices.DeleteFunc(slices.Clone(c.Actions), func(a Action) bool { return a.Metadata != nil })
	return slices.Insert(others, 0, Action{Metadata: &metadata})
}

// checkpointIfDue only warns of a failure, since the commit stands without a checkpoint.
func (c *commit) checkpointIfDue(ctx context.Context) {
	if c.version == 0 || c.version%int64(c.definition.CheckpointInterval()) != 0 {
		return
	}
	state, err := c.log.At(ctx, c.version)
	if err == nil {
		err = c.log.Checkpoint(ctx, state)
	}
	if err != nil && ctx.Err() == nil {
		c.log.source.Logger.Warn("the change is committed, but no checkpoint was written",
			"table", c.log.root.String(), "version", c.version, "error", err)
	}
}
