package mysql

import (
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// definition returns what follows the name in CREATE TABLE. It refuses the types that MySQL lacks.
func (w *write) definition() (string, error) {
	return w.Definition(w.schema, func(f types.Field, isKey bool) (string, error) {
		return w.columnDefinition(f, isKey, isKey)
	})
}

func (w *write) columnDefinition(f types.Field, isIndexed, isPrimary bool) (string, error) {
	declared, err := w.columnType(f, isIndexed)
	if custom, ok := sqldb.FieldOf(w.ColumnTypes, f.Name); ok && err == nil {
		declared, err = w.columnType(custom, isIndexed)
	}
	if isPrimary || !f.Nullable {
		declared += " NOT"
	}
	return quote(f.Name) + " " + declared + " NULL", err
}

var columnTypes = map[types.Kind]string{
	types.KindBoolean: "BIT(1)", types.KindByte: "TINYINT", types.KindShort: "SMALLINT",
	types.KindInteger: "INT", types.KindLong: "BIGINT",
	types.KindFloat: "FLOAT", types.KindDouble: "DOUBLE", types.KindBinary: "LONGBLOB", types.KindDate: "DATE",
	types.KindTimestamp: "TIMESTAMP(6)", types.KindTimestampNTZ: "DATETIME(6)", types.KindTime: "TIME(6)",
}

func (w *write) columnType(f types.Field, isKey bool) (string, error) {
	t := f.Type
	switch {
	case t == types.StringType && !isKey:
		return "LONGTEXT CHARACTER SET utf8mb4", nil
	case t == types.StringType:
		t = types.VarcharType(255)
	case t == types.BinaryType && isKey:
		return "VARBINARY(255)", nil
	}
	switch {
	case t.IsString() && isKey: // the usual collation would make one key of a and A
		return t.SQL() + " CHARACTER SET utf8mb4 COLLATE " + w.to.exactCollation, nil
	case t.IsString():
		return t.SQL() + " CHARACTER SET utf8mb4", nil
	case t.Kind() == types.KindDecimal:
		return t.SQL(), nil
	case columnTypes[t.Kind()] != "":
		return columnTypes[t.Kind()], nil
	}
	return "", types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
		"MySQL cannot hold the column %s, which is %s; cast it, or use to_json", quote(f.Name), t.SQL())
}
