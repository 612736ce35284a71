package mysql

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// server says how to connect. No connection outlasts the statement that made it, so a table has nothing to close.
type server struct {
	config   *mysql.Config
	security sqldb.Security
	setUp    string        // a statement to start each connection with
	patience time.Duration // with a server that is silent and is not at work
}

// login identifies the servers whose connections can stand in for each other.
type login struct {
	address, user, password string
	security                sqldb.Security
	setUp, database         string
}

func (s server) login() login {
	l := login{address: s.config.Addr, user: s.config.User, password: s.config.Passwd, security: s.security}
	if s.setUp != "" { // It may depend on the database, or change it.
		l.setUp, l.database = s.setUp, s.config.DBName
	}
	return l
}

// sessionSettings are those that our statements rely on, whatever the server's defaults and its init_connect say.
//
// The engine may pause a scan, or leave a transaction idle, for as long as another step takes. So the timeouts are
// the longest that a server takes on any system. Only MariaDB runs what is inside the comment.
const sessionSettings = "time_zone = '+00:00', character_set_client = utf8mb4, character_set_results = utf8mb4, " +
	"collation_connection = IF(@@character_set_connection = 'utf8mb4', @@collation_connection, 'utf8mb4_general_ci'), " +
	"autocommit = 1, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, " +
	"wait_timeout = 2147483, net_write_timeout = 2147483" +
	"/*M!100300 , idle_transaction_timeout = 0, idle_write_transaction_timeout = 0, " +
	"idle_readonly_transaction_timeout = 0, " +
	"sql_mode = REPLACE(@@sql_mode, 'EMPTY_STRING_IS_NULL', 'STRICT_ALL_TABLES') */"

// ownZone is the variable that holds the time zone in which the set-up statement left a session.
// The connection goes back to UTC, in which a TIMESTAMP has one meaning.
const ownZone = "@gosql_zone"

// connect returns a session that has been set up, and that fails if it stalls.
func (s server) connect(ctx context.Context) (connection, error) {
	c, err := s.open(ctx)
	if err != nil {
		return connection{}, err
	}
	c.line.Watch(s.patience, 0, func(ctx context.Context) bool { return s.isStalled(ctx, c.session) })
	if s.setUp != "" {
		err = c.run(ctx, s.setUp, "SET "+ownZone+" = @@time_zone, "+sessionSettings)
	}
	if err != nil {
		c.close()
	}
	return c, err
}

func (s server) open(ctx context.Context) (c connection, err error) {
	config := s.config.Clone()
	if config.TLS, err = s.security.Config(ctx); err != nil {
		return connection{}, err
	}
	config.AllowFallbackToPlaintext = s.security.Mode == sqldb.Preferred
	config.DialFunc = func(ctx context.Context, _, address string) (_ net.Conn, err error) {
		if c.line, err = sqldb.Dial(ctx, address); err != nil {
			return nil, err
		}
		return c.line, nil
	}
	if err := config.Apply(mysql.TinyInt1IsBool(true)); err != nil {
		return connection{}, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return connection{}, err
	}
	c.pool = sql.OpenDB(connector)
	if err = s.logIn(ctx, &c); err != nil {
		c.close()
	}
	return c, err
}

// thisServer starts the name of a session, since one address may lead to several servers.
const thisServer = "@@hostname, @@port"

// isStalled reports whether the server cannot be reached, or has a session wait for its client.
func (s server) isStalled(ctx context.Context, session string) bool {
	c, err := s.open(ctx)
	if err != nil {
		return !isFromServer(err)
	}
	defer c.close()
	waiting, err := c.records(ctx, "SELECT 1 FROM information_schema.PROCESSLIST WHERE CONCAT_WS(':', "+thisServer+", ID) = ?"+
		" AND (COMMAND = 'Sleep' OR STATE IN ('Sending to client', 'Writing to net'))", session)
	return len(waiting) > 0 || err != nil && !isFromServer(err)
}

// logIn opens a session within connectTimeout, which the driver would apply only to the dialling.
func (s server) logIn(ctx context.Context, c *connection) (err error) {
	if s.config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.config.Timeout)
		defer cancel()
	}
	c.Conn, err = c.pool.Conn(ctx)
	if err == nil {
		err = c.run(ctx, "SET "+sessionSettings)
	}
	if err == nil {
		err = c.QueryRowContext(ctx, "SELECT CONCAT_WS(':', "+thisServer+", CONNECTION_ID())").Scan(&c.session)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the server did not answer within the connectTimeout of %d ms", s.config.Timeout.Milliseconds())
	}
	return err
}

func (s *options) Explain(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return sslOptions.Untrusted(untrusted)
	}
	switch {
	case errors.Is(err, mysql.ErrNoTLS):
		return sslOptions.Unencrypted()
	case errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone):
		return errors.New("the connection was lost, or has stalled")
	}
	return err
}
