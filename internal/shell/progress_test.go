package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/event"
)

func TestProgressFollowsTheOldestRunningStage(t *testing.T) {
	var p progress
	p.add(event.Event{Kind: event.StageStarted, Stage: &event.Stage{ID: 0, Tasks: 4}})
	p.add(event.Event{Kind: event.StageStarted, Stage: &event.Stage{ID: 1, Tasks: 3}})
	for _, stage := range []int{0, 1, 1} {
		p.add(event.Event{Kind: event.TaskEnded, Task: &event.Task{Stage: stage}})
	}
	assert.Regexp(t, `^Stage 0 .* 1/4 tasks`, p.line(0))
	p.add(event.Event{Kind: event.StageEnded, Stage: &event.Stage{ID: 0}})
	assert.Regexp(t, `^Stage 1 .* 2/3 tasks`, p.line(0))
}
