package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/types"
)

// server says how to connect. No connection outlasts the statement that made it, so a table has nothing to close.
type server struct {
	config   *mysql.Config
	security security
	setUp    string // a statement to start each connection with
}

func (s server) String() string { return s.config.Addr + "/" + s.config.DBName }

// login identifies the servers whose connections can stand in for each other.
type login struct {
	address, user, password string
	security                security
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

func (s server) connect(ctx context.Context) (connection, error) {
	config := s.config.Clone()
	if err := errors.Join(config.Apply(mysql.TinyInt1IsBool(true)), s.security.apply(ctx, config)); err != nil {
		return connection{}, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return connection{}, err
	}
	c := connection{pool: sql.OpenDB(connector)}
	c.Conn, err = s.logIn(ctx, c.pool)
	if err == nil && s.setUp != "" {
		err = c.run(ctx, s.setUp, "SET "+ownZone+" = @@time_zone, "+sessionSettings)
	}
	if err != nil {
		c.close()
	}
	return c, err
}

// logIn opens a session within connectTimeout, which the driver would apply only to the dialling.
func (s server) logIn(ctx context.Context, pool *sql.DB) (*sql.Conn, error) {
	if s.config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.config.Timeout)
		defer cancel()
	}
	session, err := pool.Conn(ctx)
	if err == nil {
		_, err = session.ExecContext(ctx, "SET "+sessionSettings)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("the server did not answer within the connectTimeout of %d ms", s.config.Timeout.Milliseconds())
	}
	return session, err
}

// failed says what could not be done where. An error that has a class keeps it.
func (s server) failed(ctx context.Context, doing string, err error) error {
	if _, classed := errors.AsType[*types.Error](err); err == nil || classed {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) {
		err = errors.New("the connection was lost")
	}
	return types.Errorf("FAILED_JDBC.UNCLASSIFIED", "cannot %s on MySQL at %s: %w%s", doing, s, err, tlsAdvice(err))
}
