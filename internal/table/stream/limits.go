package stream

import (
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
)

// FileLimits bounds the files of one batch. A limit of 0 is none.
type FileLimits struct{ Files, Bytes int64 }

// ReadFileLimits reads the options maxFilesPerTrigger and maxBytesPerTrigger.
func ReadFileLimits(o *format.Options) (limits FileLimits) {
	limits.Files = o.Int("maxFilesPerTrigger", 0, 1)
	if text, ok := o.Lookup("maxBytesPerTrigger"); ok {
		var err error
		if limits.Bytes, err = conf.ParseSize(text); err != nil || limits.Bytes < 1 {
			o.Invalid("maxBytesPerTrigger", "it takes a size such as 4096, 512m or 2g")
		}
	}
	return limits
}

// Admits reports whether a batch of so many files and bytes has room for one more file. An empty one always has.
func (l FileLimits) Admits(files, bytes, size int64) bool {
	return files == 0 || (l.Files == 0 || files < l.Files) && (l.Bytes == 0 || bytes+size <= l.Bytes)
}

var timeUnits = map[string]time.Duration{
	"us": time.Microsecond, "": time.Millisecond, "ms": time.Millisecond, "s": time.Second,
	"m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

// ReadDuration reads an option that is written as Spark's are, such as 90s or 7d. A bare number is milliseconds.
func ReadDuration(o *format.Options, name string) (_ time.Duration, isGiven bool) {
	const longest = 100 * 365 * 24 * time.Hour // It can be added to any time without overflow.
	text, isGiven := o.Lookup(name)
	if !isGiven {
		return 0, false
	}
	text = strings.ToLower(strings.TrimSpace(text))
	suffix := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit, ok := timeUnits[suffix]
	if err != nil || !ok {
		o.Invalid(name, "it takes a time such as 500ms, 90s, 30m, 12h or 7d")
		return 0, false
	}
	return min(time.Duration(count), longest/unit) * unit, true
}
