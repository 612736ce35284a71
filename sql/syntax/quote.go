package syntax

import "strings"

// Quote returns a name as SQL writes it: each part in backticks, with its own backticks doubled, and dots between.
func Quote(parts ...string) string {
	quoted := MapList(parts, func(part string) string { return "`" + strings.ReplaceAll(part, "`", "``") + "`" })
	return strings.Join(quoted, ".")
}
