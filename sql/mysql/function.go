package mysql

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// function translates a call. A name that MySQL lacks, or gives Spark's
// meaning, passes through, so users' functions and Spark's own work too.
func (t *translator) function(n *ast.FuncCallExpr) syntax.Expr {
	if n.Schema.O != "" {
		return &syntax.Call{At: t.at, Name: syntax.ObjectName{At: t.at, Parts: nameParts(n.Schema, n.FnName)}, Args: t.exprs(n.Args)}
	}
	if e := t.keywordFunction(n); e != nil {
		return e
	}
	name := n.FnName.L
	t.refuseIf(isUntranslated(name), "the function "+strings.ToUpper(strings.TrimSuffix(name, "_func")))
	args := t.exprs(n.Args)
	if name == "hex" || name == "bin" || name == "bit_count" {
		args = syntax.MapList(args, t.anyBits)
	}
	if e := t.computedFunction(name, args); e != nil {
		return e
	}
	if e := t.dateFunction(name, args); e != nil {
		return e
	}
	templates := stringTemplates(name)
	if templates == nil {
		templates = numberTemplates(name)
	}
	if templates == nil {
		templates = dateTemplates(name)
	}
	if templates == nil {
		return t.call(n.FnName.O, args...)
	}
	if len(args) >= len(templates) || templates[len(args)] == "" {
		t.refuse(strings.ToUpper(name) + " with " + strconv.Itoa(len(args)) + " arguments")
	}
	return t.spark(templates[len(args)], args...)
}

// byCount holds a function's translations, each at the index of its number of arguments.
type byCount []string

func stringTemplates(name string) byCount {
	switch name {
	case "length":
		return byCount{1: "octet_length(:a)"}
	case "ascii":
		return byCount{1: "if(:a = '', 0, cast(conv(left(hex(cast(:a AS STRING)), 2), 16, 10) AS INT))"}
	case "position":
		return byCount{2: "locate(:a, :b)"}
	case "locate":
		return byCount{2: "locate(:a, :b)", 3: "if(:c IS NULL, NULL, locate(:a, :b, :c))"}
	case "substring", "substr", "mid":
		return byCount{
			2: "substring(:a, if(:b = 0 OR -:b > char_length(:a), 2147483647, :b))",
			3: "substring(:a, :b, if(:b = 0 OR -:b > char_length(:a), :c * 0, :c))",
		}
	case "lpad", "rpad":
		return byCount{3: "if(:b < 0 OR :b > char_length(:a) AND string(:c) = '', NULL, " + name + "(:a, :b, :c))"}
	case "insert_func":
		return byCount{4: "if(:b < 1 OR :b > char_length(:a), concat(:a, left(:d, :c * 0)), " +
			"concat(left(:a, :b - 1), :d, substring(:a, if(:c < 0, 2147483647, :b + :c))))"}
	case "strcmp":
		return byCount{2: "CASE WHEN string(:a) < string(:b) THEN -1 ELSE int(string(:a) > string(:b)) END"}
	case "format":
		return byCount{2: "format_number(round(:a, greatest(:b, 0)), greatest(:b, 0))"}
	case "to_base64":
		return byCount{1: `replace(base64(binary(:a)), '\r', '')`}
	case "from_base64":
		return byCount{1: "try_to_binary(:a, 'base64')"}
	case "oct":
		return byCount{1: "conv(:a, 10, 8)"}
	case "regexp_like", "regexp_instr", "regexp_substr":
		return byCount{2: name + "(:a, :b)"}
	case "regexp_replace":
		return byCount{3: "regexp_replace(:a, :b, :c)"}
	case "database", "schema":
		return byCount{0: "current_database()"}
	}
	return nil
}

func numberTemplates(name string) byCount {
	switch name {
	case "sqrt", "acos", "asin":
		return byCount{1: "nanvl(" + name + "(:a), NULL)"}
	case "atan":
		return byCount{1: "atan(:a)", 2: "atan2(:a, :b)"}
	case "log":
		return byCount{1: "ln(:a)", 2: "if(:a = 1, NULL, log(:a, :b))"}
	case "round": // MySQL rounds a floating-point half to even.
		const floating = "if(typeof(:a) IN ('double', 'float'), "
		return byCount{1: floating + "bround(:a), round(:a))", 2: floating + "bround(:a, :b), round(:a, :b))"}
	case "sign":
		return byCount{1: "int(sign(:a))"}
	case "truncate":
		return byCount{2: "if(:a < 0, ceil(:a, :b), floor(:a, :b))"}
	case "isnull":
		return byCount{1: ":a IS NULL"}
	}
	return nil
}

// isUntranslated lists the functions of MySQL's that Spark has with another
// meaning, or that take more than expressions.
func isUntranslated(name string) bool {
	switch name {
	case "char_func", "soundex", "quote", "aes_encrypt", "aes_decrypt", "encode", "decode", "version", "get_format", "weight_string",
		"time", "timediff", "addtime", "subtime", "sec_to_time", "maketime", "time_format", "json_extract", "json_unquote",
		"nextval", "lastval", "setval", "password_func":
		return true
	}
	return false
}

