package cluster

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/connect/client"
	"github.com/gosql-engine/gosql/internal/connect/translate"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// remote is the [engine.Backend] of an sc:// master: one session on a server.
type remote struct {
	client   *client.Client
	settings *conf.Live
	logger   *slog.Logger
	parent   *remote // nil for the one that owns the connection
	close    func() error

	// turn is a lock that a context can give up on. It is held while the server is brought up to date, and guards what follows.
	turn   chan struct{}
	agreed map[string]string // the settings that both sides have
	seen   map[string]string // the server's settings when last read; nil before first contact
	caches map[*cache.Frame]*wire.Relation

	mu          sync.Mutex
	children    map[*remote]bool
	unreachable []string // the checkpoints to drop
}

func open(master string, settings *conf.Live, logger *slog.Logger) (engine.Backend, error) {
	if conf.FilesRoot.Get(settings.Current()) != "" {
		return nil, types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
			"%s cannot confine a cluster, whose paths are the server's", conf.FilesRoot.Name)
	}
	address, err := client.ParseAddress(master)
	if err != nil {
		return nil, err
	}
	server, err := client.New(address, client.Options{})
	if err != nil {
		return nil, err
	}
	return newRemote(server, settings, logger, nil), nil
}

func newRemote(server *client.Client, settings *conf.Live, logger *slog.Logger, parent *remote) *remote {
	r := &remote{
		client: server, settings: settings, logger: logger, parent: parent, turn: make(chan struct{}, 1),
		agreed: map[string]string{}, caches: map[*cache.Frame]*wire.Relation{}, children: map[*remote]bool{},
	}
	r.close = sync.OnceValue(r.release)
	return r
}

func (*remote) CheckGoCode(call string) error { return translate.CannotTravel(call) }

// CheckMixing refuses, as the other session's names and paths would be looked up in the wrong place.
func (*remote) CheckMixing() error {
	return types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER", "a DataFrame of a cluster combines only with those of its own "+
		"Session; cluster.Into brings it to a local one, and CreateDataFrame uploads rows")
}

func (r *remote) Settings() *conf.Live { return r.settings }

// Connection shares the whole session, since a server has no other way to share temporary views.
func (r *remote) Connection(command.Session) engine.Backend { return borrowed{r} }

// borrowed is a session that someone else closes.
type borrowed struct{ *remote }

func (borrowed) Close() error { return nil }

// SQL refuses what should change one connection alone, as it would change the answers of all the others.
func (b borrowed) SQL(ctx context.Context, text string, args engine.Args) (engine.Result, error) {
	statement, _ := parser.Statement(text, command.ParserOptions(b.settings.Current())) // Only the server judges it.
	if !changesConnection(statement) {
		return b.remote.SQL(ctx, text, args)
	}
	return engine.Result{}, types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
		"the connections to a cluster share their settings, database and variables, so one cannot change them; "+
			"give settings in the data source name, or run the statement on the Session of sqldriver.OpenDB")
}

func changesConnection(statement syntax.Statement) bool {
	switch s := statement.(type) {
	case *syntax.Set:
		return s.HasValue
	case *syntax.SetTimeZone, *syntax.Reset, *syntax.Use, *syntax.DeclareVariable, *syntax.SetVariable:
		return true
	}
	return false
}

func (r *remote) NewSession(state command.Session) engine.Backend {
	child := newRemote(r.client.NewSession(), state.Settings, r.logger, r)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.children[child] = true
	return child
}

func (r *remote) Close() error { return r.close() }

func (r *remote) release() error {
	r.mu.Lock()
	children := slices.Collect(maps.Keys(r.children))
	r.mu.Unlock()
	var errs []error
	for _, child := range children {
		errs = append(errs, child.Close())
	}
	errs = append(errs, r.client.Release())
	if r.parent == nil {
		return errors.Join(append(errs, r.client.Close())...)
	}
	r.parent.mu.Lock()
	defer r.parent.mu.Unlock()
	delete(r.parent.children, r)
	return errors.Join(errs...)
}

func (r *remote) inTurn(ctx context.Context, work func() error) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// catchUp tells the server of the calls that take no context: those that change
// settings, Unpersist, and Cache on the relations that a plan is about to use.
func (r *remote) catchUp(ctx context.Context, wanted map[*cache.Frame]*wire.Relation) error {
	return r.inTurn(ctx, func() error {
		if err := r.sendSettings(ctx); err != nil {
			return err
		}
		r.dropCheckpoints(ctx)
		for cache, relation := range r.caches {
			if !cache.Dropped() {
				continue
			}
			delete(r.caches, cache)
			// This fails if a table under it is gone, and then so is the cache.
			if _, err := r.client.Analyze(ctx, &wire.AnalyzeRequest{Unpersist: &wire.Planned{Relation: relation}}); err != nil {
				r.logger.Warn("the cluster did not drop a cached DataFrame", "error", err)
			}
		}
		for cache, relation := range wanted {
			if r.caches[cache] != nil {
				continue
			}
			if _, err := r.client.Analyze(ctx, &wire.AnalyzeRequest{Persist: &wire.Planned{Relation: relation}}); err != nil {
				return err
			}
			r.caches[cache] = relation
		}
		return nil
	})
}
