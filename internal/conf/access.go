package conf

import "strings"

// isRoute reports whether a key says which server is reached, or as whom.
func isRoute(key string) bool {
	return strings.HasPrefix(key, "spark.hadoop.") || strings.HasPrefix(key, "fs.s3a.")
}

func isAccess(key string) bool { return isRoute(key) || key == NetworkTimeout.Name }

// WithAccessOf returns the settings with the endpoints and credentials of a session in place of their own.
// A view or a function keeps the meaning that it was defined with, but not its author's keys.
func (s Settings) WithAccessOf(session Settings) Settings {
	for key := range s.values {
		if isAccess(key) {
			s = s.Without(key)
		}
	}
	for key, v := range session.values {
		if isAccess(key) {
			s = s.with(key, v)
		}
	}
	return s
}
