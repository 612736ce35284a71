package network

import (
	"crypto/tls"
	"crypto/x509"
)

// VerifyChain checks who signed the server's certificate, whatever its name.
func VerifyChain(state tls.ConnectionState, roots *x509.CertPool) error {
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
