package secret_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

var marked = regexp.MustCompile(`(?s)«.*?»`)

// check takes texts that have each secret between « and ».
func check(t *testing.T, hide func(string) string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		assert.Equal(t, marked.ReplaceAllString(text, secret.Hidden), hide(strings.NewReplacer("«", "", "»", "").Replace(text)))
	}
}

func inSpark(text string) string {
	return secret.Replace(text, parser.Secrets(text, parser.Options{}).Spans)
}

func TestNames(t *testing.T) {
	for _, name := range []string{"password", "DB_PWD", "keyStorePassword", "fs.s3a.access.key", "apiKey", "x-api-key", "my.token", "clientsecret"} {
		assert.True(t, secret.IsName(name), name)
	}
	for _, name := range []string{"hourly", "url", "key", "sort_key", "tokens", "tokenizer", "secretary", "passenger", ""} {
		assert.False(t, secret.IsName(name), name)
	}
}

func TestKafkasLoginAndKey(t *testing.T) {
	assert.True(t, secret.IsName("kafka.sasl.jaas.config"))
	assert.True(t, secret.IsName("kafka.ssl.keystore.key"))
	assert.False(t, secret.IsName("kafka.ssl.keystore.location"))
}

func TestValues(t *testing.T) {
	check(t, secret.HideValue,
		"jdbc:mysql://u:«p@ss w/rd»@h/d", "jdbc:mysql://h/d?user=u&password=«a b&c»&ssl=1", "Server=h;Pwd=«x y»;User=u",
		`{"user": "u", "password":« "x"}»`, "sc://h:1/;«x-login=a»", "select aes_decrypt«(a, 'k') from t»",
		"hourly", "https://h:8080/a/b", "jdbc:mysql://me@h/d", "the password is wrong", "jdbc:mysql://u:${pw}@h/d")
}

func TestWebURLs(t *testing.T) {
	check(t, secret.HideValue,
		"https://h/a.csv?X-Amz-Credential=«a%2Fb»&X-Amz-Expires=9&X-Amz-Signature=«c»",
		"https://h/a.csv?AWSAccessKeyId=«a»&Signature=«b»", "https://h/a.csv?sv=2024&sig=«a%3D»#top", "HTTP://h/a?key=«a»",
		"https://«abc»@h/a.csv", "https://«me»:«abc»@h/a.csv",
		"https://h/@me/a.csv?sortkey=a&design=b&author=c", "s3://bucket/key=1/a?key=2")
}

func TestStatements(t *testing.T) {
	options := func(list string) string {
		return "CREATE TABLE t USING jdbc OPTIONS (user 'u', " + list + ", dbtable 'd')"
	}
	check(t, inSpark,
		options("password «86753091»"), options(`password «r'A\b'»`), options("password«'x'»"), options("password /* c */ «'x'»"),
		options("password\n-- c\n= «'x' \"y\"»"), options(`'Password' = «'it\'s'»`), options("`fs.secret.key` «-1.5»"),
		options("url 'jdbc:mysql://u:«a b»@h/d'"), options("url 'jdbc:mysql://h/d?password=«a b»&user=u'"),
		options(`url «'jdbc:mysql://u:a\'b@h/d'»`), options("url «'jdbc:mysql://u:' 'pw' '@h/d'»"),
		options("password '${db}', token '', period 'hourly'"), options("password :p"),
		"UPDATE u SET u.password = «'new'», name = 'n' WHERE token = «'old'»", "DELETE FROM u WHERE password = «'x'»",
		"MERGE INTO u USING s ON u.id = 1 WHEN NOT MATCHED THEN INSERT (name, password) VALUES ('n', «'x'»)",
		"SET spark.my.token = «x y»", "SET `my.token`=«`x;y`»;", "SET u=jdbc:mysql://u:«pw»@h", "SET period=hourly",
		"SELECT aes_encrypt(concat(a, 'b'), «'0123456789abcdef'», 'GCM')", "SELECT try_aes_decrypt(a, unhex(«'00'» || «X'01'»))",
		"SELECT aes_encrypt(key => «'k'», expr => 'a')", "SELECT aes_decrypt(a, (SELECT «'k'»))",
		"SELECT a FROM t WHERE «'x'» = lower(t.password) AND n = 'a' OR pwd IN («'y'», «123456») OR m['token'] LIKE «'z%'»",
		"SELECT CASE password WHEN «'x'» THEN 'y' END, «'x'» AS api_key, map('password', «'x'», 'user', 'u')",
		"INSERT INTO t (name, password) VALUES ('a', «'x'»), ('b', «'y'»)", "FROM VALUES (1, «'x'») AS t(id, token)",
		"DECLARE db_password = «'x'»", "CREATE TABLE t (password STRING DEFAULT «'x'», n INT DEFAULT 1)",
		"EXECUTE IMMEDIATE «'CREATE TABLE t USING jdbc OPTIONS (password 1234)'»", "FROM parquet.`s3a://k:«pw»@b/x`",
		"SELECT 1 -- password '«old'»",
		"SELECT tokens, 'a', split(s, ',') AS token FROM t WHERE note = 'no secret' OR token_count = 0 LIMIT 1000")
}

