package dataframe

import (
	"context"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// saveOnCluster is SaveAsTable for a cluster, which applies the mode itself.
func (w Writer) saveOnCluster(ctx context.Context, table syntax.ObjectName) error {
	target := format.Target{Format: w.table.Format, Mode: w.mode, PartitionBy: w.table.PartitionBy, Options: map[string]string{}}
	for _, o := range w.table.Options {
		target.Options[strings.ToLower(o.Key)] = o.Value
	}
	return w.df.frame().SaveOnCluster(ctx, target, table)
}

// FieldPath is how a cluster's plan learns which field is edited.
func (path fieldEdit) FieldPath() []string { return path }

// OnlyNames tells a cluster's plan to send the argument alone: Spark names it so itself.
func (namedByText) OnlyNames() {}
