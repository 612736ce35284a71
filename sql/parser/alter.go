package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// alter = "ALTER" objectKind objectName (databaseAction | viewAction | tableAction) .
func (p *parser) alter(at syntax.At) syntax.Statement {
	alter := &syntax.Alter{At: at, Kind: p.objectKind(), Name: p.objectName()}
	switch {
	case alter.Kind == syntax.DatabaseObject:
		alter.Action = p.databaseAction()
	case p.accept("RENAME", "TO"):
		alter.Action = &syntax.RenameTo{Name: p.objectName()}
	case p.accept("SET", "TBLPROPERTIES"):
		alter.Action = &syntax.SetProperties{Properties: p.options()}
	case p.accept("UNSET", "TBLPROPERTIES"):
		alter.Action = p.unsetProperties()
	case alter.Kind == syntax.ViewObject:
		alter.Action = p.viewAction()
	default:
		alter.Action = p.tableAction()
	}
	return alter
}

// unsetProperties = ["IF" "EXISTS"] "(" optionKey {"," optionKey} ")" .
func (p *parser) unsetProperties() syntax.AlterAction {
	return &syntax.UnsetProperties{IfExists: p.ifExists(), Keys: parenList(p, p.optionKey)}
}

// databaseAction = "SET" "LOCATION" string | "SET" "DBPROPERTIES" options | "UNSET" "DBPROPERTIES" unsetProperties .
func (p *parser) databaseAction() syntax.AlterAction {
	if p.accept("SET", "LOCATION") {
		return &syntax.SetLocation{Location: p.string()}
	}
	verb := p.expectAny("SET", "UNSET")
	p.expectAny("DBPROPERTIES", "PROPERTIES")
	if verb == "UNSET" {
		return p.unsetProperties()
	}
	return &syntax.SetProperties{Properties: p.options()}
}

// viewAction = "WITH" "SCHEMA" schemaMode | ["AS"] query .
func (p *parser) viewAction() syntax.AlterAction {
	if p.accept("WITH", "SCHEMA") {
		return &syntax.SetSchemaMode{Mode: p.schemaMode()}
	}
	p.accept("AS")
	query, text := p.queryText()
	return &syntax.SetQuery{Query: query, QueryText: text}
}

// tableAction = "ADD" "COLUMNS" addedColumns | "DROP" "COLUMNS" ["IF" "EXISTS"] multipartNames
// | "RENAME" "COLUMN" multipartName "TO" name | ("ALTER" | "CHANGE") ["COLUMN"] columnChange {"," columnChange}
// | addConstraint | "DROP" "CONSTRAINT" ["IF" "EXISTS"] name
// | "RECOVER" "PARTITIONS" | addPartitions | dropPartitions | partitionAction .
func (p *parser) tableAction() syntax.AlterAction {
	columns := p.peek(1).is("COLUMN", "COLUMNS")
	switch {
	case columns && p.accept("ADD"):
		p.next()
		return &syntax.AddColumns{Columns: bareOrParenList(p, p.addedColumn)}
	case columns && p.accept("DROP"):
		p.next()
		return &syntax.RemoveColumns{IfExists: p.ifExists(), Columns: bareOrParenList(p, p.multipartName)}
	case p.accept("RENAME", "COLUMN"):
		from := p.multipartName()
		p.expect("TO")
		return &syntax.RenameColumn{From: from, To: p.name()}
	case p.acceptAny("ALTER", "CHANGE"):
		p.accept("COLUMN")
		return &syntax.AlterColumns{Changes: list(p, p.columnChange)}
	case p.accept("RECOVER", "PARTITIONS"):
		return &syntax.RecoverPartitions{Add: true}
	case p.accept("ADD", "CONSTRAINT"):
		return p.addConstraint()
	case p.accept("DROP", "CONSTRAINT"):
		return &syntax.DropConstraint{IfExists: p.ifExists(), Name: p.name()}
	case p.peek(1).is("PRIMARY", "FOREIGN", "UNIQUE", "CHECK"):
		p.refuseConstraint()
	case p.at("DROP", "FEATURE"):
		p.refuse("ALTER TABLE ... DROP FEATURE")
	case p.accept("ADD"):
		return p.addPartitions()
	case p.accept("DROP"):
		drop := &syntax.DropPartitions{IfExists: p.ifExists(), Partitions: list(p, p.requiredPartition)}
		p.accept("PURGE")
		return drop
	}
	return p.partitionAction()
}

// addedColumn = multipartName dataType {columnClause | columnOrder} .
func (p *parser) addedColumn() syntax.ColumnDef {
	at, path := p.here(), p.multipartName()
	last := len(path) - 1
	column := syntax.ColumnDef{At: at, Name: path[last], Type: p.dataType()}
	if last > 0 {
		column.Parent = path[:last]
	}
	p.clauses(duplicateColumnClauses, func() string {
		if !p.tok.is("FIRST", "AFTER") {
			return p.columnClause(&column)
		}
		column.Order = p.columnOrder()
		return "FIRST or AFTER"
	})
	return column
}

// columnOrder = ["FIRST" | "AFTER" name] .
func (p *parser) columnOrder() *syntax.ColumnOrder {
	switch {
	case p.accept("FIRST"):
		return &syntax.ColumnOrder{First: true}
	case p.accept("AFTER"):
		return &syntax.ColumnOrder{After: p.name()}
	}
	return nil
}

