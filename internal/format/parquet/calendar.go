package parquet

import (
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/vector"
)

// calendars says which of a file's values are in the hybrid Julian and
// Gregorian calendar, which Spark 2 wrote and later releases write on request.
type calendars struct{ hybrid, hybridInt96 bool }

func (f *footer) calendars() calendars {
	version, bySpark := f.keyValues["org.apache.spark.version"]
	_, legacy := f.keyValues["org.apache.spark.legacyDateTime"]
	_, legacyInt96 := f.keyValues["org.apache.spark.legacyINT96"]
	return calendars{bySpark && (legacy || version < "3.0.0"), bySpark && (legacyInt96 || version < "3.1.0")}
}

// rebaseDates gives each day before the Gregorian reform the year, month and day that the Julian calendar has for it.
func rebaseDates(v *vector.Vector) error {
	const (
		reform       = -141427 // 1582-10-15
		julianMarch0 = -719470 // 0000-03-01 in the Julian calendar
		cycle        = 4*365 + 1
	)
	days := vector.Values[int32](v)
	for i, day := range days {
		if day >= reform {
			continue
		}
		quarters := 4*(int64(day)-julianMarch0) + 3
		rest := (quarters%cycle + cycle) % cycle
		year, dayOfYear := (quarters-rest)/cycle, rest/4
		days[i] = int32(time.Date(int(year), time.March, 1+int(dayOfYear), 0, 0, 0, 0, time.UTC).Unix() / 86400)
	}
	return nil
}

// refuseOldTimestamps stops at a timestamp whose meaning depends on the old time zone rules of the Java that wrote it.
func refuseOldTimestamps(v *vector.Vector) error {
	const year1900 = -25567 * microsPerDay
	if slices.ContainsFunc(vector.Values[int64](v), func(t int64) bool { return t < year1900 }) {
		return unsupported("a timestamp before 1900 in the calendar of Spark 2")
	}
	return nil
}
