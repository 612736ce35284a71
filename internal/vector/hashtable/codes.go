package hashtable

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// maxCodes bounds the cache at 512 KB, which is cleared for each new dictionary.
const maxCodes = 1 << 17

// codeCache remembers the group of each combination of dictionary codes, so that
// a string is hashed once for each dictionary rather than once for each row.
type codeCache struct {
	dicts                   []*vector.Vector
	groups                  []int32 // by combined code: the group plus one, or 0 if not seen
	combined, unseen, found []int32
	keys                    []*vector.Vector
}

// insertCodes is Insert for keys that all have small dictionaries. It reports whether they do.
func (g *Grouper) insertCodes(keys []*vector.Vector, groups []int32) bool {
	return g.codes.resolve(keys, groups, g.insertFlat)
}

// resolve sets the groups of keys that all have small dictionaries, and reports whether they do.
// It asks find for those of the keys that it has not seen, which are never negative.
func (c *codeCache) resolve(keys []*vector.Vector, groups []int32, find func([]*vector.Vector, []int32)) bool {
	if !c.prepare(keys) {
		return false
	}
	c.combine(keys, len(groups))
	const claimed = -1
	unseen := c.unseen[:0]
	for i, code := range c.combined {
		group := c.groups[code]
		if group == 0 {
			c.groups[code], unseen = claimed, append(unseen, int32(i))
		}
		groups[i] = group - 1
	}
	if c.unseen = unseen; len(unseen) == 0 {
		return true
	}
	for k, key := range keys {
		if k == len(c.keys) {
			c.keys = append(c.keys, vector.New(key.Type))
		}
		c.keys[k].Gather(key, unseen)
	}
	c.found = vector.Resize(c.found, len(unseen))
	find(c.keys, c.found)
	for k, i := range unseen {
		c.groups[c.combined[i]] = c.found[k] + 1
	}
	for i, code := range c.combined {
		groups[i] = c.groups[code] - 1
	}
	return true
}

// codeCount returns how many combinations of codes the keys can have, or 0 if the cache cannot hold them.
func codeCount(keys []*vector.Vector) int {
	size := 1
	for _, key := range keys {
		if key.Dict == nil || key.Dict.Len >= maxCodes/size {
			return 0
		}
		size *= key.Dict.Len + 1
	}
	return size
}

func (c *codeCache) prepare(keys []*vector.Vector) bool {
	size := codeCount(keys)
	if size == 0 {
		return false
	}
	if !slices.EqualFunc(c.dicts, keys, func(dict, key *vector.Vector) bool { return dict == key.Dict }) {
		c.dicts = c.dicts[:0]
		recycle.Resize(&c.groups, size)
		clear(c.groups)
		for _, key := range keys {
			c.dicts = append(c.dicts, key.Dict)
		}
	}
	return true
}

// combine numbers each row's codes as digits, with NULL as one more than the last code.
func (c *codeCache) combine(keys []*vector.Vector, n int) {
	c.combined = vector.Resize(c.combined, n)
	clear(c.combined)
	for _, key := range keys {
		null, combined, codes := int32(key.Dict.Len), c.combined[:n], key.Codes()[:n]
		for i, code := range codes {
			combined[i] = combined[i]*(null+1) + code
		}
		for i, isNull := range key.Nulls {
			combined[i] += (null - codes[i]) * int32(kernel.Bit(isNull))
		}
	}
}
