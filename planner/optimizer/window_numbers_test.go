package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTimeWindowsAreGroupedByTheirNumbers(t *testing.T) {
	const (
		from    = " FROM (SELECT timestamp_seconds(a) AS ts, b FROM l) GROUP BY "
		time    = "timestamp_seconds(cast(a AS bigint))"
		numbers = "Filter NOT (number IS NULL) {Project [window_number(" + time + ") AS number] {l}}"
	)
	for _, c := range []struct{ name, sql, want string }{
		{
			"a tumbling window needs no generator",
			"SELECT count(*)" + from + "window(ts, '1 minute')",
			"Aggregate by [number] [count() AS count] {" + numbers + "}",
		}, {
			"sliding windows repeat groups",
			"SELECT count(*)" + from + "window(ts, '1 minute', '20 seconds')",
			"Aggregate by [number] [merge_count(count) AS count] " +
				"{Generate explode(window_numbers(field(window_at(number)))) [number] " +
				"{Aggregate by [number] [partial_count() AS count] {" + numbers + "}}}",
		}, {
			"but rows where their order matters",
			"SELECT first(b)" + from + "window(ts, '1 minute', '20 seconds')",
			"Aggregate by [number] [first(b) AS first] " +
				"{Generate explode(window_numbers(ts)) [number] {Project [" + time + " AS ts, b] {l}}}",
		},
	} {
		assert.Equal(t, c.want, sketch(small().optimize(t, c.sql, "")), c.name)
	}
}
