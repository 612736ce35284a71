package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The comparison reads a query's last clauses by itself, so that it shares no fault with gosql's parser.
var (
	enclosed  = regexp.MustCompile(`'[^']*'|\([^()']*\)`)
	orderBy   = regexp.MustCompile(`(?is)\bORDER\s+BY\b(.*)$`)
	limit     = regexp.MustCompile(`(?i)\bLIMIT\s+\d+\s*$`)
	plainItem = regexp.MustCompile(`(?i)^\s*(?:\w+\.)?(\w+|"[^"]*")(?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?\s*$`)
)

func withoutLimit(text string) (string, bool) {
	return limit.ReplaceAllString(text, ""), limit.MatchString(text)
}

// sortKeys returns the columns that the query's ORDER BY sorts by, or none if
// it has none. If it sorts by anything else we cannot tell ties, and all columns are keys.
func sortKeys(text string, columns []string) []int {
	text, _ = withoutLimit(text)
	for enclosed.MatchString(text) {
		text = enclosed.ReplaceAllString(text, "#")
	}
	clause := orderBy.FindStringSubmatch(text)
	if clause == nil {
		return nil
	}
	var keys []int
	for item := range strings.SplitSeq(clause[1], ",") {
		keys = append(keys, columnOf(item, columns))
	}
	if slices.Contains(keys, -1) {
		keys = keys[:0]
		for i := range columns {
			keys = append(keys, i)
		}
	}
	return keys
}

// columnOf returns the one column that an item of ORDER BY names or numbers, or -1.
func columnOf(item string, columns []string) int {
	m := plainItem.FindStringSubmatch(item)
	if m == nil {
		return -1
	}
	if n, err := strconv.Atoi(m[1]); err == nil && n <= len(columns) {
		return n - 1
	}
	named := func(column string) bool { return strings.EqualFold(column, strings.Trim(m[1], `"`)) }
	i := slices.IndexFunc(columns, named)
	if slices.ContainsFunc(columns[i+1:], named) {
		return -1
	}
	return i
}
