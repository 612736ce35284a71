package warehouse

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/storage"
)

// access keeps a file private if one of its definitions holds a password or a key.
func access(hasSecret bool) storage.Access {
	if hasSecret {
		return storage.Private
	}
	return storage.Usual
}

// replacesSecret reports whether an edit drops or redefines something that holds a secret.
func (c *Catalog) replacesSecret(e Edit) bool {
	if e.Kind == DatabaseEdit && e.Description == nil {
		return c.Databases[e.Database].hasSecret()
	}
	return c.current(e).hasSecret()
}

func (e Edit) hasSecret() bool {
	return e.Description != nil && e.Description.hasSecret() ||
		e.Table != nil && e.Table.hasSecret() ||
		e.Function != nil && e.Function.hasSecret()
}

func (d Database) hasSecret() bool {
	return secretAmong(d.Properties) || anyValue(d.Tables, Table.hasSecret) || anyValue(d.Functions, Function.hasSecret)
}

func (t Table) hasSecret() bool {
	return secretAmong(t.Options) || secretAmong(t.Properties) || secretIn(t.Location) || t.View != nil && t.View.hasSecret()
}

func (d Definition) hasSecret() bool { return secretIn(d.Text) }

func secretAmong(options map[string]string) bool {
	for key, value := range options {
		hasLogin := strings.Contains(value, "://") && strings.Contains(value, "@")
		if hasLogin || secretIn(fmt.Sprintf("%q %q", key, value)) {
			return true
		}
	}
	return false
}

func secretIn(text string) bool { return secret.InText(text) != text }

func anyValue[T any](definitions map[string]T, holds func(T) bool) bool {
	for _, definition := range definitions {
		if holds(definition) {
			return true
		}
	}
	return false
}
