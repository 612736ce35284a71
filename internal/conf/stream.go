package conf

// The settings of streaming queries.
var (
	CheckpointLocation = verbatim("spark.sql.streaming.checkpointLocation", "",
		"The folder in which a streaming query without the option checkpointLocation keeps a checkpoint under its name.")
	NoDataBatches = boolean("spark.sql.streaming.noDataMicroBatches.enabled", true,
		"Runs a batch without rows when the watermark has moved, so that windows close without waiting for the next row.")
	StreamSchemaInference = boolean("spark.sql.streaming.schemaInference", false,
		"Lets a stream of files that is given no schema take it from the files that are there when it is opened.")
	WatermarkPolicy = choice("spark.sql.streaming.multipleWatermarkPolicy",
		"Whether the watermark of a query with several follows the slowest of them or the fastest.", "min", "max")
	CheckChainedState = boolean("spark.sql.streaming.statefulOperator.checkCorrectness.enabled", true,
		"Refuses an operator with state above an aggregation that outputs a group more than once.")
	RecentProgress = integer("spark.sql.streaming.numRecentProgressUpdates", 100, 1, 1_000_000,
		"How many reports of its batches a streaming query keeps.")
)
