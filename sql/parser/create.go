package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

const duplicateClauses = "DUPLICATE_CLAUSES"

// create = "CREATE" ["OR" "REPLACE"] [["GLOBAL"] "TEMPORARY"] (createView | createFunction | createTable | createDatabase) .
func (p *parser) create(at syntax.At) syntax.Statement {
	replace, scope := p.accept("OR", "REPLACE"), syntax.PermanentView
	if p.accept("GLOBAL") {
		p.expectAny("TEMPORARY", "TEMP")
		scope = syntax.GlobalTemporaryView
	} else if p.acceptAny("TEMPORARY", "TEMP") {
		scope = syntax.TemporaryView
	}
	temporary := scope == syntax.TemporaryView
	switch {
	case p.accept("VIEW"):
		return p.createView(&syntax.CreateView{At: at, Scope: scope, Replace: replace})
	case scope == syntax.GlobalTemporaryView:
	case p.accept("FUNCTION"):
		return p.createFunction(&syntax.CreateFunction{At: at, Temporary: temporary, Replace: replace})
	case p.tok.is("TABLE", "EXTERNAL"):
		return p.createTable(&syntax.CreateTable{At: at, Replace: replace, External: p.accept("EXTERNAL")}, temporary)
	case !replace && !temporary && p.acceptDatabase():
		return p.createDatabase(at)
	case p.tok.is("INDEX", "ROLE", "MACRO", "MATERIALIZED", "STREAMING", "FLOW", "PROCEDURE"):
		p.refuse("CREATE " + p.tok.key)
	}
	p.unexpected("TABLE, VIEW, FUNCTION or DATABASE")
	return nil
}

// createDatabase = "DATABASE" ["IF" "NOT" "EXISTS"] objectName {commonClause | "LOCATION" string | "WITH" "DBPROPERTIES" options} .
func (p *parser) createDatabase(at syntax.At) syntax.Statement {
	db := &syntax.CreateDatabase{At: at, IfNotExists: p.ifNotExists(), Name: p.objectName()}
	p.clauses(duplicateClauses, func() string {
		switch {
		case p.accept("LOCATION"):
			db.Location = p.string()
			return "LOCATION"
		case p.accept("WITH"):
			p.expectAny("DBPROPERTIES", "PROPERTIES")
			db.Properties = p.options()
			return "WITH DBPROPERTIES"
		}
		return p.commonClause(&db.Comment)
	})
	return db
}

// createView = "VIEW" ["IF" "NOT" "EXISTS"] objectName (viewUsing | ["(" viewColumn {"," viewColumn} ")"]
// {commonClause | "TBLPROPERTIES" options | "WITH" "SCHEMA" schemaMode} "AS" query) .
func (p *parser) createView(view *syntax.CreateView) syntax.Statement {
	view.IfNotExists, view.Name = p.ifNotExists(), p.objectName()
	temporary := view.Scope != syntax.PermanentView
	if temporary && len(view.Name.Parts) > 1 {
		p.fail(view.Name.At, "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
			"a temporary view belongs to no database, so %s cannot name one", view.Name)
	}
	if temporary && !view.IfNotExists && (p.tok.key == "USING" || p.tok.key == "(" && p.afterParens(p.tok).key == "USING") {
		return p.viewUsing(&syntax.CreateViewUsing{At: view.At, Name: view.Name, Scope: view.Scope, Replace: view.Replace})
	}
	if p.tok.key == "(" {
		view.Columns = parenList(p, p.viewColumn)
	}
	p.clauses(duplicateClauses, func() string {
		switch {
		case p.accept("TBLPROPERTIES"):
			view.Properties = p.options()
			return "TBLPROPERTIES"
		case p.accept("WITH", "SCHEMA"):
			view.SchemaMode = p.schemaMode()
			return "WITH SCHEMA"
		}
		return p.commonClause(&view.Comment)
	})
	p.expect("AS")
	view.Query, view.QueryText = p.queryText()
	switch {
	case view.IfNotExists && view.Replace:
		p.fail(view.At,
			"CREATE_OR_REPLACE_WITH_IF_NOT_EXISTS_IS_NOT_ALLOWED", "a view takes OR REPLACE or IF NOT EXISTS, not both")
	case temporary && view.IfNotExists:
		p.fail(view.At, invalidSyntax, "a temporary view takes no IF NOT EXISTS")
	case temporary && (view.Properties != nil || view.SchemaMode != ""):
		p.fail(view.At, unsupported, "a temporary view takes no TBLPROPERTIES and no WITH SCHEMA")
	}
	return view
}

// viewColumn = name ["COMMENT" string] .
func (p *parser) viewColumn() syntax.ViewColumn {
	column := syntax.ViewColumn{Name: p.name()}
	if p.accept("COMMENT") {
		column.Comment = p.string()
	}
	return column
}

// schemaMode = "BINDING" | "COMPENSATION" | ["TYPE"] "EVOLUTION" .
func (p *parser) schemaMode() string {
	if p.accept("TYPE", "EVOLUTION") {
		return "type evolution"
	}
	return strings.ToLower(p.expectAny("BINDING", "COMPENSATION", "EVOLUTION"))
}

// viewUsing = ["(" fields ")"] "USING" format ["OPTIONS" options] .
func (p *parser) viewUsing(view *syntax.CreateViewUsing) syntax.Statement {
	view.Source = &syntax.Read{At: view.At}
	if p.tok.key == "(" {
		view.Source.Schema = parens(p, p.fields)
	}
	p.expect("USING")
	view.Source.Format = p.format()
	if p.accept("OPTIONS") {
		view.Source.Options = p.options()
	}
	return view
}

