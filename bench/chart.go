package main

import (
	"fmt"
	"html"
	"strings"
	"time"
)

// chart draws two bars for each line as SVG. A pair is scaled to DuckDB's time, so that bars compare by ratio.
func chart(lines []line, threads int) string {
	const (
		width, left, right = 720, 150, 150
		top, pitch, bar    = 60, 46, 16
		ourColor, theirs   = "#0b7fab", "#a0a4a8"
	)
	longest := 1.0
	for _, l := range lines {
		longest = max(longest, l.ratio())
	}
	var svg strings.Builder
	text := func(x, y float64, attributes, content string) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f"%s>%s</text>`+"\n", x, y, attributes, html.EscapeString(content))
	}
	draw := func(y, share float64, color, label string) {
		length := share / longest * (width - left - right)
		fmt.Fprintf(&svg, `<rect x="%d" y="%.0f" width="%.1f" height="%d" fill="%s"/>`+"\n", left, y, length, bar, color)
		text(left+length+6, y+bar-4, "", label)
	}
	height := top + pitch*len(lines)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#222">`+"\n", width, height)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	text(16, 26, ` font-size="15" font-weight="bold"`, "Time as a share of DuckDB's; shorter is faster")
	text(16, 44, ` fill="#555"`, fmt.Sprintf("The same files and %d threads, with every answer compared", threads))
	for i, l := range lines {
		y := float64(top + pitch*i)
		text(left-10, y+bar+5, ` text-anchor="end"`, l.name)
		draw(y, l.ratio(), ourColor, fmt.Sprintf("gosql %s (%.2f×)", brief(l.ours.wall), l.ratio()))
		draw(y+bar+2, 1, theirs, "DuckDB "+brief(l.duck.wall))
	}
	return svg.String() + "</svg>\n"
}

func brief(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return milliseconds(d) + " ms"
}
