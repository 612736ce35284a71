package ui_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/session"
)

// leak matches the secrets of these tests, and what the optimizer may make of them.
var leak = regexp.MustCompile(`(?i)hunter2|2retnuh|8675309\d|A\\+b`)

const aesKey = "hunter2-hunter2-"

// watched is a session with the view users, and everything that it has shown of itself.
type watched struct {
	*session.Session
	t     *testing.T
	shown strings.Builder
}

func watch(t *testing.T) *watched {
	w := &watched{Session: start(t, "0"), t: t}
	run(t, w.Session, "CREATE TEMP VIEW users AS SELECT id, 'n' || id AS name, string(id) AS password FROM range(9)")
	w.Listen(func(e event.Event) {
		fmt.Fprintln(&w.shown, e.Job.SQL, e.Job.Error)
		if e.Stage != nil {
			writeDetails(&w.shown, e.Stage.Plan)
		}
	})
	return w
}

func writeDetails(to *strings.Builder, op event.Operator) {
	fmt.Fprintln(to, op.Name, op.Detail)
	for _, input := range op.Inputs {
		writeDetails(to, input)
	}
}

// collect runs a statement, and returns its rows or its error as text.
func (w *watched) collect(text string, args ...any) (string, error) {
	df, _ := w.SQL(w.t.Context(), text, args...) // The DataFrame carries the error.
	rows, err := df.Collect(w.t.Context())
	return fmt.Sprint(rows), err
}

func (w *watched) do(text string, args ...any) string {
	rows, err := w.collect(text, args...)
	require.NoError(w.t, err)
	return rows
}

// all returns the text of the events and of the UI's routes.
func (w *watched) all() string {
	var jobs []event.Job
	require.NoError(w.t, json.Unmarshal([]byte(get(w.t, w.Session, "jobs")), &jobs))
	require.NotEmpty(w.t, jobs)
	for _, job := range jobs {
		fmt.Fprintln(&w.shown, job.SQL, job.Error)
	}
	return w.shown.String() + get(w.t, w.Session, "settings") + get(w.t, w.Session, "caches")
}

func TestOptionsAreHiddenHoweverTheyAreWritten(t *testing.T) {
	w := watch(t)
	for i, option := range []string{
		"password 86753091", `password r'A\b'`, "password'hunter2'", "password /* c */ 'hunter2'",
		"url 'jdbc:mysql://u:my hunter2@h/d'", "url 'jdbc:mysql://h/d?password=my hunter2'",
	} {
		w.do(fmt.Sprintf("CREATE TABLE t%d TBLPROPERTIES (%s, period 'hourly') AS SELECT 1 AS n", i, option))
		shown := w.do(fmt.Sprint("SHOW CREATE TABLE t", i))
		assert.NotRegexp(t, leak, shown)
		assert.Contains(t, shown, "hourly")
	}
	assert.NotRegexp(t, leak, w.all())
	assert.Contains(t, w.all(), "(password *********(redacted), period 'hourly')")
}

func TestASettingThatWasUsedAsASecretIsHidden(t *testing.T) {
	w := watch(t)
	w.do("SET p=hunter2")
	w.do("SET report.period=hourly")
	w.do("SET my.password=86753091")
	w.do("CREATE TABLE t TBLPROPERTIES (password '${p}', period '${report.period}') AS SELECT 1 AS n")
	w.do("SELECT * FROM users WHERE name = reverse('${p}') OR id = ${my.password}")
	w.do("SET kind=password")
	w.do("CREATE TABLE u TBLPROPERTIES (a '${report.period}', ${kind} 'hunter2${p}-2retnuh') AS SELECT 1 AS n")
	assert.Contains(t, w.all(), "(a '${report.period}', ${kind} *********(redacted)${p}*********(redacted))")
	assert.Contains(t, w.all(), "(password '${p}', period")
	w.do("SET quoted=it's 86753092")
	_, err := w.collect("CREATE TABLE v TBLPROPERTIES (password '${quoted}') AS SELECT 1 AS n")
	require.ErrorContains(t, err, "PARSE_SYNTAX_ERROR")
	assert.NotRegexp(t, leak, err.Error())
	w.do("SET my.token.enabled=true")
	w.do("SELECT ${my.token.enabled}")
	assert.Equal(t, "[[spark.sql.ansi.enabled,true]]", w.do("SET spark.sql.ansi.enabled"))
	_, err = w.collect("SELECT ${my.password}, nope")
	require.ErrorContains(t, err, "UNRESOLVED_COLUMN")
	assert.NotRegexp(t, leak, w.all()+err.Error()+w.do("SET"))
	assert.Contains(t, get(t, w.Session, "settings"), `"key":"report.period","value":"hourly"`)
	value, _ := w.Conf().Get("p")
	assert.Equal(t, "hunter2", value)
}

