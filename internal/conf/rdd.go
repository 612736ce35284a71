package conf

// DefaultParallelism is 0 when it is not set.
var DefaultParallelism = integer("spark.default.parallelism", 0, 0, 1<<16,
	"The partitions of an RDD that is not given a count; 0 for the workers in a source, and for the largest parent's in a shuffle.")
