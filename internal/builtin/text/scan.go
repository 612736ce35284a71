package text

import "strings"

// markHolders sets result[i] to whether row i holds part. Rows are too short
// for a wide search, so where they lie close together and in order, as in a
// page of a file, it searches their buffer as a whole.
func markHolders(result []bool, in column, part string) {
	end, dense := in.extent()
	if !dense || part == "" {
		for i := range result {
			result[i] = strings.Contains(in.at(i), part)
		}
		return
	}
	found := -1 // the first occurrence that starts in this row or later
	for i, span := range in.spans {
		if from := int(span.Off); found < from {
			if found = index(in.bytes[from:end], part) + from; found < from {
				clear(result[i:])
				return
			}
		}
		result[i] = found+len(part) <= int(span.Off+span.Len)
	}
}

// extent returns where the last row ends, and whether the rows are in order and fill a quarter or more of the bytes that they lie in.
func (c column) extent() (end int, dense bool) {
	used := 0
	for _, span := range c.spans {
		if int(span.Off) < end {
			return 0, false
		}
		end, used = int(span.Off+span.Len), used+int(span.Len)
	}
	return end, used > 0 && 4*used >= end-int(c.spans[0].Off)
}
