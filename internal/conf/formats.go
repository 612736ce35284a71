package conf

// Settings for reading and writing files.
var (
	InferPartitionTypes = boolean("spark.sql.sources.partitionColumnTypeInference.enabled", true,
		"The values in key=value folder names become numbers, dates and timestamps where all of them fit.")
	ParquetMergeSchema    = boolean("spark.sql.parquet.mergeSchema", false, "The schema of Parquet files is that of all of them, not of the first.")
	ParquetBinaryAsString = boolean("spark.sql.parquet.binaryAsString", false, "Parquet byte arrays with no annotation are strings.")
	ParquetNanosAsLong    = boolean("spark.sql.legacy.parquet.nanosAsLong", false, "Parquet timestamps in nanoseconds are read as BIGINT.")
	ParquetInferNTZ       = boolean("spark.sql.parquet.inferTimestampNTZ.enabled", true,
		"Parquet timestamps that are not adjusted to UTC are TIMESTAMP_NTZ.")
	ParquetCodec = choice("spark.sql.parquet.compression.codec", "The codec that Parquet files are written with.",
		"snappy", "zstd", "gzip", "lz4_raw", "brotli", "none", "uncompressed")
	ParquetTimestampType = choice("spark.sql.parquet.outputTimestampType",
		"How TIMESTAMP is stored in Parquet. Spark's default is INT96.", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS", "INT96")
	ParquetRebaseInWrite = choice("spark.sql.parquet.datetimeRebaseModeInWrite",
		"With any mode but CORRECTED, writing a date before 1582-10-15 or a timestamp before 1900 to Parquet fails.",
		"CORRECTED", "EXCEPTION", "LEGACY")
	ParquetInt96RebaseInWrite = choice("spark.sql.parquet.int96RebaseModeInWrite",
		"With any mode but CORRECTED, writing a timestamp before 1900 as INT96 fails.", "CORRECTED", "EXCEPTION", "LEGACY")
	MaxRecordsPerFile = integer("spark.sql.files.maxRecordsPerFile", 0, 0, 1<<31-1, "The most rows that are written to one file; 0 sets no limit.")
)
