package xlsx

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	// maxDirectory bounds the archive's list of parts, which is read whole.
	maxDirectory = 8 << 20
	// maxToken bounds one tag or text. A cell of Excel's holds 32,767 characters.
	maxToken = 4 << 20
	// A part above smallPart may be at most maxRatio times its packed size. Real sheets come to 10 or 20.
	smallPart, maxRatio = 8 << 20, 200
)

// rationed is a file of which only so much may be read.
type rationed struct {
	io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, fmt.Errorf("its list of parts is longer than the limit of %d MiB", maxDirectory>>20)
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func openArchive(file io.ReaderAt, size int64) (*zip.Reader, error) {
	source := &rationed{file, maxDirectory}
	archive, err := zip.NewReader(source, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No name of a part becomes a path.
		return nil, fmt.Errorf("it starts as a workbook does, but is damaged or cut short: %w", err)
	}
	source.left = math.MaxInt64
	for _, f := range archive.File {
		if f.CompressedSize64 > uint64(size) {
			return nil, fmt.Errorf("its part %s is larger than the file", f.Name)
		}
	}
	return archive, nil
}

// part reads the XML of one part.
type part struct {
	io.Closer
	name    string
	text    *bufio.Reader
	decoder *xml.Decoder
	left    int // bytes that the current token may yet take
	depth   int // of the elements that are open
}

func (w *Workbook) open(name string) (*part, error) {
	f := w.parts[name]
	if f == nil {
		return nil, fmt.Errorf("its part %s is missing", name)
	}
	// The library holds a part to the size that it declares.
	if f.UncompressedSize64 > smallPart && f.UncompressedSize64/maxRatio > f.CompressedSize64 {
		return nil, fmt.Errorf("its part %s unpacks from %d to %d bytes, and the limit is %d times as many",
			name, f.CompressedSize64, f.UncompressedSize64, maxRatio)
	}
	content, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("its part %s: %w", name, err)
	}
	p := &part{Closer: content, name: name, text: bufio.NewReaderSize(content, 64<<10)}
	p.decoder = xml.NewDecoder(p)
	return p, nil
}

// ReadByte is what the decoder reads by.
func (p *part) ReadByte() (byte, error) {
	if p.left--; p.left < 0 {
		return 0, fmt.Errorf("a tag or a text is longer than the limit of %d MiB", maxToken>>20)
	}
	return p.text.ReadByte()
}

func (p *part) Read(b []byte) (int, error) { return p.text.Read(b) }

// next returns the next token, or nil at the end. The part's checksum has been verified by then.
func (p *part) next() (xml.Token, error) {
	p.left = maxToken
	token, err := p.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
	case xml.EndElement:
		p.depth--
	}
	switch {
	case err == nil:
		return token, nil
	case !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("its part %s: %w", p.name, err)
	case p.depth != 0:
		return nil, fmt.Errorf("its part %s is cut short", p.name)
	}
	return nil, nil
}

// eachElement calls visit with the start of every element of a part.
func (w *Workbook) eachElement(name string, visit func(xml.StartElement) error) (err error) {
	p, err := w.open(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	return p.eachElement(visit)
}

func (p *part) eachElement(visit func(xml.StartElement) error) error {
	for {
		token, err := p.next()
		if token == nil {
			return err
		}
		if e, ok := token.(xml.StartElement); ok {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
}

// appendText reads to the end of the element that has just started, and adds the text of its elements v and t to dst.
// That leaves out a formula, of which it reports, and the phonetic guides of Japanese.
func (p *part) appendText(dst []byte) (_ []byte, hasFormula bool, err error) {
	start, inText, inGuide := len(dst), false, false
	for depth := p.depth; p.depth >= depth; {
		token, err := p.next()
		switch t := token.(type) {
		case nil:
			return nil, false, err
		case xml.StartElement:
			name := t.Name.Local
			inText, inGuide, hasFormula = name == "v" || name == "t", inGuide || name == "rPh", hasFormula || name == "f"
		case xml.EndElement:
			inText, inGuide = false, inGuide && t.Name.Local != "rPh"
		case xml.CharData:
			if inText && !inGuide {
				dst = append(dst, t...)
			}
		}
		if len(dst)-start > maxToken {
			return nil, false, fmt.Errorf("a cell is longer than the limit of %d MiB", maxToken>>20)
		}
	}
	return dst, hasFormula, nil
}

// attribute returns the value of an attribute, whatever its prefix, or "".
func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
