package calendar

import (
	"os"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Zones work on machines that have no zone files.

	"github.com/gosql-engine/gosql/types"
)

// Zone is a time zone. It is safe for concurrent use.
type Zone struct {
	id     string
	offset int64         // seconds east of UTC, if rules is nil
	rules  func() *rules // loaded on first use
}

// UTC is the zone of offset zero.
var UTC = &Zone{id: "UTC"}

// FixedZone returns the zone that is always the given seconds ahead of UTC.
func FixedZone(seconds int64) *Zone {
	if seconds == 0 {
		return &Zone{id: "Z"}
	}
	return &Zone{id: string(appendOffset(nil, seconds, "+HH:MM:ss")), offset: seconds}
}

// MachineZone returns the zone that this machine is set to. Its rules are read only when they are needed.
var MachineZone = sync.OnceValue(func() *Zone {
	id, set := os.LookupEnv("TZ")
	if !set {
		id, _ = os.Readlink("/etc/localtime") // Without the link the offset names the zone.
	}
	if _, region, ok := strings.Cut(id, "zoneinfo/"); ok {
		id = region
	}
	if id = strings.TrimPrefix(id, ":"); !isRegionID(id) {
		_, offset := time.Now().Zone()
		id = strings.TrimSuffix("UTC"+FixedZone(int64(offset)).id, "Z")
	}
	return regionZone(id, time.Local)
})

func regionZone(id string, location *time.Location) *Zone {
	if id == "Etc/UTC" || id == "UTC" {
		return &Zone{id: id}
	}
	return &Zone{id: id, rules: sync.OnceValue(func() *rules { return newRules(location) })}
}

// shortIDs are the abbreviations that Java takes as zone ids.
//
//nolint:misspell // They are not words.
var shortIDs = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
	"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
	"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo",
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
	"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
	"VST": "Asia/Ho_Chi_Minh", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
}

var zones sync.Map // from an id that was loaded to its *Zone

// LoadZone returns the zone of an id: a region such as Europe/Paris, one of Java's
// abbreviations such as PST, Z, or an offset such as +1, -08:00 or GMT+0530.
func LoadZone(id string) (*Zone, error) {
	if z := findZone(id); z != nil {
		return z, nil
	}
	return nil, types.Errorf("INVALID_TIMEZONE",
		"%q is no time zone; write a region such as America/Los_Angeles, or an offset from -18:00 to +18:00", id)
}

func findZone(id string) *Zone {
	if z, ok := zones.Load(id); ok {
		return z.(*Zone)
	}
	if len(id) > 255 { // No zone has such a name.
		return nil
	}
	id = strings.Clone(id)
	z := newZone(id)
	if z != nil {
		zones.Store(id, z)
	}
	return z
}

func newZone(id string) *Zone {
	if long, ok := shortIDs[id]; ok {
		id = long
	}
	if id == "Z" {
		return FixedZone(0)
	}
	for _, prefix := range [...]string{"", "UTC", "GMT", "UT"} {
		rest, ok := strings.CutPrefix(id, prefix)
		if !ok || id == "" || rest != "" && rest[0] != '+' && rest[0] != '-' {
			continue
		}
		offset, ok := parseOffsetID(rest)
		if !ok {
			return nil
		}
		z := FixedZone(offset)
		if prefix != "" {
			z.id = prefix + strings.TrimSuffix(z.id, "Z")
		}
		return z
	}
	if !isRegionID(id) {
		return nil
	}
	location, err := time.LoadLocation(id)
	if err != nil {
		return nil
	}
	return regionZone(id, location)
}

func isRegionID(id string) bool {
	return len(id) > 1 && 'A' <= id[0] && id[0] <= 'Z' && id != "Local" &&
		!strings.ContainsFunc(id, func(r rune) bool { return r > 127 || !isRegionByte(byte(r)) })
}

func isRegionByte(c byte) bool { return isLetter(c) || isDigit(c) || oneOf(c, "/_+-") }

