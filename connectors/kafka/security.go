package kafka

import (
	"context"
	"crypto/tls"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

const (
	protocolOption  = "kafka.security.protocol"
	mechanismOption = "kafka.sasl.mechanism"
	loginOption     = "kafka.sasl.jaas.config"
)

// security says how connections are encrypted, and who the client is.
type security struct {
	login sasl.Mechanism // nil for none

	isEncrypted, checksName bool
	leastVersion            uint16
	trust                   trustStore
	keys                    keyStore
}

func readSecurity(o *format.Options, settings conf.Settings) (s security, err error) {
	protocol := readChoice(o, protocolOption, "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	for name := range o.All() {
		if !has(o, protocolOption) && (strings.HasPrefix(name, "kafka.ssl.") || strings.HasPrefix(name, "kafka.sasl.")) {
			return s, invalid("the options on TLS and SASL take effect only with the option %s, such as SASL_SSL", protocolOption)
		}
	}
	s.isEncrypted = strings.HasSuffix(protocol, "SSL")
	s.checksName = readChoice(o, "kafka.ssl.endpoint.identification.algorithm", "https", "") != ""
	s.leastVersion = tls.VersionTLS12
	if slices.Equal(splitList(o.String("kafka.ssl.enabled.protocols", "")), []string{"TLSv1.3"}) {
		s.leastVersion = tls.VersionTLS13
	}
	s.trust, s.keys = readTrustStore(o, settings), readKeyStore(o, settings)
	mechanism, login := o.String(mechanismOption, "GSSAPI"), o.String(loginOption, "")
	if strings.HasPrefix(protocol, "SASL") {
		s.login, err = newLogin(strings.ToUpper(strings.TrimSpace(mechanism)), login)
	}
	return s, err
}

func newLogin(mechanism, jaas string) (sasl.Mechanism, error) {
	if !slices.Contains([]string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}, mechanism) {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"the SASL mechanism %s is not supported; set %s to PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512", mechanism, mechanismOption)
	}
	fields := parseJAAS(jaas)
	user, password := fields["username"], fields["password"]
	if user == "" || password == "" {
		return nil, invalid("the option %s takes the class PlainLoginModule or ScramLoginModule, the word required, "+
			"and then username and password, each with = and a value in quotes", loginOption)
	}
	challenged := scram.Auth{User: user, Pass: password, IsToken: strings.EqualFold(fields["tokenauth"], "true")}
	switch mechanism {
	case "SCRAM-SHA-256":
		return challenged.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return challenged.AsSha512Mechanism(), nil
	}
	return plain.Auth{User: user, Pass: password}.AsMechanism(), nil
}

// parseJAAS returns the fields of a login as Java spells it, or nil for any other text:
//
//	org.apache.kafka.common.security.plain.PlainLoginModule required username="alice" password="...";
func parseJAAS(text string) map[string]string {
	const field = `\s*([\w.]+)\s*=\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s;"']+)`
	entry := regexp.MustCompile(`^\s*[\w.]*(?:Plain|Scram)LoginModule\s+[a-zA-Z]+\s((?:` + field + `)+)\s*;?\s*$`)
	parts := entry.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	fields, escape := map[string]string{}, regexp.MustCompile(`\\(.)`)
	for _, match := range regexp.MustCompile(field).FindAllStringSubmatch(parts[1], -1) {
		value := match[2]
		if value[0] == '"' || value[0] == '\'' {
			value = escape.ReplaceAllString(value[1:len(value)-1], "$1")
		}
		fields[match[1]] = value
	}
	return fields
}

// loadTLS reads the stores. It returns nil for connections that are not encrypted.
func (s security) loadTLS(ctx context.Context) (_ *tls.Config, err error) {
	if !s.isEncrypted {
		return nil, nil
	}
	config := &tls.Config{MinVersion: s.leastVersion}
	if config.RootCAs, err = s.trust.load(ctx); err != nil {
		return nil, err
	}
	if config.Certificates, err = s.keys.load(ctx); err != nil {
		return nil, err
	}
	if !s.checksName {
		config.InsecureSkipVerify = true // which leaves the checking to VerifyConnection
		config.VerifyConnection = func(state tls.ConnectionState) error { return network.VerifyChain(state, config.RootCAs) }
	}
	return config, nil
}
