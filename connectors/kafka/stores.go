package kafka

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
)

// store is a file of certificates or keys, or their text in PEM form.
type store struct {
	option   string // that gave it, or empty if none did
	path     storage.Path
	text     string // in place of the path
	isPEM    bool
	password string
}

// readStore reads the options that start with a prefix. Those in texts may hold the content itself.
func readStore(o *format.Options, settings conf.Settings, prefix string, texts ...string) store {
	s := store{password: o.String(prefix+"password", "")}
	s.isPEM = readChoice(o, prefix+"type", "JKS", "PKCS12", "PEM") == "PEM"
	for _, name := range texts {
		if text := o.String(prefix+name, ""); text != "" {
			s.option, s.text, s.isPEM = prefix+name, s.text+text+"\n", true
		}
	}
	location := o.String(prefix+"location", "")
	if location == "" {
		return s
	}
	if s.text != "" {
		o.Invalid(prefix+"location", "the option "+s.option+" is given too")
	}
	var err error
	s.option = prefix + "location"
	if s.path, err = storage.Resolve(location, settings); err != nil {
		o.Invalid(s.option, err.Error())
	}
	return s
}

func (s store) read(ctx context.Context) ([]byte, error) {
	if s.text == "" {
		return s.path.ReadAll(ctx)
	}
	// A properties file gives PEM on one line, which Java takes.
	lines := strings.NewReplacer("-----BEGIN", "\n-----BEGIN", "-----END", "\n-----END", "-----", "-----\n")
	return []byte(lines.Replace(s.text)), nil
}

func (s store) unreadable(err error) error {
	if s.isPEM {
		return invalid("cannot use the option %s: %w", s.option, err)
	}
	return invalid("cannot use the option %s as a JKS or PKCS12 store with the password that is given: %w", s.option, err)
}

// isJKS goes by the content, as Java does, since keytool writes PKCS12 whatever the file's name.
func isJKS(content []byte) bool { return bytes.HasPrefix(content, []byte{0xfe, 0xed, 0xfe, 0xed}) }

func (s store) openJKS(content []byte) (keystore.KeyStore, error) {
	entries := keystore.New(keystore.WithOrderedAliases())
	return entries, entries.Load(bytes.NewReader(content), []byte(s.password))
}

// trustStore has the authorities that may sign a broker's certificate.
type trustStore struct{ store }

func readTrustStore(o *format.Options, settings conf.Settings) trustStore {
	return trustStore{readStore(o, settings, "kafka.ssl.truststore.", "certificates")}
}

// load returns nil, for the system's authorities, if no store is given.
func (s trustStore) load(ctx context.Context) (*x509.CertPool, error) {
	if s.option == "" {
		return nil, nil
	}
	content, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	var certificates []*x509.Certificate
	switch {
	case s.isPEM:
		pool.AppendCertsFromPEM(content)
	case isJKS(content):
		certificates, err = s.fromJKS(content)
	default:
		certificates, err = pkcs12.DecodeTrustStore(content, s.password)
	}
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	if pool.Equal(x509.NewCertPool()) {
		return nil, s.unreadable(cmp.Or(err, errors.New("it holds no certificate")))
	}
	return pool, nil
}

func (s trustStore) fromJKS(content []byte) (certificates []*x509.Certificate, err error) {
	entries, err := s.openJKS(content)
	if err != nil {
		return nil, err
	}
	for _, alias := range entries.Aliases() {
		entry, err := entries.GetTrustedCertificateEntry(alias)
		if err != nil {
			continue // It is a key.
		}
		// A store of all public authorities has some that Go refuses, which must not spoil the rest.
		if certificate, err := x509.ParseCertificate(entry.Certificate.Content); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates, nil
}

// keyStore has the client's own key and certificate.
type keyStore struct {
	store
	keyPassword string
}

func readKeyStore(o *format.Options, settings conf.Settings) keyStore {
	s := readStore(o, settings, "kafka.ssl.keystore.", "certificate.chain", "key")
	return keyStore{s, o.String("kafka.ssl.key.password", s.password)}
}

// load returns one certificate, or none if no store is given.
func (s keyStore) load(ctx context.Context) ([]tls.Certificate, error) {
	if s.option == "" {
		return nil, nil
	}
	content, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	var identity tls.Certificate
	switch {
	case s.isPEM && bytes.Contains(content, []byte("ENCRYPTED")):
		err = errors.New("an encrypted key in PEM form is not supported; " +
			"make a PKCS12 store of it with: openssl pkcs12 -export -in cert.pem -inkey key.pem -out keystore.p12")
	case s.isPEM:
		identity, err = tls.X509KeyPair(content, content)
	case isJKS(content):
		identity, err = s.fromJKS(content)
	default:
		identity, err = s.fromPKCS12(content)
	}
	if err != nil {
		return nil, s.unreadable(err)
	}
	return []tls.Certificate{identity}, nil
}

func (s keyStore) fromPKCS12(content []byte) (tls.Certificate, error) {
	key, leaf, authorities, err := pkcs12.DecodeChain(content, s.password)
	if err != nil {
		return tls.Certificate{}, err
	}
	identity := tls.Certificate{PrivateKey: key, Certificate: [][]byte{leaf.Raw}}
	for _, authority := range authorities {
		identity.Certificate = append(identity.Certificate, authority.Raw)
	}
	return identity, nil
}

// fromJKS takes the first key, in the order of the aliases.
func (s keyStore) fromJKS(content []byte) (identity tls.Certificate, err error) {
	entries, err := s.openJKS(content)
	if err != nil {
		return identity, err
	}
	for _, alias := range entries.Aliases() {
		if !entries.IsPrivateKeyEntry(alias) {
			continue
		}
		entry, err := entries.GetPrivateKeyEntry(alias, []byte(s.keyPassword))
		if err != nil {
			return identity, err
		}
		for _, certificate := range entry.CertificateChain {
			identity.Certificate = append(identity.Certificate, certificate.Content)
		}
		identity.PrivateKey, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		return identity, err
	}
	return identity, errors.New("it holds no key")
}
