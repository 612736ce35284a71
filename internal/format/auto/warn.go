package auto

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// warn tells what was left out of a file, and what was taken for granted that the user may want otherwise.
func (s *survey) warn(logger *slog.Logger) {
	logger = logger.With("file", s.file.Path)
	if len(s.titles) > 0 {
		logger.Warn("lines above the header are taken for a title and skipped", "lines", len(s.titles),
			"first", fmt.Sprintf("%.80s", s.titles[0]), "fix", "if that is wrong, set the option skipRows")
	}
	if s.evidence == numbered {
		logger.Warn("a row of numbers is taken for the header", "line", s.skip,
			"fix", "if it is data, set the option header to false")
	}
	if s.quoting != nil {
		logger.Warn("quotes are read as plain text, since some are never closed", "rows", s.quoting.stray,
			"fix", "to do without this warning, set the option quote to ''")
	}
	if len(s.otherSheets) > 0 {
		logger.Warn("only the first sheet is read", "sheet", s.sheet, "others", strings.Join(s.otherSheets, ", "),
			"fix", "choose one with the option sheet")
	}
	if s.merged != "" {
		logger.Warn("merged cells have their value in their first row, and NULL in the others", "cells", s.merged,
			"fix", "fill the gaps with last_value(..., true) OVER (...)")
	}
	if s.total.line > 0 && s.rows > 1 {
		logger.Warn("the last row looks like a row of totals, and is read like any other",
			"line", s.total.line, "value", s.total.cell, "fix", "leave it out with WHERE")
	}
}

// warn tells why a column has not got the type that its looks or its name suggest.
func (p *profile) warn(logger *slog.Logger, f types.Field) {
	const serialDigits = 5 // of the days from 1927 to 2173
	switch at := p.misfit; {
	case p.textCause() != "":
		logger.Warn("a column is text, because "+p.textCause(), "column", f.Name, "fix", "cast it, or give a schema")
	case at.line > 0 && p.leaning >= 0 && digits(at.cell) < len(at.cell): // 01067 is meant as text
		logger.Warn("a column is text, because of a value that is no number or date, or is spelled unlike the rest",
			"file", at.file, "line", at.line, "column", f.Name,
			"value", fmt.Sprintf("%.80s", at.cell), "fix", "if it stands for NULL, set the option nullValue")
	case f.Type.IsNumeric() && max(p.shapes[0].whole, p.shapes[1].whole) == serialDigits && namesDates(f.Name):
		logger.Warn("a column is read as numbers, though they may be a spreadsheet's serial dates",
			"column", f.Name, "fix", "add them as days to DATE '1899-12-30'")
	}
}
