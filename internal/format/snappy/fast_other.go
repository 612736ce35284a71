//go:build !amd64 || purego

package snappy

const accelerated = false

func decodeFast(_, _ []byte, d, s int) (int, int) { return d, s }
