package files

import "github.com/gosql-engine/gosql/internal/conf"

// ReadOptions gives options that belong to no table, such as those of from_csv, to read.
// It refuses a bad value, and an option that read did not ask for.
func ReadOptions[T any](given map[string]string, settings conf.Settings, purpose string, read func(Source) T) (T, error) {
	source, err := newSource(given, settings, nil)
	if err != nil {
		var none T
		return none, err
	}
	result := read(source)
	return result, source.Options.Finish(purpose)
}
