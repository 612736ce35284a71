// Package conf declares every setting and holds their values. It is not offered
// to users and may change.
package conf

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Settings is an immutable set of values. A query keeps the one it started
// with. The zero value has every default.
type Settings struct{ values map[string]value }

type value struct {
	text   string
	parsed any // the T of the Key[T], or nil for a key that we only keep
}

// With returns s with the key set to the text.
func (s Settings) With(key, text string) (Settings, error) {
	v := value{text: text}
	if d, ok := declared[key]; ok {
		var err error
		if v.parsed, err = d.parse(strings.TrimSpace(text)); err != nil {
			return s, types.Errorf("INVALID_CONF_VALUE", "%q is no value for %s: %w", text, key, err)
		}
	} else if err := checkUndeclared(key, text); err != nil {
		return s, err
	}
	return s.with(key, v), nil
}

func (s Settings) with(key string, v value) Settings {
	values := make(map[string]value, len(s.values)+1)
	maps.Copy(values, s.values)
	values[key] = v
	return Settings{values}
}

// Without returns s with the key back at its default.
func (s Settings) Without(key string) Settings {
	values := maps.Clone(s.values)
	delete(values, key)
	return Settings{values}
}

// Lookup returns the text that the key was set to, or else its default.
func (s Settings) Lookup(key string) (text string, ok bool) {
	if v, ok := s.values[key]; ok {
		return v.text, true
	}
	if d, ok := declared[key]; ok {
		return d.Default, true
	}
	text, _ = fixedValue(key)
	return text, text != ""
}

// Text is Lookup with "" for a key that has no value.
func (s Settings) Text(key string) string {
	text, _ := s.Lookup(key)
	return text
}

// Keys returns the keys that were set, in order.
func (s Settings) Keys() []string { return slices.Sorted(maps.Keys(s.values)) }

// Declaration describes a setting that we honour.
type Declaration struct {
	Name, Default, Help string
	parse               func(string) (any, error)
}

var declared = map[string]Declaration{}

// IsDeclared reports whether a key is that of a setting that we honour.
func IsDeclared(key string) bool {
	_, ok := declared[key]
	return ok
}

// Declarations returns every setting that we honour, by name.
func Declarations() []Declaration {
	return slices.SortedFunc(maps.Values(declared), func(a, b Declaration) int { return strings.Compare(a.Name, b.Name) })
}

// Key is a setting whose values have type T.
type Key[T any] struct {
	Name     string
	fallback T
}

// Get returns the key's value in s.
func (k Key[T]) Get(s Settings) T {
	if v, ok := s.values[k.Name]; ok {
		return v.parsed.(T)
	}
	return k.fallback
}

// declare adds a setting. It is called only to initialize package variables.
func declare[T any](name, fallback, help string, parse func(string) (T, error)) Key[T] {
	parsed, err := parse(fallback)
	if _, again := declared[name]; err != nil || again {
		panic(fmt.Sprintf("conf: %s is declared twice or has a bad default: %v", name, err))
	}
	declared[name] = Declaration{name, fallback, help, func(text string) (any, error) { return parse(text) }}
	return Key[T]{name, parsed}
}

func verbatim(name, fallback, help string) Key[string] {
	return declare(name, fallback, help, func(text string) (string, error) { return text, nil })
}

func boolean(name string, fallback bool, help string) Key[bool] {
	return declare(name, strconv.FormatBool(fallback), help, func(text string) (bool, error) {
		if on := strings.EqualFold(text, "true"); on || strings.EqualFold(text, "false") {
			return on, nil
		}
		return false, fmt.Errorf("it takes true or false")
	})
}

func integer(name string, fallback, least, most int, help string) Key[int] {
	return declare(name, strconv.Itoa(fallback), help, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("it takes a whole number from %d to %d", least, most)
		}
		return n, nil
	})
}

// choice declares a setting that takes one of the words, in any case. The first is the default.
func choice(name, help string, words ...string) Key[string] {
	return declare(name, words[0], help, func(text string) (string, error) {
		if i := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, text) }); i >= 0 {
			return words[i], nil
		}
		return "", fmt.Errorf("it takes one of %s", strings.Join(words, ", "))
	})
}

// size declares a number of bytes, written as in Spark: 4096, 512m, 2GB, or -1 for none.
func size(name, fallback, help string) Key[int64] {
	return declare(name, fallback, help, ParseSize)
}

// ParseSize reads a number of bytes as a setting does.
func ParseSize(text string) (int64, error) {
	digits, shift := strings.TrimSuffix(strings.ToLower(text), "b"), 0
	if digits != "" {
		if unit := strings.IndexByte("kmgtp", digits[len(digits)-1]); unit >= 0 {
			digits, shift = digits[:len(digits)-1], 10*(unit+1)
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < -1 || n > math.MaxInt64>>shift {
		return 0, fmt.Errorf("it takes a size such as 4096, 512m or 2g")
	}
	return n << shift, nil
}
