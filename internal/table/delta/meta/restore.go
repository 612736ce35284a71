package meta

import (
	"maps"
	"strconv"
)

// Restored returns what gives the table an earlier definition again. What must not go back stays as it is now:
// the protocol, the highest id that a column has had, and the record of commit times that time travel relies on.
func (d *Definition) Restored(earlier *Definition) (Protocol, Metadata) {
	m := earlier.Metadata
	m.Configuration = map[string]string{}
	maps.Copy(m.Configuration, earlier.Configuration)
	for _, key := range []string{propertyTimestamps, PropertyTimestampsSinceVersion, PropertyTimestampsSinceTime} {
		delete(m.Configuration, key)
		if value, ok := d.Configuration[key]; ok {
			m.Configuration[key] = value
		}
	}
	was, _ := strconv.Atoi(m.Configuration[propertyMaxID])
	if is, _ := strconv.Atoi(d.Configuration[propertyMaxID]); is > was && earlier.Mapping() != MapNone {
		m.Configuration[propertyMaxID] = d.Configuration[propertyMaxID]
	}
	return d.With(earlier.Features()...), m
}
