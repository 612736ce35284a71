package parser_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func expr(t *testing.T, text string, opts parser.Options) syntax.Expr {
	t.Helper()
	e, err := parser.Expression(text, opts)
	require.NoError(t, err, text)
	return e
}

func statement(t *testing.T, text string, opts parser.Options) string {
	t.Helper()
	s, err := parser.Statement(text, opts)
	require.NoError(t, err, text)
	return dump(s)
}

func failure(t *testing.T, text string) *types.Error {
	t.Helper()
	_, err := parser.Statement(text, parser.Options{})
	e, ok := errors.AsType[*types.Error](err)
	require.True(t, ok, "%.80s gave %v", text, err)
	return e
}

var expressions = map[string]string{
	"1 + 2 * 3 - 4":                      "((1 + (2 * 3)) - 4)",
	"a || b + c div d":                   "((a || b) + (c div d))",
	"a | b ^ c & d << e + f":             "(a | (b ^ (c & (d << (e + f)))))",
	"a < b = c":                          "((a < b) = c)",
	"a != b":                             "(NOT (a = b))",
	"a !> b":                             "(a <= b)",
	"-1 - -a":                            "(-1 - (negative a))",
	"not a = b and c or d and e":         "Or{Operands:[And{Operands:[(NOT (a = b)) c]} And{Operands:[d e]}]}",
	"a not between 1 and 2 and b":        "And{Operands:[(NOT Between{Expr:a Low:1 High:2}) b]}",
	"a is distinct from b":               "(NOT (a <=> b))",
	"a + 1 is not null":                  "(IS NOT NULL (a + 1))",
	"a not like any ('x', b)":            "LikeList{Not Expr:a Patterns:['x' b]}",
	"a ilike 'x' escape '!'":             "Like{Kind:1 Expr:a Pattern:'x' Escape:!}",
	"(a, b) in (table t)":                "InSubquery{Values:[a b] Query:t}",
	"a in ((table t))":                   "In{Expr:a List:[Subquery{Query:t}]}",
	"a in ((table t) union (table u))":   "InSubquery{Values:[a] Query:SetOp{Inputs:[t u]}}",
	"((table t) + 1)":                    "(Subquery{Query:t} + 1)",
	"exists(a, x -> x)":                  "Call{Name:exists Args:[a Lambda{Params:[x] Body:x}]}",
	"f((x, y) -> x, n => 1)":             "Call{Name:f Args:[Lambda{Params:[x y] Body:x} NamedArg{Name:n Value:1}]}",
	"a.b[0].c::array<array<int>>":        "Cast{Expr:Field{Expr:Subscript{Expr:a.b Index:0} Name:c} Type:array<array<int>>}",
	"v:a.`b c`[0]::int":                  "Cast{Expr:Path{Expr:v Path:$.a['b c'][0] Name:b c} Type:int}",
	"t.* except (a, b.c)":                "Star{Qualifier:[t] Except:[[a] [b c]]}",
	"t.1a + `x``y`":                      "(t.1a + x`y)",
	"? + :name + ?":                      "((Param{} + Param{Name:name}) + Param{Index:1})",
	"identifier('a.' 'b').c":             "a.b.c",
	"identifier(v)(1)":                   "Call{Name:IDENTIFIER(v) Args:[1]}",
	"case a when 1 then 2 else 3 end":    "Case{Operand:a Whens:[When{Condition:1 Result:2}] Else:3}",
	"interval -'-1' days 2 hour":         "Interval{Parts:[IntervalPart{Value:1 Unit:day} IntervalPart{Value:2 Unit:hour}]}",
	"interval -'1-2' year to month":      "Interval{Parts:[IntervalPart{Value:-1-2 Unit:year To:month}]}",
	"interval + 1":                       "(interval + 1)",
	"explode(m) as (k, v)":               "Named{Expr:Call{Name:explode Args:[m]} Names:[k v]}",
	"1 and":                              "Named{Expr:1 Names:[and]}",
	"(a, b as c)":                        "Call{Name:struct Args:[a Named{Expr:b Names:[c]}] Row}",
	"extract(year from d)":               "Call{Name:extract Args:['year' d]}",
	"substr(s from 1 for 2)":             "Call{Name:substring Args:[s 1 2]}",
	"substr(from, 1)":                    "Call{Name:substr Args:[from 1]}",
	"position(a in (b))":                 "Call{Name:locate Args:[a b]}",
	"overlay(a placing b from 1)":        "Call{Name:overlay Args:[a b 1]}",
	"trim(leading 'x' from s)":           "Call{Name:ltrim Args:['x' s]}",
	"trim(from s)":                       "Call{Name:trim Args:[s]}",
	"dateadd(DAY, 1, d)":                 "Call{Name:timestampadd Args:['DAY' 1 d]}",
	"datediff(day, d)":                   "Call{Name:datediff Args:[day d]}",
	"first(a ignore nulls)":              "Call{Name:first Args:[a] Nulls:1}",
	"count(distinct a) filter (where b)": "Call{Name:count Args:[a] Distinct Filter:b}",
	"sum(a) over (partition by b order by c desc nulls first rows 2 preceding)": "Call{Name:sum Args:[a] Over:Window{PartitionBy:[b] " +
		"OrderBy:[SortKey{Expr:c Descending Nulls:1}] Frame:Frame{Start:Bound{Kind:1 Offset:2} End:Bound{Kind:2}}}}",
}

