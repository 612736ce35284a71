package conf

// Settings that change how SQL text is read. The parser takes them by name.
var (
	_ = boolean("spark.sql.ansi.doubleQuotedIdentifiers", false, `In ANSI mode, "a" is a name rather than a string.`)
	_ = boolean("spark.sql.ansi.relationPrecedence", false, "In ANSI mode, JOIN binds tighter than a comma.")
	_ = boolean("spark.sql.parser.escapedStringLiterals", false, "A backslash in a string stands for itself.")
	_ = boolean("spark.sql.parser.quotedRegexColumnNames", false, "In a select list, a name in backticks that has punctuation is a regular expression for columns.")
	_ = boolean("spark.sql.legacy.consecutiveStringLiterals.enabled", false, "'a''b' is two strings joined, not one with a quote in it.")
	_ = boolean("spark.sql.legacy.bangEqualsNot", false, "! may stand for NOT in NOT IN, IS NOT and the like.")
	_ = boolean("spark.sql.legacy.setopsPrecedence.enabled", false, "INTERSECT binds no tighter than UNION.")
	_ = boolean("spark.sql.legacy.parser.havingWithoutGroupByAsWhere", false, "HAVING without GROUP BY filters rows.")
	_ = boolean("spark.sql.legacy.exponentLiteralAsDecimal.enabled", false, "1e3 is a decimal rather than a double.")
)
