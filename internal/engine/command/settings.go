package command

import (
	"cmp"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) set(s *syntax.Set) (Result, error) {
	if s.HasValue {
		if _, isVariable := x.Catalog.Variable(s.Key); isVariable {
			return Result{}, types.Errorf("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET",
				"%s is a variable: change it with SET VAR", s.Key)
		}
		return x.setTo(s.Key, s.Value)
	}
	value := func(key string) string {
		if text, ok := x.q.Settings.Lookup(key); ok {
			return shownOption(key, x.Concealed.Shown(key, text))
		}
		return "<undefined>"
	}
	r := newReport("key", "value")
	switch {
	case s.Verbose:
		r = newReport("key", "value", "meaning", "Since version")
		for _, d := range conf.Declarations() {
			r.add(d.Name, value(d.Name), d.Help)
		}
	case s.Key != "":
		r.add(s.Key, value(s.Key))
	default:
		for _, key := range x.q.Settings.Keys() {
			r.add(key, value(key))
		}
	}
	return r.result(Rows), nil
}

// shownOption returns the value of a setting, an option or a property as SET, SHOW and DESCRIBE give it.
// As in Spark, they hide all of a value that is named url.
func shownOption(key, value string) string {
	if strings.EqualFold(key[strings.LastIndexAny(key, "._")+1:], "url") {
		return secret.Hidden
	}
	return secret.HideOption(key, value)
}

func (x *execution) setTo(key, value string) (Result, error) {
	name := strings.TrimPrefix(key, "hivevar:")
	if err := x.q.Settings.CheckChangeBySQL(name); err != nil {
		return Result{}, err
	}
	return newReport("key", "value").add(key, value).result(Echo), x.Settings.Set(name, value)
}

func (x *execution) reset(s *syntax.Reset) error {
	if s.Key == "" {
		x.Settings.ResetAll()
		return nil
	}
	err := cmp.Or(x.q.Settings.CheckChangeBySQL(s.Key), conf.CheckSpelling(s.Key))
	if err == nil {
		x.Settings.Reset(s.Key)
	}
	return err
}

func (x *execution) setTimeZone(s *syntax.SetTimeZone) (Result, error) {
	if s.Zone == nil {
		return x.setTo(conf.TimeZone.Name, calendar.MachineZone().ID())
	}
	zone, err := x.constant(s.Zone)
	if err != nil {
		return Result{}, err
	}
	if zone.Type.IsString() && !zone.IsNull(0) {
		return x.setTo(conf.TimeZone.Name, strings.Clone(zone.Str(0)))
	}
	const second, most = 1e6, 18 * 3600 * 1e6 // in microseconds
	if zone.Type.Kind() != types.KindDayTimeInterval || zone.IsNull(0) || zone.Int(0)%second != 0 || zone.Int(0) > most || zone.Int(0) < -most {
		return Result{}, types.Errorf("INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE",
			"a time zone's offset is a whole number of seconds within 18 hours of UTC")
	}
	return x.setTo(conf.TimeZone.Name, calendar.FixedZone(zone.Int(0)/second).ID())
}
