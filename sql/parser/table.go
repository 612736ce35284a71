package parser

import (
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// createTable = "TABLE" ["IF" "NOT" "EXISTS"] objectName ["LIKE" objectName | "(" columnDef {"," columnDef} ")"]
// ["USING" format] {tableClause} [["AS"] query] .
func (p *parser) createTable(table *syntax.CreateTable, temporary bool) syntax.Statement {
	p.expect("TABLE")
	table.IfNotExists, table.Name = !table.Replace && p.ifNotExists(), p.objectName()
	if p.tok.key == "CLONE" || p.at("SHALLOW", "CLONE") || p.at("DEEP", "CLONE") {
		p.refuse("CREATE TABLE ... CLONE")
	}
	if p.accept("LIKE") {
		table.Like = p.objectName()
	} else if p.tok.key == "(" && !p.atTableQuery() {
		table.Columns = parenList(p, p.tableColumn)
	}
	p.clauses(duplicateClauses, func() string { return p.tableClause(table) })
	if table.Like.IsZero() && (p.accept("AS") || !p.atEnd()) {
		table.Query = p.query()
	}
	switch {
	case table.Query != nil && table.Columns != nil:
		p.fail(table.At, invalidSyntax,
			"CREATE TABLE ... AS takes its columns and their types from the query, so declare none")
	case table.Location != "" && hasOption(table.Options, "path"):
		p.fail(table.At, "DUPLICATED_TABLE_PATHS", "give the table's place once: as LOCATION, or as the option path")
	case table.ClusterBy != nil && table.PartitionBy != nil:
		p.fail(table.At,
			"SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED", "a table takes CLUSTER BY or PARTITIONED BY, not both")
	case table.ClusterBy != nil && table.Buckets != nil:
		p.fail(table.At,
			"SPECIFY_CLUSTER_BY_WITH_BUCKETING_IS_NOT_ALLOWED", "a table takes CLUSTER BY or buckets, not both")
	case temporary:
		return p.temporaryTable(table)
	}
	return table
}

// atTableQuery tells CREATE TABLE t (SELECT 1) from CREATE TABLE t (select INT).
func (p *parser) atTableQuery() bool {
	return p.atSubquery() && p.peek(1).is("SELECT", "(") || p.at("(", "WITH") && p.peek(3).is("AS", "(")
}

// temporaryTable returns the view that Spark makes of CREATE TEMPORARY TABLE ... USING.
func (p *parser) temporaryTable(table *syntax.CreateTable) syntax.Statement {
	if table.Format == "" || table.Query != nil || table.IfNotExists || table.Replace || !table.Like.IsZero() {
		p.fail(table.At, unsupported, "there are no temporary tables: use CREATE TEMPORARY VIEW")
	}
	source := &syntax.Read{At: table.At, Format: table.Format, Options: table.Options}
	if table.Location != "" {
		source.Options = append(source.Options, syntax.Option{Key: "path", Value: table.Location})
	}
	for _, c := range table.Columns {
		source.Schema = append(source.Schema, types.Field{Name: c.Name, Type: c.Type, Nullable: !c.NotNull, Comment: c.Comment})
	}
	return &syntax.CreateViewUsing{At: table.At, Name: table.Name, Scope: syntax.TemporaryView, Source: source}
}

// tableClause = "USING" format | ("OPTIONS" | "TBLPROPERTIES") options | "PARTITIONED" "BY" partitioning
// | "CLUSTER" "BY" nameList | "CLUSTERED" "BY" buckets | "LOCATION" string | commonClause .
func (p *parser) tableClause(table *syntax.CreateTable) string {
	word := p.tok.key
	switch {
	case p.accept("USING"):
		table.Format = p.format()
	case p.accept("OPTIONS"):
		table.Options = p.options()
	case p.accept("TBLPROPERTIES"):
		table.Properties = p.options()
	case p.accept("PARTITIONED", "BY"):
		p.partitioning(table)
	case p.accept("CLUSTER", "BY"):
		table.ClusterBy = p.nameList()
	case p.accept("CLUSTERED", "BY"):
		table.Buckets = p.buckets()
	case p.accept("LOCATION"):
		table.Location = p.string()
	case p.tok.is("STORED", "ROW", "SKEWED"):
		p.fail(p.here(), unsupported, "Hive's %s %s is not supported: name a format with USING", word, p.peek(1).key)
	default:
		return p.commonClause(&table.Comment)
	}
	return word
}

// partitioning = "(" (name | columnDef) {"," (name | columnDef)} ")" .
func (p *parser) partitioning(table *syntax.CreateTable) {
	at, declared := p.here(), 0
	table.PartitionBy = parenList(p, func() string {
		switch next := p.peek(1); {
		case next.endsItem(), p.atLiteralIdentifier() && p.afterParens(next).endsItem():
			return p.name()
		case next.key == "(" && !p.atLiteralIdentifier():
			p.refuse("partitioning by a transform, such as " + p.text(p.tok) + "(...),")
		}
		column := p.columnDef()
		table.Columns = append(table.Columns, column)
		declared++
		return column.Name
	})
	if declared > 0 && declared < len(table.PartitionBy) {
		p.fail(at, invalidSyntax, "give a type to every column in PARTITIONED BY, or to none")
	}
}

// buckets = nameList ["SORTED" "BY" "(" name ["ASC"] {"," name ["ASC"]} ")"] "INTO" integer "BUCKETS" .
func (p *parser) buckets() *syntax.Buckets {
	buckets := &syntax.Buckets{Columns: p.nameList()}
	if p.accept("SORTED", "BY") {
		buckets.SortBy = parenList(p, func() string {
			name := p.name()
			if !p.accept("ASC") && p.tok.key == "DESC" {
				p.refuse("sorting buckets in descending order")
			}
			return name
		})
	}
	p.expect("INTO")
	buckets.Count = p.integer()
	p.expect("BUCKETS")
	return buckets
}

func (p *parser) tableColumn() syntax.ColumnDef {
	if p.at("PRIMARY", "KEY") || p.at("FOREIGN", "KEY") || p.at("UNIQUE", "(") || p.at("CHECK", "(") ||
		p.tok.key == "CONSTRAINT" && p.peek(2).is("PRIMARY", "FOREIGN", "UNIQUE", "CHECK") {
		p.refuseConstraint()
	}
	return p.columnDef()
}

func (p *parser) refuseConstraint() {
	p.fail(p.here(), unsupported,
		"this constraint is not supported: a Delta table takes one by ALTER TABLE ... ADD CONSTRAINT name CHECK (condition)")
}

// columnDef = name dataType {columnClause} .
func (p *parser) columnDef() syntax.ColumnDef {
	column := syntax.ColumnDef{At: p.here(), Name: p.name()}
	if p.tok.key == "." {
		p.refuse("declaring a field inside a column")
	}
	column.Type = p.dataType()
	p.clauses(duplicateColumnClauses, func() string { return p.columnClause(&column) })
	return column
}

const duplicateColumnClauses = "CREATE_TABLE_COLUMN_DESCRIPTOR_DUPLICATE"

// columnClause = "NOT" "NULL" | "DEFAULT" expr | "COMMENT" string .
func (p *parser) columnClause(column *syntax.ColumnDef) string {
	switch {
	case p.acceptNot("NULL"):
		column.NotNull = true
		return "NOT NULL"
	case p.accept("DEFAULT"):
		column.Default, column.DefaultText = p.exprText()
		return "DEFAULT"
	case p.accept("COMMENT"):
		column.Comment = p.string()
		return "COMMENT"
	case p.tok.key == "GENERATED":
		p.refuse("a generated column")
	case p.tok.is("PRIMARY", "UNIQUE", "CHECK", "REFERENCES", "CONSTRAINT"):
		p.refuseConstraint()
	}
	return ""
}
