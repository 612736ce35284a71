package session

import (
	"cmp"
	"log/slog"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/types"
)

// Options describes a Session to be made. It is an immutable value: each method returns a new one.
type Options struct {
	settings conf.Settings
	logger   *slog.Logger
	err      error
}

// Builder returns the options that have every default.
func Builder() Options { return Options{} }

const masterKey = "spark.master"

// AppName names the Session. It is the setting spark.app.name.
func (o Options) AppName(name string) Options { return o.Config("spark.app.name", name) }

// Master says where queries run: "local" on one worker, "local[N]" on N, and
// "local[*]", the default, on as many as Go may use cores. "local[N,F]"
// tries each task of an RDD up to F times. With package cluster
// imported, "sc://host:port" runs them on Apache Spark. It is the setting spark.master.
func (o Options) Master(url string) Options { return o.Config(masterKey, url) }

// Config sets a setting. A misspelled key or a bad value is reported by Create or GetOrCreate.
func (o Options) Config(key, value string) Options {
	var err error
	o.settings, err = o.settings.With(key, value)
	o.err = cmp.Or(o.err, err)
	return o
}

// Logger says where warnings go. The default is slog's.
func (o Options) Logger(logger *slog.Logger) Options {
	o.logger = logger
	return o
}

// Create returns a Session that shares nothing with any other.
func (o Options) Create() (*Session, error) {
	if o.err != nil {
		return nil, o.err
	}
	e, err := engine.New(engine.Options{Settings: o.settings, Logger: o.logger})
	return (*Session)(e), err
}

var shared struct {
	sync.Mutex
	session *Session
}

// GetOrCreate returns the Session that the process shares, making it if there
// is none or it has been stopped. An existing one takes these options' settings,
// except that asking for another master, warehouse or gosql.* setting is an error.
func (o Options) GetOrCreate() (_ *Session, err error) {
	shared.Lock()
	defer shared.Unlock()
	if o.err != nil {
		return nil, o.err
	}
	if shared.session == nil || shared.session.engine().Stopped() {
		shared.session, err = o.Create()
		return shared.session, err
	}
	live := shared.session.engine().Settings()
	var changes []string
	for _, key := range o.settings.Keys() {
		want, _ := o.settings.Lookup(key)
		have, _ := live.Current().Lookup(key)
		if key == masterKey {
			have = cmp.Or(have, "local[*]")
		}
		switch {
		case want == have:
		case key == masterKey || key == "spark.sql.warehouse.dir" || strings.HasPrefix(key, "gosql."):
			return nil, types.Errorf("CANNOT_MODIFY_STATIC_CONFIG",
				"the shared Session has %s=%q, not %q; Create makes one of its own", key,
				secret.HideValue(have), secret.HideValue(want))
		default:
			changes = append(changes, key)
		}
	}
	for _, key := range changes {
		want, _ := o.settings.Lookup(key)
		if err := live.Set(key, want); err != nil {
			return nil, err
		}
	}
	return shared.session, nil
}
