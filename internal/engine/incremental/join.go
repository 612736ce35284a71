package incremental

import (
	"errors"

	"github.com/gosql-engine/gosql/planner/logical"
)

func newJoin(*site, *logical.Join) (operator, error) { return nil, errors.ErrUnsupported }
