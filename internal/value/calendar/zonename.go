package calendar

import (
	"cmp"
	"time"

	"github.com/gosql-engine/gosql/types"
)

// zoneNames are what the pattern letter z prints, as standard and then daylight names.
type zoneNames struct {
	short, long [2]string
	region      string // a zone that goes by these names
	location    *time.Location
}

func named(region, standard, daylight, longStandard, longDaylight string) zoneNames {
	return zoneNames{short: [2]string{standard, daylight}, long: [2]string{longStandard, longDaylight}, region: region}
}

// knownNames has the zones whose names we know. A name that several have is read as the first.
var knownNames = []zoneNames{
	named("America/Los_Angeles", "PST", "PDT", "Pacific Standard Time", "Pacific Daylight Time"),
	named("America/Denver", "MST", "MDT", "Mountain Standard Time", "Mountain Daylight Time"),
	named("America/Chicago", "CST", "CDT", "Central Standard Time", "Central Daylight Time"),
	named("America/New_York", "EST", "EDT", "Eastern Standard Time", "Eastern Daylight Time"),
	named("America/Halifax", "AST", "ADT", "Atlantic Standard Time", "Atlantic Daylight Time"),
	named("America/Anchorage", "AKST", "AKDT", "Alaska Standard Time", "Alaska Daylight Time"),
	named("Pacific/Honolulu", "HST", "HDT", "Hawaii-Aleutian Standard Time", "Hawaii-Aleutian Daylight Time"),
	named("Europe/London", "GMT", "BST", "Greenwich Mean Time", "British Summer Time"),
	named("Europe/Lisbon", "WET", "WEST", "Western European Standard Time", "Western European Summer Time"),
	named("Europe/Paris", "CET", "CEST", "Central European Standard Time", "Central European Summer Time"),
	named("Europe/Bucharest", "EET", "EEST", "Eastern European Standard Time", "Eastern European Summer Time"),
	named("Europe/Moscow", "MSK", "MSD", "Moscow Standard Time", "Moscow Summer Time"),
	named("Asia/Kolkata", "IST", "IDT", "India Standard Time", "India Daylight Time"),
	named("Asia/Shanghai", "CST", "CDT", "China Standard Time", "China Daylight Time"),
	named("Asia/Hong_Kong", "HKT", "HKST", "Hong Kong Standard Time", "Hong Kong Summer Time"),
	named("Asia/Singapore", "SGT", "SGST", "Singapore Standard Time", "Singapore Summer Time"),
	named("Asia/Tokyo", "JST", "JDT", "Japan Standard Time", "Japan Daylight Time"),
	named("Asia/Seoul", "KST", "KDT", "Korean Standard Time", "Korean Daylight Time"),
	named("Australia/Sydney", "AEST", "AEDT", "Australian Eastern Standard Time", "Australian Eastern Daylight Time"),
	named("Pacific/Auckland", "NZST", "NZDT", "New Zealand Standard Time", "New Zealand Daylight Time"),
}

// otherReadings has the abbreviations that Java reads as a zone other than the one above.
var otherReadings = map[string]string{"BST": "Pacific/Bougainville", "IST": "Africa/Abidjan"}

// standardTime returns the abbreviation and offset that a location has today outside daylight saving.
func standardTime(location *time.Location) (string, int) {
	at := time.Date(2024, time.January, 15, 0, 0, 0, 0, location)
	if at.IsDST() {
		at = at.AddDate(0, 6, 0)
	}
	return at.Zone()
}

// names returns the names of z. As in Java, today's names serve for every year.
func (z *Zone) names() (zoneNames, error) {
	switch {
	case z.id == "UTC" || z.id == "Etc/UTC" || z.id == "UT":
		return named("", "UTC", "", "Coordinated Universal Time", ""), nil
	case z.id == "GMT":
		return named("", z.id, "", "Greenwich Mean Time", ""), nil
	case z.rules == nil:
		return named("", z.id, "", z.id, ""), nil
	}
	location := z.rules().location
	short, offset := standardTime(location)
	for _, names := range knownNames {
		if names.short[0] != short && names.region != z.id {
			continue
		}
		if _, other := standardTime(findZone(names.region).rules().location); other == offset {
			names.location = location
			return names, nil
		}
	}
	return zoneNames{}, types.Errorf("UNSUPPORTED_FEATURE",
		"the name of the zone %s (pattern letter z) is not supported; VV prints its id", z.id)
}

func (n *zoneNames) at(second int64, long bool) string {
	names := n.short
	if long {
		names = n.long
	}
	if n.location != nil && time.Unix(second, 0).In(n.location).IsDST() {
		return names[1]
	}
	return names[0]
}

// zoneName reads one of the known names, or returns nil.
func (s *scanner) zoneName(long bool) *Zone {
	if long && (s.takeWord("Coordinated Universal Time") || s.takeWord("Greenwich Mean Time")) {
		return UTC
	}
	for _, known := range knownNames {
		names := known.short
		if long {
			names = known.long
		}
		for _, name := range names {
			if name != "GMT" && s.takeWord(name) { // GMT is an id, and may have an offset after it.
				return findZone(cmp.Or(otherReadings[name], known.region))
			}
		}
	}
	return nil
}
