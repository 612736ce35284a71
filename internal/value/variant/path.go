package variant

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Path leads to a part of a value.
type Path []step

type step struct {
	key   string
	index int // -1 for a key
}

var stepSyntax = regexp.MustCompile(`^(?:\[(\d+)\]|\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\])`)

// ParsePath reads $ followed by any of .key, ['key'], ["key"] and [index].
func ParsePath(text string) (Path, error) {
	rest, ok := strings.CutPrefix(text, "$")
	var path Path
	for ok && rest != "" {
		parts := stepSyntax.FindStringSubmatch(rest)
		if ok = parts != nil; !ok {
			break
		}
		s := step{strings.Clone(parts[2] + parts[3] + parts[4]), -1}
		if parts[1] != "" {
			index, err := strconv.ParseInt(parts[1], 10, 32)
			s.index, ok = int(index), err == nil
		}
		path, rest = append(path, s), rest[len(parts[0]):]
	}
	if !ok {
		return nil, types.Errorf("INVALID_VARIANT_GET_PATH",
			"%.100q is no path: one starts with $, which any of .key, ['key'] and [0] may follow", text)
	}
	return path, nil
}

// Find returns the part of v at the path, and false if there is none.
func (p Path) Find(v Value) (Value, bool) {
	ok := true
	for i := 0; i < len(p) && ok; i++ {
		if p[i].index < 0 {
			v, ok = v.Member(p[i].key)
		} else {
			v, ok = v.Element(p[i].index)
		}
	}
	return v, ok
}
