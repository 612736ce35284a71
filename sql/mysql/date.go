package mysql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// Weeks of the year by MySQL's modes, and the years that they belong to.
const (
	// Mode 0: weeks start on Sunday, and the days before the first Sunday are week 0.
	sundayWeek = "int((dayofyear(:a) + 7 - dayofweek(:a)) div 7)"
	// Mode 1: weeks start on Monday, and week 1 is the first with four days in the year.
	mondayWeek = "int((dayofyear(:a) + 9 - weekday(:a)) div 7)"
	// Mode 2: as mode 0, but a week belongs to the year of its Sunday.
	sunday         = "date_sub(date(:a), dayofweek(:a) - 1)"
	sundayYearWeek = "int((dayofyear(" + sunday + ") + 6) div 7)"
	sundayYear     = "year(" + sunday + ")"
	// Mode 3: ISO 8601.
	isoWeek = "weekofyear(:a)"
	isoYear = "extract(YEAROFWEEK FROM date(:a))"

	microsecond = "int(date_format(:a, 'SSSSSS'))"
)

func dateTemplates(name string) byCount {
	switch name {
	case "now", "sysdate", "current_timestamp", "localtime", "localtimestamp":
		return byCount{0: "date_trunc('SECOND', current_timestamp())", 1: "if(:a = 0, date_trunc('SECOND', current_timestamp()), current_timestamp())"}
	case "curdate":
		return byCount{0: "current_date()"}
	case "curtime", "current_time":
		return byCount{0: "date_format(current_timestamp(), 'HH:mm:ss')"}
	case "utc_timestamp":
		return byCount{0: "convert_timezone('UTC', cast(date_trunc('SECOND', current_timestamp()) AS TIMESTAMP_NTZ))"}
	case "utc_date":
		return byCount{0: "date(convert_timezone('UTC', localtimestamp()))"}
	case "date":
		return byCount{1: "cast(:a AS DATE)"}
	case "timestamp":
		return byCount{1: "cast(:a AS TIMESTAMP_NTZ)"}
	case "dayname":
		return byCount{1: "date_format(:a, 'EEEE')"}
	case "monthname":
		return byCount{1: "date_format(:a, 'MMMM')"}
	case "microsecond":
		return byCount{1: microsecond}
	case "to_days":
		return byCount{1: "unix_date(date(:a)) + 719528"}
	case "from_days":
		return byCount{1: "date_from_unix_date(:a - 719528)"}
	case "makedate":
		return byCount{2: "if(:b < 1, NULL, date_add(make_date(:a + CASE WHEN :a < 70 THEN 2000 WHEN :a < 100 THEN 1900 ELSE 0 END, 1, 1), :b - 1))"}
	case "unix_timestamp":
		return byCount{0: "unix_timestamp()", 1: "unix_seconds(cast(:a AS TIMESTAMP))"}
	case "from_unixtime":
		return byCount{1: "timestamp_seconds(:a)"}
	case "convert_tz":
		return byCount{3: "convert_timezone(:b, :c, cast(:a AS TIMESTAMP_NTZ))"}
	}
	return nil
}

// dateFunction translates the date functions that depend on a constant argument, and returns nil for the rest.
func (t *translator) dateFunction(name string, args []syntax.Expr) syntax.Expr {
	if len(args) > 0 && (name == "date" || name == "timestamp") {
		args[0] = t.isoDate(args[0])
	}
	switch {
	case name == "week" || name == "yearweek":
		return t.week(name, args)
	case name == "date_format" && len(args) == 2:
		return t.formatDate(args[0], t.format(name, args[1]))
	case name == "from_unixtime" && len(args) == 2:
		return t.formatDate(t.call("timestamp_seconds", args[0]), t.format(name, args[1]))
	case name == "str_to_date" && len(args) == 2:
		return t.parseDate(args[0], t.format(name, args[1]))
	}
	kind, ok := literalKind(name)
	if !ok || len(args) != 1 {
		return nil
	}
	text, _ := textOf(args[0])
	return t.literal(kind, text)
}

func literalKind(function string) (syntax.LiteralKind, bool) {
	switch function {
	case ast.DateLiteral:
		return syntax.DateLiteral, true
	case ast.TimeLiteral:
		return syntax.TimeLiteral, true
	}
	return syntax.TimestampNTZLiteral, function == ast.TimestampLiteral
}

func (t *translator) format(function string, e syntax.Expr) string {
	format, ok := textOf(e)
	t.refuseIf(!ok, strings.ToUpper(function)+" with a format that is not a constant string")
	return format
}

func (t *translator) week(name string, args []syntax.Expr) syntax.Expr {
	mode, ok := 0, len(args) == 1
	if len(args) == 2 {
		mode, ok = integerOf(args[1])
	}
	t.refuseIf(!ok || mode < 0 || mode > 3, strings.ToUpper(name)+" other than of a date and a constant mode from 0 to 3")
	if name == "week" {
		return t.spark([...]string{sundayWeek, mondayWeek, sundayYearWeek, isoWeek}[mode], args[0])
	}
	return t.spark([...]string{sundayYear + " * 100 + " + sundayYearWeek, isoYear + " * 100 + " + isoWeek}[mode%2], args[0])
}

