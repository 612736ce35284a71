package session

import (
	"net/http"

	"github.com/gosql-engine/gosql/event"
)

// Listen gives the listener the events of the jobs that start from now on, in s
// and in the Sessions that share its workers. Calls come one at a time, on the
// goroutines that do the work, so a listener must be quick, and must neither run
// a query nor call stop. Once stop has returned there are no more calls.
func (s *Session) Listen(listener func(event.Event)) (stop func()) {
	return s.engine().Events().Listen(listener)
}

// UIHandler returns the read-only web UI, to mount in a server of your own. It
// shows the jobs that start after the first call, and checks neither who asks nor the Host header.
//
//	mux.Handle("/gosql/", http.StripPrefix("/gosql", spark.UIHandler()))
func (s *Session) UIHandler() http.Handler { return s.engine().UIHandler() }

// UIWebURL returns the address of the web UI that spark.ui.enabled starts, or "" if none runs.
func (s *Session) UIWebURL() string { return s.engine().UIURL() }
