package numeric

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

// picture is a number format of to_number and to_char, such as S$9,990.00.
type picture struct {
	lead, trail string   // S or MI, and last also PR; or empty
	dollar      bool     // a $ comes before the digits
	groups      []string // the digits before the point, between separators; a group that starts with 0 is always full
	point       bool     // there is a . or a D
	whole       int      // digits before the point
	scale       int      // digits after it
}

var pictureSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(S|MI)?(\$)?([09]+(?:[,G][09]+)*)?(?:([.D])([09]*))?(S|MI|PR)?$`)
})

func parsePicture(format string) (picture, error) {
	parts := pictureSyntax().FindStringSubmatch(strings.ToUpper(format))
	if parts == nil || parts[3]+parts[5] == "" || parts[1] != "" && parts[1] == parts[6] {
		return picture{}, types.Errorf("INVALID_FORMAT.UNEXPECTED_TOKEN",
			"%.100q is not a number format; one has the form [S|MI][$]9,990[.00][S|MI|PR], with a digit or more", format)
	}
	p := picture{lead: parts[1], dollar: parts[2] != "", point: parts[4] != "", scale: len(parts[5]), trail: parts[6]}
	p.groups = strings.FieldsFunc(parts[3], func(r rune) bool { return r == ',' || r == 'G' })
	p.whole = len(strings.Join(p.groups, ""))
	return p, nil
}

// reader is the rest of a text that is being matched with a picture.
type reader struct {
	rest     string
	negative bool
}

func (r *reader) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *reader) sign(token string) {
	if (token == "S" || token == "MI") && r.accept("-") {
		r.negative = !r.negative
	} else if token == "S" {
		r.accept("+")
	}
}

// digits reads a run of digits, commas and spaces, and returns it without the spaces.
func (r *reader) digits() string {
	rest := strings.TrimLeftFunc(r.rest, func(c rune) bool { return '0' <= c && c <= '9' || c == ',' || unicode.IsSpace(c) })
	run := r.rest[:len(r.rest)-len(rest)]
	r.rest = rest
	return strings.Join(strings.Fields(run), "")
}

// read returns the unscaled value of text, and whether it matches p.
func (p picture) read(text string) (decimal.Int128, bool) {
	r := reader{rest: text}
	bracket := p.trail == "PR" && r.accept("<")
	r.sign(p.lead)
	ok := !p.dollar || r.accept("$")
	var whole, fraction string
	if p.whole > 0 {
		whole = r.digits()
		ok = ok && p.suitsGroups(strings.Split(whole, ","))
	}
	if p.point && r.accept(".") && p.scale > 0 {
		fraction = r.digits()
	}
	r.sign(p.trail)
	if bracket {
		ok, r.negative = ok && r.accept(">"), !r.negative
	}
	x, valid := decimal.Parse(strings.ReplaceAll(whole, ",", "")+"."+fraction, p.whole+p.scale, p.scale)
	if r.negative {
		x = x.Neg()
	}
	return x, ok && valid && len(fraction) <= p.scale && r.rest == ""
}

// suitsGroups compares the groups of digits that were read with p's, from the right.
func (p picture) suitsGroups(read []string) bool {
	missing := len(p.groups) - len(read)
	return missing >= 0 && slices.EqualFunc(p.groups, append(make([]string, missing), read...), func(want, got string) bool {
		return len(got) == len(want) || len(got) < len(want) && want[0] == '9'
	})
}

// write returns x/10^scale in the form of p, with # for every digit if it does not fit.
func (p picture) write(x decimal.Int128, scale int) string {
	negative := x.Sign() < 0
	whole, fraction, _ := strings.Cut(x.Abs().Text(scale), ".")
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(whole) > p.whole || len(fraction) > p.scale {
		whole, fraction = strings.Repeat("#", p.whole), strings.Repeat("#", p.scale)
	}
	whole = strings.Repeat(" ", p.whole-len(whole)) + whole
	var w line
	if negative && p.trail == "PR" {
		w = append(w, '<')
	}
	w.sign(p.lead, negative)
	if p.dollar {
		w = append(w, '$')
	}
	for k, group := range p.groups {
		if k > 0 {
			w.separator()
		}
		for range group {
			w.digit(whole[0], group[0] == '0')
			whole = whole[1:]
		}
	}
	if p.point {
		if w.last() == ' ' {
			w[len(w)-1] = '0'
		}
		w = append(w, "."+fraction+strings.Repeat("0", p.scale-len(fraction))...)
		if w.last() == '.' {
			w[len(w)-1] = ' '
		}
	}
	w.sign(p.trail, negative)
	return string(w)
}

// line is a number being written, in which signs stay next to the digits.
type line []byte

func (w line) last() byte {
	if len(w) == 0 {
		return 0
	}
	return w[len(w)-1]
}

func (w *line) digit(d byte, full bool) {
	switch {
	case d != ' ':
		*w = append(*w, d)
	case full:
		*w = append(*w, '0')
	default:
		*w = slices.Insert(*w, len(strings.TrimRight(string(*w), "<+-")), ' ')
	}
}

func (w *line) separator() {
	if last := w.last(); '0' <= last && last <= '9' {
		*w = append(*w, ',')
	} else {
		w.digit(' ', false)
	}
}

func (w *line) sign(token string, negative bool) {
	mark := byte('-')
	switch {
	case token == "":
		return
	case negative && token == "PR":
		mark = '>'
	case !negative && token == "S":
		mark = '+'
	case !negative:
		*w = append(*w, map[string]string{"MI": " ", "PR": "  "}[token]...)
		return
	}
	*w = slices.Insert(*w, len(strings.TrimRight(string(*w), " ")), mark)
}