// createFunction = "FUNCTION" ["IF" "NOT" "EXISTS"] objectName "(" [columnDef {"," columnDef}] ")"
// ["RETURNS" (dataType | "TABLE" ["(" columnDef {"," columnDef} ")"])] {characteristic} "RETURN" (query | expr) .
func (p *parser) createFunction(f *syntax.CreateFunction) syntax.Statement {
	f.IfNotExists, f.Name = p.ifNotExists(), p.objectName()
	switch {
	case f.IfNotExists && f.Replace:
		p.fail(f.At, invalidSyntax+".CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE",
			"a function takes OR REPLACE or IF NOT EXISTS, not both")
	case f.IfNotExists && f.Temporary:
		p.fail(f.At, invalidSyntax+".CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS", "a temporary function takes no IF NOT EXISTS")
	case f.Temporary && len(f.Name.Parts) > 1:
		p.fail(f.At, invalidSyntax+".CREATE_TEMP_FUNC_WITH_DATABASE",
			"a temporary function belongs to no database, so %s cannot name one", f.Name)
	case p.tok.key == "AS":
		p.refuse("CREATE FUNCTION from a Java class")
	}
	f.Params = optionalParenList(p, p.columnDef)
	table := p.accept("RETURNS", "TABLE")
	if table && p.tok.key == "(" {
		f.ReturnColumns = parenList(p, p.columnDef)
	} else if f.HasReturns = !table && !p.at("RETURNS", "NULL") && p.accept("RETURNS"); f.HasReturns {
		f.Returns = p.dataType()
	}
	p.clauses(duplicateClauses, func() string { return p.characteristic(f) })
	p.expect("RETURN")
	start := p.tok
	query := p.queryAt(p.i) || p.atSubquery() && (table || p.afterParens(p.tok).is("UNION", "EXCEPT", "INTERSECT", "MINUS"))
	switch {
	case query && table:
		f.Query, f.BodyText = p.queryText()
	case query:
		f.Body, f.BodyText = &syntax.Subquery{At: p.pos(start), Query: p.query()}, p.textFrom(start)
	case table:
		p.fail(p.here(), "USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY",
			"a function that returns a table needs a query after RETURN")
	default:
		f.Body, f.BodyText = p.exprText()
	}
	return f
}

// characteristic = "LANGUAGE" "SQL" | ["NOT"] "DETERMINISTIC" | "CONTAINS" "SQL" | "READS" "SQL" "DATA" | commonClause .
func (p *parser) characteristic(f *syntax.CreateFunction) string {
	switch {
	case p.accept("LANGUAGE", "SQL"):
		return "LANGUAGE"
	case p.accept("DETERMINISTIC"):
		f.Determinism = "deterministic"
		return "DETERMINISTIC"
	case p.acceptNot("DETERMINISTIC"):
		f.Determinism = "not deterministic"
		return "DETERMINISTIC"
	case p.accept("CONTAINS", "SQL"):
		f.DataAccess = "contains sql"
		return "SQL data access"
	case p.accept("READS", "SQL", "DATA"):
		f.DataAccess = "reads sql data"
		return "SQL data access"
	case p.tok.is("LANGUAGE", "SPECIFIC", "NO", "MODIFIES", "RETURNS", "CALLED", "SQL"):
		p.refuse(p.tok.key + " " + p.text(p.peek(1)) + " in a function's definition")
	}
	return p.commonClause(&f.Comment)
}

// drop = "DROP" ("TABLE" | "VIEW" | "DATABASE" | ["TEMPORARY"] "FUNCTION" | "TEMPORARY" "VARIABLE")
// ["IF" "EXISTS"] objectName ["PURGE" | "RESTRICT" | "CASCADE"] .
func (p *parser) drop(at syntax.At) syntax.Statement {
	drop := &syntax.Drop{At: at, Temporary: p.acceptAny("TEMPORARY", "TEMP")}
	switch {
	case p.accept("FUNCTION"):
		drop.Kind = syntax.FunctionObject
	case drop.Temporary:
		p.expectAny("VARIABLE", "VAR", "FUNCTION")
		drop.Kind = syntax.VariableObject
	case p.tok.is("INDEX", "ROLE"):
		p.refuse("DROP " + p.tok.key)
	default:
		drop.Kind = p.objectKind()
	}
	drop.IfExists, drop.Name = p.ifExists(), p.objectName()
	switch {
	case drop.Kind == syntax.TableObject:
		p.accept("PURGE")
	case drop.Kind == syntax.DatabaseObject:
		drop.Cascade = !p.accept("RESTRICT") && p.accept("CASCADE")
	case drop.Kind == syntax.FunctionObject && drop.Temporary && len(drop.Name.Parts) > 1:
		p.fail(at, invalidSyntax+".MULTI_PART_NAME",
			"a temporary function belongs to no database, so %s cannot name one", drop.Name)
	}
	return drop
}

// objectKind = "TABLE" | "VIEW" | "DATABASE" | "SCHEMA" | "NAMESPACE" .
func (p *parser) objectKind() syntax.ObjectKind {
	switch p.expectAny("TABLE", "VIEW", "DATABASE", "SCHEMA", "NAMESPACE") {
	case "TABLE":
		return syntax.TableObject
	case "VIEW":
		return syntax.ViewObject
	}
	return syntax.DatabaseObject
}
