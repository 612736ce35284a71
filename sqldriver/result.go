package sqldriver

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// drain runs a statement's frame to its end, and returns how many rows the statement has changed.
func drain(ctx context.Context, frame engine.Frame) (driver.Result, error) {
	count, known := frame.Affected()
	if count > 0 { // The change has committed, so a context that ends now must not make it look failed.
		return driver.RowsAffected(count), nil
	}
	hasCount := false // A cluster gives it as a row, for some statements and tables.
	err := frame.Stream(ctx, func(schema types.Schema) error {
		hasCount = !known && len(schema) > 0 && schema[0].Name == "num_affected_rows" && schema[0].Type == types.LongType
		return nil
	}, func(b *vector.Batch) error {
		if hasCount && b.Len > 0 && !b.Cols[0].IsNull(0) {
			count = vector.Values[int64](b.Cols[0])[0]
			known = count >= 0
		}
		return nil
	})
	if !known {
		return uncounted{driver.RowsAffected(0)}, err
	}
	return driver.RowsAffected(count), err
}

// uncounted is the result of a statement for which a cluster gives no count.
type uncounted struct{ driver.Result }

func (uncounted) RowsAffected() (int64, error) {
	return 0, types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
		"the statement has run, but the cluster does not say how many rows it has changed: %w", errors.ErrUnsupported)
}
