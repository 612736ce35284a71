package kafka

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/gosql-engine/gosql/event"
)

const storePassword = "store-secret"

// identity is a folder with a certificate for 127.0.0.1 and its key, in the files that .ci/kafka-server describes.
type identity struct {
	t      *testing.T
	folder string
}

func (id identity) path(name string) string { return filepath.Join(id.folder, name) }

func (id identity) text(name string) string {
	content, err := os.ReadFile(id.path(name))
	require.NoError(id.t, err)
	return string(content)
}

func newIdentity(t *testing.T) identity {
	id := identity{t, t.TempDir()}
	must := func(content []byte, err error) []byte {
		require.NoError(t, err)
		return content
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = rand.Text()
	certificate, err := x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)))
	require.NoError(t, err)
	stored, encodedKey := keystore.Certificate{Type: "X.509", Content: certificate.Raw}, must(x509.MarshalPKCS8PrivateKey(key))
	keys, trust := keystore.New(), keystore.New()
	entry := keystore.PrivateKeyEntry{PrivateKey: encodedKey, CertificateChain: []keystore.Certificate{stored}}
	require.NoError(t, keys.SetPrivateKeyEntry("a", entry, []byte(storePassword)))
	require.NoError(t, trust.SetTrustedCertificateEntry("a", keystore.TrustedCertificateEntry{Certificate: stored}))
	jks := func(entries keystore.KeyStore) []byte {
		var content bytes.Buffer
		require.NoError(t, entries.Store(&content, []byte(storePassword)))
		return content.Bytes()
	}
	for name, content := range map[string][]byte{
		"cert.pem":       pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}),
		"key.pem":        pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}),
		"keystore.p12":   must(pkcs12.Modern2023.Encode(key, certificate, nil, storePassword)),
		"truststore.p12": must(pkcs12.Modern2023.EncodeTrustStore([]*x509.Certificate{certificate}, storePassword)),
		"keystore.jks":   jks(keys),
		"truststore.jks": jks(trust),
	} {
		require.NoError(t, os.WriteFile(id.path(name), content, 0o600))
	}
	return id
}

// setUpSecure returns a fixture with a topic, whose address is that of the listener ssl or sasl_ssl.
func setUpSecure(t *testing.T, listener string) (*fixture, identity) {
	f := setUp(t)
	if f.fake == nil {
		id := identity{t, brokerFile("")}
		f.create(1).address = strings.TrimSpace(id.text(listener))
		return f, id
	}
	id := newIdentity(t)
	pair, err := tls.LoadX509KeyPair(id.path("cert.pem"), id.path("key.pem"))
	require.NoError(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AddCert(pair.Leaf)
	opts := []kfake.Opt{kfake.NumBrokers(1), kfake.TLS(config), kfake.SeedTopics(1, f.topic)}
	if listener == "ssl" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
	} else {
		opts = append(opts, kfake.EnableSASL())
		for _, mechanism := range mechanisms {
			opts = append(opts, kfake.Superuser(mechanism, "alice", "alice-secret"))
		}
	}
	secure := setUpFake(t, opts)
	secure.topic = f.topic
	return secure, id
}

var mechanisms = []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}

func (id identity) trusted() []string {
	return []string{"kafka.ssl.truststore.type=PEM", "kafka.ssl.truststore.location=" + id.path("cert.pem")}
}

func (id identity) stores(extension, password string) []string {
	return []string{
		protocolOption + "=SSL",
		"kafka.ssl.truststore.location=" + id.path("truststore"+extension), "kafka.ssl.truststore.password=" + storePassword,
		"kafka.ssl.keystore.location=" + id.path("keystore"+extension), "kafka.ssl.keystore.password=" + password,
	}
}

func (id identity) inline(newline string) []string {
	text := func(name string) string { return strings.ReplaceAll(id.text(name), "\n", newline) }
	return []string{
		protocolOption + "=SSL", "kafka.ssl.truststore.certificates=" + text("cert.pem"),
		"kafka.ssl.keystore.certificate.chain=" + text("cert.pem"), "kafka.ssl.keystore.key=" + text("key.pem"),
	}
}

func (id identity) login(mechanism, password string) []string {
	jaas := `org.apache.kafka.common.security.scram.ScramLoginModule required username="alice" password="` + password + `";`
	return append(id.trusted(), protocolOption+"=SASL_SSL", mechanismOption+"="+mechanism, loginOption+"="+jaas)
}

func TestEachKindOfStore(t *testing.T) {
	f, id := setUpSecure(t, "ssl")
	both := filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(both, []byte(id.text("key.pem")+id.text("cert.pem")), 0o600))
	require.NoError(t, f.write("SELECT 'a' AS value", id.inline("\n")...))
	for _, options := range [][]string{
		id.stores(".jks", storePassword), id.stores(".p12", storePassword), id.inline("\r\n"), id.inline(" "),
		append(id.trusted(), protocolOption+"=ssl", "kafka.ssl.keystore.type=PEM", "kafka.ssl.keystore.location="+both),
	} {
		assert.Equal(t, "a", f.values(options...))
	}
	for _, extension := range []string{".jks", ".p12"} {
		assertFails(t, f.readError(id.stores(extension, "wrong-secret")...), "INVALID_OPTIONS", "password")
	}
	encrypted := "kafka.ssl.keystore.key=-----BEGIN ENCRYPTED PRIVATE KEY-----"
	assertFails(t, f.readError(append(id.inline("\n"), encrypted)...), "INVALID_OPTIONS", "openssl pkcs12")
}

