package txlog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// This file has the rules by which a commit may follow a rival that it has not seen.

// The classes of conflicts, as delta-spark has them.
const (
	protocolChanged       = "DELTA_PROTOCOL_CHANGED"
	metadataChanged       = "DELTA_METADATA_CHANGED"
	concurrentAppend      = "DELTA_CONCURRENT_APPEND"
	concurrentDeleteRead  = "DELTA_CONCURRENT_DELETE_READ"
	concurrentDeleteTwice = "DELTA_CONCURRENT_DELETE_DELETE"
	concurrentTransaction = "DELTA_CONCURRENT_TRANSACTION"
)

// isolation says which of a rival's new rows a commit must have seen.
type isolation string

const (
	serializable      isolation = "Serializable"      // all that it would have read
	writeSerializable isolation = "WriteSerializable" // those, except what a writer added without reading the table
	snapshotIsolation isolation = "SnapshotIsolation" // none
)

func (c *commit) isolation() isolation {
	switch {
	case slices.ContainsFunc(c.Actions, Action.redefines): // A new constraint must hold for every row.
		return serializable
	case !slices.ContainsFunc(c.Actions, Action.changesRows):
		return snapshotIsolation
	case c.definition.Serializable():
		return serializable
	}
	return writeSerializable
}

// footprint has the files that a commit depends on. They are known by their paths, as engines spell one URI in many ways.
type footprint struct {
	read, removed map[storage.Path]bool
	isolation     isolation
}

func (c *commit) footprint() (*footprint, error) {
	f := &footprint{read: map[storage.Path]bool{}, removed: map[storage.Path]bool{}, isolation: c.isolation()}
	note := func(set map[storage.Path]bool, uri string) error {
		path, err := c.log.Locate(uri)
		set[path] = true
		return err
	}
	for _, a := range c.Actions {
		if a.Remove == nil {
			continue
		}
		if err := note(f.removed, a.Remove.Path); err != nil {
			return nil, err
		}
	}
	if !c.Read.Any {
		return f, nil
	}
	for _, add := range c.Base.Files {
		if !c.wouldRead(add) {
			continue
		}
		if err := note(f.read, add.Path); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (c *commit) wouldRead(add *Add) bool {
	return c.Read.Any && (c.Read.Files == nil || c.Read.Files(add))
}

// follow moves past the rival that has the version which was to be tried next.
func (c *commit) follow(ctx context.Context) (err error) {
	if c.Base == nil {
		return c.conflict(protocolChanged, "created the table")
	}
	if c.known == nil {
		if c.known, err = c.footprint(); err != nil {
			return err
		}
	}
	rival, err := c.log.Actions(ctx, c.version)
	if err != nil {
		return err
	}
	// The order decides which conflict is reported. A rival's files mean nothing to us under another definition.
	checks := []func([]Action) error{c.checkDefinition, c.checkAdded, c.checkRemoved, c.checkProgress, c.checkVacuum}
	for _, check := range checks {
		if err := check(rival); err != nil {
			return err
		}
	}
	c.version++
	return nil
}

func (c *commit) checkDefinition(rival []Action) error {
	if slices.ContainsFunc(rival, func(a Action) bool { return a.Protocol != nil }) {
		return c.lostTo(rival, protocolChanged, "changed its protocol")
	}
	if slices.ContainsFunc(rival, func(a Action) bool { return a.Metadata != nil }) {
		return c.lostTo(rival, metadataChanged, "changed its columns or properties")
	}
	return nil
}

// checkAdded passes over files that only rearrange rows: checkRemoved judges the files that those came from.
func (c *commit) checkAdded(rival []Action) error {
	isBlind := Field[bool](InfoOf(rival), "isBlindAppend")
	if c.known.isolation == snapshotIsolation || c.known.isolation == writeSerializable && isBlind != nil && *isBlind {
		return nil
	}
	for _, a := range rival {
		if a.Add != nil && a.Add.DataChange && c.wouldRead(a.Add) {
			return c.lostTo(rival, concurrentAppend, "added rows that this statement should have read, in "+a.Add.Path)
		}
	}
	return nil
}

func (c *commit) checkRemoved(rival []Action) error {
	for _, a := range rival {
		if a.Remove == nil {
			continue
		}
		switch path, err := c.log.Locate(a.Remove.Path); {
		case err != nil:
			return err
		case c.known.read[path]:
			return c.lostTo(rival, concurrentDeleteRead, "removed "+a.Remove.Path+", which this statement has read")
		case c.known.removed[path]:
			return c.lostTo(rival, concurrentDeleteTwice, "removed "+a.Remove.Path+", which this statement removes too")
		}
	}
	return nil
}

func (c *commit) checkProgress(rival []Action) error {
	for _, a := range rival {
		if a.Txn != nil && c.Read.AppID != "" && a.Txn.AppID == c.Read.AppID {
			return c.lostTo(rival, concurrentTransaction, fmt.Sprintf("wrote for the same application, %q", a.Txn.AppID))
		}
	}
	return nil
}

// The commit with which a VACUUM announces itself, and its parameters that give the retention in milliseconds.
const (
	VacuumStart        = "VACUUM START"
	DefaultRetention   = "defaultRetentionMillis"
	SpecifiedRetention = "specifiedRetentionMillis"
)

// checkVacuum goes beyond Delta's rules. A VACUUM deletes the old enough files that no commit before it names,
// and with a short retention those may be the very ones that this commit adds.
func (c *commit) checkVacuum(rival []Action) error {
	const longestWrite = 24 * time.Hour // A file's time is that of its last byte, and VACUUM may have seen its first.
	info := InfoOf(rival)
	if operation := Field[string](info, "operation"); operation == nil || *operation != VacuumStart {
		return nil
	}
	parameters := info.Texts("operationParameters")
	var retention int64 // If it is not known, it may be none.
	if text := cmp.Or(parameters[SpecifiedRetention], parameters[DefaultRetention]); text != nil {
		retention, _ = strconv.ParseInt(*text, 10, 64)
	}
	safeFrom := time.Now().Add(longestWrite).UnixMilli() - retention
	for _, a := range c.Actions {
		if a.Add != nil && a.Add.ModificationTime < safeFrom {
			return c.lostTo(rival, "CONCURRENT_WRITE", "may have deleted "+a.Add.Path+", which this statement adds")
		}
	}
	return nil
}

// lostTo is conflict for a rival whose entry has been read.
func (c *commit) lostTo(rival []Action, class, what string) error {
	where := fmt.Sprintf("version %d", c.version)
	if operation := Field[string](InfoOf(rival), "operation"); operation != nil {
		where += ", " + *operation
	}
	return c.conflict(class, fmt.Sprintf("%s (%s)", what, where))
}

func (c *commit) conflict(class, what string) error {
	return types.Errorf(class, "%s was not changed, since another writer came first and %s; run the statement again",
		c.log.root, what)
}
