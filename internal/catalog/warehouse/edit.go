package warehouse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Edit gives one name a definition, or none. Its Kind says which of the three it may have.
type Edit struct {
	Kind     Kind   `json:"kind"`
	Database string `json:"database"`
	Name     string `json:"name,omitempty"` // of a table or a function

	// Description has no tables or functions: a database keeps those that it has, until it is dropped.
	Description *Database `json:"description,omitempty"`
	Table       *Table    `json:"table,omitempty"`
	Function    *Function `json:"function,omitempty"`
}

// Kind says what an edit is of.
type Kind string

// The kinds of edit.
const (
	DatabaseEdit Kind = "database"
	TableEdit    Kind = "table" // or view
	FunctionEdit Kind = "function"
)

// check refuses an edit that cannot follow c.
func (c *Catalog) check(e Edit) error {
	_, exists := c.Databases[e.Database]
	switch {
	case e.Kind != DatabaseEdit && e.Kind != TableEdit && e.Kind != FunctionEdit:
		return fmt.Errorf("%q is no kind of edit", e.Kind)
	case e.Kind != DatabaseEdit && !exists:
		return fmt.Errorf("there is no database named %q", e.Database)
	case e.Table != nil:
		return checkFolder(e.Table.Folder)
	}
	return nil
}

func (c *Catalog) apply(edits ...Edit) {
	for _, e := range edits {
		for _, t := range c.replacedBy([]Edit{e}) {
			c.count(t, -1)
		}
		d := c.Databases[e.Database]
		switch {
		case e.Kind == TableEdit:
			d.Tables = put(d.Tables, e.Name, e.Table)
			if e.Table != nil {
				c.count(*e.Table, 1)
			}
		case e.Kind == FunctionEdit:
			d.Functions = put(d.Functions, e.Name, e.Function)
		case e.Description == nil:
			delete(c.Databases, e.Database)
			continue
		default:
			d.Comment, d.Properties = e.Description.Comment, e.Description.Properties
		}
		c.Databases[e.Database] = d
	}
}

// count keeps track of the folders that tables name.
func (c *Catalog) count(t Table, change int) {
	c.folders[t.Folder] += change
	if c.folders[t.Folder] == 0 {
		delete(c.folders, t.Folder)
	}
}

// put sets a name's definition, or deletes it for nil.
func put[T any](definitions map[string]T, name string, definition *T) map[string]T {
	switch {
	case definition == nil:
		delete(definitions, name)
	case definitions == nil:
		return map[string]T{name: *definition}
	default:
		definitions[name] = *definition
	}
	return definitions
}

func get[T any](definitions map[string]T, name string) *T {
	if definition, ok := definitions[name]; ok {
		return &definition
	}
	return nil
}

// replacedBy returns the tables that edits drop or give a new definition.
func (c *Catalog) replacedBy(edits []Edit) (tables []Table) {
	for _, e := range edits {
		d := c.Databases[e.Database]
		if t, ok := d.Tables[e.Name]; ok && e.Kind == TableEdit {
			tables = append(tables, t)
		}
		if e.Kind == DatabaseEdit && e.Description == nil {
			tables = slices.AppendSeq(tables, maps.Values(d.Tables))
		}
	}
	return tables
}

// current returns the edit that would give e's name the definition that it has in c.
func (c *Catalog) current(e Edit) Edit {
	now := Edit{Kind: e.Kind, Database: e.Database, Name: e.Name}
	switch d, exists := c.Databases[e.Database]; {
	case e.Kind == TableEdit:
		now.Table = get(d.Tables, e.Name)
	case e.Kind == FunctionEdit:
		now.Function = get(d.Functions, e.Name)
	case exists:
		now.Description = &Database{Comment: d.Comment, Properties: d.Properties}
	}
	return now
}

// has reports whether an edit would change nothing that is stored.
func (c *Catalog) has(e Edit) bool {
	wanted, err1 := json.Marshal(e)
	now, err2 := json.Marshal(c.current(e))
	return err1 == nil && err2 == nil && bytes.Equal(wanted, now)
}

// editsTo returns the edits that make c equal to another catalog.
func (c *Catalog) editsTo(other *Catalog) (edits []Edit) {
	for _, database := range keysOfBoth(c.Databases, other.Databases) {
		edits = append(edits, other.current(Edit{Kind: DatabaseEdit, Database: database}))
		before := c.Databases[database]
		after, stays := other.Databases[database]
		if !stays {
			continue
		}
		for _, name := range keysOfBoth(before.Tables, after.Tables) {
			edits = append(edits, other.current(Edit{Kind: TableEdit, Database: database, Name: name}))
		}
		for _, name := range keysOfBoth(before.Functions, after.Functions) {
			edits = append(edits, other.current(Edit{Kind: FunctionEdit, Database: database, Name: name}))
		}
	}
	return slices.DeleteFunc(edits, c.has)
}

func keysOfBoth[T any](a, b map[string]T) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// clone returns a catalog that can be edited without changing c.
func (c *Catalog) clone() *Catalog {
	clone := &Catalog{Sequence: c.Sequence, Databases: map[string]Database{}, folders: maps.Clone(c.folders)}
	for name, d := range c.Databases {
		d.Tables, d.Functions = maps.Clone(d.Tables), maps.Clone(d.Functions)
		clone.Databases[name] = d
	}
	return clone
}
