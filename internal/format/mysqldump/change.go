package mysqldump

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
)

// change is a statement that may alter tables or their rows in a way that only a server can follow.
type change struct {
	verb   string
	tables []name // nil if it may be any
	// restated has the columns of an ALTER TABLE that does nothing else of note. phpMyAdmin adds AUTO_INCREMENT so.
	restated []mysqltype.Column
}

// affects reports whether a table with some columns may be another afterwards.
func (c *change) affects(table name, columns []mysqltype.Column) bool {
	if c.tables != nil && !slices.Contains(c.tables, table) {
		return false
	}
	isNew := func(column mysqltype.Column) bool { return !slices.Contains(columns, column) }
	return c.restated == nil || slices.ContainsFunc(c.restated, isNew)
}

// changeOf returns the change that a statement makes, or nil if it makes none. The phrase follows its verb.
func (s *script) changeOf(verb string, p phrase) *change {
	switch verb {
	case "CALL", "EXECUTE", "ROLLBACK":
		return &change{verb: verb}
	case "ALTER":
		if p.skip("ONLINE"); p.take("TABLE") {
			return s.alteration(p)
		}
		if !p.take("IGNORE", "TABLE") { // which deletes the rows that a new key does not allow
			return nil
		}
	case "DROP":
		if !p.take("TABLE") && !p.take("TABLES") {
			return nil
		}
	case "UPDATE", "DELETE", "TRUNCATE", "RENAME", "LOAD":
	default:
		return nil
	}
	return &change{verb: verb, tables: s.namesIn(p)}
}

// namesIn takes every word for a table's name, up to the clauses that only read.
func (s *script) namesIn(p phrase) []name {
	names := []name{}
	for len(p) > 0 && !p.take("SET") && !p.take("WHERE") {
		if !p.take("CHARACTER", "SET") {
			names = append(names, s.name(&p))
		}
	}
	return names
}

// alteration reads ALTER TABLE. Clauses on keys and constraints change no column and no row.
func (s *script) alteration(p phrase) *change {
	p.take("IF", "EXISTS")
	c := &change{verb: "ALTER", tables: []name{s.name(&p)}, restated: []mysqltype.Column{}}
	for more := true; more; more = p.take(",") {
		switch {
		case p.take("EXCHANGE"):
			return &change{verb: c.verb, tables: append(c.tables, s.namesIn(p)...)}
		case p.take("MODIFY"):
			p.take("COLUMN")
			c.restated = append(c.restated, p.column())
		case p.take("ADD"):
			if p.isAtColumn() {
				return &change{verb: c.verb, tables: c.tables}
			}
		case p.take("DISABLE", "KEYS"), p.take("ENABLE", "KEYS"), p.take("AUTO_INCREMENT"):
		default:
			return &change{verb: c.verb, tables: c.tables}
		}
		p.skipItem()
	}
	return c
}
