package catalog

import "hash/maphash"

// definitions is an immutable map from names, of which nil is the empty one. It is a trie over the hashes of the
// names, with an entry in every node, so a changed copy shares all but one path with its original.
type definitions[T any] struct {
	name       string
	definition *T
	children   [4]*definitions[T] // by the next two bits of the hash
}

var nameSeed = maphash.MakeSeed()

// get returns a name's definition, or nil.
func (d *definitions[T]) get(name string) *T {
	for path := maphash.String(nameSeed, name); d != nil; d, path = d.children[path%4], path/4 {
		if d.name == name {
			return d.definition
		}
	}
	return nil
}

// with returns a copy in which a name has the definition, or none for nil.
func (d *definitions[T]) with(name string, definition *T) *definitions[T] {
	return d.withAt(maphash.String(nameSeed, name), name, definition)
}

func (d *definitions[T]) withAt(path uint64, name string, definition *T) *definitions[T] {
	switch {
	case d == nil && definition == nil:
		return nil
	case d == nil:
		return &definitions[T]{name: name, definition: definition}
	case d.name == name && definition == nil:
		return d.withoutRoot()
	}
	c := *d
	if d.name == name {
		c.definition = definition
	} else {
		c.children[path%4] = d.children[path%4].withAt(path/4, name, definition)
	}
	return &c
}

// withoutRoot moves the entry of a child up, where it still lies on its path.
func (d *definitions[T]) withoutRoot() *definitions[T] {
	for i, child := range d.children {
		if child != nil {
			c := &definitions[T]{child.name, child.definition, d.children}
			c.children[i] = child.withoutRoot()
			return c
		}
	}
	return nil
}

// all returns the entries as a new map.
func (d *definitions[T]) all() map[string]*T {
	entries := map[string]*T{}
	var add func(*definitions[T])
	add = func(d *definitions[T]) {
		if d == nil {
			return
		}
		entries[d.name] = d.definition
		for _, child := range d.children {
			add(child)
		}
	}
	add(d)
	return entries
}
