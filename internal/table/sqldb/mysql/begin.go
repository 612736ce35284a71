package mysql

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// begin starts the transactions: several if a table is read in ranges and the server allows it, and otherwise one.
func (v *readView) begin(workers int) (int, error) {
	v.mu.Lock()
	v.sealed = true
	v.mu.Unlock()
	var shared []*source
	links := 1
	for _, s := range v.sources {
		if s.IsShared() {
			shared = append(shared, s)
			links = max(links, min(s.Splits, workers))
		}
	}
	if links > 1 && v.beginTogether(links, shared) != nil {
		// The user may not lock tables, a write is under way, or the server has too few connections.
		v.closeLinks()
		links = 1
	}
	if links == 1 {
		if err := v.grow(v.turns.Context, 1); err != nil {
			return 0, err
		}
		if err := v.beginOn(v.links[0], v.sources); err != nil {
			return 0, err
		}
	}
	return len(v.links), v.checkTraits()
}

// beginOn starts a transaction. InnoDB fixes its state at the first row that it reads.
//
// Before that, it opens every table, which keeps RENAME TABLE and ALTER TABLE waiting until the transaction ends.
// Otherwise a table that was loaded after the state was fixed could take a source's name, and be read as empty.
func (v *readView) beginOn(l *link, sources []*source) error {
	err := l.run(v.turns.Context, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY")
	if err != nil {
		return err
	}
	opens := map[string][]string{} // by database
	for _, s := range sources {
		opens[s.database] = append(opens[s.database], "(SELECT 1 FROM "+s.From+" LIMIT 0)")
	}
	for _, database := range slices.Sorted(maps.Keys(opens)) {
		if err := l.use(v.turns.Context, database); err != nil {
			return err
		}
		if err := l.run(v.turns.Context, strings.Join(opens[database], " UNION ALL ")); err != nil {
			return err
		}
	}
	return nil
}

// beginTogether starts transactions on several links, while one more connection keeps writes out of the shared tables.
// Writers queue behind a lock that is waited for, so no step waits for more than a second.
func (v *readView) beginTogether(links int, shared []*source) error {
	const beBrief = "SET SESSION lock_wait_timeout = 1"
	if err := v.grow(v.turns.Context, links); err != nil {
		return err
	}
	guard, err := v.connect(v.turns.Context)
	if err != nil {
		return err
	}
	defer guard.close()
	var locks []string
	for _, s := range shared {
		locks = append(locks, s.From+" READ")
	}
	// Only without autocommit does InnoDB take its own lock, which waits for the transactions that have written.
	err = guard.run(v.turns.Context, beBrief+", innodb_lock_wait_timeout = 1, innodb_table_locks = 1, autocommit = 0",
		"LOCK TABLES "+strings.Join(locks, ", "))
	if err != nil {
		return err
	}
	for i, l := range v.links {
		sources := shared
		if i == 0 {
			sources = v.sources
		}
		if err := l.run(v.turns.Context, beBrief); err != nil {
			return err
		}
		if err := v.beginOn(l, sources); err != nil {
			return err
		}
		fixState := "SELECT 1 FROM " + shared[0].From + " LIMIT 1"
		if err := l.run(v.turns.Context, fixState, "SET SESSION lock_wait_timeout = DEFAULT"); err != nil {
			return err
		}
	}
	return guard.run(v.turns.Context, "UNLOCK TABLES") // It fails if the lock was lost with its connection.
}

// checkTraits makes sure that no table has lost, before it was opened, what the plan relies on.
func (v *readView) checkTraits() error {
	for _, s := range v.sources {
		if !s.Versioned {
			continue
		}
		now, err := v.links[0].traitsOf(v.turns.Context, s)
		if err != nil {
			return err
		}
		if now != s.Traits {
			return fmt.Errorf("the engine or the keys of %s changed as the statement began; run it again", s.From)
		}
	}
	return nil
}
