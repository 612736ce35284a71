package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// dataType = arrayType | mapType | structType | intervalType | WORD ["(" integer {"," integer} ")"] .
func (p *parser) dataType() types.DataType {
	switch {
	case p.at("ARRAY", "<"), p.at("MAP", "<"), p.at("STRUCT", "<"):
		return nest(p, p.nestedType)
	case p.accept("STRUCT", "<>"):
		return types.StructType()
	case p.accept("INTERVAL"):
		return p.intervalType()
	case !p.tok.isName():
		p.unexpected("a type")
	}
	start := p.next()
	var sizes []int
	if p.tok.key == "(" {
		sizes = parenList(p, p.integer)
	}
	t, ok := p.sizedType(start, sizes)
	if !ok && sizes == nil {
		t, ok = p.plainType(start)
	}
	if !ok {
		p.fail(p.pos(start), "UNSUPPORTED_DATATYPE", "there is no type %s", p.textFrom(start))
	}
	if t.IsString() && p.tok.key == "COLLATE" && p.peek(1).isName() {
		p.next()
		p.defaultCollation()
	}
	return t
}

// defaultCollation parses a collation's name, and refuses all but the one in use.
func (p *parser) defaultCollation() {
	at, name := p.here(), p.multipartName()
	if !strings.EqualFold(name[len(name)-1], "UTF8_BINARY") {
		p.fail(at, unsupported, "the collation %s is not supported", strings.Join(name, "."))
	}
}

func (p *parser) plainType(word *token) (types.DataType, bool) {
	switch word.key {
	case "VOID":
		return types.NullType, true
	case "BOOLEAN":
		return types.BooleanType, true
	case "TINYINT", "BYTE":
		return types.ByteType, true
	case "SMALLINT", "SHORT":
		return types.ShortType, true
	case "INT", "INTEGER":
		return types.IntegerType, true
	case "BIGINT", "LONG":
		return types.LongType, true
	case "FLOAT", "REAL":
		return types.FloatType, true
	case "DOUBLE":
		return types.DoubleType, true
	case "STRING":
		return types.StringType, true
	case "BINARY":
		return types.BinaryType, true
	case "DATE":
		return types.DateType, true
	case "VARIANT":
		return types.VariantType, true
	case "TIMESTAMP_LTZ":
		return types.TimestampType, true
	case "TIMESTAMP_NTZ":
		return types.TimestampNTZType, true
	case "TIMESTAMP":
		if p.accept("WITHOUT", "TIME", "ZONE") || p.opts.TimestampNTZ {
			return types.TimestampNTZType, true
		}
		return types.TimestampType, true
	case "CHAR", "CHARACTER", "VARCHAR":
		p.fail(p.pos(word), "DATATYPE_MISSING_SIZE", "%s needs a length, as in %[1]s(10)", word.key)
	case "ARRAY", "MAP", "STRUCT":
		p.fail(p.pos(word), "INCOMPLETE_TYPE_DEFINITION."+word.key,
			"%s needs the types of its parts between < and >", word.key)
	}
	return types.DataType{}, false
}

func (p *parser) sizedType(word *token, sizes []int) (types.DataType, bool) {
	size := func(i, otherwise int) int {
		if i < len(sizes) {
			return sizes[i]
		}
		return otherwise
	}
	switch {
	case word.is("CHAR", "CHARACTER") && len(sizes) == 1:
		return types.CharType(sizes[0]), true
	case word.key == "VARCHAR" && len(sizes) == 1:
		return types.VarcharType(sizes[0]), true
	case word.key == "TIME" && len(sizes) <= 1:
		if size(0, 6) > 6 {
			p.fail(p.pos(word),
				"UNSUPPORTED_TIME_PRECISION", "TIME keeps at most 6 digits after the second, not %d", sizes[0])
		}
		p.accept("WITHOUT", "TIME", "ZONE")
		return types.TimeType(size(0, 6)), true
	case word.is("DECIMAL", "DEC", "NUMERIC") && len(sizes) <= 2:
		precision, scale := size(0, 10), size(1, 0)
		if precision > types.MaxPrecision {
			p.fail(p.pos(word), "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
				"a decimal holds at most %d digits, not %d", types.MaxPrecision, precision)
		}
		if scale > precision {
			p.fail(p.pos(word),
				"UNSUPPORTED_DATATYPE", "a decimal's scale (%d) cannot exceed its precision (%d)", scale, precision)
		}
		return types.DecimalType(precision, scale), true
	}
	return types.DataType{}, false
}

// arrayType = "ARRAY" "<" dataType ">" .
// mapType = "MAP" "<" dataType "," dataType ">" .
// structType = "STRUCT" "<" [field {"," field}] ">" .
func (p *parser) nestedType() (t types.DataType) {
	word := p.next()
	p.next()
	switch {
	case word.key == "ARRAY":
		t = types.ArrayType(p.dataType(), true)
	case word.key == "MAP":
		key := p.dataType()
		p.expect(",")
		t = types.MapType(key, p.dataType(), true)
	case strings.HasPrefix(p.tok.key, ">"):
		t = types.StructType()
	default:
		t = types.StructType(list(p, func() types.Field { return p.field(true) })...)
	}
	if p.tok.is(">>", ">>>", ">=") { // Only the first character closes this type.
		p.tok.key = p.tok.key[1:]
		p.tok.start++
		p.tok.column++
	} else {
		p.expect(">")
	}
	return t
}

// field = name [":"] dataType ["NOT" "NULL"] ["COMMENT" string] , with the colon only in a struct.
func (p *parser) field(inStruct bool) types.Field {
	name := p.name()
	if inStruct {
		p.accept(":")
	}
	f := types.Field{Name: name, Type: p.dataType()}
	f.Nullable = !p.acceptNot("NULL")
	if p.accept("COMMENT") {
		f.Comment = p.string()
	}
	return f
}

// fields = field {"," field} .
func (p *parser) fields() types.Schema {
	return list(p, func() types.Field { return p.field(false) })
}

// schema = structType | fields .
func (p *parser) schema() types.Schema {
	if p.at("STRUCT", "<") || p.at("STRUCT", "<>") {
		return append(types.Schema{}, p.dataType().Fields()...)
	}
	return p.fields()
}

// intervalType = "INTERVAL" [unit ["TO" unit]] .
func (p *parser) intervalType() types.DataType {
	start, ok := unitOf(p.tok)
	if !ok {
		return types.CalendarIntervalType
	}
	p.next()
	end := start
	if p.accept("TO") {
		if end, ok = unitOf(p.tok); !ok || !isUnitRange(start, end) {
			p.unexpected("a smaller unit of the same kind")
		}
		p.next()
	}
	if start <= types.Month {
		return types.YearMonthIntervalType(start, end)
	}
	return types.DayTimeIntervalType(start, end)
}

func unitOf(t *token) (types.IntervalUnit, bool) {
	for unit := types.Year; unit <= types.Second; unit++ {
		if strings.EqualFold(t.key, unit.String()) {
			return unit, true
		}
	}
	return 0, false
}

func isUnitRange(start, end types.IntervalUnit) bool {
	return start < end && (start <= types.Month) == (end <= types.Month)
}
