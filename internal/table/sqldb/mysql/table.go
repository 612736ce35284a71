package mysql

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// remote is a table or a query on a MySQL server.
type remote = sqldb.Table[mysqltype.Column]

func (s *options) Describe(ctx context.Context) ([]mysqltype.Column, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return nil, s.Failed(ctx, "connect", err)
	}
	defer c.close()
	return c.describe(ctx, s.From)
}

var axes = map[string]sqldb.Axis{"DATE": sqldb.Dates, "TIMESTAMP": sqldb.Instants, "DATETIME": sqldb.WallClocks}

func (s *options) Column(c mysqltype.Column) sqldb.Column {
	column := sqldb.Column{Name: c.Name, Declared: c.Kind, Type: s.mapping.Type(c), Axis: axes[c.Kind]}
	if column.Type.IsNumeric() {
		column.Axis = sqldb.Numbers
	}
	column.IsInteger = column.Type.IsIntegral() && c.Kind != "YEAR"
	return column
}

func (s *options) Constant(_ mysqltype.Column, value any) sqldb.Condition { return marked("?", value) }

// tableKey is equal for tables that are one on the server.
type tableKey struct {
	address string
	name    tableName
}

func (s *options) Snapshot(ctx context.Context, scope *table.Scope, t *remote) (table.Snapshot, error) {
	view := readViewOf(ctx, scope, s.server)
	source, err := view.add(ctx, s, t.Splits())
	if err != nil {
		return nil, err
	}
	if source.Versioned {
		first, _ := table.Share(scope, tableKey{s.Address, s.fullName()}, func() (*readView, error) { return view, nil })
		if first != view {
			return nil, types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "the statement reads the MySQL table %s through "+
				"two logins, which cannot share a snapshot; give both the same user, sslMode and sessionInitStatement", s.From)
		}
	}
	return sqldb.NewSnapshot(scope, t, &source.Relation, &reading{source, view, s.mapping}, s.mapping)
}
