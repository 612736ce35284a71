//go:build !unix

package recycle

// Without mmap, blocks lie in the Go heap and are still reused.

func mapBlock(size int) []byte { return make([]byte, size) }

func unmapBlock([]byte) {}
