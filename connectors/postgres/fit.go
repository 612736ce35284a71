package postgres

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// fit finds the alterations that make the table fit the rows of an overwrite, and gives the layout their result.
// What fits stays.
func (w *write) fit(ctx context.Context) error {
	l, names := w.layout, w.layout.names()
	var columns []pgcopy.Column
	var kept, retyped, clauses []string
	for _, f := range w.schema {
		c, change, err := w.fitColumn(ctx, f)
		if err != nil {
			return err
		}
		if slices.Contains(names, c.Name) && change != nil {
			retyped = append(retyped, c.Name)
		}
		columns, kept, clauses = append(columns, c), append(kept, c.Name), append(clauses, change...)
	}
	dropped := slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(kept, name) || slices.Contains(l.Automatic, name)
	})
	for _, name := range dropped {
		clauses = append(clauses, "DROP COLUMN "+pgcopy.Quote(name))
	}
	replacedKey := ""
	if w.PrimaryKey != nil && !slices.EqualFunc(w.PrimaryKey, l.Key, strings.EqualFold) {
		if replacedKey = l.KeyName; replacedKey != "" {
			clauses = slices.Insert(clauses, 0, "DROP CONSTRAINT "+pgcopy.Quote(replacedKey))
		}
		l.Key = nil
		for _, name := range w.PrimaryKey {
			l.Key = append(l.Key, kept[sqldb.IndexOf(w.schema.Names(), name)])
		}
		clauses = append(clauses, "ADD PRIMARY KEY ("+dialect.QuoteAll(l.Key)+")")
	}
	if clauses == nil {
		return nil
	}
	l.columns = columns
	for _, clause := range clauses {
		w.alterations = append(w.alterations, "ALTER TABLE "+w.From+" "+clause)
	}
	loss, err := w.in.first(ctx, lossQuery, w.From, jsonList(dropped), jsonList(retyped), replacedKey)
	if loss != "" {
		return dialect.NotOverwritten(w.From, "the rows do not fit it without %s, which would harm %s; %s",
			strings.Join(clauses, ", "), loss, sqldb.FitAdvice)
	}
	return err
}

// fitColumn returns the column that will take a field's values, and the clauses of ALTER TABLE that make it, if any.
func (w *write) fitColumn(ctx context.Context, f types.Field) (c pgcopy.Column, clauses []string, err error) {
	isCustom := sqldb.HasName(w.ColumnTypes.Names(), f.Name)
	at := sqldb.IndexOf(w.layout.names(), f.Name)
	if c.Name = f.Name; at >= 0 {
		c = w.layout.columns[at]
		if slices.Contains(w.layout.Generated, c.Name) || !isCustom && w.mapping.Holds(c, f.Type) {
			return c, nil, nil
		}
	}
	name := pgcopy.Quote(c.Name)
	declared, err := w.columnType(f)
	if err != nil {
		return c, nil, err
	}
	wanted, err := w.in.describe(ctx, sqldb.Subquery("SELECT NULL::"+declared+" AS "+name))
	switch {
	case err != nil:
		return c, nil, err
	case at < 0:
		definition, err := w.columnDefinition(f)
		return wanted[0], []string{"ADD COLUMN " + definition}, err
	case wanted[0].Declared == c.Declared:
		return c, nil, nil
	}
	alter := "ALTER COLUMN " + name
	clauses = []string{alter + " DROP IDENTITY IF EXISTS", alter + " DROP DEFAULT", alter + " TYPE " + declared + " USING NULL"}
	if f.Nullable && !slices.Contains(w.layout.Key, c.Name) {
		clauses = append(clauses, alter+" DROP NOT NULL")
	}
	return wanted[0], clauses, nil
}

// lossQuery names something that would be lost or broken if the columns $2 of the table $1 were dropped, and the
// columns $3 got other types. An index or a constraint may go if all its columns do, unless it is a foreign key.
// The constraint $4 is replaced anyway.
const lossQuery = family + `
SELECT pg_describe_object(classid, objid, objsubid) FROM (
	SELECT d.*, $2::jsonb ? a.attname AS is_dropped, $3::jsonb ? a.attname AS is_retyped, k.contype
	FROM pg_catalog.pg_depend d
	JOIN pg_catalog.pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
	LEFT JOIN pg_catalog.pg_constraint k ON d.classid = k.tableoid AND d.objid = k.oid
	WHERE d.refclassid = 'pg_catalog.pg_class'::regclass AND d.refobjid IN (TABLE family)
		AND (k.contype = 'p' AND $4 <> '') IS NOT TRUE
) AS used
GROUP BY classid, objid, objsubid, contype
HAVING bool_or(is_retyped) AND classid = 'pg_catalog.pg_rewrite'::regclass
	OR bool_or(is_dropped) AND (bool_and(is_dropped) AND (contype <> 'f'
		OR classid = 'pg_catalog.pg_class'::regclass AND objsubid = 0
		OR classid = 'pg_catalog.pg_statistic_ext'::regclass)) IS NOT TRUE`

func jsonList(names []string) string {
	text, _ := json.Marshal(append([]string{}, names...)) // Strings do not fail.
	return string(text)
}
