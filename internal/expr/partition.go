package expr

import "github.com/gosql-engine/gosql/internal/vector"

// PartitionFunc turns the rows of one partition into others. It calls input at
// most once, which lends it flat batches with no selection, and it lends its own to emit.
type PartitionFunc func(task *Task, input func(yield func(*vector.Batch) error) error, emit func(*vector.Batch) error) error