func TestBoundArgumentsAreHidden(t *testing.T) {
	w := watch(t)
	w.do("SELECT ?, name FROM users WHERE name IN (upper(?), 'open') OR id > ? + 1", "hunter2", "hunter2", 86753091)
	w.do("SELECT * FROM users WHERE array_contains(:names, name) LIMIT :n", sql.Named("names", []string{"hunter2"}), sql.Named("n", 86753091))
	w.do("CREATE TEMP VIEW some AS SELECT * FROM users WHERE name <> reverse(?)", "hunter2")
	w.do("TABLE some")
	right, err := w.SQL(t.Context(), "SELECT id FROM users WHERE name <> ?", "hunter2")
	require.NoError(t, err)
	_, err = w.Range(3).CrossJoin(right).Collect(t.Context())
	require.NoError(t, err)
	_, err = w.collect("SELECT int(? || id) FROM users", "hunter2")
	require.ErrorContains(t, err, "hunter2", "the caller knows its own argument")
	assert.NotRegexp(t, leak, w.all())
	assert.Contains(t, w.all(), `"open"`)
	assert.Contains(t, w.do("EXPLAIN SELECT * FROM users WHERE name = ?", "hunter2"), "hunter2")
}

func TestPlansHideSecretsFromAnywhere(t *testing.T) {
	w := watch(t)
	w.do("CREATE TEMP VIEW sealed AS SELECT aes_encrypt(name, '" + aesKey + "') FROM users")
	w.do("CREATE TEMP FUNCTION seal(s STRING) RETURN aes_encrypt(s, reverse('" + aesKey + "'))")
	w.do("DECLARE k = '" + aesKey + "'")
	for _, query := range []string{
		"TABLE sealed", "SELECT seal(name) FROM users", "SELECT aes_encrypt(name, k) FROM users",
		"SELECT name FROM users WHERE password = 'hunter2'", "SELECT name FROM users WHERE password LIKE 'hunter2%'",
		"SELECT (SELECT max(id) FROM users WHERE password = 86753091)",
	} {
		w.do(query)
		for _, mode := range []string{"", "EXTENDED ", "ANALYZE "} {
			assert.NotRegexp(t, leak, w.do("EXPLAIN "+mode+query))
		}
	}
	for _, df := range []dataframe.DataFrame{
		w.Table("users").Filter(f.Col("password").Eq("hunter2")),
		w.Table("users").Select(f.AESEncrypt("name", f.Lit(aesKey))).Cache(),
	} {
		_, err := df.Collect(t.Context())
		require.NoError(t, err)
		assert.NotRegexp(t, leak, w.all())
		runtime.KeepAlive(df) // The UI lists a cache for as long as its DataFrame lives.
	}
}

func TestErrorsHideSecrets(t *testing.T) {
	w := watch(t)
	long := strings.Repeat("0", 70) + "hunter2"
	w.do("CREATE TEMP VIEW broken AS SELECT aes_encrypt(name, '" + aesKey + "') AS s, 1 / (id - 3) AS n FROM users")
	for _, query := range []string{
		"SELECT aes_encrypt(name, '" + long + "'), 1 / (id - 3) FROM users", "SELECT aes_encrypt(name,\n'hunter2'), nope FROM users",
		"SELECT aes_encrypt(array(1), 'hunter2')", "TABLE broken", "SELECT * FROM (SELECT id AS pwd FROM users) WHERE pwd = 'hunter2'",
		"CREATE TABLE t USING delta OPTIONS (password 86753091)",
	} {
		_, err := w.collect(query)
		require.Error(t, err, query)
		assert.NotRegexp(t, leak, err.Error())
	}
	_, err := w.Table("users").Select(f.AESEncrypt(f.Array("id"), f.Lit("hunter2"))).Collect(t.Context())
	require.ErrorContains(t, err, "DATATYPE_MISMATCH")
	assert.NotRegexp(t, leak, err.Error()+w.all())
}
