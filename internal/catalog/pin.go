package catalog

import (
	"context"
	"maps"
)

// Pinning is Connection for a session that goes on seeing the temporary views that it has made, even if another
// replaces them. So two streaming queries can give their batches the same name.
func (s *Session) Pinning() *Session {
	session := s.Connection()
	session.pins = true
	return session
}

type pinsKey struct{}

// WithPins returns a context under which a statement of any session finds the view that s has pinned,
// where it would have found one that another has pinned under that name.
func (s *Session) WithPins(ctx context.Context) context.Context {
	return context.WithValue(ctx, pinsKey{}, s)
}

// pinnedFor returns what stands for a temporary view under a context. The view may be nil.
func pinnedFor(ctx context.Context, view *Table) *Table {
	if view == nil || view.pinnedBy == nil {
		return view
	}
	s, ok := ctx.Value(pinsKey{}).(*Session)
	if !ok || s == view.pinnedBy || s.host != view.pinnedBy.host {
		return view
	}
	if own := s.own.Load().pinned[view.Name.Object]; own != nil {
		return own
	}
	return view
}

// visible is current with the pinned views in their places.
func (s *Session) visible() *temporaries {
	own := s.current()
	for name, view := range own.pinned {
		own.views = own.views.with(name, view)
	}
	return own
}

// view returns the visible view that has a name, or nil.
func (t *temporaries) view(name string) *Table {
	if view := t.pinned[name]; view != nil {
		return view
	}
	return t.views.get(name)
}

// pin makes a view or, given nil, drops one. A view that has taken the name since then is not dropped with it.
func (s *Session) pin(own *temporaries, name string, view *Table) {
	isReplaced := own.view(name) != own.views.get(name)
	pinned := map[string]*Table{}
	maps.Copy(pinned, own.pinned)
	delete(pinned, name)
	if view != nil {
		view = new(*view)
		view.pinnedBy = s
		pinned[name] = view
	}
	own.pinned = pinned
	if view != nil || !isReplaced {
		own.views = own.views.with(name, view)
	}
}
