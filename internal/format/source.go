package format

import (
	"cmp"
	"log/slog"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
)

// Source is how a table's files are to be read or written.
type Source struct {
	Options  *Options
	Settings conf.Settings
	Logger   *slog.Logger // never nil
	// Lossless is set for a format that `auto` has found. It then need not copy those answers of Spark's that lose data.
	Lossless bool
	// MayGuess lets a lossless format open as a [Guess].
	MayGuess bool
}

// MostHeld returns the most bytes that a reader may hold in one piece, such as a record. It is a share of the
// memory limit that leaves room for the piece to be grown and converted, and it bounds inference too.
func (s Source) MostHeld() int64 {
	const share, least = 8, 16 << 20
	return max(memory.PoolSize(conf.MemoryLimit.Get(s.Settings))/share, least)
}

// NewSource returns a source whose settings honour the option timeZone. The logger may be nil.
func NewSource(options map[string]string, settings conf.Settings, logger *slog.Logger) (s Source, err error) {
	s = Source{Options: NewOptions(options), Settings: settings, Logger: cmp.Or(logger, slog.New(slog.DiscardHandler))}
	if zone, ok := s.Options.Lookup("timeZone"); ok {
		s.Settings, err = settings.With(conf.TimeZone.Name, zone)
	}
	return s, err
}

// ReadOptions gives options that belong to no table, such as those of from_csv, to read.
// It refuses a bad value, and an option that read did not ask for.
func ReadOptions[T any](given map[string]string, settings conf.Settings, purpose string, read func(Source) T) (T, error) {
	source, err := NewSource(given, settings, nil)
	if err != nil {
		var none T
		return none, err
	}
	result := read(source)
	return result, source.Options.Finish(purpose)
}

// SameName returns the test of whether two column names are one under the settings.
func SameName(settings conf.Settings) func(a, b string) bool {
	if conf.CaseSensitive.Get(settings) {
		return func(a, b string) bool { return a == b }
	}
	return strings.EqualFold
}
