//go:build !amd64 || purego

package snappy

const accelerated = false

type fastDecoder struct{}

func (fastDecoder) decode(_, _ []byte, d, s int) (int, int) { return d, s }

func (fastDecoder) advance(int) {}
