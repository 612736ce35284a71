package auto

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/value/calendar"
)

// standardZones has the abbreviations that mean one thing, outside the summer time of a region that goes by them.
// In summer some write them for the time on the clock, and others for the standard time.
var standardZones = map[string]struct {
	hours  int64
	region string
}{
	"EST": {-5, "America/New_York"}, "MST": {-7, "America/Denver"}, "PST": {-8, "America/Los_Angeles"},
	"HST": {-10, "Pacific/Honolulu"}, "JST": {9, "Asia/Tokyo"},
	"WET": {0, "Europe/Lisbon"}, "CET": {1, "Europe/Paris"}, "EET": {2, "Europe/Athens"},
}

// splitZoneName returns a time and the abbreviation of a zone that follows it, or "" if none does but UTC or GMT.
func splitZoneName(text string) (rest, name string) {
	rest = strings.TrimRight(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if name = text[len(rest):]; len(name) < 3 || name == "UTC" || name == "GMT" {
		return text, ""
	}
	return strings.TrimRight(rest, " "), name
}

// setZone gives the moment the zone of an abbreviation, and reports whether that is known as one. Options may be nil.
func (m *moment) setZone(name string, o *options) bool {
	if o != nil && o.zoneNames[name] != nil {
		m.zone = o.zoneNames[name]
		return true
	}
	if standard, ok := standardZones[name]; ok {
		region, err := calendar.LoadZone(standard.region)
		if err != nil {
			return false
		}
		micros, _ := region.Instant(m.Local) // A year has four digits here.
		m.zone, m.vagueZone = region, region.Offset(calendar.FloorDiv(micros, calendar.MicrosPerSecond)) != standard.hours*3600
		return true
	}
	// Java's other abbreviations, such as BST for Bangladesh, IST and CST, are in use for several zones.
	_, err := calendar.LoadZone(name)
	m.vagueZone = true
	return err == nil
}

// readZoneNames reads the option that says what abbreviations mean.
func readZoneNames(given *format.Options) map[string]*calendar.Zone {
	zones := map[string]*calendar.Zone{}
	for pair := range strings.FieldsFuncSeq(given.String("zoneNames", ""), func(c rune) bool { return c == ',' }) {
		name, id, _ := strings.Cut(pair, "=")
		zone, err := calendar.LoadZone(strings.TrimSpace(id))
		if err != nil {
			given.Invalid("zoneNames", "it takes pairs such as BST=+01:00,IST=Asia/Kolkata")
		}
		zones[strings.TrimSpace(name)] = zone
	}
	return zones
}
