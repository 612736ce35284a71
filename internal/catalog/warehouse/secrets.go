package warehouse

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// access keeps a file private if one of its definitions holds a password or a key.
func access(hasSecret bool) storage.Access {
	if hasSecret {
		return storage.Private
	}
	return storage.Usual
}

// replacesSecret reports whether an edit drops or redefines something that holds a secret.
func (c *Catalog) replacesSecret(e Edit) bool {
	if e.Kind == DatabaseEdit && e.Description == nil {
		return c.Databases[e.Database].hasSecret()
	}
	return c.current(e).hasSecret()
}

func (e Edit) hasSecret() bool {
	return e.Description != nil && e.Description.hasSecret() ||
		e.Table != nil && e.Table.hasSecret() ||
		e.Function != nil && e.Function.hasSecret(e.Name)
}

func (d Database) hasSecret() bool {
	for name, f := range d.Functions {
		if f.hasSecret(name) {
			return true
		}
	}
	return secretAmong(d.Properties) || anyValue(d.Tables, Table.hasSecret)
}

func (t Table) hasSecret() bool {
	return secretAmong(t.Options) || secretAmong(t.Properties) || secret.InValue(t.Location) != nil ||
		slices.ContainsFunc(t.Columns, Column.hasSecret) || t.View != nil && t.View.hasSecret(t.Columns)
}

// hasSecret reads the view as it was declared, since the names of its columns may make a constant secret.
func (v View) hasSecret(columns []Column) bool {
	names := syntax.MapList(columns, func(c Column) string { return syntax.Quote(c.Name) })
	statement := v.Text
	if v.Renamed {
		statement = "CREATE VIEW v (" + strings.Join(names, ", ") + ") AS " + v.Text
	}
	if v.Settings[conf.Dialect.Name] == "mysql" {
		return mysql.Secrets(statement).Spans != nil
	}
	return secretIn(statement, v.Settings)
}

func (f Function) hasSecret(name string) bool {
	head := "CREATE FUNCTION " + syntax.Quote(name) + "() "
	if f.Returns == "" {
		head += "RETURNS TABLE "
	}
	return secretIn(head+"RETURN "+f.Text, f.Settings) || slices.ContainsFunc(f.Parameters, Column.hasSecret)
}

// hasSecret looks at the default, and at the name, which may be the text of an expression.
func (c Column) hasSecret() bool {
	return secret.InValue(c.Name) != nil ||
		c.Default != "" && secretIn("SELECT "+c.Default+" AS "+syntax.Quote(c.Name), c.Settings)
}

func secretAmong(options map[string]string) bool {
	for key, value := range options {
		if secret.InOption(key, value) != nil {
			return true
		}
	}
	return false
}

func secretIn(statement string, settings map[string]string) bool {
	options := parser.OptionsFrom(func(key string) string { return settings[key] })
	return parser.Secrets(statement, options).Spans != nil
}

func anyValue[T any](definitions map[string]T, holds func(T) bool) bool {
	for _, definition := range definitions {
		if holds(definition) {
			return true
		}
	}
	return false
}
