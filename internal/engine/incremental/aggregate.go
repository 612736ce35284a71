package incremental

import (
	"errors"

	"github.com/gosql-engine/gosql/planner/logical"
)

func newAggregate(*site, *logical.Aggregate) (operator, error) { return nil, errors.ErrUnsupported }
