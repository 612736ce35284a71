package mysql_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// server is a new database on the test server, and a session to use it from.
type server struct {
	*enginetest.Session
	t      *testing.T
	config *mysql.Config
	db     *sql.DB
}

func start(t *testing.T, settings ...string) *server {
	dsn := os.Getenv("GOSQL_TEST_MYSQL")
	if dsn == "" {
		t.Skip("set GOSQL_TEST_MYSQL to a server's DSN, or run .ci/mysql")
	}
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	config.MultiStatements, config.Params = true, map[string]string{"time_zone": "'+00:00'", "sql_mode": "''"}
	s := &server{Session: enginetest.Start(t, settings...), t: t, config: config}
	s.db, err = sql.Open("mysql", config.FormatDSN())
	require.NoError(t, err)
	s.db.SetMaxOpenConns(1)
	config.DBName = "gosql_" + strings.ToLower(rand.Text()[:10])
	s.exec("CREATE DATABASE " + config.DBName + " CHARACTER SET utf8mb4; USE " + config.DBName)
	t.Cleanup(func() {
		s.wantNothingLeft()
		s.exec("DROP DATABASE " + config.DBName)
		require.NoError(t, s.db.Close())
	})
	return s
}

// wantNothingLeft checks that the engine has closed its connections, and dropped its own tables.
func (s *server) wantNothingLeft() {
	s.t.Helper()
	s.await("SELECT count(*) = 0 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID()")
	require.NotContains(s.t, s.tables(), "_gosql_")
}

// await waits until the server finds a condition true.
func (s *server) await(query string) {
	s.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); s.ask(query) != "1"; time.Sleep(5 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), query)
	}
}

// another returns a further connection to the database.
func (s *server) another() *sql.DB {
	db, err := sql.Open("mysql", s.config.FormatDSN())
	require.NoError(s.t, err)
	db.SetMaxOpenConns(1)
	s.t.Cleanup(func() { require.NoError(s.t, db.Close()) })
	return db
}

// reader makes a user who may only read, and returns the options to log in with.
func (s *server) reader() string { return s.user("SELECT") }

// user makes a user with some rights in this database alone, and returns the options to log in with.
func (s *server) user(rights string) string {
	user := s.config.DBName
	s.exec(fmt.Sprintf("DROP USER IF EXISTS %[1]s@localhost; CREATE USER %[1]s@localhost;"+
		"GRANT %[2]s ON %[1]s.* TO %[1]s@localhost", user, rights))
	s.t.Cleanup(func() { s.exec("DROP USER IF EXISTS " + user + "@localhost") })
	return "user '" + user + "', password ''"
}

func (s *server) isMariaDB() bool { return strings.Contains(s.ask("SELECT VERSION()"), "MariaDB") }

// setGlobal changes a variable of the server until the test ends.
func (s *server) setGlobal(name, value string) {
	s.exec(fmt.Sprintf("SET @%[1]s = @@GLOBAL.%[1]s; SET GLOBAL %[1]s = %[2]s", name, value))
	s.t.Cleanup(func() { s.exec(fmt.Sprintf("SET GLOBAL %[1]s = @%[1]s", name)) })
}

// seq returns a table whose column seq counts from first to last.
func seq(first, last int) string {
	const digits = "(SELECT 0 d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5" +
		" UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	sum, from := fmt.Sprint(first), []string{}
	for unit := 1; unit <= last-first; unit *= 10 {
		sum += fmt.Sprintf(" + %[1]d * d%[1]d.d", unit)
		from = append(from, fmt.Sprintf("%s d%d", digits, unit))
	}
	return fmt.Sprintf("(SELECT %s AS seq FROM %s ORDER BY 1 LIMIT %d) numbers", sum, strings.Join(from, ", "), last-first+1)
}

func (s *server) exec(statements string) {
	s.t.Helper()
	_, err := s.db.Exec(statements)
	require.NoError(s.t, err, statements)
}

// ask returns the one value that the server itself gives for a query.
func (s *server) ask(query string) string {
	s.t.Helper()
	var value sql.NullString
	require.NoError(s.t, s.db.QueryRow(query).Scan(&value), query)
	return value.String
}

func (s *server) tables() string {
	return s.ask("SELECT GROUP_CONCAT(TABLE_NAME ORDER BY 1) FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()")
}

// using returns the clauses that name the database at an address, with more options.
func (s *server) using(address, options string) string {
	if !strings.Contains(options, "user '") {
		options += fmt.Sprintf(", user '%s', password '%s'", s.config.User, s.config.Passwd)
	}
	return fmt.Sprintf("USING jdbc OPTIONS (url 'jdbc:mysql://%s/%s', %s)", address, s.config.DBName, options)
}

// viewAt is view through a proxy.
func (s *server) viewAt(p *proxy, name, options string) {
	s.t.Helper()
	s.Do("CREATE OR REPLACE TEMP VIEW " + name + " " + s.using(p.address, options+", sslMode 'DISABLED'"))
}

func (s *server) view(name, options string) {
	s.t.Helper()
	s.Do("CREATE OR REPLACE TEMP VIEW " + name + " " + s.using(s.config.Addr, options))
}

// proxy stands between the engine and the server, and shows a test what passes.
type proxy struct {
	address string
	fetched atomic.Int64 // from the server

	mu   sync.Mutex
	sent []string
	hook func(packet string) (pass bool)
}

// before has f see each packet on its way to the server. If f returns false, the connection is cut instead.
func (p *proxy) before(f func(packet string) (pass bool)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hook, p.sent = f, nil
}

// count returns how many packets have held some text since the last call of before.
func (p *proxy) count(text string) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, packet := range p.sent {
		if strings.Contains(packet, text) {
			n++
		}
	}
	return n
}

// requests is the way from the engine to the server.
type requests struct{ *proxy }

func (r requests) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sent = append(r.sent, string(data))
	if r.hook != nil && !r.hook(string(data)) {
		return 0, io.ErrClosedPipe
	}
	return len(data), nil
}

func (s *server) proxy() *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	p := &proxy{address: listener.Addr().String()}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			database, err := net.Dial("tcp", s.config.Addr)
			if err != nil {
				_ = client.Close()
				continue
			}
			relay := func(to io.Writer, from io.Reader) {
				_, _ = io.Copy(to, from)
				_, _ = client.Close(), database.Close()
			}
			running.Go(func() { relay(io.MultiWriter(requests{p}, database), client) })
			running.Go(func() { relay(io.MultiWriter(p, client), database) })
		}
	})
	s.t.Cleanup(func() {
		require.NoError(s.t, listener.Close())
		running.Wait() // which also shows that the engine leaves no connection open
	})
	return p
}

func (p *proxy) Write(data []byte) (int, error) {
	p.fetched.Add(int64(len(data)))
	return len(data), nil
}
