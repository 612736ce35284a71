package engine

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// HasSecret reports whether a statement holds a secret, or sets something that has since been used as one.
func (e *Engine) HasSecret(text string) bool { return e.session.Source(text, Args{}).HasSecret() }

// labelled returns a context whose jobs belong to a statement, which may be nil.
func labelled(ctx context.Context, source *command.Source) context.Context {
	if source == nil {
		return ctx
	}
	return trace.WithStatement(ctx, source)
}

// hideSecrets returns an error without the secrets of a statement and of a tree. Any of the three may be nil.
func (e *Engine) hideSecrets(err error, source *command.Source, tree syntax.Node) error {
	failure, ok := errors.AsType[*types.Error](err)
	if !ok {
		return err // It is the context's, the caller's own, or a file's, and quotes no statement.
	}
	var filter secret.Filter
	if tree != nil {
		command.AddConstants(&filter, syntax.Secrets(tree), e.Settings().Current())
	}
	if source != nil {
		source.AddSecrets(&filter)
		if place := source.HidePosition(failure.Position); place != failure.Position {
			moved := *failure
			moved.Position, err = place, &moved
		}
	}
	return filter.HideError(err)
}
