package conf

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/types"
)

// lookalikes are real keys of Spark's that [CheckSpelling] would take for slips. A test keeps the list whole.
var lookalikes = []string{
	"spark.files.ignoreCorruptFiles", "spark.files.ignoreMissingFiles", "spark.files.maxPartitionBytes",
	"spark.sql.avro.datetimeRebaseModeInRead", "spark.sql.avro.datetimeRebaseModeInWrite",
}

// CheckSpelling refuses a key that is nearly that of a setting that matters. Spark would keep
// it and do nothing, and the next statement would run on the default that was meant to be changed.
func CheckSpelling(key string) error {
	known := slices.AppendSeq([]string{"spark.master", "spark.app.name"}, maps.Keys(declared))
	for _, d := range Fixed() {
		known = append(known, d.Name)
	}
	// The names of catalogs, and their options, are the user's.
	if slices.Contains(known, key) || slices.Contains(lookalikes, key) || strings.HasPrefix(key, sparkSQL+"catalog.") {
		return nil
	}
	slices.Sort(known)
	meant := nearMisses(key, known)
	if meant == nil && !strings.HasPrefix(strings.ToLower(key), "gosql.") {
		return nil
	}
	return types.Errorf("SQL_CONF_NOT_FOUND", "there is no setting named %s%s", key, suggest.Phrase(meant))
}

// nearMisses returns the known keys that differ from key in case, by a few characters, or by one part that it leaves out.
func nearMisses(key string, known []string) []string {
	slips := min(len(key)/8, 3) // A short key is near many others by chance.
	var alike, longer []string
	for _, candidate := range known {
		if extra := len(candidate) - len(key); -slips <= extra && extra <= slips {
			alike = append(alike, candidate)
		}
		if lacksOnePart(key, candidate) {
			longer = append(longer, candidate)
		}
	}
	if near := suggest.Within(key, alike, slips); near != nil {
		return near
	}
	return longer
}

// lacksOnePart reports whether key is candidate without one of its parts. A short key
// without the first, such as session.timeZone or app.name, may well be the user's own.
func lacksOnePart(key, candidate string) bool {
	if strings.Count(key, ".")+1 != strings.Count(candidate, ".") || strings.Count(key, ".") < 2 {
		return false
	}
	parts := strings.Split(candidate, ".")
	for i := range parts {
		if strings.EqualFold(key, strings.Join(slices.Concat(parts[:i], parts[i+1:]), ".")) {
			return true
		}
	}
	return false
}
