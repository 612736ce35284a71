package conf

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"path"
	"strings"
	"time"
)

// NetworkTimeout bounds a wait for a server, and not a whole transfer.
var NetworkTimeout = declare("gosql.network.timeout", "20s",
	"How long S3, HDFS, HBase, Kafka or a web server may be silent before the request is given up, "+
		"and perhaps tried again. A database may be silent for longer, if it says that it is at work.",
	func(text string) (time.Duration, error) {
		timeout, err := time.ParseDuration(text)
		if err != nil || timeout <= 0 {
			return 0, errors.New("it takes a time such as 500ms, 20s or 2m")
		}
		return timeout, nil
	})

var defaultPorts = map[string]string{
	"http": "80", "https": "443", "hdfs": "8020", "hbase": "2181", "kafka": "9092",
	"jdbc:mysql": "3306", "jdbc:postgresql": "5432",
}

var schemeAliases = map[string]string{"s3a": "s3", "jdbc:mariadb": "jdbc:mysql"}

// URLPrefix returns the one spelling of a place on a server, which ends with a slash. So a place lies at or below
// another exactly if its spelling starts with the other's. The name is not escaped.
func URLPrefix(scheme, host, name string) string {
	scheme = strings.ToLower(scheme)
	scheme = cmp.Or(schemeAliases[scheme], scheme)
	if _, _, err := net.SplitHostPort(host); err != nil && defaultPorts[scheme] != "" {
		host += ":" + defaultPorts[scheme]
	}
	spelled := url.URL{Scheme: scheme, Host: strings.ToLower(host), Path: path.Clean("/" + name)}
	return strings.TrimSuffix(spelled.String(), "/") + "/"
}

// parseURLPrefixes returns the [URLPrefix] of each URL in a list, with spaces between.
func parseURLPrefixes(list string) (string, error) {
	var prefixes []string
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		scheme, rest, _ := strings.Cut(text, "://")
		host, name, _ := strings.Cut(rest, "/")
		var err error
		if strings.HasPrefix(strings.ToLower(scheme), "http") { // Only the web escapes its paths.
			name, err = url.PathUnescape(name)
		}
		if err != nil || host == "" || strings.ContainsAny(scheme+host, "@ ") || strings.ContainsAny(text, "?#*") {
			return "", errors.New("it takes URLs such as s3://bucket/folder, with no login, query or wildcard")
		}
		prefixes = append(prefixes, URLPrefix(scheme, host, name))
	}
	return strings.Join(prefixes, " "), nil
}