func TestStatementsThatDoNotParse(t *testing.T) {
	check(t, inSpark,
		"CREATE TABL t OPTIONS (user «'u'», password «86753091»)", "CREATE TABLE t OPTIONS (password «p@ss» «word», user u)",
		"CREATE TABLE t OPTIONS (password «'it's» «mine')»", "CREATE TABLE t OPTIONS (user «'u, password 'hunter2')»",
		"SELECT aes_encrypt«(a», «'0123456789abcdef'» FROM t", "SET my.password«=a,b;c»", "SELECT token, FROM WHERE a",
		"SELECT 'a' FORM t LIMIT 1")
}

func TestTheMySQLDialect(t *testing.T) {
	check(t, func(text string) string { return secret.Replace(text, mysql.Secrets(text).Spans) },
		"SELECT «1» FROM t # it's\nWHERE password = «\"x\"»", "SELECT aes_encrypt«(a», «0x0011»)", "SET spark.my.token=«x»",
		"CREATE USER u IDENTIFIED BY «'x'» PASSWORD «EXPIRE»", "SELECT token, 'a' FROM t LIMIT 1")
}

func TestParseErrorsShowNoSecret(t *testing.T) {
	const long = "0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz-hunter2"
	for _, text := range []string{
		"SELECT aes_encrypt(a, '" + long + "') 1 1", "SELECT aes_encrypt(a,\n'hunter2') 1", "SELECT aes_encrypt(a, X'hunter2')",
		"SELECT a FROM t WHERE password = 1 '" + long + "'", "CREATE TABLE t USING jdbc OPTIONS (password hunter2)",
		"SELECT a FROM t WHERE password = 'a\nhunter2' 1 1",
	} {
		_, inSpark := parser.Statement(text, parser.Options{})
		_, inMySQL := mysql.Statement(text)
		for _, err := range []error{inSpark, inMySQL} {
			failure, ok := errors.AsType[*types.Error](err)
			require.True(t, ok, text)
			assert.NotRegexp(t, "hunter2|abcdefgh", fmt.Sprintf("%v %#v", err, failure.Position))
		}
	}
}

func TestFilter(t *testing.T) {
	var f secret.Filter
	f.Add("hunter2", `a"b\c`, "42", "a", "0123456789abcdefghij")
	f.Allow(`"open" 7`)
	check(t, f.Hide, `f(«hunter2»)#3 "«a\"b\\c»" X'«68756E74657232»'`, "a is '«a»', n#42 is «42» and not 142", `at "«0123456789abcd»"...`,
		"cannot read s3a://k:«pw»@b/x")
	check(t, f.HidePlan, `((c1#12 > «43») AND (d#5 = «2024-01-31») AND s#2 IN ("open", «"HUNTER-2"»)) + 7`)
	check(t, new(secret.Filter).HidePlan, `(c1#12 > 43) AND (s#2 = "x")`)

	err := f.HideError(fmt.Errorf("in hunter2: %w", types.Errorf("CLASS", "hunter2 is bad: %w", io.EOF)))
	failure, _ := errors.AsType[*types.Error](err)
	assert.NotContains(t, err.Error()+failure.Message, "hunter2")
	assert.ErrorIs(t, err, io.EOF)
}

func TestAStatementWithoutASecretCostsNoAllocation(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() { parser.Secrets("SELECT a, 'b' FROM t WHERE key = 1", parser.Options{}) }))
}

func FuzzSecrets(f *testing.F) {
	f.Add("CREATE TABLE t USING jdbc OPTIONS (password r'x' :p, url 'a://u:p@h') -- token=1")
	f.Add("SET `my.token`=`x``y` ;")
	f.Add("SELECT aes_encrypt(é, -1), `pwd` IN (DATE 'x') /* secret: */ FROM VALUES (1) t(token)")
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range []secret.Found{parser.Secrets(text, parser.Options{}), mysql.Secrets(text)} {
			assert.Equal(t, strings.Count(text, "\n"), strings.Count(secret.Mask(text, found.Spans), "\n"))
		}
	})
}
