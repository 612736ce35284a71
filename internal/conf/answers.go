package conf

// Settings that many packages read and that change answers.
var (
	ANSI = boolean("spark.sql.ansi.enabled", true,
		"Overflow, division by zero and bad casts are errors rather than NULL or a wrapped value.")
	CaseSensitive = boolean("spark.sql.caseSensitive", false, "Names that differ in letter case are different names.")
	TimestampType = choice("spark.sql.timestampType", "The type that TIMESTAMP stands for.", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ")
	Dialect       = choice("gosql.sql.dialect", "The dialect that statements are written in.", "spark", "mysql")
)
