package conf

import "math"

// Settings that change how a query's names and clauses are understood.
var (
	GroupByOrdinal = boolean("spark.sql.groupByOrdinal", true, "A whole number in GROUP BY is a position in the select list.")
	GroupByAliases = boolean("spark.sql.groupByAliases", true, "GROUP BY may name an alias of the select list.")
	OrderByOrdinal = boolean("spark.sql.orderByOrdinal", true, "A whole number in ORDER BY is a position in the select list.")
	LateralAliases = boolean("spark.sql.lateralColumnAlias.enableImplicitResolution", true,
		"An item of a select list may name the alias of an earlier one.")

	RecursionLevelLimit = integer("spark.sql.cteRecursionLevelLimit", 100, -1, math.MaxInt32,
		"The most rounds that a recursive CTE may take; -1 sets no limit.")
	RecursionRowLimit = integer("spark.sql.cteRecursionRowLimit", 1000000, -1, math.MaxInt32,
		"The most rows that a recursive CTE may give; -1 sets no limit.")

	PivotMaxValues = integer("spark.sql.pivotMaxValues", 10000, 1, math.MaxInt32-1,
		"The most distinct values that a pivot finds in the data when it is given none.")

	NullInEmptyList = boolean("spark.sql.legacy.nullInEmptyListBehavior", false,
		"A NULL constant, or a NULL in a join condition, that is tested IN a subquery without rows gives NULL rather than false.")
	ReadSideCharPadding = boolean("spark.sql.readSideCharPadding", true, "CHAR values are padded to their length as they are read.")
	CountOfTableStar    = boolean("spark.sql.legacy.allowStarWithSingleTableIdentifierInCount", false,
		"count(t.*) counts the rows in which no column of t is NULL, rather than being an error.")
)
