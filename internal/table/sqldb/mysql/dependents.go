package mysql

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// The server's lists of foreign keys and triggers leave out, without a word, what the user has no right to see.
// So this file finds them by means that either tell the truth or fail.

// foreignKeys says which foreign keys a table takes part in.
type foreignKeys struct {
	children []string // the other tables whose keys name it
	own      bool
	cyclic   bool // one of its own names the table itself
}

// foreignKeysOf finds a table's foreign keys, or refuses the overwrite if the server will not tell.
func (c connection) foreignKeysOf(ctx context.Context, l *layout) (foreignKeys, error) {
	if len(l.indexes) == 0 || l.engine != "InnoDB" { // Both ends of a foreign key have an index.
		return foreignKeys{}, nil
	}
	keys, err := c.listForeignKeys(ctx, l.name)
	if !hasNumber(err, errNeedsPrivilege) {
		return keys, err
	}
	// No server can change an engine in place, so this changes nothing. But it first looks for foreign keys, in all
	// databases, and so its reason tells whether there is one.
	err = c.run(ctx, "ALTER TABLE "+l.name.String()+" ENGINE = MyISAM, ALGORITHM = INPLACE")
	switch {
	case hasNumber(err, errAlgorithm, errAlgorithmWithReason, errNoPartitioning, errKeyTooLong):
		return foreignKeys{}, nil
	case hasNumber(err, errRowIsReferenced, errForeignKeyKeepsEngine):
		return keys, refusal(l, "it has a foreign key or is named by one, and only a user with the right PROCESS "+
			"can see that no other table depends on its rows; append or upsert instead")
	case err != nil && !isFromServer(err):
		return keys, err
	}
	return keys, refusal(l, "a foreign key that the user may not see could name it, "+
		"and finding out takes the right ALTER on it or the right PROCESS (%v)", err)
}

// listForeignKeys asks InnoDB itself, which answers in full or not at all. It may ask for the right PROCESS.
func (c connection) listForeignKeys(ctx context.Context, name tableName) (keys foreignKeys, err error) {
	const query = "SELECT FOR_NAME, CAST(FOR_NAME AS BINARY) = n AS own, CAST(REF_NAME AS BINARY) = n AS named" +
		" FROM information_schema."
	const match = " WHERE n IN (CAST(FOR_NAME AS BINARY), CAST(REF_NAME AS BINARY))"
	const mySQL = query + "INNODB_FOREIGN, (SELECT CAST(CONCAT(?, '/', ?) AS BINARY) AS n) t" + match
	// MariaDB spells the names as it spells those of files.
	const asFile = "CAST(CONVERT(? USING filename) AS BINARY)"
	const mariaDB = query + "INNODB_SYS_FOREIGN, (SELECT CONCAT(" + asFile + ", '/', " + asFile + ") AS n) t" + match
	rows, err := c.records(ctx, mySQL, name.database, name.table)
	if hasNumber(err, errUnknownTable) {
		rows, err = c.records(ctx, mariaDB, name.database, name.table)
	}
	for _, row := range rows {
		if row["own"] == "1" {
			keys.own = true
			keys.cyclic = keys.cyclic || row["named"] == "1"
		} else {
			keys.children = append(keys.children, strings.Replace(row["FOR_NAME"], "/", ".", 1))
		}
	}
	return keys, err
}

// triggersOf returns the names of a table's triggers, and whether the user may see all of them.
func (c connection) triggersOf(ctx context.Context, name tableName) (names []string, all bool, err error) {
	names, err = c.column(ctx, "TRIGGER_NAME", "SELECT TRIGGER_NAME FROM information_schema.TRIGGERS"+
		" WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?", name.database, name.table)
	if err != nil {
		return nil, false, err
	}
	all, err = c.hasTriggerRight(ctx, name)
	return names, all, err
}

// grantLine matches a line of SHOW GRANTS, with its verb, rights, database and table.
var grantLine = regexp.MustCompile("^(GRANT|REVOKE) ([A-Z ,]+) ON (\\*|`(?:[^`]|``)+`)\\.(\\*|`(?:[^`]|``)+`) ")

// hasTriggerRight reports whether the user surely has the right TRIGGER on a table.
// It reads SHOW GRANTS, since the tables of privileges leave out those that come from roles.
func (c connection) hasTriggerRight(ctx context.Context, name tableName) (bool, error) {
	lines, err := c.records(ctx, "SHOW GRANTS")
	if err != nil {
		return false, err
	}
	var everywhere, revoked, onTable bool
	var onDatabase []bool // for each pattern that the database matches; the server applies only one of them
	for _, line := range lines {
		for _, text := range line { // Its one column is named after the user.
			match := grantLine.FindStringSubmatch(text)
			if match == nil {
				continue
			}
			verb, rights, database, table := match[1], strings.Split(match[2], ", "), match[3], match[4]
			has := slices.Contains(rights, "TRIGGER") || slices.Contains(rights, "ALL PRIVILEGES")
			switch {
			case verb == "REVOKE":
				revoked = revoked || has && database == quote(name.database)
			case database == "*":
				everywhere = everywhere || has
			case table != "*":
				onTable = onTable || has && database+"."+table == name.String()
			default:
				matched, err := c.records(ctx, "SELECT 1 FROM DUAL WHERE CAST(? AS BINARY) LIKE ?", quote(name.database), database)
				if err != nil {
					return false, err
				}
				if len(matched) > 0 {
					onDatabase = append(onDatabase, has)
				}
			}
		}
	}
	return everywhere && !revoked || onTable || len(onDatabase) > 0 && !slices.Contains(onDatabase, false), nil
}
