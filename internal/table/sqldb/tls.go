package sqldb

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
)

// sslMode is a value of the option of that name.
type sslMode string

const (
	sslDisabled       sslMode = "DISABLED"
	sslPreferred      sslMode = "PREFERRED"
	sslRequired       sslMode = "REQUIRED"
	sslVerifyCA       sslMode = "VERIFY_CA"
	sslVerifyIdentity sslMode = "VERIFY_IDENTITY"
)

// security says how a connection is encrypted, and whom it trusts.
type security struct {
	host      string
	mode      sslMode
	authority storage.Path // of certificates to trust in place of the system's; zero for none
}

func readSecurity(host string, o *format.Options, settings conf.Settings) security {
	s := security{host: host}
	location, hasAuthority := o.Lookup("serverSslCert")
	_, hasUseSSL := o.Lookup("useSSL")
	switch {
	case !o.Bool("useSSL", true):
		s.mode = sslDisabled
	case hasAuthority || !isLoopback(host):
		s.mode = sslVerifyIdentity
	case hasUseSSL:
		s.mode = sslRequired
	default:
		s.mode = sslPreferred
	}
	s.mode = sslMode(strings.ToUpper(o.String("sslMode", string(s.mode))))
	switch s.mode {
	case sslVerifyCA, sslVerifyIdentity:
	case sslDisabled, sslPreferred, sslRequired:
		if hasAuthority {
			o.Invalid("serverSslCert", "no certificate is checked with the sslMode "+string(s.mode))
		}
	default:
		o.Invalid("sslMode", "it takes DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	if hasAuthority {
		var err error
		if s.authority, err = storage.Resolve(location, settings); err != nil {
			o.Invalid("serverSslCert", err.Error())
		}
	}
	return s
}

// isLoopback goes by the spelling alone, since whoever answers a look-up could say that any name is local.
func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// apply sets up the driver's TLS.
func (s security) apply(ctx context.Context, c *mysql.Config) error {
	switch {
	case s.mode == sslDisabled:
	case s.mode == sslPreferred || s.mode == sslRequired:
		c.TLS = &tls.Config{InsecureSkipVerify: true}
		c.AllowFallbackToPlaintext = s.mode == sslPreferred
	case s.authority == storage.Path{}:
		// The system's authorities sign for anyone, so even VERIFY_CA has to check the name.
		c.TLS = &tls.Config{ServerName: s.host}
	default:
		text, err := s.authority.ReadAll(ctx)
		if err != nil {
			return invalid("the option serverSslCert names a file that cannot be read: %v", err)
		}
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(text) {
			return invalid("the option serverSslCert names %s, which holds no certificate in PEM form", s.authority)
		}
		c.TLS = &tls.Config{ServerName: s.host, RootCAs: roots}
		if s.mode == sslVerifyCA {
			c.TLS.InsecureSkipVerify = true // which leaves the checking to VerifyConnection
			c.TLS.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state, roots) }
		}
	}
	return nil
}

// verifyChain checks who signed the server's certificate, whatever its name.
func verifyChain(state tls.ConnectionState, roots *x509.CertPool) error {
	chain := state.PeerCertificates
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

// tlsAdvice returns what to do about a server that could not prove who it is, or nothing for any other error.
func tlsAdvice(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "; name the file of the server's certificate authority in the option serverSslCert, " +
			"or set sslMode to REQUIRED to encrypt without checking who answers"
	}
	if errors.Is(err, mysql.ErrNoTLS) {
		return "; set the option sslMode to DISABLED to connect without encryption"
	}
	return ""
}