// addConstraint = "ADD" "CONSTRAINT" name "CHECK" "(" expr ")" .
func (p *parser) addConstraint() syntax.AlterAction {
	add := &syntax.AddConstraint{Name: p.name()}
	if p.tok.is("PRIMARY", "FOREIGN", "UNIQUE") {
		p.refuseConstraint()
	}
	p.expect("CHECK", "(")
	check, text := p.exprText()
	for e := range syntax.Walk(check) {
		if marker, ok := e.(*syntax.Param); ok {
			p.fail(marker.At, unsupported+".PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT",
				"a constraint is kept as text, so it cannot hold a parameter marker")
		}
	}
	p.expect(")")
	add.Check, add.CheckText = check, p.spaced(text)
	return add
}

// spaced returns the tokens of text with one space between them, which is how Delta Lake records a constraint.
func (p *parser) spaced(text string) string {
	var tokens []string
	s := scanner{src: text, opts: p.opts}
	for i := 0; i < len(text); {
		kind, end := s.scan(i)
		if kind != tokSpace {
			tokens = append(tokens, text[i:end])
		}
		i = end
	}
	return strings.Join(tokens, " ")
}

// bareOrParenList parses a list, with or without parentheses around it.
func bareOrParenList[T any](p *parser, item func() T) []T {
	if p.tok.key == "(" {
		return parenList(p, item)
	}
	return list(p, item)
}

func (p *parser) requiredPartition() []syntax.PartitionValue {
	if !p.at("PARTITION", "(") {
		p.unexpected("PARTITION (...)")
	}
	return p.fullPartition()
}

// addPartitions = "ADD" ["IF" "NOT" "EXISTS"] partition ["LOCATION" string] {partition ["LOCATION" string]} .
func (p *parser) addPartitions() syntax.AlterAction {
	add := &syntax.AddPartitions{IfNotExists: p.ifNotExists()}
	for len(add.Partitions) == 0 || p.tok.key == "PARTITION" {
		add.Partitions = append(add.Partitions, p.requiredPartition())
		location := ""
		if p.accept("LOCATION") {
			location = p.string()
		}
		add.Locations = append(add.Locations, location)
	}
	return add
}

// partitionAction = partition ("SET" "LOCATION" string | "SET" "SERDEPROPERTIES" options | "RENAME" "TO" partition) .
func (p *parser) partitionAction() syntax.AlterAction {
	partition := p.fullPartition()
	switch {
	case p.accept("SET", "LOCATION"):
		return &syntax.SetLocation{Partition: partition, Location: p.string()}
	case p.accept("SET", "SERDEPROPERTIES"):
		return &syntax.SetSerdeProperties{Partition: partition, Properties: p.options()}
	case partition != nil && p.accept("RENAME", "TO"):
		return &syntax.RenamePartition{From: partition, To: p.requiredPartition()}
	case p.at("SET", "SERDE"), p.at("SET", "FILEFORMAT"), p.at("REPLACE", "COLUMNS"), p.at("CLUSTER", "BY"), p.at("DEFAULT", "COLLATION"):
		p.refuse("ALTER TABLE ... " + p.tok.key + " " + p.peek(1).key)
	}
	p.unexpected("ADD, DROP, ALTER, RENAME, SET, UNSET or RECOVER")
	return nil
}

// columnChange = multipartName ("TYPE" dataType | "COMMENT" string | ("SET" | "DROP") "NOT" "NULL"
// | "SET" "DEFAULT" expr | "DROP" "DEFAULT" | columnOrder | field columnOrder) .
func (p *parser) columnChange() syntax.ColumnChange {
	change := syntax.ColumnChange{Column: p.multipartName()}
	switch {
	case p.accept("TYPE"):
		change.Type = new(p.dataType())
	case p.tok.key == "COMMENT" && p.peek(1).kind == tokString:
		p.next()
		change.Comment = new(p.string())
	case p.accept("SET", "DEFAULT"):
		change.Default, change.DefaultText = p.exprText()
	case p.accept("DROP", "DEFAULT"):
		change.DropDefault = true
	case p.tok.is("SET", "DROP") && p.peek(1).is("NOT", "!"):
		change.NotNull = new(p.next().key == "SET")
		p.acceptNot()
		p.expect("NULL")
	case p.tok.key == "FIRST" && p.peek(1).endsItem(), p.tok.key == "AFTER":
		change.Order = p.columnOrder()
	case p.at("SYNC", "IDENTITY"):
		p.refuse("SYNC IDENTITY")
	default:
		field := p.field(false)
		if change.Type = &field.Type; !strings.EqualFold(field.Name, change.Column[len(change.Column)-1]) {
			change.NewName = &field.Name
		}
		if field.Comment != "" {
			change.Comment = &field.Comment
		}
		if !field.Nullable {
			change.NotNull = new(true)
		}
		change.Order = p.columnOrder()
	}
	return change
}

// commentOn = "COMMENT" "ON" objectKind objectName "IS" (string | "NULL") .
func (p *parser) commentOn(at syntax.At) syntax.Statement {
	p.expect("ON")
	action := &syntax.SetComment{}
	alter := &syntax.Alter{At: at, Kind: p.objectKind(), Name: p.objectName(), Action: action}
	p.expect("IS")
	if !p.accept("NULL") {
		action.Comment = p.string()
	}
	return alter
}

// repair = ["MSCK"] "REPAIR" "TABLE" objectName [("ADD" | "DROP" | "SYNC") "PARTITIONS"] .
func (p *parser) repair(at syntax.At, word *token) syntax.Statement {
	if word.key == "MSCK" {
		p.expect("REPAIR")
	}
	p.expect("TABLE")
	name, mode := p.objectName(), "ADD"
	if p.tok.is("ADD", "DROP", "SYNC") {
		mode = p.next().key
		p.expect("PARTITIONS")
	}
	return &syntax.Alter{At: at, Name: name, Action: &syntax.RecoverPartitions{Add: mode != "DROP", Drop: mode != "ADD"}}
}