// parseOffsetID reads nothing, or a sign and h, hh, hhmm, hhmmss, h:m, hh:mm or hh:mm:ss.
func parseOffsetID(text string) (int64, bool) {
	if text == "" {
		return 0, true
	}
	s := scanner{text: text}
	sign := s.sign()
	hour, n := s.digits(2)
	var minute, second int64
	ok := n > 0
	if s.take(':') {
		minute, n = s.digits(2)
		if ok = ok && n > 0; n == 2 && s.take(':') {
			second, n = s.digits(2)
			ok = ok && n == 2
		}
	} else {
		minute, _ = s.digits(2)
		second, _ = s.digits(2)
		ok = ok && (len(text) == 2 || len(text)%2 == 1)
	}
	offset := (hour*60+minute)*60 + second
	return sign * offset, ok && s.done() && minute < 60 && second < 60 && offset <= maxOffset
}

const maxOffset = 18 * 3600

// ID returns the zone's id as Java prints it.
func (z *Zone) ID() string { return z.id }

func (z *Zone) String() string { return z.id }

// Instant returns the timestamp at which it is l in z, and false if that overflows. A time
// that clocks skip moves forward by the gap, and one that they repeat is the earlier.
func (z *Zone) Instant(l Local) (int64, bool) {
	offset := z.offset
	if z.rules != nil {
		offset = z.offsetAt(l)
	}
	return l.joinBehind(offset)
}

// joinBehind returns the timestamp that is so many seconds before l in UTC, and false if that overflows.
func (l Local) joinBehind(seconds int64) (int64, bool) {
	if uint64(l.Days+1<<26) < 1<<27 {
		return l.Days*MicrosPerDay + l.Micros - seconds*MicrosPerSecond, true
	}
	return l.Add(-seconds * MicrosPerSecond).Join()
}

// InstantNear is Instant, except that a repeated time keeps the offset that z has at the timestamp near.
func (z *Zone) InstantNear(l Local, near int64) (int64, bool) {
	if z.rules == nil {
		return l.joinBehind(z.offset)
	}
	offset := z.Offset(FloorDiv(near, MicrosPerSecond))
	if z.Offset(l.seconds()-offset) != offset {
		offset = z.offsetAt(l)
	}
	return l.joinBehind(offset)
}

func (z *Zone) offsetAt(l Local) int64 {
	local := l.seconds()
	before := z.Offset(local - SecondsPerDay)
	if after := z.Offset(local - before); after != before && z.Offset(local-after) == after {
		return after
	}
	return before
}

func (l Local) seconds() int64 { return l.Days*SecondsPerDay + l.Micros/MicrosPerSecond }

// Shift moves a timestamp by months and then days on z's calendar, and then by
// elapsed microseconds. It reports false if that overflows.
func (z *Zone) Shift(micros, months, days, elapsed int64) (int64, bool) {
	ok := true
	if months != 0 {
		l := z.Local(micros)
		micros, ok = z.InstantNear(Local{AddMonths(l.Days, months), l.Micros}, micros)
	}
	if days != 0 && ok {
		l := z.Local(micros)
		micros, ok = z.InstantNear(Local{l.Days + days, l.Micros}, micros)
	}
	if !ok {
		return 0, false
	}
	return Add(micros, elapsed)
}

// appendOffset prints an offset in one of Java's layouts, such as +HH:MM:ss.
// A part in lower case is left out if it and all after it are zero.
func appendOffset(dst []byte, seconds int64, layout string) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendPadded(append(dst, sign), seconds/3600, 2)
	rest := layout[len("+HH"):]
	for _, unit := range [...]int64{60, 1} {
		var colon bool
		if rest, colon = strings.CutPrefix(rest, ":"); rest == "" {
			break
		}
		value := seconds / unit % 60
		if rest[0] >= 'a' && value == 0 {
			break
		}
		if colon {
			dst = append(dst, ':')
		}
		dst, rest = appendPadded(dst, value, 2), rest[2:]
	}
	return dst
}

// Location returns the zone as package time has it.
func (z *Zone) Location() *time.Location {
	if z.rules == nil {
		return time.FixedZone(z.id, int(z.offset))
	}
	return z.rules().location
}
