package postgres_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	_ "github.com/gosql-engine/gosql/connectors/postgres"
	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/databasesuite"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

// database is a new database on the test server, and a session to use it from.
type database struct {
	*enginetest.Session
	t       *testing.T
	config  *pgconn.Config
	address string
	proxy   *networktest.Proxy
	via     string // the proxy's address
	own     *client
}

// client is a connection of another program's. It is safe for many goroutines.
type client struct {
	t    *testing.T
	mu   sync.Mutex
	conn *pgconn.PgConn
}

func connect(t *testing.T, config *pgconn.Config) *client {
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close(context.Background())) })
	return &client{t: t, conn: conn}
}

// rows returns those of the last of some statements, with colons between the cells.
func (c *client) rows(statements string) (rows []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	results, err := c.conn.Exec(context.Background(), statements).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, string(bytes.Join(row, []byte(":"))))
	}
	return rows, nil
}

// ask is rows with commas between.
func (c *client) ask(statements string) string {
	c.t.Helper()
	rows, err := c.rows(statements)
	require.NoError(c.t, err, statements)
	return strings.Join(rows, ",")
}

func start(t *testing.T, settings ...string) *database { return startWith(t, "", settings...) }

// startWith makes the database with some options of CREATE DATABASE.
func startWith(t *testing.T, options string, settings ...string) *database {
	url := os.Getenv("GOSQL_TEST_POSTGRES")
	if url == "" {
		t.Skip("set GOSQL_TEST_POSTGRES to a server's URL, or run .ci/postgres")
	}
	config, err := pgconn.ParseConfig(url)
	require.NoError(t, err)
	config.RuntimeParams = map[string]string{"application_name": "test", "TimeZone": "UTC", "client_encoding": "UTF8"}
	admin := connect(t, config.Copy())
	config.Database = "gosql_" + strings.ToLower(rand.Text()[:10])
	admin.ask("CREATE DATABASE " + config.Database + " " + options)
	t.Cleanup(func() {
		admin.ask("DROP DATABASE " + config.Database + " (FORCE)")
		admin.ask("DROP ROLE IF EXISTS " + config.Database)
	})
	d := &database{Session: enginetest.Start(t, settings...), t: t, config: config, own: connect(t, config)}
	d.address = net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	d.proxy = networktest.New(t)
	d.via = d.proxy.Forward(t, d.address)
	t.Cleanup(func() { d.await("SELECT (" + engineSessions + ") = 0") })
	return d
}

const engineSessions = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'gosql'"

func (d *database) ask(statements string) string {
	d.t.Helper()
	return d.own.ask(statements)
}

// await waits until the server finds a condition true.
func (d *database) await(query string) {
	d.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); d.ask(query) != "t"; time.Sleep(5 * time.Millisecond) {
		require.True(d.t, time.Now().Before(deadline), query)
	}
}

// user makes a user with some rights to the tables that exist, and returns the options to log in with.
func (d *database) user(rights, password string) []string {
	d.ask(fmt.Sprintf("CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s'; GRANT %[3]s ON ALL TABLES IN SCHEMA public TO %[1]s",
		d.config.Database, password, rights))
	return []string{"user", d.config.Database, "password", password}
}

// options returns those for the table t through the proxy, with more as keys and values. An empty value removes one.
func (d *database) options(more ...string) map[string]string {
	options := map[string]string{
		"url": "jdbc:postgresql://" + d.via + "/" + d.config.Database, "user": d.config.User, "password": d.config.Password,
		"dbtable": "t", "sslmode": "disable",
	}
	for pair := range slices.Chunk(more, 2) {
		options[pair[0]] = pair[1]
	}
	if options["query"] != "" {
		delete(options, "dbtable")
	}
	maps.DeleteFunc(options, func(_, value string) bool { return value == "" })
	return options
}

func (d *database) createView(name string, more ...string) string {
	var pairs []string
	for key, value := range d.options(more...) {
		pairs = append(pairs, key+" '"+strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(value)+"'")
	}
	return "CREATE OR REPLACE TEMP VIEW " + name + " USING jdbc OPTIONS (" + strings.Join(pairs, ", ") + ")"
}

func (d *database) view(name string, more ...string) {
	d.t.Helper()
	d.Do(d.createView(name, more...))
}

func (d *database) save(query string, mode table.SaveMode, more ...string) error {
	frame, err := d.SQL(d.t.Context(), query, engine.Args{})
	require.NoError(d.t, err)
	return frame.Save(d.t.Context(), table.Target{Format: "jdbc", Mode: mode, Options: d.options(more...)})
}

// before has the proxy call f before it passes each chunk that has some text to the server.
func (d *database) before(text string, f func()) {
	d.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
		if c.ToServer && bytes.Contains(c.Data, []byte(text)) {
			f()
		}
		return networktest.Pass
	})
}

func TestSuite(t *testing.T) {
	databasesuite.Run(t, func(t *testing.T) databasesuite.Database {
		d := start(t)
		return databasesuite.Database{
			Scheme: "postgresql", Address: d.address, Name: d.config.Database, User: d.config.User, Password: d.config.Password,
			Ask:     d.own.rows,
			NewUser: func(password string) string { return d.user("SELECT", password)[1] },
			Quote:   pgcopy.Quote,

			Tables:        "SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')",
			OtherSessions: engineSessions,
			Sleep:         "pg_sleep(%v)", InstantType: "timestamptz", WallClockType: "timestamp",

			Certificate: os.Getenv("GOSQL_TEST_POSTGRES_CERT"), AuthorityOption: "sslrootcert",
			Unencrypted: "disable", Unchecked: "require", ByRoot: "verify-ca", OneSecond: "1",
		}
	})
}
