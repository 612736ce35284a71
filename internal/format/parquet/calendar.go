package parquet

import (
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A file that names a version of Spark tells its calendar. With one that does not, Spark goes by the reader's settings.
const sparkVersionKey, sparkVersion = "org.apache.spark.version", "4.1.2"

// Before these, the two calendars differ.
const (
	reform   = -141427 // 1582-10-15, in days
	year1900 = -25567 * microsPerDay
)

// calendars says which of a file's values are in the hybrid Julian and
// Gregorian calendar, which Spark 2 wrote and later releases write on request.
type calendars struct{ hybrid, hybridInt96 bool }

func (f *footer) calendars() calendars {
	version, bySpark := f.keyValues[sparkVersionKey]
	_, legacy := f.keyValues["org.apache.spark.legacyDateTime"]
	_, legacyInt96 := f.keyValues["org.apache.spark.legacyINT96"]
	return calendars{bySpark && (legacy || version < "3.0.0"), bySpark && (legacyInt96 || version < "3.1.0")}
}

// rebaseDates gives each day before the Gregorian reform the year, month and day that the Julian calendar has for it.
func rebaseDates(v *vector.Vector) error {
	const (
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
	if slices.ContainsFunc(vector.Values[int64](v), func(t int64) bool { return t < year1900 }) {
		return unsupported("a timestamp before 1900 in the calendar of Spark 2")
	}
	return nil
}

// rebasing has the modes in which a session wants old dates and timestamps written.
type rebasing struct{ mode, int96Mode string }

func newRebasing(settings conf.Settings) rebasing {
	return rebasing{conf.ParquetRebaseInWrite.Get(settings), conf.ParquetInt96RebaseInWrite.Get(settings)}
}

// check refuses a value that the mode would not write as it is. We write only the Gregorian calendar.
func (r rebasing) check(e *element, v *vector.Vector) error {
	key, mode := conf.ParquetRebaseInWrite, r.mode
	if e.physical == physInt96 {
		key, mode = conf.ParquetInt96RebaseInWrite, r.int96Mode
	}
	if mode == "CORRECTED" || v.Len == 0 {
		return nil
	}
	if v.Type == types.DateType && slices.Min(vector.Values[int32](v)) < reform ||
		v.Type == types.TimestampType && slices.Min(vector.Values[int64](v)) < year1900 {
		return types.Errorf("UNSUPPORTED_FEATURE",
			"a date before 1582-10-15 or a timestamp before 1900 is written only if %s is CORRECTED, not %s", key.Name, mode)
	}
	return nil
}
