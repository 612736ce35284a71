// Package cluster runs a Session's queries on Apache Spark, over Spark Connect.
// Importing it is all that it takes for an sc:// master to work:
//
//	import _ "github.com/gosql-engine/gosql/cluster"
//
//	spark, err := session.Builder().Master("sc://host:15002").GetOrCreate()
//
// What runs Go code, such as a closure or a UDF, cannot travel, and is refused
// with the class UNSUPPORTED_FEATURE.ON_CLUSTER. [Into] brings a result to where it can run.
package cluster

import (
	"context"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/connect/translate"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/custom"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func init() { engine.OpenCluster = open }

// Into returns df's rows as a DataFrame of a local Session. Each action on the
// result runs df again and streams its rows, in order, as one partition; Cache
// keeps them. Nothing is pushed back to the cluster, so filter and aggregate df first.
//
// Df may belong to another local Session too, so a program works with either master.
func Into(local *session.Session, df dataframe.DataFrame) dataframe.DataFrame {
	e, err := (*engine.Engine)(local), df.Err()
	if e.CheckGoCode("Into") != nil {
		err = types.Errorf("INVALID_PARAMETER_VALUE", "Into takes a local Session, but this one's master is a cluster")
	}
	return dataframe.DataFrame(dsl.Leaf(e, fetched{engine.Frame(df)}, err))
}

// fetched is the payload of another Session's rows.
type fetched struct{ frame engine.Frame }

func (fetched) String() string { return "cluster.Into" }

// isCollated reports whether an analyzed relation is a cluster's, and has collated strings.
func isCollated(r syntax.Relation) bool {
	plan, ok := r.(*syntax.Resolved).Payload.(*translate.Plan)
	return ok && plan.Collated
}

func (f fetched) Plan(q *builtin.QueryContext, _ []logical.Plan) (logical.Plan, error) {
	frame, _ := f.frame.Analyze(q.Context) // The frame carries the error.
	schema, err := frame.Schema(q.Context)
	if err != nil {
		return nil, err
	}
	if isCollated(frame.Relation()) {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"a local Session has no collations, and would compare these strings by their bytes; "+
				"if that will do, select them with COLLATE UTF8_BINARY")
	}
	read := func(ctx context.Context, _ format.Request, _ int, emit func(*vector.Batch) error) error {
		return frame.Run(ctx, emit)
	}
	return logical.NewScan(&custom.Table{Name: f.String(), Columns: schema, Read: read}), nil
}
