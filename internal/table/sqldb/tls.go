package sqldb

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

// SSLMode says how much is asked of a server.
type SSLMode int

// The modes.
const (
	Disabled       SSLMode = iota
	Preferred              // encrypts if the server can
	Required               // encrypts, and checks nothing
	VerifyCA               // checks who signed the certificate
	VerifyIdentity         // checks its host name too
)

// SSLOptions are a driver's names for the options on encryption.
type SSLOptions struct {
	Switch, Mode, Authority string
	Modes                   []string // in the order of [SSLMode]
}

// Security says how a connection is encrypted, and whom it trusts. It is comparable.
type Security struct {
	Mode      SSLMode
	names     *SSLOptions
	host      string
	authority storage.Path // of certificates to trust in place of the system's; zero for none
}

// Read returns the security for a host. Unless the options say otherwise, a server beyond loopback must prove its name.
func (names *SSLOptions) Read(host string, given *format.Options, settings conf.Settings) Security {
	s := Security{names: names, host: host}
	location, hasAuthority := given.Lookup(names.Authority)
	_, hasSwitch := given.Lookup(names.Switch)
	switch {
	case !given.Bool(names.Switch, true):
		s.Mode = Disabled
	case hasAuthority || !isLoopback(host):
		s.Mode = VerifyIdentity
	case hasSwitch:
		s.Mode = Required
	default:
		s.Mode = Preferred
	}
	mode := given.String(names.Mode, names.Modes[s.Mode])
	s.Mode = SSLMode(slices.IndexFunc(names.Modes, func(name string) bool { return strings.EqualFold(name, mode) }))
	switch {
	case s.Mode < 0:
		given.Invalid(names.Mode, "it takes one of "+strings.Join(names.Modes, ", "))
	case hasAuthority && s.Mode < VerifyCA:
		given.Invalid(names.Authority, "no certificate is checked with the "+names.Mode+" "+names.Modes[s.Mode])
	case hasAuthority:
		var err error
		if s.authority, err = storage.Resolve(location, settings); err != nil {
			given.Invalid(names.Authority, err.Error())
		}
	}
	return s
}

// isLoopback goes by the spelling alone, since whoever answers a look-up could say that any name is local.
func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Config returns the TLS for a connection, or nil for none.
func (s Security) Config(ctx context.Context) (*tls.Config, error) {
	switch {
	case s.Mode == Disabled:
		return nil, nil
	case s.Mode < VerifyCA: // Some hosted servers are found by the name in the handshake.
		return &tls.Config{ServerName: s.host, InsecureSkipVerify: true}, nil
	case s.authority == storage.Path{}:
		// The system's authorities sign for anyone, so even VerifyCA has to check the name.
		return &tls.Config{ServerName: s.host}, nil
	}
	text, err := s.authority.ReadAll(ctx)
	if err != nil {
		return nil, Invalid("the option %s names a file that cannot be read: %v", s.names.Authority, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, Invalid("the option %s names %s, which holds no certificate in PEM form", s.names.Authority, s.authority)
	}
	config := &tls.Config{ServerName: s.host, RootCAs: roots}
	if s.Mode == VerifyCA {
		config.InsecureSkipVerify = true // which leaves the checking to VerifyConnection
		config.VerifyConnection = func(state tls.ConnectionState) error { return network.VerifyChain(state, roots) }
	}
	return config, nil
}

// Untrusted says what to do about a server that could not prove who it is.
func (names *SSLOptions) Untrusted(err *tls.CertificateVerificationError) error {
	return fmt.Errorf("%w; name the file of the server's certificate authority in the option %s, "+
		"or set %s to %s to encrypt without checking who answers", err, names.Authority, names.Mode, names.Modes[Required])
}

// Unencrypted says what to do about a server that has no TLS.
func (names *SSLOptions) Unencrypted() error {
	return fmt.Errorf("the server does not support TLS; set the option %s to %s to connect without encryption",
		names.Mode, names.Modes[Disabled])
}