// computedFunction translates the functions that no fixed template fits, and returns nil for the rest.
func (t *translator) computedFunction(name string, args []syntax.Expr) syntax.Expr {
	if len(args) < 2 {
		return nil
	}
	switch name {
	case "if":
		args[0] = t.asCondition(args[0])
		return t.call(name, args...)
	case "regexp_like", "regexp_instr", "regexp_substr", "regexp_replace":
		args[1] = t.javaRegexp(args[1])
	case "concat", "concat_ws":
		return t.call(name, syntax.MapList(args, t.asNumber)...)
	case "substring", "substr", "mid":
		if position, ok := integerOf(args[1]); ok && position > 0 {
			return t.call("substring", args...)
		}
	case "greatest", "least": // Spark's skip NULLs.
		anyNull := &syntax.Or{At: t.at, Operands: syntax.MapList(args, func(arg syntax.Expr) syntax.Expr { return t.spark(":a IS NULL", t.repeat(arg)) })}
		return t.spark("if(:a, NULL, :b)", anyNull, t.call(name, args...))
	case "elt", "field":
		c := &syntax.Case{At: t.at, Operand: args[0]}
		for i, arg := range args[1:] {
			when := syntax.When{Condition: t.integer(i + 1), Result: arg}
			if t.repeat(args[0]); name == "field" {
				when, c.Else = syntax.When{Condition: arg, Result: when.Condition}, t.integer(0)
			}
			c.Whens = append(c.Whens, when)
		}
		return c
	}
	return nil
}

// javaRegexp respells the POSIX classes, such as [:alpha:], in a constant pattern.
func (t *translator) javaRegexp(e syntax.Expr) syntax.Expr {
	pattern, ok := textOf(e)
	if !ok {
		return e
	}
	for class := range strings.FieldsSeq("Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit") {
		pattern = strings.ReplaceAll(pattern, "[:"+strings.ToLower(class)+":]", `\p{`+class+"}")
	}
	return t.text(pattern)
}

// keywordFunction translates the functions whose arguments include keywords, and returns nil for the rest.
func (t *translator) keywordFunction(n *ast.FuncCallExpr) syntax.Expr {
	switch n.FnName.L {
	case "trim":
		return t.trim(n.Args)
	case "convert":
		t.refuseIf(len(n.Args) != 2, "CONVERT without USING or a type")
		charset, _ := textOf(t.expr(n.Args[1]))
		t.refuseIf(!strings.HasPrefix(strings.ToLower(charset), "utf8"), "CONVERT ... USING "+charset)
		return t.cast(t.expr(n.Args[0]), types.StringType)
	case "json_unquote": // doc->>'$.path'
		if len(n.Args) != 1 {
			return nil
		}
		if extract, ok := n.Args[0].(*ast.FuncCallExpr); ok && extract.FnName.L == "json_extract" && len(extract.Args) == 2 {
			return t.jsonText(t.expr(extract.Args[0]), t.expr(extract.Args[1]))
		}
	}
	return t.unitFunction(n)
}

func (t *translator) jsonText(document, path syntax.Expr) syntax.Expr {
	text, ok := textOf(path)
	t.refuseIf(!ok || strings.ContainsAny(text, `*" `) || strings.Contains(text, "[last"), "a JSON path other than a constant of plain names and indexes")
	// Spark's function gives NULL for JSON's null, where MySQL keeps that for a path that leads nowhere.
	return t.spark("coalesce(get_json_object(:a, :b), "+
		"if(is_variant_null(try_variant_get(try_parse_json(:a), :b)), 'null', NULL))", document, path)
}

// trim removes repeats of a whole string, where Spark's removes any of its characters.
func (t *translator) trim(args []ast.ExprNode) syntax.Expr {
	if len(args) == 1 {
		return t.call("trim", t.expr(args[0]))
	}
	name := "trim"
	if direction, ok := last[*ast.TrimDirectionExpr](args); ok && direction.Direction == ast.TrimLeading {
		name = "ltrim"
	} else if ok && direction.Direction == ast.TrimTrailing {
		name = "rtrim"
	} else if len(args) != 2 && !ok {
		t.refuse("TRIM with " + strconv.Itoa(len(args)) + " arguments")
	}
	s := t.expr(args[0])
	removed, ok := textOf(t.expr(args[1]))
	t.refuseIf(!ok, "TRIM of anything but a constant string")
	if utf8.RuneCountInString(removed) <= 1 {
		return t.call(name, t.text(removed), s)
	}
	repeats := "(?:" + regexp.QuoteMeta(removed) + ")+"
	if name != "rtrim" {
		s = t.spark("regexp_replace(:a, :b, '')", s, t.text(`\A`+repeats))
	}
	if name != "ltrim" {
		s = t.spark("regexp_replace(:a, :b, '')", s, t.text(repeats+`\z`))
	}
	return s
}

// last returns the last argument, if it is a T.
func last[T ast.ExprNode](args []ast.ExprNode) (arg T, ok bool) {
	if len(args) > 0 {
		arg, ok = args[len(args)-1].(T)
	}
	return arg, ok
}
