package txlog

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/scratch"
)

// head is a state, with what it takes to tell whether the log still leads to it.
type head struct {
	*State
	// basis is the files that a new reader would read for it: a checkpoint's, if there is one, and the entries from there on.
	basis []logFile
	// replayed is the version at which it was last read without the help of an earlier state.
	replayed int64
	listed   time.Time
	bytes    int64
}

// memo is what the process remembers of the log in one folder. Nothing in it is used before it is checked against the storage.
type memo struct {
	root storage.Path
	head atomic.Pointer[head]
	// expiresNext is a version whose entry must expire before there is anything to clean up.
	expiresNext atomic.Int64
}

// memos keeps those of the logs that were read last, since each statement on delta.`path` opens its table anew.
type memos struct {
	mu   sync.Mutex
	kept []*memo // the most recent first
}

var recent memos

func (m *memos) find(root storage.Path) *memo {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.kept, func(kept *memo) bool { return kept.root == root }); i >= 0 {
		return m.kept[i]
	}
	return &memo{root: root}
}

// keep makes a memo the most recent, and forgets those for which there is then no room.
func (m *memos) keep(latest *memo, room int64) {
	if _, isPrivate := latest.root.Storage.(*scratch.Space); isPrivate {
		return // No path names it, and its space must go with its table.
	}
	const mostLogs, mostBytes = 32, 256 << 20
	room = min(room, mostBytes)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.kept = slices.DeleteFunc(m.kept, func(kept *memo) bool { return kept.root == latest.root })
	m.kept = slices.Insert(m.kept, 0, latest)
	count := 0
	m.kept = slices.DeleteFunc(m.kept, func(kept *memo) bool {
		h := kept.head.Load()
		if h == nil || h.bytes > room || count == mostLogs {
			return true
		}
		room, count = room-h.bytes, count+1
		return false
	})
}
