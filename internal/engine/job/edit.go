package job

import (
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Edit runs both passes of an edit as one job. The rows of the plans are its changes. If all succeeds, it calls commit.
func (rt *Runtime) Edit(q *builtin.QueryContext, e *edit.Edit, changes []logical.Plan, commit func() error) error {
	r := &run{Runtime: rt, QueryContext: q}
	writes := make([]logical.Plan, len(changes))
	for i, p := range changes {
		to, err := e.Changes(q.Context)
		if err != nil {
			return err
		}
		writes[i] = &logical.Write{Input: p, To: to}
	}
	return r.traced(writes, func() error {
		if err := r.pass(writes...); err != nil {
			return err
		}
		if err := r.copyRest(e); err != nil {
			return err
		}
		return commit()
	})
}

// pass runs some writes of an edit, and hands it what they wrote.
func (r *run) pass(writes ...logical.Plan) error {
	if err := r.inTurn(writes, nil); err != nil {
		return err
	}
	for _, w := range writes {
		if err := w.(*logical.Write).To.Commit(r.Context); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) copyRest(e *edit.Edit) error {
	rest := e.Rest()
	if rest == nil {
		return nil
	}
	to, err := e.Copies(r.Context)
	if err != nil {
		return err
	}
	// A write keeps the partitions that its query has chosen, and this merges none.
	asCut := &logical.Repartition{Input: logical.NewScan(rest), Partitions: math.MaxInt32, Narrow: true}
	return r.pass(&logical.Write{Input: asCut, To: to})
}
