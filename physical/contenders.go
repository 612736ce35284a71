package physical

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/expr"
)

// Contenders drops rows that it finds Top others to come before, by Key, among those that agree on PartitionBy.
// It may keep any such row too, and what it keeps depends on which tasks a worker has run. Its keys are columns.
type Contenders struct {
	PartitionBy []expr.Expr
	Key         expr.SortKey
	Top         int64
	// Distinct counts rows that tie on Key as one.
	Distinct bool
	// Threshold is as in Sort.
	Threshold *KeyFilter
}

func (c *Contenders) String() string {
	text := fmt.Sprintf("Contenders for the first %d by %s", c.Top, c.Key)
	if len(c.PartitionBy) > 0 {
		text += " of each " + list(c.PartitionBy)
	}
	return text
}
