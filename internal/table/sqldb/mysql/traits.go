package mysql

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// namedOrCurrent is the database that a marker names, or the connection's if the name is empty.
const namedOrCurrent = "COALESCE(NULLIF(?, ''), DATABASE())"

// traitsOf finds the traits of a table. Views and queries have none, as they may call functions such as RAND.
func (c connection) traitsOf(ctx context.Context, s *source) (sqldb.Traits, error) {
	name := s.name
	if name == (tableName{}) {
		return sqldb.Traits{}, nil
	}
	engines, err := c.column(ctx, "ENGINE", "SELECT ENGINE FROM information_schema.TABLES WHERE TABLE_SCHEMA = "+
		namedOrCurrent+" AND TABLE_NAME = ?", name.database, name.table)
	if err != nil || !slices.Equal(engines, []string{"InnoDB"}) {
		return sqldb.Traits{}, err
	}
	keys, err := c.records(ctx, "SHOW KEYS FROM "+s.From)
	if err != nil || len(keys) == 0 {
		return sqldb.Traits{Versioned: true, Ordered: true}, err
	}
	var order []string
	for _, part := range keys {
		switch {
		case part["Key_name"] != "PRIMARY":
		case part["Sub_part"] != "": // The server would have to sort by the whole of a long text.
			return sqldb.Traits{Versioned: true}, nil
		case part["Collation"] == "D":
			order = append(order, quote(part["Column_name"])+" DESC")
		default:
			order = append(order, quote(part["Column_name"]))
		}
	}
	if order == nil {
		return sqldb.Traits{Versioned: true}, nil
	}
	return sqldb.Traits{Versioned: true, Ordered: true, OrderBy: " ORDER BY " + strings.Join(order, ", ")}, nil
}

// unversionedIn returns the tables without snapshots, such as MyISAM's, that a table, view or query may read.
// The server does not tell what a query reads, so every name in its text counts, and so on through the views.
func (c connection) unversionedIn(ctx context.Context, database, text string) (found []tableName, err error) {
	seen := map[tableName]bool{}
	for texts := []string{text}; len(texts) > 0; texts = texts[1:] {
		rows, err := c.tablesNamedIn(ctx, database, texts[0])
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			name := tableName{row["TABLE_SCHEMA"], row["TABLE_NAME"]}
			if seen[name] || row["ENGINE"] == "InnoDB" {
				continue
			}
			seen[name] = true
			if row["TABLE_TYPE"] != "VIEW" {
				found = append(found, name)
				continue
			}
			definitions, err := c.column(ctx, "VIEW_DEFINITION", "SELECT VIEW_DEFINITION FROM information_schema.VIEWS"+
				" WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?", name.database, name.table)
			if err != nil {
				return nil, err
			}
			texts = append(texts, definitions...)
		}
	}
	return found, nil
}

// tablesNamedIn lists the tables and views whose names some SQL has, in a database or in those that the SQL names.
func (c connection) tablesNamedIn(ctx context.Context, database, text string) (all []record, err error) {
	const mostNames = 1000 // in one statement
	names, qualifiers := namesIn(text)
	qualifiers[database] = true
	for _, database := range slices.Sorted(maps.Keys(qualifiers)) {
		for some := range slices.Chunk(slices.Sorted(maps.Keys(names)), mostNames) {
			args := []any{database}
			for _, name := range some {
				args = append(args, name)
			}
			rows, err := c.records(ctx, "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, ENGINE FROM information_schema.TABLES"+
				" WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN "+markers(len(some)), args...)
			if err != nil {
				return nil, err
			}
			all = append(all, rows...)
		}
	}
	return all, nil
}

// These match a name in MySQL's SQL and any dot after it. They know no strings or comments, and so match too much.
var (
	plainName  = regexp.MustCompile(`([\w$\x{80}-\x{FFFF}]+)"?(\s*\.)?`)
	quotedName = regexp.MustCompile("`((?:[^`\\x{10000}-\\x{10FFFF}]|``)+)`(\\s*\\.)?")
)

// namesIn returns what may be names in some SQL, and those of them that come before a dot.
func namesIn(text string) (names, qualifiers map[string]bool) {
	names, qualifiers = map[string]bool{}, map[string]bool{}
	for _, pattern := range []*regexp.Regexp{plainName, quotedName} {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			name := strings.ReplaceAll(match[1], "``", "`")
			if pattern == plainName && strings.Trim(name, "0123456789") == "" {
				continue
			}
			names[name] = true
			if match[2] != "" {
				qualifiers[name] = true
			}
		}
	}
	return names, qualifiers
}
