package dataframe

import (
	"context"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// CreateTempView lets the Session's SQL read df under a name, which must be free.
func (df DataFrame) CreateTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, syntax.TemporaryView, false)
}

// CreateOrReplaceTempView is CreateTempView that replaces any view of that name, even one that df reads.
func (df DataFrame) CreateOrReplaceTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, syntax.TemporaryView, true)
}

// CreateGlobalTempView is CreateTempView for global_temp.name, which the Sessions from NewSession share.
func (df DataFrame) CreateGlobalTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, syntax.GlobalTemporaryView, false)
}

// CreateOrReplaceGlobalTempView is CreateGlobalTempView that replaces any view of that name.
func (df DataFrame) CreateOrReplaceGlobalTempView(ctx context.Context, name string) error {
	return df.createView(ctx, name, syntax.GlobalTemporaryView, true)
}

func (df DataFrame) createView(ctx context.Context, name string, scope syntax.ViewScope, replace bool) error {
	view, err := df.objectName(name)
	if err != nil {
		return err
	}
	return df.frame().CreateView(ctx, view, scope, replace)
}

// objectName parses the name of a table or view, unless df has an error.
func (df DataFrame) objectName(name string) (syntax.ObjectName, error) {
	if err := df.Err(); err != nil {
		return syntax.ObjectName{}, err
	}
	b := dsl.NewBuilder(df.frame().Engine())
	parsed := b.ObjectName(name)
	return parsed, b.Err
}
