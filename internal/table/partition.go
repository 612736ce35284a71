package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
)

// NullPartition is how Hive and Spark spell NULL as the value of a partition column.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// PartitionValue returns the text that stands for a one-row value in a partition's name.
func PartitionValue(v *vector.Vector, settings conf.Settings) string {
	return partitionValue(cast.NewPrinter(v.Type, cast.AsString, settings), v, 0)
}

// partitionValue makes one partition of the empty text and NULL, since a folder's name cannot tell them apart.
func partitionValue(printer cast.Printer, v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return NullPartition
	}
	if text := printer(nil, v, row); len(text) > 0 {
		return string(text)
	}
	return NullPartition
}

// Values returns the [PartitionValue] of each one-row value, as this sink spells it.
func (s *Sink) Values(values []*vector.Vector) (texts []string) {
	for _, v := range values {
		texts = append(texts, PartitionValue(v, s.Settings))
	}
	return texts
}

// PartitionKey returns a text that is equal for equal values, to key a map with.
func PartitionKey(values []string) string {
	var key strings.Builder
	for _, value := range values {
		key.WriteString(escape(value, false))
		key.WriteByte('/')
	}
	return key.String()
}

// PartitionName returns a partition as SHOW PARTITIONS gives it, such as year=2024/area=A%2FB.
func PartitionName(keys, values []string) string { return partitionPath(keys, values, false) }

// PartitionFolder returns the slash-separated path of a partition's folder, which is "" if there are no values.
// It is the partition's name, with those characters escaped too that Windows or a reader would trip over.
func PartitionFolder(keys, values []string) string { return partitionPath(keys, values, true) }

func partitionPath(keys, values []string, portable bool) string {
	parts := make([]string, len(values))
	for k, value := range values {
		parts[k] = escape(keys[k], portable) + "=" + escape(value, portable)
	}
	return strings.Join(parts, "/")
}

// escape makes text part of one folder's name, in the way that Hive and Spark undo.
func escape(text string, portable bool) string {
	var b strings.Builder
	for i, c := range []byte(text) {
		special := c < ' ' || c == 0x7f || strings.IndexByte(`"#%'*/:=?\{[]^`, c) >= 0
		endsBadly := i == len(text)-1 && (c == ' ' || c == '.') || text[i:] == "._COPYING_"
		if special || portable && (endsBadly || strings.IndexByte("<>|", c) >= 0) {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// ParseFolder returns the key and the value in the name of a partition's folder, if it is one.
func ParseFolder(name string) (key, value string, ok bool) {
	key, value, _ = strings.Cut(name, "=")
	return unescape(key), unescape(value), key != "" && value != ""
}

var escaped = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

// unescape undoes Hive's escaping, in which a % that starts no escape stands for itself.
func unescape(name string) string {
	if !strings.Contains(name, "%") {
		return name
	}
	return escaped.ReplaceAllStringFunc(name, func(code string) string {
		c, _ := strconv.ParseUint(code[1:], 16, 8) // The pattern admits only two hex digits.
		return string(rune(c))
	})
}
