// Package xlsx reads the cells of an Excel workbook (ECMA-376), a row at a time. It knows nothing of
// headers and columns, which package auto finds. It is not offered to users and may change.
//
// It stands on archive/zip and encoding/xml. Excelize 2.11 would not do: its stream of rows tells neither a
// cell's type nor its format, takes broken XML for the end of the sheet, and unpacks every part into memory
// or into temporary files.
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Workbook is an open workbook. It is for one goroutine.
type Workbook struct {
	parts    map[string]*zip.File // by name in lower case
	most     int64                // bytes that the shared strings, or a row, may take
	sheets   []sheet
	related  []relation
	from1904 bool // days count from 1904, as on early Macs
	// isUncomputed means that the writer asks for all formulas to be computed, as those that cannot do it do.
	isUncomputed bool
}

type sheet struct {
	name, part string
	hidden     bool
}

// relation leads from one part to another.
type relation struct{ id, kind, part string }

var errNoWorkbook = errors.New("it is an archive, but no .xlsx workbook; unpack it, or save it as .xlsx or CSV")

// Open reads a workbook's list of sheets. Reading it will hold about most bytes at most.
func Open(file io.ReaderAt, size, most int64) (*Workbook, error) {
	archive, err := openArchive(file, size)
	if err != nil {
		return nil, err
	}
	w := &Workbook{parts: map[string]*zip.File{}, most: most}
	for _, f := range archive.File {
		w.parts[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "/"))] = f
	}
	top, err := w.relations("")
	if err != nil {
		return nil, err
	}
	book := partOfKind(top, "officeDocument")
	if !strings.HasSuffix(book, ".xml") {
		return nil, errNoWorkbook
	}
	if w.related, err = w.relations(book); err != nil {
		return nil, err
	}
	if err := w.eachElement(book, w.addSetting); err != nil {
		return nil, err
	}
	if w.sheets == nil {
		return nil, errNoWorkbook
	}
	return w, nil
}

// addSetting takes in an element of the workbook's own part.
func (w *Workbook) addSetting(e xml.StartElement) error {
	switch e.Name.Local {
	case "workbookPr":
		w.from1904 = w.from1904 || isTrue(attribute(e, "date1904"))
	case "calcPr":
		w.isUncomputed = isTrue(attribute(e, "fullCalcOnLoad"))
	case "sheet":
		id, state := attribute(e, "id"), attribute(e, "state")
		i := slices.IndexFunc(w.related, func(r relation) bool { return r.id == id })
		if i >= 0 && w.related[i].kind == "worksheet" { // Others hold a chart or macros.
			w.sheets = append(w.sheets, sheet{attribute(e, "name"), w.related[i].part, state != "" && state != "visible"})
		}
	}
	return tooMany(len(w.sheets), "sheets")
}

func isTrue(text string) bool { return text == "1" || text == "true" }

// tooMany bounds the lists that describe a workbook. Excel itself stops at 65,490 styles.
func tooMany(n int, what string) error {
	const most = 1 << 17
	if n > most {
		return fmt.Errorf("it has more than %d %s", most, what)
	}
	return nil
}

// relations returns those of a part, or of the whole archive for "".
func (w *Workbook) relations(part string) (found []relation, err error) {
	folder, name := path.Split(part)
	list := folder + "_rels/" + name + ".rels"
	if w.parts[list] == nil {
		return nil, errNoWorkbook
	}
	err = w.eachElement(list, func(e xml.StartElement) error {
		if target := attribute(e, "Target"); e.Name.Local == "Relationship" {
			if !strings.HasPrefix(target, "/") {
				target = "/" + folder + target
			}
			target = strings.ToLower(path.Clean(target)[1:])
			found = append(found, relation{attribute(e, "Id"), path.Base(attribute(e, "Type")), target})
		}
		return tooMany(len(found), "parts")
	})
	return found, err
}

// partOfKind returns the first part of a kind, or "".
func partOfKind(related []relation, kind string) string {
	if i := slices.IndexFunc(related, func(r relation) bool { return r.kind == kind }); i >= 0 {
		return related[i].part
	}
	return ""
}

// Sheets returns the names of the sheets that are not hidden.
func (w *Workbook) Sheets() (names []string) {
	for _, s := range w.sheets {
		if !s.hidden {
			names = append(names, s.name)
		}
	}
	return names
}

// find returns the sheet of a name, in any letter case, or else of a number from 1.
// For "" it returns the first that is not hidden.
func (w *Workbook) find(name string) (sheet, error) {
	i := slices.IndexFunc(w.sheets, func(s sheet) bool { return name == "" && !s.hidden || strings.EqualFold(s.name, name) })
	if n, err := strconv.Atoi(name); i < 0 && err == nil && 1 <= n && n <= len(w.Sheets()) {
		return w.find(w.Sheets()[n-1])
	}
	if i < 0 {
		return sheet{}, fmt.Errorf("it has no sheet %q, only %q", name, w.Sheets())
	}
	return w.sheets[i], nil
}
