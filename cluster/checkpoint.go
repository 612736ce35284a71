package cluster

import (
	"context"
	"runtime"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/types"
)

// checkpoint has the server compute a relation and keep its rows, for as long as anything here refers to the result.
func (r *remote) checkpoint(ctx context.Context, input *wire.Relation) (*wire.Relation, error) {
	var id *wire.Text
	command := &wire.Command{Checkpoint: &wire.Checkpoint{Input: input, Local: true, Eager: true}}
	err := r.client.Execute(ctx, &wire.Plan{Command: command}, func(response *wire.ExecuteResponse) error {
		if response.Checkpointed != nil {
			id = response.Checkpointed.Id
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if id == nil {
		return nil, types.Errorf("CONNECT.SERVER_ERROR", "the server did not name the checkpoint that it made")
	}
	runtime.AddCleanup(id, func(id string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unreachable = append(r.unreachable, id)
	}, id.Text)
	return &wire.Relation{Checkpointed: id}, nil
}

// dropCheckpoints frees the checkpoints that nothing refers to any more.
func (r *remote) dropCheckpoints(ctx context.Context) {
	r.mu.Lock()
	ids := r.unreachable
	r.unreachable = nil
	r.mu.Unlock()
	for _, id := range ids {
		command := &wire.Command{DropCheckpoint: &wire.Checkpointed{Id: &wire.Text{Text: id}}}
		err := r.client.Execute(ctx, &wire.Plan{Command: command}, func(*wire.ExecuteResponse) error { return nil })
		if err != nil {
			r.logger.Warn("the cluster did not drop a checkpoint", "error", err)
		}
	}
}
