package conf

// The settings of streaming queries.
var (
	CheckpointLocation = verbatim("spark.sql.streaming.checkpointLocation", "",
		"The folder in which a streaming query without the option checkpointLocation keeps a checkpoint under its name.")
	NoDataBatches = boolean("spark.sql.streaming.noDataMicroBatches.enabled", true,
		"Runs a batch without rows when the watermark has moved, so that windows close without waiting for the next row.")
	RecentProgress = integer("spark.sql.streaming.numRecentProgressUpdates", 100, 1, 1_000_000,
		"How many reports of its batches a streaming query keeps.")
)
