package postgres

import (
	"context"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
)

// layout is how a table is defined on the server. Its exported fields come from layoutQuery.
type layout struct {
	Kind string // as in pg_class.relkind
	// HasRules and HasPolicies mean what COPY would pass over or refuse. A view has a rule.
	HasRules, HasPolicies bool
	HasTriggers           bool
	IsCyclic              bool     // It has a foreign key to itself.
	Child, Heir           string   // another table with a foreign key to it, and one that inherits from it
	KeyName               string   // of the primary key's constraint
	Key                   []string // its columns
	Generated             []string // the columns that take no value
	Automatic             []string // those for which the server has a value when an INSERT gives none

	columns []pgcopy.Column
}

const layoutQuery = family + `, attribute AS (
	SELECT *, attgenerated <> '' OR attidentity = 'a' AS is_generated
	FROM pg_catalog.pg_attribute WHERE attrelid = $1::pg_catalog.regclass AND attnum > 0 AND NOT attisdropped
), reference AS (
	SELECT conrelid, conrelid IN (TABLE family) AS is_own FROM pg_catalog.pg_constraint WHERE confrelid IN (TABLE family)
)
SELECT json_build_object(
	'Kind', t.relkind, 'HasRules', t.relhasrules, 'HasPolicies', row_security_active(t.oid),
	'HasTriggers', (SELECT bool_or(relhastriggers) FROM family JOIN pg_catalog.pg_class USING (oid)),
	'IsCyclic', EXISTS (SELECT FROM reference WHERE is_own),
	'Child', (SELECT min(conrelid::pg_catalog.regclass::text) FROM reference WHERE NOT is_own),
	'Heir', (SELECT min(oid::pg_catalog.regclass::text) FROM family WHERE oid <> t.oid AND t.relkind <> 'p'),
	'KeyName', k.conname,
	'Key', (SELECT json_agg(attname ORDER BY array_position(k.conkey, attnum)) FROM attribute WHERE attnum = ANY (k.conkey)),
	'Generated', (SELECT json_agg(attname) FROM attribute WHERE is_generated),
	'Automatic', (SELECT json_agg(attname) FROM attribute WHERE atthasdef OR attidentity <> ''))
FROM pg_catalog.pg_class t LEFT JOIN pg_catalog.pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
WHERE t.oid = $1::pg_catalog.regclass`

// layoutOf holds for as long as the transaction has a lock on the table.
func (c *connection) layoutOf(ctx context.Context, name string) (*layout, error) {
	l, err := decode[layout](ctx, c, layoutQuery, name)
	if err != nil {
		return nil, err
	}
	l.columns, err = c.describe(ctx, name)
	return &l, err
}

func (l *layout) names() (names []string) {
	for _, c := range l.columns {
		names = append(names, c.Name)
	}
	return names
}
