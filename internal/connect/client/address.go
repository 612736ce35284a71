package client

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/types"
)

// Address is a connection string, sc://host[:port][/;key=value;...], taken apart.
type Address struct {
	HostPort  string
	TLS       bool
	Token     string
	User      string
	UserAgent string
	Session   string   // the session to join; empty for a new one
	Headers   []string // keys and values in turn: the parameters that the protocol leaves to proxies
}

const defaultPort = "15002"

// badAddress quotes nothing of the string, any part of which may be a misplaced token.
func badAddress(why string) (Address, error) {
	return Address{}, types.Errorf("INVALID_CONNECT_URL",
		"%s; a cluster's master is sc://host[:port][/;key=value;...]", why)
}

// ParseAddress reads a connection string.
func ParseAddress(text string) (Address, error) {
	rest, ok := strings.CutPrefix(text, "sc://")
	server, parameters, _ := strings.Cut(rest, ";")
	u, err := url.Parse("sc://" + server)
	if !ok || err != nil || u.Hostname() == "" || u.User != nil || u.Path != "" && u.Path != "/" || u.RawQuery != "" || u.Fragment != "" {
		return badAddress("the host is missing, or has more than a port with it")
	}
	port := cmp.Or(u.Port(), defaultPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return badAddress("the port is not from 1 to 65535")
	}
	a := Address{
		HostPort: net.JoinHostPort(u.Hostname(), port), UserAgent: "gosql",
		Token: os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN"), User: cmp.Or(os.Getenv("SPARK_USER"), os.Getenv("USER"), os.Getenv("USERNAME")),
	}
	valid := regexp.MustCompile(`^[\w.-]+=[ -~]*$`)
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		key, escaped, ok := strings.Cut(parameter, "=")
		value, err := url.PathUnescape(escaped)
		if key = strings.ToLower(key); !ok || err != nil || key != "user_id" && !valid.MatchString(key+"="+value) {
			return badAddress("a parameter is not key=value in printable ASCII, with any % or ; in the value escaped")
		}
		switch key {
		case "use_ssl":
			if a.TLS = strings.EqualFold(value, "true"); !a.TLS && !strings.EqualFold(value, "false") {
				return badAddress("use_ssl is true or false")
			}
		case "token":
			a.Token = value
		case "user_id":
			a.User = value
		case "user_agent":
			a.UserAgent = value
		case "session_id":
			if a.Session = value; uuid.Validate(value) != nil {
				return badAddress("session_id is a UUID")
			}
		default:
			a.Headers = append(a.Headers, key, value)
		}
	}
	// A token never leaves the machine in the clear.
	a.TLS = a.TLS || a.Token != "" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
	return a, nil
}
