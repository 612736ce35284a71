package dataframe

import (
	"context"

	"github.com/gosql-engine/gosql/planner/analyzer"
)

// Cache returns a DataFrame whose first action keeps its rows for later ones, in
// memory or else on disk. Unlike Spark's, it leaves df as it is, so use the result:
//
//	df = df.Cache()
//	defer df.Unpersist()
func (df DataFrame) Cache() DataFrame { return DataFrame(df.frame().Cached()) }

// Persist is [DataFrame.Cache].
func (df DataFrame) Persist() DataFrame { return df.Cache() }

// IsCached reports whether Cache returned df, and Unpersist has not been called on it.
func (df DataFrame) IsCached() bool { return df.frame().Cache() != nil }

// Unpersist frees the rows of a DataFrame that Cache returned. It, and those
// built on it, then compute their rows at each action. For any other it does nothing.
func (df DataFrame) Unpersist() {
	if cache := df.frame().Cache(); cache != nil {
		cache.Drop()
	}
}

// LocalCheckpoint is Cache that runs df at once, and returns a DataFrame that
// knows the rows and no longer the query. They are freed when nothing refers to it.
func (df DataFrame) LocalCheckpoint(ctx context.Context) (DataFrame, error) {
	frame, _ := df.over(analyzer.Checkpoint{}).Cache().frame().Analyze(ctx) // The frame carries the error.
	_, err := DataFrame(frame).Count(ctx)
	return DataFrame(frame.Fail(err)), err
}