func TestWhomTLSTrusts(t *testing.T) {
	f, id := setUpSecure(t, "ssl")
	const anyName = "kafka.ssl.endpoint.identification.algorithm="
	byName := serversOption + "=" + strings.Replace(f.address, "127.0.0.1", "localhost", 1)
	stranger := "kafka.ssl.truststore.certificates=" + newIdentity(t).text("cert.pem")
	for _, options := range [][]string{{stranger}, {stranger, anyName}, {"kafka.ssl.truststore.certificates"}, {byName}} {
		assertFails(t, f.readError(append(id.inline("\n"), options...)...), "FAILED_KAFKA", "failed to verify certificate")
	}
	assert.NoError(t, f.readError(append(id.inline("\n"), byName, anyName)...))
	assertFails(t, f.readError(), "FAILED_KAFKA", protocolOption)
}

func TestSASL(t *testing.T) {
	f, id := setUpSecure(t, "sasl_ssl")
	for _, mechanism := range mechanisms {
		require.NoError(t, f.write("SELECT 'a' AS value", id.login(mechanism, "alice-secret")...), mechanism)
	}
	assert.Equal(t, "a a a", f.values(id.login("PLAIN", "alice-secret")...))
	err := f.readError(id.login("SCRAM-SHA-256", "wrong-secret")...)
	assertFails(t, err, "FAILED_KAFKA", "login")
	assert.NotContains(t, err.Error(), "wrong-secret")
}

func TestJAAS(t *testing.T) {
	const module = "kafkashaded.org.apache.kafka.common.security.plain.PlainLoginModule required"
	for text, password := range map[string]string{
		` username="$u" password="a b;c=d";`:       "a b;c=d",
		"\n password = 'it\\'s'\n username='$u' ;": "it's",
		` username=$u password="\"\\" debug=true`:  `"\`,
	} {
		fields := parseJAAS(module + text)
		assert.Equal(t, []string{"$u", password}, []string{fields["username"], fields["password"]}, text)
	}
	for _, text := range []string{module + ` password="open;`, module + ";", `Krb5LoginModule required password="p";`} {
		assert.Nil(t, parseJAAS(text), text)
	}
}

func TestNoSecretIsShown(t *testing.T) {
	f, id := setUpSecure(t, "sasl_ssl")
	shown, ui := &logBuffer{}, f.spark.UIHandler()
	defer f.spark.Listen(func(e event.Event) { assert.NoError(t, json.NewEncoder(shown).Encode(e)) })()
	options := slices.Concat(id.login("PLAIN", "alice-secret"), id.inline(" ")[2:], []string{"kafka.ssl.key.password=key-secret"})
	bad := sqlOptions(f.readOptions(append(options, loginOption+`=PlainLoginModule required password="a;b=tail-secret`)...))
	for _, statement := range []string{
		"CREATE TABLE t " + sqlOptions(f.readOptions(options...)), "CREATE TABLE u " + bad, "CREATE TABLE (" + bad,
		"SELECT * FROM t", "EXPLAIN EXTENDED SELECT * FROM t", "DESCRIBE EXTENDED t", "SHOW CREATE TABLE t", "SHOW TBLPROPERTIES t",
	} {
		df, err := f.spark.SQL(t.Context(), statement)
		if err != nil {
			_, _ = fmt.Fprintln(shown, err)
			continue
		}
		_, _ = fmt.Fprintln(shown, f.text(df, "struct(*)"))
	}
	require.NoError(t, f.write("SELECT 'a' AS value", options...))
	query := f.start(f.follow(options...).Where("false").WriteStream().Format("kafka").
		Options(f.options(append(options, "topic=$t")...)).Option("checkpointLocation", t.TempDir()))
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	require.NoError(t, json.NewEncoder(shown).Encode(query.RecentProgress()))
	for _, route := range []string{"/api/v1/jobs", "/api/v1/jobs/1", "/api/v1/streams/" + query.RunID()} {
		page := httptest.NewRecorder()
		ui.ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost"+route, nil))
		require.Equal(t, http.StatusOK, page.Code, route)
		_, _ = io.Copy(shown, page.Body)
	}
	all := shown.String() + f.log.String()
	assert.Contains(t, all, "kafka "+f.address+"/"+f.topic)
	assert.Contains(t, all, loginOption)
	assert.NotContains(t, all, "-secret")
	assert.NotContains(t, all, strings.Split(id.text("key.pem"), "\n")[2])
}
