package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/internal/value/calendar"
)

// server says how to connect. The connections of equal servers can stand in for each other.
// No connection outlasts the statement that made it, so a table has nothing to close.
type server struct {
	place
	user, password string
	security       sqldb.Security

	application, searchPath, startOptions string
	zone                                  string
	setUp                                 string // a statement to start each connection with

	connectTimeout, socketTimeout, patience time.Duration
}

// place is a database, whose transactions can share a snapshot.
type place struct{ address, database string }

var sslOptions = &sqldb.SSLOptions{
	Switch: "ssl", Mode: "sslmode", Authority: "sslrootcert",
	Modes: []string{"disable", "prefer", "require", "verify-ca", "verify-full"},
}

func newServer(o *sqldb.Options, given *format.Options, settings conf.Settings) server {
	seconds := func(name string, fallback int) time.Duration {
		return time.Duration(sqldb.Number(given, name, fallback, 0, math.MaxInt32)) * time.Second
	}
	if given.Bool("ssl", false) { // As in Java's driver, even on loopback.
		given.Default("sslmode", "verify-full")
	}
	s := server{
		place: place{o.Address, o.Database}, user: o.User, password: o.Password,
		security:     sslOptions.Read(o.Host, given, settings),
		application:  given.String("ApplicationName", "gosql"),
		searchPath:   given.String("currentSchema", ""),
		startOptions: given.String("options", ""),
		zone:         zoneName(conf.TimeZone.Get(settings)),
		setUp:        o.SetUp,

		connectTimeout: seconds("connectTimeout", 10), socketTimeout: seconds("socketTimeout", 0), patience: o.Patience,
	}
	if login := seconds("loginTimeout", 0); login > 0 {
		s.connectTimeout = login
	}
	return s
}

// zoneName gives an offset in hours, since the server would take +08:00 to lie west of Greenwich.
func zoneName(zone *calendar.Zone) string {
	if named, err := calendar.LoadZone(zone.ID()); err == nil { // The machine's zone may have only an offset for a name.
		zone = named
	}
	micros, fixed := zone.FixedOffset()
	switch {
	case !fixed:
		return zone.ID()
	case micros == 0:
		return "UTC"
	}
	return strconv.FormatFloat((time.Duration(micros) * time.Microsecond).Hours(), 'f', -1, 64)
}

// neutral overrides all that the driver would take from PG variables, and so keeps it from the files in the home folder.
const neutral = "host=localhost port=5432 user=- password=- dbname=- connect_timeout=0 target_session_attrs=any " +
	"sslmode=disable sslrootcert='' sslcert='' sslkey='' sslcertmode=disable sslnegotiation=postgres " +
	"channel_binding=prefer require_auth='' min_protocol_version=3.0 max_protocol_version=3.0"

func (s server) config(ctx context.Context) (*pgconn.Config, error) {
	if s.user == "" {
		return nil, sqldb.Invalid("PostgreSQL needs the option user")
	}
	config, err := pgconn.ParseConfig(neutral)
	if err != nil { // The driver looks for the service that this names, though nothing of it is used.
		return nil, errors.New("the variable PGSERVICE names a service that cannot be read; unset it")
	}
	config.User, config.Password, config.Database = s.user, s.password, s.database
	config.RuntimeParams = map[string]string{"client_encoding": "UTF8", "application_name": s.application}
	if s.startOptions != "" {
		config.RuntimeParams["options"] = s.startOptions
	}
	// The driver's own host and port stand for the one address that is ever dialled.
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		line, err := sqldb.Dial(ctx, s.address)
		if err != nil {
			return nil, err
		}
		return line, nil
	}
	if s.security.Mode == sqldb.Preferred {
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}
	}
	config.TLSConfig, err = s.security.Config(ctx)
	return config, err
}

// open logs in, within the connectTimeout.
func (s server) open(ctx context.Context) (*connection, error) {
	config, err := s.config(ctx)
	if err != nil {
		return nil, err
	}
	if s.connectTimeout > 0 {
		var cancel context.CancelFunc
		late := fmt.Errorf("the server did not answer within the connectTimeout of %v", s.connectTimeout)
		ctx, cancel = context.WithTimeoutCause(ctx, s.connectTimeout, late)
		defer cancel()
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), s.refusal(err))
	}
	return newConnection(conn), nil
}

// refusal picks the cause from the driver's report of all its attempts.
func (s server) refusal(err error) error {
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return answer
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return sslOptions.Untrusted(untrusted)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure
	}
	// The driver has no error of its own type for this.
	if s.security.Mode > sqldb.Preferred && strings.Contains(err.Error(), "server refused TLS") {
		return sslOptions.Unencrypted()
	}
	for {
		if attempts, ok := errors.AsType[joined](err); ok {
			err = attempts.Unwrap()[len(attempts.Unwrap())-1]
		}
		if errors.Unwrap(err) == nil {
			return err
		}
		err = errors.Unwrap(err)
	}
}

// joined is what [errors.Join] returns.
type joined interface {
	error
	Unwrap() []error
}

// connect returns a session that has been set up, and that fails if it stalls.
func (s server) connect(ctx context.Context) (*connection, error) {
	c, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	pid := c.conn.PID()
	c.line.Watch(s.patience, s.socketTimeout, func(ctx context.Context) bool { return s.isStalled(ctx, pid) })
	steps := []string{set("TimeZone", s.zone)}
	if s.searchPath != "" {
		steps = append(steps, set("search_path", s.searchPath))
	}
	if s.setUp != "" { // It comes last in its message, as it may end in a comment.
		err = c.run(ctx, append(steps, s.setUp)...)
		steps = nil
	}
	if err == nil {
		err = c.run(ctx, append(steps, sessionSettings()...)...)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func set(name, value string) string {
	return "SELECT pg_catalog.set_config('" + name + "', " + literal(value) + ", false)"
}

// sessionSettings are those that our statements rely on, whatever the server's defaults and the set-up statement say.
// The engine may pause a scan, or leave a connection idle, for as long as another step takes.
func sessionSettings() (steps []string) {
	for name, value := range pgcopy.Parameters() {
		steps = append(steps, set(name, value))
	}
	return append(steps, set("client_min_messages", "error"), "SELECT pg_catalog.set_config(name, '0', false)"+
		" FROM pg_catalog.unnest(ARRAY['idle_in_transaction_session_timeout', 'idle_session_timeout']) AS name"+
		" WHERE pg_catalog.current_setting(name, true) IS NOT NULL")
}

// isStalled reports whether the server cannot be reached, or has a session wait for its client.
// Behind a pooler, the session is not listed.
func (s server) isStalled(ctx context.Context, pid uint32) bool {
	c, err := s.open(ctx)
	if err != nil {
		return !isFromServer(err)
	}
	defer c.close()
	waiting, err := c.rows(ctx, "SELECT 1 FROM pg_catalog.pg_stat_activity"+
		" WHERE pid = $1 AND usename = session_user AND wait_event_type = 'Client'", strconv.Itoa(int(int32(pid))))
	return len(waiting) > 0 || err != nil && !isFromServer(err)
}
