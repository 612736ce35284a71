package numeric

// Murmur3 is Spark's 32-bit hash of bytes, which its hash tables and sketches also use.
func Murmur3(data []byte, seed int32) int32 { return int32(murmur3(data, uint64(seed))) }
