package conf

import "strconv"

// Settings that tune how a query runs. None changes an answer.
var (
	MemoryLimit = size("gosql.memory.limit", "0", "The most memory that running queries hold together; 0 shares half of the machine's among all such Sessions.")
	LocalDir    = verbatim("spark.local.dir", "", "The folder for spill files; empty for the system's temporary folder.")
	SpillLimit  = size("gosql.spill.limit", "0",
		"The most that the process's spill files in spark.local.dir hold together; 0 for nine tenths of the disk's free space, -1 for no limit.")
	BatchSize = integer("gosql.exec.batchSize", 2048, 1, 1<<16, "The rows that operators work on at a time.")

	ShufflePartitions = integer("spark.sql.shuffle.partitions", 200, 1, 1<<16,
		"The partitions that a shuffle starts with, before adaptive execution merges small ones.")
	BroadcastThreshold = size("spark.sql.autoBroadcastJoinThreshold", "256m",
		"The largest join side that becomes one hash table shared by all tasks; -1 shuffles both sides.")
	MaxPartitionBytes = size("spark.sql.files.maxPartitionBytes", "16m", "The most bytes of a text file that one task reads.")

	Adaptive = boolean("spark.sql.adaptive.enabled", true, "Plan the rest of a query again from the real output of each stage.")
	Coalesce = boolean("spark.sql.adaptive.coalescePartitions.enabled", true, "Merge neighbouring shuffle partitions that are small.")

	AdvisoryPartitionSize = size("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1m", "The size that merged partitions aim for.")
	MinPartitionSize      = size("spark.sql.adaptive.coalescePartitions.minPartitionSize", "128k", "The size below which a partition joins a neighbour.")

	SkewJoin      = boolean("spark.sql.adaptive.skewJoin.enabled", true, "Cut a shuffled join's oversized partitions into several tasks.")
	SkewThreshold = size("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "16m", "The size above which a partition may count as skewed.")
	SkewFactor    = declare("spark.sql.adaptive.skewJoin.skewedPartitionFactor", "5", "How many times the median a partition must be to count as skewed.",
		func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
)
