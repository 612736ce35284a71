package sqldb

import (
	"net/url"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/format"
)

// location is the option url, and the other options together with the URL's parameters.
type location struct {
	*url.URL
	options map[string]string // by key in lower case
}

// badURL quotes nothing of the URL, which may hold a password.
func badURL() error {
	return Invalid("the option url takes jdbc:mysql://host[:port]/database, or the same with mariadb or postgresql, " +
		"with one host and with special characters written as %%XX; no other kind of database is supported")
}

// hasPassword finds a password that a wrong separator has joined to a part of the URL that errors quote.
func hasPassword(part string) bool { return strings.Contains(strings.ToLower(part), "password=") }

func readLocation(given map[string]string) (*location, error) {
	merged := map[string]string{}
	for key, value := range given {
		merged[strings.ToLower(key)] = value
	}
	u, err := url.Parse(strings.TrimPrefix(strings.TrimSpace(merged["url"]), "jdbc:"))
	if err != nil || u.Hostname() == "" || strings.Contains(u.Host, ",") ||
		u.Fragment != "" || strings.ContainsAny(u.Path, "@:\x00") || hasPassword(u.Path) {
		return nil, badURL()
	}
	parameters, err := url.ParseQuery(u.RawQuery)
	if err != nil || hasPassword(parameters.Get("user")) {
		return nil, badURL()
	}
	if u.User != nil {
		password, _ := u.User.Password()
		parameters.Add("user", u.User.Username())
		parameters.Add("password", password)
	}
	for key, values := range parameters {
		if _, ok := merged[strings.ToLower(key)]; !ok {
			merged[strings.ToLower(key)] = values[0]
		}
	}
	return &location{u, merged}, nil
}

// checkParameters refuses an unknown parameter without naming it, if it may be a piece of a password that has an
// unescaped ? or &. All options must have been asked for.
func (u *location) checkParameters(given *format.Options) error {
	login := strings.LastIndexByte(u.RawQuery, '@') // A password before the host would end here.
	start, followsPassword := 0, false
	for parameter := range strings.SplitSeq(u.RawQuery, "&") {
		escaped, _, _ := strings.Cut(parameter, "=")
		name, _ := url.QueryUnescape(escaped) // The whole query has been parsed.
		if (followsPassword || start <= login) && slices.Contains(given.Unknown(), strings.ToLower(name)) {
			return Invalid("a parameter of the option url is not supported, and is not shown as it may be part of "+
				"a password; write special characters as %%XX; the options are %s", given.Known())
		}
		start += len(parameter) + len("&")
		followsPassword = followsPassword || secret.IsName(name)
	}
	return nil
}
