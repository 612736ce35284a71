package conf

// Settings that commands read.
var (
	DefaultFormat          = verbatim("spark.sql.sources.default", "parquet", "The format of a table or a read that names none.")
	PartitionOverwriteMode = choice("spark.sql.sources.partitionOverwriteMode",
		"What INSERT OVERWRITE replaces: every partition that its PARTITION clause matches, or only those that get rows.", "STATIC", "DYNAMIC")
	NullsForMissingDefaults = boolean("spark.sql.defaultColumn.useNullsForMissingDefaultValues", true,
		"A column that an INSERT leaves out, and that has no default, is NULL rather than an error.")
	MaxViewDepth           = integer("spark.sql.view.maxNestedViewDepth", 100, 1, 1000, "The most views that a query may reach through.")
	ViewSchemaModes        = boolean("spark.sql.legacy.viewSchemaBindingMode", true, "Views take WITH SCHEMA. When off, a view's columns may only widen.")
	ViewSchemaCompensation = boolean("spark.sql.legacy.viewSchemaCompensation", true,
		"A view without WITH SCHEMA casts columns whose types have changed, rather than only widening them.")
	SubstituteVariables = boolean("spark.sql.variable.substitute", true, "Replace ${key} in SQL text with the value of that setting.")
)
