package shell

import (
	"os"
	"strconv"

	"github.com/chzyer/readline"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && readline.IsTerminal(int(file.Fd()))
}

// columnsOf returns the width of a terminal, or 80 if the stream has none.
func columnsOf(stream any) int {
	if file, ok := stream.(*os.File); ok {
		if width, _, err := readline.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}

// isCapable reports whether the stream is a terminal that obeys escape sequences.
func isCapable(stream any) bool { return isTerminal(stream) && os.Getenv("TERM") != "dumb" }

// palette says whether text gets colours.
type palette bool

func paletteOf(stream any) palette { return palette(isCapable(stream) && os.Getenv("NO_COLOR") == "") }

// style is a terminal's code for a way to show text.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

func (p palette) paint(s style, text string) string {
	if !p || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// counted returns "1 row" or "12,345 rows".
func counted(n int, noun string) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}
