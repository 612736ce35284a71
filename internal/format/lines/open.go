// Package lines reads the text files that the text, CSV and JSON formats are
// made of: codecs, charsets, and ranges of whole lines that can be read in
// parallel. It is not offered to users and may change.
package lines

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
)

// Dialect says how a file's bytes become lines.
type Dialect struct {
	Separator []byte            // nil for any of \n, \r\n and \r
	Charset   encoding.Encoding // nil for UTF-8
	// Whole makes the file one range. It is for records that may hold line ends.
	Whole bool
	// Lossless is for files that are opened without options. It goes by a file's first bytes
	// for its compression and for UTF-16, where Spark goes by the name and by the option encoding.
	Lossless bool

	longest int // the most bytes in a record
}

// NewDialect reads the options lineSep and encoding.
func NewDialect(source format.Source) Dialect {
	o := source.Options
	d := Dialect{Lossless: source.Lossless, longest: int(min(source.MostHeld(), maxRecord))}
	if separator, ok := o.Lookup("lineSep"); ok {
		if d.Separator = []byte(separator); separator == "" {
			o.Invalid("lineSep", "it cannot be empty")
		}
	}
	name := o.String("encoding", o.String("charset", "UTF-8"))
	if strings.EqualFold(name, "utf8") {
		return d
	}
	if charset, err := ianaindex.IANA.Encoding(name); err != nil || charset == nil {
		o.Invalid("encoding", "it takes a charset such as UTF-8, ISO-8859-1, windows-1252 or UTF-16")
	} else if charset != unicode.UTF8 {
		d.Charset = charset
	}
	return d
}

// Range is the lines of a file that start at or after From and before To.
type Range struct {
	File     format.File
	From, To int64
}

// All returns the range of every line of a file.
func All(file format.File) Range { return Range{file, 0, file.Size} }

// CanCut reports whether a file can be read from any offset.
func (d Dialect) CanCut(file format.File) bool {
	// Where a separator can overlap itself, only a reader from the start knows where it lies.
	overlaps := len(d.Separator) > 1 && bytes.Contains(d.Separator[1:], d.Separator[:1])
	return !d.Whole && d.Charset == nil && !overlaps && !compressed(file)
}

// LineEnds is [format.Growing.RecordEnds].
func (d Dialect) LineEnds(file format.File) []string {
	switch {
	case !d.CanCut(file):
		return nil
	case d.Separator == nil:
		return []string{"\n", "\r"}
	}
	return []string{string(d.Separator)}
}

// Ranges cuts what is wanted of a file into equal ranges, enough of them to keep the workers busy.
func (d Dialect) Ranges(file format.File, workers int, settings conf.Settings) []Range {
	const least = 1 << 20 // a smaller range is not worth a task
	length := file.End() - file.From
	if length == 0 {
		return nil
	}
	if !d.CanCut(file) {
		return []Range{All(file)}
	}
	most, rounds := max(conf.MaxPartitionBytes.Get(settings), 1), int64(max(workers, 1))
	n := (length-1)/most + 1
	n = max(n, min((n+rounds-1)/rounds*rounds, length/least))
	size := (length + n - 1) / n
	var ranges []Range
	for from := file.From; from < file.End(); from += size {
		ranges = append(ranges, Range{file, from, min(from+size, file.End())})
	}
	return ranges
}

// Splits returns a split for each of the file's ranges, read by what newReader makes of its lines.
func (d Dialect) Splits(
	file format.File, request format.Request, newReader func(*Reader) (format.Reader, error),
) []format.Split {
	return d.SplitsOf(d.Ranges(file, request.Workers, request.Settings), newReader)
}

// SplitsOf is Splits for given ranges.
func (d Dialect) SplitsOf(ranges []Range, newReader func(*Reader) (format.Reader, error)) []format.Split {
	var splits []format.Split
	for _, r := range ranges {
		split := format.Split{Start: r.From, Length: r.To - r.From, Open: func(ctx context.Context) (format.Reader, error) {
			lines, err := d.Open(ctx, r)
			if err != nil {
				return nil, err
			}
			reader, err := newReader(lines)
			if err != nil {
				return nil, errors.Join(err, lines.Close())
			}
			return reader, nil
		}}
		if r.File.IsRemote() {
			split.Needs = func() fetch.Needs { return d.needs(r) }
		}
		splits = append(splits, split)
	}
	return splits
}

// EstimateRows guesses how many lines the files hold, from the start of the first.
func (d Dialect) EstimateRows(ctx context.Context, list []format.File) (int64, error) {
	const sample, packing = 1000, 5 // lines; the usual gain of compression on text
	var size, width int64
	for _, file := range list {
		if compressed(file) {
			size += file.Size * packing
		} else {
			size += file.End() - file.From
		}
		if width == 0 && file.Size > 0 {
			r, err := d.Open(ctx, All(file))
			if err != nil {
				return 0, format.Failed(file.Path, err)
			}
			width = int64(len(r.buf)) // unless a line ends in the first block
			if r.cutAll(sample); len(r.spans) > 0 {
				width = int64(r.at / len(r.spans))
			}
			if err := r.Close(); err != nil {
				return 0, format.Failed(file.Path, err)
			}
		}
	}
	return size / max(width, 1), nil
}
