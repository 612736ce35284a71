package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Options are a table's options, with keys in any letter case. They remember
// which were asked for, so that the rest can be refused, and the first bad value.
type Options struct {
	given map[string]option // by key in lower case
	known map[string]string // the names asked for, by the same key
	err   error
}

type option struct{ name, value string }

// NewOptions returns the given options, none of them asked for yet.
func NewOptions(given map[string]string) *Options {
	o := &Options{given: map[string]option{}, known: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		key := strings.ToLower(name)
		if old, twice := o.given[key]; twice && old.value != given[name] {
			o.err = types.Errorf("DUPLICATE_KEY", "the options %s and %s are one option with two values", old.name, name)
		}
		o.given[key] = option{name, given[name]}
	}
	return o
}

// Lookup returns the value of an option, and counts the option as honoured.
func (o *Options) Lookup(name string) (value string, ok bool) {
	o.known[strings.ToLower(name)] = name
	given, ok := o.given[strings.ToLower(name)]
	return given.value, ok
}

// Paths returns some paths, and after them that of the option path unless it is among them.
func (o *Options) Paths(given []string) []string {
	if path, ok := o.Lookup("path"); ok && !slices.Contains(given, path) {
		return append(slices.Clone(given), path)
	}
	return given
}

// Default gives an option a value, unless it has one.
func (o *Options) Default(name, value string) {
	if _, ok := o.Lookup(name); !ok {
		o.given[strings.ToLower(name)] = option{name, value}
	}
}

// String returns the value of an option, or the fallback if it is not given.
func (o *Options) String(name, fallback string) string {
	if value, ok := o.Lookup(name); ok {
		return value
	}
	return fallback
}

// Bool is String for true and false.
func (o *Options) Bool(name string, fallback bool) bool {
	value := o.String(name, strconv.FormatBool(fallback))
	if !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
		o.Invalid(name, "it takes true or false")
	}
	return strings.EqualFold(value, "true")
}

// Int is String for a whole number that is no less than least.
func (o *Options) Int(name string, fallback, least int64) int64 {
	text, ok := o.Lookup(name)
	if !ok {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least {
		o.Invalid(name, fmt.Sprintf("it takes a whole number from %d", least))
		return fallback
	}
	return n
}

// Only accepts an option at the one value that we honour.
func (o *Options) Only(name, value string) {
	if given := o.String(name, value); !strings.EqualFold(given, value) {
		o.err = cmp.Or(o.err, types.Errorf("UNSUPPORTED_FEATURE",
			"the option %s is supported only as %q, not %q", name, value, given))
	}
}

// Allow accepts options that the caller reads by other means, or that have no bearing on reading.
func (o *Options) Allow(names ...string) {
	for _, name := range names {
		o.Lookup(name)
	}
}

// Invalid records that an option has a bad value, which fails the opening of the table.
func (o *Options) Invalid(name, reason string) {
	o.err = cmp.Or(o.err, types.Errorf("INVALID_OPTIONS",
		"%q is no value for the option %s: %s", o.String(name, ""), name, reason))
}

// All returns every option given, by key in lower case.
func (o *Options) All() map[string]string {
	all := make(map[string]string, len(o.given))
	for key, given := range o.given {
		all[key] = given.value
	}
	return all
}

// Err returns the first bad value so far.
func (o *Options) Err() error { return o.err }

// Unknown returns the sorted keys, in lower case, of the options that nobody has asked for.
func (o *Options) Unknown() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.given)), func(key string) bool {
		_, ok := o.known[key]
		return ok
	})
}

// Known lists the options that have been asked for, with commas between.
func (o *Options) Known() string { return strings.Join(slices.Sorted(maps.Values(o.known)), ", ") }

// Finish returns the first bad value, or else refuses an option that nobody asked for.
func (o *Options) Finish(purpose string) error {
	if unknown := o.Unknown(); len(unknown) > 0 && o.err == nil {
		return types.Errorf("UNSUPPORTED_FEATURE", "the option %s is not supported for %s; the options are %s",
			o.given[unknown[0]].name, purpose, o.Known())
	}
	return o.err
}
