package engine

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/observe/ui"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Events returns the bus that has the jobs of e, and of the sessions that share its workers.
func (e *Engine) Events() *trace.Bus { return &e.session.Runtime.Events }

// webUI is the UI that an engine shares with its new sessions.
type webUI struct {
	handler func() http.Handler // makes it at the first call

	mu     sync.Mutex
	server *ui.Server
}

// setUpUI gives a new engine its UI, whose server ends at Stop, and serves that if the settings ask.
func (e *Engine) setUpUI() error {
	e.ui = &webUI{handler: sync.OnceValue(func() http.Handler {
		jobs := e.session.Runtime
		return ui.NewHandler(ui.Source{
			Events: e.Events(), Workers: jobs.Workers(), Memory: jobs.Memory, Tables: e.tablesInMemory,
			Settings: e.Settings(), Concealed: e.session.Concealed,
		})
	})}
	stop := e.stop
	e.stop = func(cause error) {
		stop(cause)
		e.ui.mu.Lock()
		defer e.ui.mu.Unlock()
		if e.ui.server != nil {
			e.ui.server.Close()
			e.ui.server = nil
		}
	}
	if !conf.UIEnabled.Get(e.Settings().Current()) {
		return nil
	}
	_, err := e.ServeUI("")
	return err
}

// UIHandler returns the web UI, which records jobs from the first call on.
func (e *Engine) UIHandler() http.Handler { return e.ui.handler() }

// ServeUI starts the UI's own server, unless it runs already, and returns its URL. An empty address is spark.ui.port on loopback.
func (e *Engine) ServeUI(address string) (url string, err error) {
	e.ui.mu.Lock()
	defer e.ui.mu.Unlock()
	if e.Stopped() {
		return "", errStopped
	}
	if e.ui.server == nil {
		port := strconv.Itoa(conf.UIPort.Get(e.Settings().Current()))
		if e.ui.server, err = ui.Serve(e.UIHandler(), cmp.Or(address, port)); err != nil {
			return "", err
		}
	}
	return e.ui.server.URL, nil
}

// UIURL returns where the UI's own server is, or "" if there is none.
func (e *Engine) UIURL() string {
	e.ui.mu.Lock()
	defer e.ui.mu.Unlock()
	if e.ui.server == nil {
		return ""
	}
	return e.ui.server.URL
}

func (e *Engine) tablesInMemory() (all []trace.Cache) {
	for _, database := range append(e.Catalog().Databases(), "", catalog.GlobalTemp) {
		for _, t := range e.Catalog().Tables(database) {
			if rows, bytes, ok := held(t); ok {
				all = append(all, trace.Cache{Name: strings.TrimPrefix(database+"."+t.Name.Object, "."), Rows: rows, Bytes: bytes})
			}
		}
	}
	return all
}

// held returns the size of the rows that the session holds for a table or its cache, if it holds any.
func held(t *catalog.Table) (rows, bytes int64, ok bool) {
	switch {
	case t.InMemory() != nil:
		rows, bytes = t.InMemory().Size()
		return rows, bytes, true
	case t.Cache != nil:
		_, rows, bytes, ok = t.Cache.Held()
	}
	return rows, bytes, ok
}

// newFrameCache returns an empty cache that the UI shows once it is filled.
func (e *Engine) newFrameCache() *cache.Frame {
	frame := cache.NewFrame(e.session.Runtime)
	trace.Watch(&e.Events().Caches, frame, func(c *cache.Frame) (trace.Cache, bool) {
		columns, rows, bytes, ok := c.Held()
		columns = syntax.MapList(columns, secret.HideValue) // A name may be the text of an expression.
		return trace.Cache{Name: "DataFrame [" + strings.Join(columns, ", ") + "]", Rows: rows, Bytes: bytes}, ok
	})
	return frame
}
