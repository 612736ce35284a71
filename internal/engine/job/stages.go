package job

import (
	"github.com/gosql-engine/gosql/exec"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/stages"
)

func (r *run) newPlanner(root *physical.Node) *stages.Planner {
	nextID := func() int {
		r.started++
		return r.started - 1
	}
	return stages.NewPlanner(root, stages.Options{
		Settings: r.Settings, Workers: r.Workers(), Memory: r.Memory.Limit(), NextID: nextID,
	})
}

// runStages runs the stages that the planner hands out, and tells it what each wrote.
//
// It takes their outcomes in the order that they started, whichever ends first. So the plan,
// the IDs and which stage's error is reported do not depend on timing.
func (r *run) runStages(planner *stages.Planner, job *exec.Job, yield func(*vector.Batch) error) error {
	job.Foresee(planner.Plan())
	var running []*exec.Running
	for {
		var figures *exec.Figures
		var err error
		if ready := planner.Ready(); len(ready) == 1 && len(running) == 0 {
			figures, err = job.Run(r.Context, ready[0], yield) // Waking a goroutine would slow a small query.
		} else {
			for _, stage := range ready {
				running = append(running, job.Start(r.Context, stage))
			}
			figures, err = running[0].Wait()
			running = running[1:]
		}
		r.report.Stages = append(r.report.Stages, figures)
		if err != nil || figures.Stage.Exchange == nil {
			return err
		}
		planner.Finish(figures.Stage, figures.Written)
		running = abandonNeedless(planner, running)
	}
}

// abandonNeedless ends the stages that have lost their reader, and returns the others.
func abandonNeedless(planner *stages.Planner, running []*exec.Running) (needed []*exec.Running) {
	for _, r := range running {
		if planner.Needs(r.Stage()) {
			needed = append(needed, r)
		} else {
			r.Abandon()
		}
	}
	return needed
}
