package shell

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const (
	chartRows  = 10_000 // the most that are kept for a chart
	mostBars   = 40     // with more rows, a line is the default
	lineHeight = 12
)

// result is what a chart needs of the last result: its first column, and its last numeric one.
type result struct {
	schema  types.Schema
	value   int // the index of the latter, or -1
	rows    int
	columns [][2]*vector.Vector // a pair for each batch
}

func newResult(schema types.Schema) *result {
	r := &result{schema: schema, value: len(schema) - 1}
	for r.value >= 0 && !schema[r.value].Type.IsNumeric() {
		r.value--
	}
	return r
}

func (r *result) add(b *vector.Batch) {
	if r.rows += b.Len; r.rows <= chartRows && r.value >= 0 {
		r.columns = append(r.columns, [2]*vector.Vector{b.Cols[0], b.Cols[r.value]})
	}
}

// point is a row of a chart. A value that cannot be drawn is NaN.
type point struct {
	label, text string
	value       float64
}

func (s *shell) points() (points []point, err error) {
	switch r := s.last; {
	case r == nil || r.rows == 0:
		return nil, errors.New("there are no rows to draw: run a query first")
	case r.value < 0:
		return nil, errors.New("the last result has no column of numbers")
	case r.rows > chartRows:
		return nil, fmt.Errorf("the last result has %s, and a chart takes up to %s",
			counted(r.rows, "row"), counted(chartRows, "row"))
	}
	printers := output{schema: s.last.schema, settings: s.engine.Settings().Current()}.printers(cast.AsShown)
	for _, pair := range s.last.columns {
		for row := range pair[0].Len {
			p := point{label: escape(string(printers[0](nil, pair[0], row))), text: string(printers[s.last.value](nil, pair[1], row))}
			if s.last.value == 0 {
				p.label = strconv.Itoa(len(points) + 1)
			}
			if p.value, err = strconv.ParseFloat(p.text, 64); err != nil || math.IsInf(p.value, 0) {
				p.value = math.NaN()
			}
			points = append(points, p)
		}
	}
	if !slices.ContainsFunc(points, point.drawable) {
		return nil, errors.New("the last result has no finite number to draw")
	}
	return points, nil
}

func (p point) drawable() bool { return !math.IsNaN(p.value) }

func (s *shell) chart(kind string) error {
	points, err := s.points()
	if err != nil {
		return err
	}
	draw := bars
	switch kind {
	case "bar", "bars":
	case "line":
		draw = line
	case "":
		if len(points) > mostBars {
			draw = line
		}
	default:
		return errors.New("the charts are bar and line")
	}
	colours := paletteOf(s.out)
	_, err = io.WriteString(s.out, colours.paint(bold, escape(s.last.schema[s.last.value].Name))+"\n"+draw(points, columnsOf(s.out)-1, colours))
	return err
}

func extremes(points []point) (low, high point) {
	low.value, high.value = math.Inf(1), math.Inf(-1)
	for _, p := range points {
		if p.value < low.value {
			low = p
		}
		if p.value > high.value {
			high = p
		}
	}
	return low, high
}

// scale maps low to 0 and high to size. Halves are subtracted, as the whole difference may overflow.
func scale(value, low, high float64, size int) int {
	if high/2 == low/2 {
		return 0
	}
	return int(math.Round((value/2 - low/2) / (high/2 - low/2) * float64(size)))
}

// bars draws a bar from zero for each point.
func bars(points []point, width int, colours palette) string {
	labels, texts := 0, 0
	for _, p := range points {
		labels, texts = max(labels, min(runewidth.StringWidth(p.label), width/3)), max(texts, len(p.text))
	}
	low, high := extremes(points)
	eighths := func(value float64) int {
		return scale(value, min(low.value, 0), max(high.value, 0), 8*max(width-labels-texts-4, 1))
	}
	var text strings.Builder
	for _, p := range points {
		bar, zero := "", eighths(0)/8
		if p.value > 0 {
			length := eighths(p.value) - eighths(0)
			bar = strings.Repeat(" ", zero) + strings.Repeat("█", length/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[length%8]
		} else if p.value < 0 {
			from := eighths(p.value) / 8
			bar = strings.Repeat(" ", from) + strings.Repeat("█", zero-from)
		}
		fmt.Fprintf(&text, "%s  %*s │%s\n", runewidth.FillRight(runewidth.Truncate(p.label, labels, "…"), labels), texts, p.text, colours.paint(cyan, bar))
	}
	return text.String()
}

// line draws the points at even steps, in Braille characters, each of which has two dots across and four down.
func line(points []point, width int, colours palette) string {
	low, high := extremes(points)
	margin := max(len(low.text), len(high.text))
	width = max(width-margin-2, 2)
	canvas := make([][]rune, lineHeight)
	for i := range canvas {
		canvas[i] = slices.Repeat([]rune{'\u2800'}, width)
	}
	dot := func(i int) (x, y int) {
		return scale(float64(i), 0, float64(len(points)-1), 2*width-1), 4*lineHeight - 1 - scale(points[i].value, low.value, high.value, 4*lineHeight-1)
	}
	for i, p := range points {
		if !p.drawable() {
			continue
		}
		toX, toY := dot(i)
		fromX, fromY := toX, toY
		if i > 0 && points[i-1].drawable() {
			fromX, fromY = dot(i - 1)
		}
		steps := max(toX-fromX, toY-fromY, fromY-toY, 1)
		for step := range steps + 1 {
			x, y := fromX+(toX-fromX)*step/steps, fromY+(toY-fromY)*step/steps
			canvas[y/4][x/2] |= [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}[y%4][x%2]
		}
	}
	var text strings.Builder
	marks := map[int]string{0: high.text, lineHeight - 1: low.text}
	for i, row := range canvas {
		fmt.Fprintf(&text, "%*s │%s\n", margin, marks[i], colours.paint(cyan, strings.TrimRight(string(row), "\u2800")))
	}
	first, last := runewidth.Truncate(points[0].label, width/2-1, "…"), runewidth.Truncate(points[len(points)-1].label, width/2, "…")
	fmt.Fprintf(&text, "%*s └%s\n%*s  %s%s\n", margin, "", strings.Repeat("─", width), margin, "", first, runewidth.FillLeft(last, width-runewidth.StringWidth(first)))
	return text.String()
}
