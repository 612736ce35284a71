package sqldb

import (
	"net/url"
	"strings"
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

func readLocation(given map[string]string) (*location, error) {
	merged := map[string]string{}
	for key, value := range given {
		merged[strings.ToLower(key)] = value
	}
	u, err := url.Parse(strings.TrimPrefix(strings.TrimSpace(merged["url"]), "jdbc:"))
	if err != nil || u.Hostname() == "" || strings.Contains(u.Host, ",") ||
		u.Fragment != "" || strings.ContainsAny(u.Path, "@:\x00") {
		return nil, badURL()
	}
	parameters, err := url.ParseQuery(u.RawQuery)
	if err != nil {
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
