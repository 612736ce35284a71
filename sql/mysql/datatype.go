package mysql

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	tidbmysql "github.com/pingcap/tidb/pkg/parser/mysql"
	tidbtypes "github.com/pingcap/tidb/pkg/parser/types"

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func isBoolean(tp *tidbtypes.FieldType) bool { return tidbmysql.HasIsBooleanFlag(tp.GetFlag()) }

// dataType returns the narrowest type that holds every value of a MySQL type.
func (t *translator) dataType(tp *tidbtypes.FieldType) types.DataType {
	integer := func(signed, unsigned types.DataType) types.DataType {
		if tidbmysql.HasUnsignedFlag(tp.GetFlag()) {
			return unsigned
		}
		return signed
	}
	switch kind := tp.GetType(); kind {
	case tidbmysql.TypeTiny:
		return integer(types.ByteType, types.ShortType)
	case tidbmysql.TypeShort:
		return integer(types.ShortType, types.IntegerType)
	case tidbmysql.TypeInt24, tidbmysql.TypeYear:
		return types.IntegerType
	case tidbmysql.TypeLong:
		return integer(types.IntegerType, types.LongType)
	case tidbmysql.TypeLonglong:
		return integer(types.LongType, types.DecimalType(20, 0))
	case tidbmysql.TypeFloat:
		return types.FloatType
	case tidbmysql.TypeDouble:
		return types.DoubleType
	case tidbmysql.TypeNewDecimal:
		return t.decimalType(tp)
	case tidbmysql.TypeDate:
		return types.DateType
	case tidbmysql.TypeDatetime:
		return types.TimestampNTZType
	case tidbmysql.TypeTimestamp:
		return types.TimestampType
	case tidbmysql.TypeEnum, tidbmysql.TypeSet, tidbmysql.TypeJSON:
		return types.StringType
	case tidbmysql.TypeString, tidbmysql.TypeVarchar, tidbmysql.TypeVarString,
		tidbmysql.TypeTinyBlob, tidbmysql.TypeBlob, tidbmysql.TypeMediumBlob, tidbmysql.TypeLongBlob:
		if tp.GetCharset() == "binary" {
			return types.BinaryType
		}
		if tp.GetFlen() >= 0 && !tidbtypes.IsTypeBlob(kind) {
			return types.VarcharType(tp.GetFlen()) // CHAR too, which MySQL reads back without padding.
		}
		return types.StringType
	}
	t.refuse("the type " + strings.ToUpper(tidbtypes.TypeStr(tp.GetType())))
	return types.NullType
}

func (t *translator) decimalType(tp *tidbtypes.FieldType) types.DataType {
	precision, scale := tp.GetFlen(), max(tp.GetDecimal(), 0)
	if precision <= 0 {
		precision = 10
	}
	if precision > types.MaxPrecision {
		t.fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"a decimal holds at most %d digits, not %d", types.MaxPrecision, precision)
	}
	if scale > precision {
		t.fail("UNSUPPORTED_DATATYPE", "a decimal's scale (%d) cannot exceed its precision (%d)", scale, precision)
	}
	return types.DecimalType(precision, scale)
}

func (t *translator) castExpr(n *ast.FuncCastExpr) syntax.Expr {
	t.refuseIf(n.Tp.IsArray(), "CAST to an ARRAY")
	t.refuseIf(n.Tp.GetType() == tidbmysql.TypeJSON || n.Tp.GetType() == tidbmysql.TypeYear, "CAST to JSON or YEAR")
	e, to := t.number(n.Expr), t.dataType(n.Tp)
	if to == types.DateType || to == types.TimestampNTZType {
		e = t.isoDate(e)
	}
	switch {
	case n.Tp.GetType() == tidbmysql.TypeLonglong:
		// MySQL rounds a number and cuts a string's fraction off. The type is not known yet, so typeof picks.
		e = t.anyBits(e)
		rounded := t.spark("if(typeof(:a) = 'string', cast(:a AS DECIMAL(38, 18)) - cast(:a AS DECIMAL(38, 18)) % 1, cast(:a AS DECIMAL(20, 0)))", e)
		if to != types.LongType {
			rounded = t.spark("if(:a < 0, :a + 18446744073709551616, :a)", rounded)
		}
		return t.cast(rounded, to)
	case to == types.BinaryType:
		t.refuseIf(n.Tp.GetFlen() >= 0, "CAST to BINARY with a length")
		return t.cast(t.cast(e, types.StringType), to)
	case to.Kind() == types.KindVarchar:
		return t.call("left", t.cast(e, types.StringType), t.integer(to.Length()))
	case to == types.TimestampNTZType && n.Tp.GetDecimal() <= 0:
		return t.spark("cast(:a AS TIMESTAMP_NTZ) - make_dt_interval(0, 0, 0, extract(SECOND FROM cast(:a AS TIMESTAMP_NTZ)) % 1)", e)
	}
	return t.cast(e, to)
}
