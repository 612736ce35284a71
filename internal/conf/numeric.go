package conf

// Settings for arithmetic, casts and printing.
var (
	AllowPrecisionLoss = boolean("spark.sql.decimalOperations.allowPrecisionLoss", true,
		"A decimal result that needs over 38 digits gives up digits after the point, rather than before it.")
	PickMinimumPrecision = boolean("spark.sql.legacy.literal.pickMinimumPrecision", true,
		"An integer literal next to a decimal counts only the digits that it has.")
	StoreAssignment = choice("spark.sql.storeAssignmentPolicy",
		"Which casts INSERT makes unasked: sensible ones, any, or only those that lose nothing.", "ANSI", "LEGACY", "STRICT")
	BinaryOutputStyle = choice("spark.sql.binaryOutputStyle", "How results show binary values.",
		"DEFAULT", "UTF8", "BASIC", "BASE64", "HEX", "HEX_DISCRETE")
)
