package shuffle

// Written is what a shuffle-map stage wrote. The executor reports it, and the stage planner plans on from it.
type Written struct {
	Rows  int64
	Sizes []int64 // the bytes in each partition
	// TaskSizes returns the bytes that each map task wrote to a partition, until the output is released.
	TaskSizes func(partition int) []int64
	// TooLarge means that the rows were for a broadcast, whose table did not fit in memory.
	// They are left in the partitions that they came in.
	TooLarge bool
}

// Written returns the sizes of o, once all its tasks have ended.
func (o *Output) Written() Written {
	return Written{Rows: o.Rows(), Sizes: o.Sizes(), TaskSizes: o.TaskSizes}
}

// Bytes returns the size of all partitions.
func (w Written) Bytes() int64 {
	var total int64
	for _, size := range w.Sizes {
		total += size
	}
	return total
}
