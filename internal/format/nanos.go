package format

import "fmt"

// Nanos says what becomes of a stored time that lies between two microseconds, which no SQL type holds.
type Nanos struct{ Truncate bool }

const truncateNanos = "truncateNanos"

// NewNanos reads the option that says so.
func NewNanos(options *Options) Nanos { return Nanos{options.Bool(truncateNanos, false)} }

// Micros returns a count of nanoseconds as microseconds. If it truncates, it takes the earlier one.
func (n Nanos) Micros(nanos int64) (int64, error) {
	micros, rest := nanos/1000, nanos%1000
	if rest != 0 && !n.Truncate {
		return 0, errNanos
	}
	return micros + rest>>63, nil
}

var errNanos = fmt.Errorf("it has nanoseconds, and SQL's times end at microseconds; "+
	"set the option %[1]s to drop them, as in FROM 'path' WITH (%[1]s true)", truncateNanos)
