package conf

// The settings of OPTIMIZE and VACUUM.
var (
	DeltaMaxFileSize = size("spark.databricks.delta.optimize.maxFileSize", "1g",
		"OPTIMIZE joins small files up to this size.")
	DeltaMinFileSize = size("spark.databricks.delta.optimize.minFileSize", "1g",
		"OPTIMIZE leaves alone the files of this size or more, unless they hold deleted rows.")
	DeltaRetentionCheck = boolean("spark.databricks.delta.retentionDurationCheck.enabled", true,
		"VACUUM refuses to RETAIN less than the table's delta.deletedFileRetentionDuration.")
)
