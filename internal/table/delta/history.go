package delta

import (
	"context"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/fileset"
)

// Event is a row of DESCRIBE HISTORY.
type Event struct {
	Version        int64              `gosql:"version"`
	Timestamp      time.Time          `gosql:"timestamp"`
	UserID         *string            `gosql:"userId"`
	UserName       *string            `gosql:"userName"`
	Operation      *string            `gosql:"operation"`
	Parameters     map[string]*string `gosql:"operationParameters"`
	Job            *job               `gosql:"job"`
	Notebook       *notebook          `gosql:"notebook"`
	ClusterID      *string            `gosql:"clusterId"`
	ReadVersion    *int64             `gosql:"readVersion"`
	IsolationLevel *string            `gosql:"isolationLevel"`
	IsBlindAppend  *bool              `gosql:"isBlindAppend"`
	Metrics        map[string]*string `gosql:"operationMetrics"`
	UserMetadata   *string            `gosql:"userMetadata"`
	Engine         *string            `gosql:"engineInfo"`
}

// job and notebook are what Databricks records of where a commit came from.
type (
	job struct {
		JobID       *string `gosql:"jobId"`
		JobName     *string `gosql:"jobName"`
		JobRunID    *string `gosql:"jobRunId"`
		RunID       *string `gosql:"runId"`
		JobOwnerID  *string `gosql:"jobOwnerId"`
		TriggerType *string `gosql:"triggerType"`
	}
	notebook struct {
		NotebookID *string `gosql:"notebookId"`
	}
)

// History describes the newest commits that the log still has, from the last one back.
func (t *Table) History(ctx context.Context, limit int64) ([]Event, error) {
	commits, err := t.log.Commits(ctx)
	if err != nil {
		return nil, err
	}
	slices.Reverse(commits)
	commits = commits[:max(min(int64(len(commits)), limit), 0)]
	events := make([]Event, len(commits))
	return events, storage.Each(ctx, t.root, fileset.All(len(commits)), func(ctx context.Context, i int) error {
		actions, err := t.log.Actions(ctx, commits[i].Version)
		if err == nil {
			events[i] = eventOf(commits[i], txlog.InfoOf(actions))
		}
		return err
	})
}

func eventOf(commit txlog.Commit, info txlog.CommitInfo) Event {
	text := func(name string) *string { return txlog.Field[string](info, name) }
	return Event{
		Version: commit.Version, Timestamp: commit.Time,
		UserID: text("userId"), UserName: text("userName"), ClusterID: text("clusterId"),
		Operation: text("operation"), Parameters: info.Texts("operationParameters"), Metrics: info.Texts("operationMetrics"),
		Job: txlog.Field[job](info, "job"), Notebook: txlog.Field[notebook](info, "notebook"),
		ReadVersion: txlog.Field[int64](info, "readVersion"), IsolationLevel: text("isolationLevel"),
		IsBlindAppend: txlog.Field[bool](info, "isBlindAppend"), UserMetadata: text("userMetadata"), Engine: text("engineInfo"),
	}
}
