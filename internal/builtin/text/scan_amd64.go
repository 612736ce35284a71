//go:build !purego

package text

import (
	"strings"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C ../../tools/asmgen . -kernel scan -out ../../builtin/text/scan_amd64.s

// index is strings.Index for a long s and a part that is not empty. That
// function stops at each occurrence of the first byte, which in prose is often.
func index(s, part string) int {
	const block = 32
	at := 0
	for misses := 0; cpu.X86.HasAVX2 && len(s)-at >= len(part)+block && misses < 8+at/block; misses++ {
		if at += skipMismatches(s[at:], part); strings.HasPrefix(s[at:], part) {
			return at
		}
		at++
	}
	if rest := strings.Index(s[at:], part); rest >= 0 {
		return at + rest
	}
	return -1
}

// skipMismatches returns the first place where s has part's first, middle and
// last byte, or else the first place from which fewer than len(part)+32 bytes are left.
//
//go:noescape
func skipMismatches(s, part string) int