// unitFunction translates the functions that take a unit of time, and returns nil for the rest.
func (t *translator) unitFunction(n *ast.FuncCallExpr) syntax.Expr {
	i := slices.IndexFunc(n.Args, func(arg ast.ExprNode) bool {
		_, ok := arg.(*ast.TimeUnitExpr)
		return ok
	})
	if i < 0 {
		return nil
	}
	unit := n.Args[i].(*ast.TimeUnitExpr).Unit.String()
	args := t.exprs(slices.Delete(slices.Clone(n.Args), i, i+1))
	switch n.FnName.L {
	case "date_add", "adddate":
		return t.binary(syntax.Add, t.moment(args[0]), t.interval(args[1], unit))
	case "date_sub", "subdate":
		return t.binary(syntax.Subtract, t.moment(args[0]), t.interval(args[1], unit))
	case "timestampadd":
		return t.binary(syntax.Add, t.moment(args[1]), t.interval(args[0], unit))
	case "timestampdiff":
		return t.call("timestampdiff", t.text(unit), args[0], args[1])
	}
	return t.extract(unit, args[0])
}

// isoDate respells a string constant such as '20240131', '20240131235959' or '2024/1/31' as Spark reads dates.
func (t *translator) isoDate(e syntax.Expr) syntax.Expr {
	s, ok := textOf(e)
	switch {
	case !ok:
		return e
	case len(s) == 8 && isNumber(s):
		s = s[:4] + "-" + s[4:6] + "-" + s[6:]
	case len(s) == 14 && isNumber(s):
		s = s[:4] + "-" + s[4:6] + "-" + s[6:8] + " " + s[8:10] + ":" + s[10:12] + ":" + s[12:]
	}
	return t.text(strings.ReplaceAll(s, "/", "-"))
}

// moment reads a string constant as a date, or as a date and time if it has one.
func (t *translator) moment(e syntax.Expr) syntax.Expr {
	e = t.isoDate(e)
	text, ok := textOf(e)
	switch {
	case !ok:
		return e
	case strings.ContainsAny(strings.TrimSpace(text), " T:"):
		return t.spark("cast(:a AS TIMESTAMP_NTZ)", e)
	}
	return t.spark("cast(:a AS DATE)", e)
}

// unitRange returns the units that one such as DAY_SECOND spans, or else the unit alone.
func unitRange(unit string) []string {
	first, final, compound := strings.Cut(unit, "_")
	if !compound {
		return []string{unit}
	}
	units := []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "MICROSECOND"}
	return units[slices.Index(units, first) : slices.Index(units, final)+1]
}

// interval returns amount units. Its type keeps a date a date when the unit is a day or longer.
func (t *translator) interval(amount syntax.Expr, unit string) syntax.Expr {
	switch unit {
	case "SECOND":
		return t.spark("make_dt_interval(0, 0, 0, :a)", amount)
	case "MICROSECOND":
		return t.spark("INTERVAL '0.000001' SECOND * bigint(round(:a))", amount)
	case "WEEK":
		return t.spark("cast(int(round(:a)) * 7 AS INTERVAL DAY)", amount)
	case "QUARTER":
		return t.spark("cast(int(round(:a)) * 3 AS INTERVAL MONTH)", amount)
	case "YEAR", "MONTH", "DAY", "HOUR", "MINUTE":
		return t.spark("cast(int(round(:a)) AS INTERVAL "+unit+")", amount)
	}
	// Any punctuation parts the numbers, and those left out are the largest units.
	text, ok := textOf(amount)
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	units := unitRange(unit)
	t.refuseIf(!ok || len(numbers) == 0 || len(numbers) > len(units), "an interval in "+unit+" other than a constant string of numbers")
	var sum syntax.Expr
	for i, unit := range units[len(units)-len(numbers):] {
		if unit == "MICROSECOND" {
			numbers[i] += strings.Repeat("0", max(6-len(numbers[i]), 0))
		}
		n, err := strconv.Atoi(numbers[i])
		if err != nil {
			t.fail("INTERVAL_ARITHMETIC_OVERFLOW", "the interval %.40q is too long", text)
		}
		if strings.HasPrefix(strings.TrimSpace(text), "-") {
			n = -n
		}
		if part := t.interval(t.integer(n), unit); sum == nil {
			sum = part
		} else {
			sum = t.binary(syntax.Add, sum, part)
		}
	}
	return sum
}

// extract returns a unit of e, or the digits of several in a row, as 202403 for YEAR_MONTH.
func (t *translator) extract(unit string, e syntax.Expr) syntax.Expr {
	switch unit {
	case "WEEK":
		return t.spark(sundayWeek, e)
	case "MICROSECOND":
		return t.spark(microsecond, e)
	}
	parts := unitRange(unit)
	template := parts[0] + "(:a)"
	for _, part := range parts[1:] {
		if part == "MICROSECOND" {
			template = "(" + template + ") * 1000000L + " + microsecond
		} else {
			template = "(" + template + ") * 100 + " + part + "(:a)"
		}
	}
	return t.spark(template, e)
}
