//go:build unix

package recycle

import "golang.org/x/sys/unix"

func mapBlock(size int) []byte {
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil
	}
	return block
}

func unmapBlock(block []byte) { _ = unix.Munmap(block) } // It fails only for memory that Mmap did not return.
