// Package pgcopy says what PostgreSQL's column types and values are in Spark SQL, and turns the rows of COPY into
// vectors and back. It is not offered to users and may change.
package pgcopy

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Column is a column as the server describes it.
type Column struct {
	Name string
	Type
	// Dimensions is how many an array is declared with, or 0 if that is not known. The server holds no value to it.
	Dimensions int
}

// Type is a type of PostgreSQL's. A column of a domain has the type that lies under the domain.
type Type struct {
	OID      uint32
	Modifier int32 // as in pg_attribute.atttypmod; -1 for none
	// Kind is the name in pg_type of a built-in type, such as int4 or timestamptz. Otherwise it is enum or other.
	Kind     string
	Declared string // as in character varying(80)
	Element  *Type  // of an array
	// Delimiter stands between values of this type in the text of an array.
	Delimiter string
	// DecimalComma says that the server takes a point in an amount of money for a mark between thousands.
	DecimalComma bool
}

// Parameters returns the settings that a connection needs for this package, whatever the server's defaults are.
func Parameters() map[string]string {
	return map[string]string{"client_encoding": "UTF8", "DateStyle": "ISO", "extra_float_digits": "3"}
}

// Quote returns a name as an identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// typesQuery takes the fields of a statement as JSON, and gives a Column for each in the same way.
const typesQuery = `
WITH field AS (
	SELECT * FROM pg_catalog.json_to_recordset($1::pg_catalog.json) AS f("Place" int4, "Name" text,
		"DataTypeOID" oid, "TypeModifier" int4, "TableOID" oid, "TableAttributeNumber" int4)
), described AS NOT MATERIALIZED (
	SELECT oid, typelem, typinput = 'pg_catalog.array_in'::regproc AS is_array, typdelim,
		CASE WHEN typtype = 'e' THEN 'enum' WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname::text
			ELSE 'other' END AS kind
	FROM pg_catalog.pg_type
), money AS (
	SELECT 1000::money::text LIKE '%1.000%' AS comma
)
SELECT coalesce(json_agg(json_build_object(
	'Name', f."Name", 'Dimensions', a.attndims,
	'OID', t.oid::int8, 'Modifier', f."TypeModifier", 'Kind', t.kind,
	'Declared', format_type(t.oid, f."TypeModifier"), 'DecimalComma', money.comma,
	'Element', CASE WHEN t.is_array THEN json_build_object(
		'OID', e.oid::int8, 'Modifier', f."TypeModifier", 'Kind', e.kind, 'Delimiter', e.typdelim,
		'Declared', format_type(e.oid, f."TypeModifier"), 'DecimalComma', money.comma) END
) ORDER BY f."Place"), '[]')
FROM field f CROSS JOIN money
JOIN described t ON t.oid = f."DataTypeOID"
LEFT JOIN described e ON e.oid = t.typelem
LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = f."TableOID" AND a.attnum = f."TableAttributeNumber"`

// Describe returns the columns of a quoted table or of "(query) alias". It makes none of the rows.
func Describe(ctx context.Context, conn *pgconn.PgConn, from string) ([]Column, error) {
	statement, err := conn.Prepare(ctx, "", "SELECT * FROM "+from, nil)
	if err != nil {
		return nil, err
	}
	type field struct {
		Place int
		pgconn.FieldDescription
	}
	fields := make([]field, len(statement.Fields))
	for i, f := range statement.Fields {
		fields[i] = field{i, f}
	}
	asked, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	answer := conn.ExecParams(ctx, typesQuery, [][]byte{asked}, nil, nil, nil).Read()
	if answer.Err != nil {
		return nil, answer.Err
	}
	var columns []Column
	if len(answer.Rows) == 1 && len(answer.Rows[0]) == 1 {
		err = json.Unmarshal(answer.Rows[0][0], &columns)
	}
	if err == nil && len(columns) != len(fields) {
		err = fmt.Errorf("the server lists the types of %d of the %d columns", len(columns), len(fields))
	}
	return columns, err
}

// modifierBase is what the server adds to a length, or to a precision and a scale, to make a modifier.
const modifierBase = 4

// digits returns the precision and the scale of a numeric that declares them. The scale may be negative.
func (t Type) digits() (precision, scale int, declared bool) {
	packed := int(t.Modifier - modifierBase)
	const scaleBits, signBit = 1<<11 - 1, 1 << 10
	return packed >> 16, (packed&scaleBits ^ signBit) - signBit, packed >= 0
}

// String names the column for an error.
func (c Column) String() string { return "the " + c.Declared + " column " + Quote(c.Name) }
