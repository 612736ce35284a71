package storage

import (
	"io/fs"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// Allowed says which places on the network a session may reach. A storage or a table on a server holds one,
// and checks it at every call, since a path can be led anywhere. It is comparable. The zero value allows all.
type Allowed struct {
	confined bool
	prefixes string // as [conf.AllowedURLs] has them
}

// AllowedBy returns what a session with some settings may reach.
func AllowedBy(settings conf.Settings) Allowed {
	if conf.FilesRoot.Get(settings) == "" {
		return Allowed{}
	}
	return Allowed{confined: true, prefixes: conf.AllowedURLs.Get(settings)}
}

// IsConfined reports whether the session has gosql.files.root.
func (a Allowed) IsConfined() bool { return a.confined }

// Check returns an error that wraps fs.ErrPermission, unless a name on a host may be reached. The name is not escaped.
func (a Allowed) Check(scheme, host, name string) error {
	if !a.confined {
		return nil
	}
	place := conf.URLPrefix(scheme, host, name)
	for prefix := range strings.FieldsSeq(a.prefixes) {
		if strings.HasPrefix(place, prefix) {
			return nil
		}
	}
	return types.Errorf("INSUFFICIENT_PERMISSIONS", "%s://%s%s lies outside %s: %w",
		scheme, host, name, conf.AllowedURLs.Name, fs.ErrPermission)
}

// CheckSource refuses a whole scheme or format if nothing of it is allowed, before its settings are even read.
func (a Allowed) CheckSource(source string) error {
	scheme, _, _ := strings.Cut(conf.URLPrefix(source, "host", "/"), ":")
	if !a.confined || strings.Contains(" "+a.prefixes, " "+scheme+":") {
		return nil
	}
	return types.Errorf("INSUFFICIENT_PERMISSIONS", "%s is a network source, and a session with %s opens only those in %s: %w",
		source, conf.FilesRoot.Name, conf.AllowedURLs.Name, fs.ErrPermission)
}