func TestExpressions(t *testing.T) {
	for text, want := range expressions {
		assert.Equal(t, want, dump(expr(t, text, parser.Options{})), text)
	}
}

func TestLiterals(t *testing.T) {
	for _, c := range []struct {
		sql  string
		kind syntax.LiteralKind
		text string
	}{
		{"-128y", syntax.ByteLiteral, "-128"},
		{"1S", syntax.ShortLiteral, "1"},
		{"-9223372036854775808L", syntax.LongLiteral, "-9223372036854775808"},
		{"1e1F", syntax.FloatLiteral, "1e1"},
		{"1.e-3", syntax.DoubleLiteral, "1.e-3"},
		{".5", syntax.DecimalLiteral, ".5"},
		{"1e37BD", syntax.DecimalLiteral, "1e37"},
		{`'a''b' "c""d"`, syntax.StringLiteral, `a'bc"d`},
		{`'\u00e9\101\%\q\n\ud83d\ude00\U0001F600'`, syntax.StringLiteral, "éA\\%q\n😀😀"},
		{`r'\n\'`, syntax.StringLiteral, `\n\`},
		{"x'F0a'", syntax.BinaryLiteral, "\x0f\x0a"},
		{"Date '2020-01-02'", syntax.DateLiteral, "2020-01-02"},
		{"TRUE /* a /* nested */ comment */ -- and more", syntax.BooleanLiteral, "true"},
	} {
		lit, ok := expr(t, c.sql, parser.Options{}).(*syntax.Literal)
		require.True(t, ok, c.sql)
		assert.Equal(t, c.kind, lit.Kind, c.sql)
		assert.Equal(t, c.text, lit.Text, c.sql)
	}
}

var statements = map[string]string{
	"select distinct a from t where b order by 1 limit 2 offset 3;;": "Limit{Input:Offset{Input:Sort{Input:Distinct{Input:Project{Input:Filter{Input:t Condition:b} " +
		"Exprs:[a]}} Keys:[SortKey{Expr:1}]} Count:3} Count:2}",
	"select from, 1 limit from order order":                                        "Project{Input:Alias{Input:order Name:order} Exprs:[from Named{Expr:1 Names:[limit]}]}",
	"select /*+ a, b(t) */ 1":                                                      "Hint{Input:Hint{Input:Project{Input:OneRow{} Exprs:[1]} Name:b Args:[t]} Name:a}",
	"select 1 from from t":                                                         "Project{Input:t Exprs:[Named{Expr:1 Names:[from]}]}",
	"select 1 having a":                                                            "Having{Input:Aggregate{Input:OneRow{} Exprs:[1]} Condition:a}",
	"from t select 1 group by all":                                                 "Aggregate{Input:t GroupBy:[all] All Exprs:[1]}",
	"from t select 1 group by a, b with cube":                                      "Aggregate{Input:t GroupBy:[a b] Sets:[[0 1] [0] [1] []] Exprs:[1]}",
	"from t select 1 group by a, rollup((b, c), d)":                                "Aggregate{Input:t GroupBy:[a b c d] Sets:[[0 1 2 3] [0 1 2] [0]] Exprs:[1]}",
	"from t select 1 group by grouping sets ((a) + 1, (), cube(b))":                "Aggregate{Input:t GroupBy:[(a + 1) b] Sets:[[0] [] [1] []] Exprs:[1]}",
	"table a union all table b union all table c intersect table d except table e": "SetOp{Kind:2 Inputs:[SetOp{All Inputs:[a b SetOp{Kind:1 Inputs:[c d]}]} e]}",
	"from a, b left anti join c using (k)":                                         "Join{Kind:6 Left:Join{Left:a Right:b} Right:c Using:[k]}",
	"from values (1, 2), (3, 4) v (x, y), lateral (table t)": "Join{Left:Alias{Input:Values{Rows:[[1 2] [3 4]] Columns:[x y]} Name:v} " +
		"Right:Alias{Input:t Name:__auto_generated_subquery_name} Lateral}",
	"from (values (1) v join t)":                                      "Join{Left:Alias{Input:Values{Rows:[[1]]} Name:v} Right:t}",
	"from t lateral view outer explode(m) v as k, w":                  "LateralView{Input:t Generator:Call{Name:explode Args:[m]} Outer Name:v Columns:[k w]}",
	"from t tablesample (25 percent) repeatable (7) u":                "Alias{Input:Sample{Input:t Upper:0.25 Seed:7 HasSeed} Name:u}",
	"from t pivot (f(a) x for b in (1 as one))":                       "Pivot{Input:t Aggregates:[Named{Expr:Call{Name:f Args:[a]} Names:[x]}] Column:b Values:[Named{Expr:1 Names:[one]}]}",
	"from t unpivot include nulls (v for n in (a x, b))":              "Unpivot{Input:t Groups:[UnpivotGroup{Columns:[a] Alias:x} UnpivotGroup{Columns:[b]}] NameColumn:n ValueColumns:[v] IncludeNulls}",
	"from t |> where a |> set b = 1 |> drop c":                        "DropColumns{Input:WithColumns{Input:Filter{Input:t Condition:a Pipe} Exprs:[Named{Expr:1 Names:[b]}] Mode:2} Names:[c] Pipe}",
	"with recursive c (n) max recursion level 5 as (table c) table c": "With{Recursive CTEs:[CTE{Name:c Columns:[n] Query:c MaxDepth:5}] Input:c}",
	"with c as (table t) insert overwrite u partition (p = 1, q) by name table c": "Insert{Table:u Overwrite Partition:[PartitionValue{Column:p Value:1} PartitionValue{Column:q}] " +
		"ByName Query:With{CTEs:[CTE{Name:c Query:t}] Input:c}}",
	"insert into t (a) (table u)":                            "Insert{Table:t Columns:[a] Query:u}",
	"insert overwrite directory '/d' using csv table t":      "InsertDirectory{Path:/d Format:csv Query:t}",
	"create or replace temp view v as /* c */ table  t -- d": "CreateView{Name:v Scope:1 Replace Query:t QueryText:table  t}",
	"create temp view v (a int) using csv options (path '/p', a.b = FALSE)": "CreateViewUsing{Name:v Scope:1 Source:Read{Format:csv " +
		"Options:[Option{Key:path Value:/p} Option{Key:a.b Value:false}] Schema:struct<a:int>}}",
	"create table t (a int not null default 1 + 1) using csv partitioned by (p date)": "CreateTable{Name:t Columns:[ColumnDef{Name:a Type:int NotNull Default:(1 + 1) " +
		"DefaultText:1 + 1} ColumnDef{Name:p Type:date}] Format:csv PartitionBy:[p]}",
	"create function f(x int) returns int return x + 1":  "CreateFunction{Name:f Params:[ColumnDef{Name:x Type:int}] Returns:int HasReturns Body:(x + 1) BodyText:x + 1}",
	"create function f() returns table return (table t)": "CreateFunction{Name:f Query:t BodyText:(table t)}",
	"alter table t change a b int":                       "Alter{Name:t Action:AlterColumns{Changes:[ColumnChange{Column:[a] NewName:b Type:int}]}}",
	"drop schema if exists d cascade":                    "Drop{Kind:2 Name:d IfExists Cascade}",
	"desc extended t a.b":                                "Describe{Name:t Extended Column:[a b]}",
	"desc extended":                                      "Describe{Name:extended}",
	"desc function <>":                                   "Describe{Kind:3 Name:<>}",
	"show views in d like 'v*'":                          "Show{Kind:3 In:d Pattern:v* HasPattern}",
	"set a.b = /data/*.csv":                              "Set{Key:a.b Value:/data/*.csv HasValue}",
	"set a=it's--so":                                     "Set{Key:a Value:it's--so HasValue}",
	"set `a b`=`c;d`;":                                   "Set{Key:a b Value:c;d HasValue}",
	"reset a.b":                                          "Reset{Key:a.b}",
	"set var (a, b) = (table t)":                         "SetVariable{Names:[a b] Query:t}",
	"declare variable default 1":                         "DeclareVariable{Names:[variable] Default:1 DefaultText:1}",
	"execute immediate s into v using (1 as a, 2)":       "ExecuteImmediate{SQL:s Into:[v] Args:[Named{Expr:1 Names:[a]} 2]}",
	"explain analyze table t":                            "Explain{Mode:analyze Statement:t}",
	"explain analyze table t compute statistics":         "Explain{Statement:Analyze{Name:t}}",
}

func TestStatements(t *testing.T) {
	for text, want := range statements {
		assert.Equal(t, want, statement(t, text, parser.Options{}), text)
	}
}

func TestSettingsChangeParsing(t *testing.T) {
	for _, c := range []struct{ key, value, sql, want string }{
		{"ansi.doubleQuotedIdentifiers", "true", `table "a""b"`, `a"b`},
		{"ansi.relationPrecedence", "true", "from a, b join c", "Join{Left:a Right:Join{Left:b Right:c}}"},
		{"timestampType", "TIMESTAMP_NTZ", "values a::timestamp", "Values{Rows:[[Cast{Expr:a Type:timestamp_ntz}]]}"},
		{"parser.escapedStringLiterals", "true", `values '\n'`, `Values{Rows:[['\n']]}`},
		{"legacy.consecutiveStringLiterals.enabled", "true", "values 'a''b'", "Values{Rows:[['ab']]}"},
		{"legacy.bangEqualsNot", "true", "values a is ! null", "Values{Rows:[[(IS NOT NULL a)]]}"},
		{"legacy.setopsPrecedence.enabled", "true", "table a union table b intersect table c", "SetOp{Kind:1 Inputs:[SetOp{Inputs:[a b]} c]}"},
		{"legacy.parser.havingWithoutGroupByAsWhere", "true", "from t select a having b", "Filter{Input:Project{Input:t Exprs:[a]} Condition:b}"},
		{"legacy.exponentLiteralAsDecimal.enabled", "true", "values 1e3", "Values{Rows:[[Literal{Kind:8 Text:1e3}]]}"},
	} {
		settings := map[string]string{"spark.sql." + c.key: c.value}
		assert.Equal(t, c.want, statement(t, c.sql, parser.OptionsFrom(func(key string) string { return settings[key] })), c.key)
	}
}

func TestArgumentsStandInForLiterals(t *testing.T) {
	opts := parser.Options{Argument: func(name string, index int) (string, bool) {
		if name == "" {
			return []string{"5", "x", "1"}[index], true
		}
		return "it's", name == "s"
	}}
	assert.Equal(t, "Cast{Expr:Cast{Expr:1 Type:char(5)} Type:int}", dump(expr(t, "1::char(?)::int", opts)))
	assert.Equal(t, "Named{Expr:Param{} Names:[x]}", dump(expr(t, "? AS IDENTIFIER(?)", opts)))
	assert.Equal(t, "CreateDatabase{Name:d Comment:it's}", statement(t, "CREATE DATABASE d COMMENT :s", opts))
	_, err := parser.Statement("CREATE DATABASE d COMMENT :other", opts)
	assert.ErrorContains(t, err, "[UNBOUND_SQL_PARAMETER]")
	_, err = parser.Statement("SELECT 1::char(:s)", opts)
	assert.ErrorContains(t, err, "whole number")
}

// The classes are Spark 4.1.2's, except where Spark has a feature that gosql refuses.
func TestErrorClasses(t *testing.T) {
	for text, want := range map[string]string{
		" -- nothing":                            "PARSE_EMPTY_STATEMENT",
		"select 1; select 2":                     "PARSE_SYNTAX_ERROR",
		"select 'a":                              "PARSE_SYNTAX_ERROR",
		"select 1 is null is null":               "PARSE_SYNTAX_ERROR",
		"select 1 from t as left":                "PARSE_SYNTAX_ERROR",
		"select 1 /* a /* b */":                  "UNCLOSED_BRACKETED_COMMENT",
		"select 1 as 数":                          "INVALID_IDENTIFIER",
		"table my-table":                         "INVALID_IDENTIFIER",
		"select 128Y":                            "INVALID_NUMERIC_LITERAL_RANGE",
		"select 1e400":                           "INVALID_NUMERIC_LITERAL_RANGE",
		"select 1e38BD":                          "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
		"select x'zz'":                           "INVALID_TYPED_LITERAL",
		"select foo 'a'":                         "UNSUPPORTED_TYPED_LITERAL",
		"select interval '1' day to month":       "INVALID_INTERVAL_FORMAT",
		"select 1::int(3)":                       "UNSUPPORTED_DATATYPE",
		"select 1::char":                         "DATATYPE_MISSING_SIZE",
		"select 1::array":                        "INCOMPLETE_TYPE_DEFINITION",
		"select 1 !in (2)":                       "SYNTAX_DISCONTINUED",
		"select a like b escape 'ab'":            "INVALID_ESC",
		"select 1 as identifier('a.b')":          "IDENTIFIER_TOO_MANY_NAME_PARTS",
		"from a natural cross join b":            "INCOMPATIBLE_JOIN_TYPES",
		"from a right join lateral (select 1)":   "INVALID_LATERAL_JOIN_TYPE",
		"from t |> order by a offset 1":          "MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS",
		"set a=b;c":                              "INVALID_SET_SYNTAX",
		"create table t comment 'a' comment 'b'": "DUPLICATE_CLAUSES",
		"create table t options (a 1, a 2)":      "DUPLICATE_KEY",
		"call procedure(1)":                      "UNSUPPORTED_FEATURE",
		"select 'a'::string collate utf8_lcase":  "UNSUPPORTED_FEATURE",
		"create table t (a int) stored as orc":   "UNSUPPORTED_FEATURE",
		"select transform(a) using 'cat' from t": "UNSUPPORTED_FEATURE",
	} {
		class, _, _ := strings.Cut(failure(t, text).Class, ".")
		assert.Equal(t, want, class, text)
	}
}

func TestPositionsCountCharacters(t *testing.T) {
	at := failure(t, "SELECT 'a\nb',\n  '数据' + )").Position
	assert.Equal(t, types.Position{Line: 3, Column: 10, Text: "  '数据' + )"}, at)
	assert.Equal(t, 5, expr(t, "1 + f(x)", parser.Options{}).(*syntax.Binary).Right.Pos().Column)
}

func TestLongFlatInputParses(t *testing.T) {
	assert.Len(t, expr(t, "a = 0"+strings.Repeat(" OR a = 1", 20_000), parser.Options{}).(*syntax.Or).Operands, 20_001)
	assert.Len(t, expr(t, "a IN (0"+strings.Repeat(", 1 + 1", 100_000)+")", parser.Options{}).(*syntax.In).List, 100_001)
	assert.IsType(t, &syntax.Binary{}, expr(t, "1"+strings.Repeat(" + 2 * 3", 9000), parser.Options{}))
	s, err := parser.Statement("SELECT 1"+strings.Repeat(" UNION ALL SELECT a + 1 FROM t", 20_000), parser.Options{})
	require.NoError(t, err)
	assert.Len(t, s.(*syntax.Query).Relation.(*syntax.SetOp).Inputs, 20_001)
}

func TestDeepInputIsRefused(t *testing.T) {
	const n = 100_000
	chain := strings.Repeat("+1", parser.MaxHeight/2)
	for _, text := range []string{
		"SELECT " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n),
		"SELECT " + strings.Repeat("(SELECT ", n),
		"SELECT " + strings.Repeat("NOT ", n) + "a",
		"SELECT " + strings.Repeat("- ", n) + "a",
		"SELECT " + strings.Repeat("a[", n),
		"SELECT " + strings.Repeat("x -> ", n),
		"SELECT " + strings.Repeat("CASE ", n),
		"SELECT 1::" + strings.Repeat("ARRAY<", n),
		strings.Repeat("EXPLAIN ", n),
		"SELECT 1" + strings.Repeat("+1", n),
		"SELECT ((1" + chain + ")" + chain + ")" + chain,
		"SELECT 1" + strings.Repeat("::int", n),
		"FROM t" + strings.Repeat(", t", n),
		"FROM t" + strings.Repeat(" |> AS u", n),
		"TABLE t" + strings.Repeat(" EXCEPT TABLE t", n),
		"SELECT '" + strings.Repeat("a", parser.MaxBytes) + "'",
	} {
		assert.Equal(t, "FAILED_TO_PARSE_TOO_COMPLEX", failure(t, text).Class, "%.40s", text)
	}
	assert.Equal(t, "GROUPING_SIZE_LIMIT_EXCEEDED", failure(t, "SELECT 1 GROUP BY a"+strings.Repeat(", CUBE(a, b)", 40)).Class)
}

