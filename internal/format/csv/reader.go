package csv

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/format/record/csv"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// records reads the records of a range, leaving out blank lines, comments and the header.
type records struct {
	*lines.Records
	splitter *csv.Splitter
	header   bool         // the next record is the header
	schema   types.Schema // if set, what the header is checked against
}

func (f csvFormat) newRecords(source *lines.Records, splitter *csv.Splitter) *records {
	if f.options.MultiLine {
		source.Cut = newCutter(splitter, string(f.Dialect.Separator))
	}
	return &records{Records: source, splitter: splitter, header: f.options.Header && source.From == 0}
}

// newCutter returns the cutter of records that span lines. Unless lineEnd is given, it is the first that the file has.
func newCutter(splitter *csv.Splitter, lineEnd string) lines.Cutter {
	cutter := csv.Splitter{Options: splitter.Options, LineEnd: lineEnd}
	return func(text []byte) (length, advance int) {
		if cutter.LineEnd == "" {
			i := bytes.IndexAny(text, "\r\n")
			if i < 0 || i == len(text)-1 && text[i] == '\r' {
				return 0, 0
			}
			if cutter.LineEnd = string(text[i : i+1]); bytes.HasPrefix(text[i:], []byte("\r\n")) {
				cutter.LineEnd, splitter.FoldCRLF = "\n", true
			}
		}
		length, advance = cutter.Cut(text)
		if splitter.FoldCRLF && length > 0 && text[length-1] == '\r' {
			length--
		}
		return length, advance
	}
}

// next returns some records, or none at the end.
func (r *records) next(most int) (text []byte, spans []vector.Span, err error) {
	for len(spans) == 0 {
		if text, spans, err = r.Next(most); len(spans) == 0 {
			return nil, nil, err
		}
		spans = slices.DeleteFunc(spans, func(s vector.Span) bool { return r.splitter.Ignores(text[s.Off : s.Off+s.Len]) })
		if r.header && len(spans) > 0 {
			if err := r.checkHeader(text, spans[0]); err != nil {
				return nil, nil, r.At(spans[0], err)
			}
			r.header, spans = false, spans[1:]
		}
	}
	return text, spans, nil
}

// checkHeader warns of a header that names other columns than the schema, or refuses it if the schema is not enforced.
func (r *records) checkHeader(text []byte, s vector.Span) error {
	if r.schema == nil {
		return nil
	}
	o := r.splitter.Options
	cells, err := r.splitter.Cells(record.View(text[s.Off : s.Off+s.Len]))
	names, same := slices.DeleteFunc(r.schema.Names(), func(name string) bool { return name == o.CorruptColumn }), format.SameName(o.Settings)
	if err != nil || slices.EqualFunc(cells, names, same) || slices.EqualFunc(o.Names(cells), names, same) {
		return err
	}
	fault := &record.Fault{Record: s, Cause: fmt.Sprintf("the header has %.40q, and the schema %.40q",
		cells, names), Fix: "check the option sep, and the order of the columns"}
	if !o.EnforceSchema {
		return fault
	}
	r.Warn("the header differs from the schema, and columns are taken by position", fault)
	return nil
}

type reader struct {
	*records
	parser    *csv.Parser
	batchSize int
}

func (r *reader) Next() (int, error) {
	for {
		text, spans, err := r.next(r.batchSize)
		if len(spans) == 0 {
			return 0, err
		}
		if rows, err := r.parser.Parse(text, spans); rows > 0 || err != nil {
			return rows, r.Locate(err)
		}
	}
}

func (r *reader) Column(i int, sel []int32) (*vector.Vector, error) {
	return r.parser.Column(i, sel), nil
}
