// Package databasesuite holds the tests that every kind of database must pass, on its real server.
// It is not offered to users and may change.
package databasesuite

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

// Database is a new, empty database on a test server. Its tables have transactions.
type Database struct {
	Scheme, Address, Name string
	User, Password        string
	// Ask runs one statement as another program would, and returns its rows with colons between the cells.
	// It is safe for many goroutines.
	Ask func(statement string) ([]string, error)
	// NewUser makes a user who may read the tables that exist, and returns the name.
	NewUser func(password string) string
	Quote   func(name string) string

	// These are in the server's SQL.
	Tables        string // a query for the names of the tables
	OtherSessions string // a query that counts the engine's connections
	Sleep         string // a call that takes %v seconds
	InstantType   string // of timestamps with a zone
	WallClockType string // of those without

	Certificate                    string // the file of the server's own, for 127.0.0.1 alone
	AuthorityOption                string
	Unencrypted, Unchecked, ByRoot string // values of sslmode
	OneSecond                      string // as connectTimeout takes it
}

// fixture is a database, and a session that reaches it through a proxy.
type fixture struct {
	Database
	*enginetest.Session
	t     *testing.T
	proxy *networktest.Proxy
	via   string // the proxy's address
}

// Run runs the suite. create skips the test if there is no server.
func Run(t *testing.T, create func(*testing.T) Database) {
	for name, test := range map[string]func(*fixture){
		"odd names":                 oddNames,
		"empty tables":              emptyTables,
		"ranges":                    rangesHoldEveryRowOnce,
		"one state":                 oneStateWhileOthersCommit,
		"readers and overwrites":    readersAndOverwritesRunTogether,
		"overwrite while reading":   overwriteWhileTheRowsAreTaken,
		"caches":                    cachesFollowWrites,
		"save modes":                saveModes,
		"upserts":                   upserts,
		"no rows":                   writesOfNoRows,
		"several inserts":           severalInsertsActInTurn,
		"writes that read":          writesMayReadTheirOwnTable,
		"racing to create":          racingWritesMakeOneTable,
		"failed writes":             failedWritesKeepTheOldRows,
		"writers killed":            writersKilledAtEachStep,
		"readers cut":               readersCutAtEachStep,
		"stalls":                    stallsEndTheStatement,
		"long queries":              longQueriesAreNotCutShort,
		"slow lines":                slowLinesLoseNothing,
		"unreachable":               failuresToConnectAreClear,
		"passwords":                 passwordsAreNeverShown,
		"certificates":              certificatesAreChecked,
		"allowed URLs":              onlyAllowedURLsAreReached,
		"certificates under a root": certificatesStayUnderTheRoot,
	} {
		t.Run(name, func(t *testing.T) {
			f := &fixture{Database: create(t), Session: enginetest.Start(t), t: t, proxy: networktest.New(t)}
			f.via = f.proxy.Forward(t, f.Address)
			test(f)
			f.awaitNoSessions()
		})
	}
}

// restart replaces the session by one with some settings.
func (f *fixture) restart(settings ...string) { f.Session = enginetest.Start(f.t, settings...) }

// ask returns the rows that the server itself gives for the last of some statements, with commas between.
func (f *fixture) ask(statements ...string) (answer string) {
	f.t.Helper()
	for _, statement := range statements {
		rows, err := f.Ask(statement)
		require.NoError(f.t, err, "%.200s", statement)
		answer = strings.Join(rows, ",")
	}
	return answer
}

// awaitNoSessions checks that the engine has closed its connections, and waits for the server to notice.
func (f *fixture) awaitNoSessions() {
	f.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); f.ask(f.OtherSessions) != "0"; time.Sleep(2 * time.Millisecond) {
		require.True(f.t, time.Now().Before(deadline), "a connection is left open")
	}
}

// fill makes the table t with some columns, and inserts the rows that row gives for 1 to n.
func (f *fixture) fill(columns string, n int, row func(i int) string) {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = "(" + row(i+1) + ")"
	}
	f.ask("CREATE TABLE t ("+columns+")", "INSERT INTO t VALUES "+strings.Join(rows, ","))
}

// fillUniform makes the table t, whose 1000 rows have one value of v after each commit.
func (f *fixture) fillUniform() {
	f.fill("id INT PRIMARY KEY, v INT", 1000, func(i int) string { return fmt.Sprint(i, ", 0") })
}

func (f *fixture) url(address string) string {
	return "jdbc:" + f.Scheme + "://" + address + "/" + f.Name
}

// options returns those for the table t through the proxy, with more as keys and values. An empty value removes one.
func (f *fixture) options(more ...string) map[string]string {
	options := map[string]string{
		"url": f.url(f.via), "user": f.User, "password": f.Password, "dbtable": "t", "sslmode": f.Unencrypted,
	}
	for pair := range slices.Chunk(more, 2) {
		options[pair[0]] = pair[1]
	}
	maps.DeleteFunc(options, func(_, value string) bool { return value == "" })
	return options
}

// createView returns the statement that makes a view with some options.
func (f *fixture) createView(name string, more ...string) string {
	var pairs []string
	for key, value := range f.options(more...) {
		pairs = append(pairs, key+" '"+strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(value)+"'")
	}
	return "CREATE OR REPLACE TEMP VIEW " + name + " USING jdbc OPTIONS (" + strings.Join(pairs, ", ") + ")"
}

func (f *fixture) view(name string, more ...string) {
	f.t.Helper()
	f.Do(f.createView(name, more...))
}

// inRanges are the options that read a table in four ranges of its column id.
var inRanges = []string{"partitionColumn", "id", "lowerBound", "1", "upperBound", "1000", "numPartitions", "4"}

// save writes a query's rows with some options.
func (f *fixture) save(query string, mode table.SaveMode, more ...string) error {
	frame, err := f.SQL(f.t.Context(), query, engine.Args{})
	if err != nil {
		return err
	}
	return frame.Save(f.t.Context(), table.Target{Format: "jdbc", Mode: mode, Options: f.options(more...)})
}