func TestTypesSchemasAndNames(t *testing.T) {
	dataType, err := parser.DataType("Map<Long, struct<a: decimal not null, `b c` array<interval day to second>>>", parser.Options{})
	require.NoError(t, err)
	assert.Equal(t, "MAP<BIGINT, STRUCT<a: DECIMAL(10,0) NOT NULL, `b c`: ARRAY<INTERVAL DAY TO SECOND>>>", dataType.SQL())
	for _, text := range []string{"a INT NOT NULL, b STRING COMMENT 'c'", "struct<a:int not null, b:string comment 'c'>"} {
		schema, err := parser.Schema(text, parser.Options{})
		require.NoError(t, err)
		assert.Equal(t, types.Schema{{Name: "a", Type: types.IntegerType}, {Name: "b", Type: types.StringType, Nullable: true, Comment: "c"}}, schema)
	}
	name, err := parser.Name("db . `a.b`", parser.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"db", "a.b"}, name)
}

func TestSplit(t *testing.T) {
	complete, rest := parser.Split("SELECT ';\\';', `;`;;\n-- c;\nSELECT /* ; /* ; */ ; */ r'\\' ;\nSELECT 'a;")
	assert.Equal(t, []parser.Piece{{Text: "SELECT ';\\';', `;`", Line: 1}, {Text: `SELECT /* ; /* ; */ ; */ r'\'`, Line: 3}}, complete)
	assert.Equal(t, parser.Piece{Text: "SELECT 'a;", Line: 4}, rest)
	_, rest = parser.Split("SELECT 1; -- done")
	assert.Zero(t, rest)
}

func FuzzStatement(f *testing.F) {
	for text := range statements {
		f.Add(text)
	}
	for text := range expressions {
		f.Add("SELECT " + text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parser.Statement(text, parser.Options{})
		if e, ok := errors.AsType[*types.Error](err); ok {
			require.True(t, e.Position.IsValid(), "%v", err)
			return
		}
		require.NoError(t, err)
		require.True(t, s.Pos().IsValid())
		complete, rest := parser.Split(text)
		require.True(t, len(complete) > 0 || rest.Text != "", "Split lost the statement")
	})
}
