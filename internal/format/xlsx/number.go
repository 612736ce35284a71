package xlsx

import (
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// numberFormat is what a cell's format says about the meaning of its number.
type numberFormat struct {
	hasDate, hasTime bool
	isDuration       bool // hours go on past 24
	digits           int  // if above 1, a whole number is padded with zeros to so many, as postal codes are
}

// readFormats returns the format of each style.
func (w *Workbook) readFormats() (formats []numberFormat, err error) {
	name := partOfKind(w.related, "styles")
	if w.parts[name] == nil {
		return nil, nil
	}
	custom, list := map[string]numberFormat{}, ""
	err = w.eachElement(name, func(e xml.StartElement) error {
		switch id := attribute(e, "numFmtId"); e.Name.Local {
		case "numFmts", "cellStyleXfs", "cellXfs", "dxfs":
			list = e.Name.Local
		case "numFmt":
			if list == "numFmts" {
				custom[id] = parseFormat(attribute(e, "formatCode"))
			}
		case "xf":
			format, ok := custom[id]
			if !ok {
				format = builtInFormat(id)
			}
			if list == "cellXfs" {
				formats = append(formats, format)
			}
		}
		return tooMany(max(len(formats), len(custom)), "styles")
	})
	return formats, err
}

// builtInFormat returns a format that a workbook names only by number. Those from 27 on are East Asia's and Thailand's.
func builtInFormat(id string) numberFormat {
	n, _ := strconv.Atoi(id) // 0 is General.
	within := func(first, last int) bool { return first <= n && n <= last }
	return numberFormat{
		hasDate: within(14, 17) || n == 22 || within(27, 31) || within(34, 36) ||
			within(50, 58) || within(71, 74) || n == 77 || n == 81,
		hasTime:    within(18, 22) || within(32, 33) || within(45, 47) || within(75, 80),
		isDuration: n == 46 || n == 79,
	}
}

// parseFormat reads a format's code, such as [$-409]d\-mmm\-yy;@. Only its first section counts.
func parseFormat(code string) (f numberFormat) {
	var symbols strings.Builder
	for rest := strings.ToLower(code); rest != "" && rest[0] != ';'; {
		c := rest[0]
		switch rest = rest[1:]; c {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '\\', '_', '*':
			rest = rest[min(len(rest), 1):]
		case '[':
			var inside string
			if inside, rest, _ = strings.Cut(rest, "]"); inside != "" && strings.Trim(inside, "hms") == "" {
				f.isDuration = true
			}
		default:
			symbols.WriteByte(c)
		}
	}
	text := symbols.String()
	if strings.Trim(text, "0- ") == "" {
		f.digits = min(strings.Count(text, "0"), 30)
	}
	if !f.isDuration && (strings.ContainsAny(text, "#?") || strings.HasPrefix(text, "0")) {
		return f // Letters beside the digits of a number are its unit.
	}
	f.hasTime = f.isDuration || strings.ContainsAny(text, "hs")
	f.hasDate = !f.isDuration && (strings.ContainsAny(text, "yd") || !f.hasTime && strings.Contains(text, "m"))
	return f
}

// print returns a stored number as what the format makes of it, with all its digits.
func (f numberFormat) print(stored string, from1904 bool) string {
	const lastDay = 2958465 // 9999-12-31
	x, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case f.isDuration && math.Abs(x) <= lastDay:
		return printDuration(x)
	case (f.hasDate || f.hasTime) && 0 <= x && x < lastDay+1:
		return f.printMoment(x, from1904)
	case strings.Trim(stored, "0123456789") == "": // It may have more digits than a float64.
		return strings.Repeat("0", max(f.digits-len(stored), 0)) + stored
	case x != 0 && (math.Abs(x) >= 1e15 || math.Abs(x) < 1e-5):
		return strconv.FormatFloat(x, 'E', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Excel keeps times to the millisecond.
const millisPerDay = 24 * 60 * 60 * 1000

func (f numberFormat) printMoment(days float64, from1904 bool) string {
	millis := int64(math.Round(days * millisPerDay))
	day, clock := int(millis/millisPerDay), time.Duration(millis%millisPerDay)*time.Millisecond
	if day == 0 && (!from1904 || !f.hasDate) {
		return printDuration(days)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case from1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case day == 60: // Excel takes 1900 for a leap year.
		return "1900-02-29"
	case day < 60:
		day++
	}
	at := epoch.AddDate(0, 0, day).Add(clock)
	if clock == 0 && !f.hasTime {
		return at.Format(time.DateOnly)
	}
	return at.Format("2006-01-02 15:04:05.999")
}

func printDuration(days float64) string {
	sign, millis := "", int64(math.Round(math.Abs(days)*millisPerDay))
	if days < 0 {
		sign = "-"
	}
	text := fmt.Sprintf("%s%02d:%02d:%02d.%03d", sign, millis/3_600_000, millis/60_000%60, millis/1000%60, millis%1000)
	return strings.TrimSuffix(text, ".000")
}
