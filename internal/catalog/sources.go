package catalog

import (
	"context"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/types"
)

// Opener opens a format that a user wrote.
type Opener func(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Table, error)

// RegisterFormat adds a user's format, in place of any of theirs with that name.
func (s *Store) RegisterFormat(name string, open Opener) error {
	return register(&s.openers, name, open)
}

// RegisterStream is RegisterFormat for reading a stream. One name may have both.
func (s *Store) RegisterStream(name string, open Opener) error {
	return register(&s.streamOpeners, name, open)
}

func register(openers *sync.Map, name string, open Opener) error {
	if name == "" || tables.Has(name) {
		return types.Errorf("DATA_SOURCE_ALREADY_EXISTS", "%q cannot name a source: it is empty or a built-in format", name)
	}
	openers.Store(strings.ToLower(name), open)
	return nil
}

// opener returns what opens a format, the user's or ours.
func (s *Store) opener(name string) Opener {
	if open, ok := s.openers.Load(strings.ToLower(name)); ok {
		return open.(Opener)
	}
	return tables.Open
}
