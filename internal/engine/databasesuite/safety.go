package databasesuite

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

const secret = "hunter2Zq"

func failuresToConnectAreClear(f *fixture) {
	f.ask("CREATE TABLE t (n INT)")
	listener, err := new(net.ListenConfig).Listen(f.t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(f.t, err)
	closed := listener.Addr().String()
	require.NoError(f.t, listener.Close())
	for want, options := range map[string][]string{
		closed + ".*refused":                    {"url", f.url(closed)},
		"(?i)database .*_missing":               {"url", f.url(f.via) + "_missing"},
		"denied|password authentication failed": {"user", f.NewUser(secret), "password", secret + "x"},
	} {
		options = append(options, "sslmode", "")
		for _, message := range []string{
			f.Refuse(f.createView("v", options...)), fmt.Sprint(f.save("SELECT 1 AS n", table.Append, options...)),
		} {
			require.Regexp(f.t, "FAILED_JDBC.*cannot connect.*("+want+")", message)
			require.Equal(f.t, 1, strings.Count(message, "cannot connect"), message)
			require.NotContains(f.t, message, secret)
		}
	}
	f.Refuse(f.createView("v", "dbtable", "missing"), f.Quote("missing"), "exist")
	f.proxy.SetRule(networktest.Always(networktest.Stall))
	f.Refuse(f.createView("v", "connectTimeout", f.OneSecond), "FAILED_JDBC", "connectTimeout")
}

func passwordsAreNeverShown(f *fixture) {
	f.ask("CREATE TABLE t (n INT)")
	user := f.NewUser(secret)
	var shown []string
	for _, login := range []string{
		fmt.Sprintf("password '%s', user '%s', url '%s'", secret, user, f.url(f.via)),
		fmt.Sprintf("url '%s?password=%s&user=%s'", f.url(f.via), secret, user),
		fmt.Sprintf("url '%s'", f.url(user+":"+secret+"@"+f.via)),
	} {
		create := "CREATE TABLE t USING jdbc OPTIONS (\n" + login + ", dbtable 't')"
		f.Do(create)
		for _, statement := range []string{
			"EXPLAIN EXTENDED SELECT * FROM t", "EXPLAIN ANALYZE SELECT * FROM t", "SHOW CREATE TABLE t",
			"DESCRIBE EXTENDED t", "SHOW TABLE EXTENDED LIKE 't'", "SHOW TBLPROPERTIES t",
		} {
			shown = append(shown, f.Do(statement)...)
		}
		shown = append(shown, f.Refuse("INSERT INTO t VALUES (1)", "denied"))
		shown = append(shown, f.Refuse(strings.Replace(create, ", dbtable", " dbtable", 1), "PARSE_SYNTAX_ERROR"))
		f.Do("DROP TABLE t")
		shown = append(shown, f.Refuse(strings.Replace(create, secret, secret+"x", 1), "cannot connect"))
	}
	require.Contains(f.t, shown[0], "jdbc "+f.via+"/"+f.Name)
	require.NotContains(f.t, strings.Join(shown, "\n")+f.Log.String(), secret)
}

func (f *fixture) needCertificate() {
	if f.Certificate == "" {
		f.t.Skip("the file of the server's certificate is not known")
	}
}

func certificatesAreChecked(f *fixture) {
	f.needCertificate()
	f.ask("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)")
	byName := strings.Replace(f.via, "127.0.0.1", "localhost", 1)
	for _, c := range []struct{ address, mode, authority, refusal string }{
		{f.via, f.Unchecked, "", ""},
		{f.via, f.ByRoot, "", f.AuthorityOption},
		{f.via, "", f.Certificate, ""},
		{byName, "", f.Certificate, "localhost"},
		{byName, f.ByRoot, f.Certificate, ""},
		{f.via, f.ByRoot, f.file(strangersCertificate(f.t)), "unknown authority"},
		{f.via, "", f.file([]byte("text")), "no certificate in PEM form"},
		{f.via, f.Unchecked, f.Certificate, "no certificate is checked"},
	} {
		create := f.createView("v", "url", f.url(c.address), "sslmode", c.mode, f.AuthorityOption, c.authority)
		if c.refusal != "" {
			f.Refuse(create, c.refusal)
			continue
		}
		f.Do(create)
		f.Want("TABLE v", "1")
	}
}

func (f *fixture) file(content []byte) string {
	path := filepath.Join(f.t.TempDir(), "authority.pem")
	require.NoError(f.t, os.WriteFile(path, content, 0o600))
	return filepath.ToSlash(path)
}

// strangersCertificate returns one that has signed nothing.
func strangersCertificate(t *testing.T) []byte {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func onlyAllowedURLsAreReached(f *fixture) {
	f.ask("CREATE TABLE t (n INT)")
	root := "gosql.files.root=" + f.t.TempDir()
	f.restart(root)
	f.Refuse(f.createView("v"), "network source")

	f.restart(root, "gosql.files.allowedUrls="+f.url(f.via))
	var reached atomic.Bool
	f.proxy.SetRule(func(networktest.Chunk) networktest.Action {
		reached.Store(true)
		return networktest.Pass
	})
	otherKind := map[string]string{"mysql": "postgresql", "postgresql": "mysql"}[f.Scheme]
	for _, url := range []string{
		f.url(f.proxy.Forward(f.t, f.Address)), f.url(f.via) + "2", f.url(f.via) + "/more", f.url(f.via + "/other/.."),
		strings.TrimSuffix(f.url(f.via), f.Name),
	} {
		f.Refuse(f.createView("v", "url", url), "gosql.files.allowedUrls")
		require.ErrorContains(f.t, f.save("SELECT 1 AS n", table.Append, "url", url), "gosql.files.allowedUrls")
	}
	f.Refuse(f.createView("v", "url", strings.Replace(f.url(f.via), f.Scheme, otherKind, 1)))
	f.Refuse(f.createView("v", "url", f.url(f.via)+"?host=localhost"), "host is not supported")
	f.Refuse(f.createView("v", "url", f.url(f.via+","+f.Address)), "one host")
	require.False(f.t, reached.Load())
	f.view("v")
	f.Do("INSERT INTO v VALUES (1)")
	f.Want("TABLE v", "1")
}

func certificatesStayUnderTheRoot(f *fixture) {
	f.needCertificate()
	f.ask("CREATE TABLE t (n INT)")
	content, err := os.ReadFile(f.Certificate)
	require.NoError(f.t, err)
	inside := f.file(content)
	f.restart("gosql.files.root="+filepath.Dir(inside), "gosql.files.allowedUrls="+f.url(f.via))
	f.Refuse(f.createView("v", "sslmode", "", f.AuthorityOption, f.Certificate), "gosql.files.root")
	f.view("v", "sslmode", "", f.AuthorityOption, inside)
}
