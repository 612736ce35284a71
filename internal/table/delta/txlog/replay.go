package txlog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/types"
)

// State is a table at one version. Nothing in it is ever written.
type State struct {
	Version int64
	*meta.Definition
	Files      []*Add    // the oldest first
	Tombstones []*Remove // all since the checkpoint that was read, so some may have expired
	Txns       map[string]Txn
	Domains    map[string]Domain // without those that were removed
}

// fileKey identifies a logical file: a data file with one deletion vector, or with none.
type fileKey struct{ path, vector string }

// ID tells a deletion vector from the others of its file. It is empty for nil.
func (v *DeletionVector) ID() string {
	switch {
	case v == nil:
		return ""
	case v.Offset == nil:
		return v.StorageType + v.PathOrInlineDv
	}
	return v.StorageType + v.PathOrInlineDv + "@" + strconv.FormatInt(*v.Offset, 10)
}

// changes is what a run of actions adds up to. Its slices have nil where a later action has undone one.
type changes struct {
	protocol *meta.Protocol
	metadata *meta.Metadata
	txns     map[string]Txn
	domains  map[string]Domain

	adds    []*Add
	added   map[string]int // by PathKey, the place of the latest in adds
	removes []*Remove
	removed map[fileKey]int
}

// replay returns the state that commits make of another, which is empty for the start of a log.
// files has those that the commits were read from, and the two lists end together.
func (l *Log) replay(base *State, files []logFile, commits [][]Action) (*State, error) {
	count := 0
	for _, commit := range commits {
		for i := range commit {
			if commit[i].Add != nil {
				count++
			}
		}
	}
	c := changes{
		txns: map[string]Txn{}, domains: map[string]Domain{},
		adds: make([]*Add, 0, count), added: make(map[string]int, count), removed: map[fileKey]int{},
	}
	var defining logFile // the one with the latest metadata
	for k, commit := range commits {
		for i := range commit {
			if c.apply(&commit[i]); commit[i].Metadata != nil {
				defining = files[len(files)-len(commits)+k]
			}
		}
	}
	definition, err := l.define(base.Definition, c.protocol, c.metadata)
	if types.HasClass(err, meta.ClassInvalid) && c.metadata != nil {
		return nil, types.Errorf(meta.ClassInvalid, "cannot read %s: %s", l.folder.Join(defining.Name), message(err))
	} else if err != nil {
		return nil, err
	}
	state := &State{
		Version: files[len(files)-1].version, Definition: definition,
		Files:      merged(base.Files, c.replacesAdd, c.adds),
		Tombstones: merged(base.Tombstones, c.replacesRemove, c.removes),
		Txns:       overlaid(base.Txns, c.txns),
		Domains:    overlaid(base.Domains, c.domains),
	}
	if len(c.domains) > 0 {
		maps.DeleteFunc(state.Domains, func(_ string, d Domain) bool { return d.Removed })
	}
	return state, nil
}

func (c *changes) apply(a *Action) {
	switch {
	case a.Add != nil:
		c.add(a.Add)
	case a.Remove != nil:
		c.remove(a.Remove)
	case a.Protocol != nil:
		c.protocol = a.Protocol
	case a.Metadata != nil:
		c.metadata = a.Metadata
	case a.Txn != nil:
		c.txns[a.Txn.AppID] = *a.Txn
	case a.Domain != nil:
		c.domains[a.Domain.Domain] = *a.Domain
	}
}

// add replaces the file of the same path, whatever its deletion vector.
func (c *changes) add(a *Add) {
	path := PathKey(a.Path)
	if i, ok := c.added[path]; ok {
		c.adds[i] = nil
	}
	c.added[path], c.adds = len(c.adds), append(c.adds, a)
	if i, ok := c.removed[fileKey{path, a.DeletionVector.ID()}]; ok {
		c.removes[i] = nil
	}
}

// remove takes out only the file that has the same deletion vector, since a commit may add the next one first.
func (c *changes) remove(r *Remove) {
	key := fileKey{PathKey(r.Path), r.DeletionVector.ID()}
	if i, ok := c.added[key.path]; ok && c.adds[i] != nil && c.adds[i].DeletionVector.ID() == key.vector {
		c.adds[i] = nil
	}
	if i, ok := c.removed[key]; ok {
		c.removes[i] = nil
	}
	c.removed[key], c.removes = len(c.removes), append(c.removes, r)
}

func (c *changes) replacesAdd(a *Add) bool {
	path := PathKey(a.Path)
	if _, added := c.added[path]; added || len(c.removed) == 0 {
		return added
	}
	_, removed := c.removed[fileKey{path, a.DeletionVector.ID()}]
	return removed
}

func (c *changes) replacesRemove(r *Remove) bool {
	key := fileKey{PathKey(r.Path), r.DeletionVector.ID()}
	if i, ok := c.added[key.path]; ok && c.adds[i] != nil && c.adds[i].DeletionVector.ID() == key.vector {
		return true
	}
	_, removed := c.removed[key]
	return removed
}

// merged returns the old actions that are not replaced, and then the new ones.
func merged[T any](old []*T, isReplaced func(*T) bool, news []*T) []*T {
	all := make([]*T, 0, len(old)+len(news))
	for _, action := range old {
		if !isReplaced(action) {
			all = append(all, action)
		}
	}
	for _, action := range news {
		if action != nil {
			all = append(all, action)
		}
	}
	return slices.Clip(all)
}

// overlaid returns old itself if there is nothing to lay over it.
func overlaid[T any](old, news map[string]T) map[string]T {
	if len(news) == 0 {
		return old
	}
	all := make(map[string]T, len(old)+len(news))
	maps.Copy(all, old)
	maps.Copy(all, news)
	return all
}

// DefinitionAfter returns the definition that a commit leaves, which is the same one if it changes none.
// A new table has none before.
func (l *Log) DefinitionAfter(before *meta.Definition, actions []Action) (*meta.Definition, error) {
	var protocol *meta.Protocol
	var metadata *meta.Metadata
	for _, a := range actions {
		protocol, metadata = cmp.Or(a.Protocol, protocol), cmp.Or(a.Metadata, metadata)
	}
	return l.define(before, protocol, metadata)
}

// define returns the definition after a new protocol or new metadata. Any of the three may be nil.
func (l *Log) define(old *meta.Definition, protocol *meta.Protocol, metadata *meta.Metadata) (*meta.Definition, error) {
	if old != nil {
		if protocol == nil && metadata == nil {
			return old, nil
		}
		protocol, metadata = cmp.Or(protocol, &old.Protocol), cmp.Or(metadata, &old.Metadata)
	}
	lacks := func(action string) error {
		return types.Errorf("DELTA_STATE_RECOVER_ERROR", "the log entry %s is damaged: it has no %s action", l.entry(0), action)
	}
	if protocol == nil {
		return nil, lacks("protocol")
	}
	// A feature that we lack may bring types that we cannot parse, and its name is the more useful error.
	if err := protocol.CheckRead(); err != nil {
		return nil, err
	}
	if metadata == nil {
		return nil, lacks("metaData")
	}
	return meta.Define(*protocol, *metadata)
}
