package pgcopy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
)

// Binary COPY starts with a signature, flags and the length of an extension. Each row is its number of values, and
// for each of those a length, or -1 for NULL, and its bytes. A number of -1 ends the rows. All is big-endian.
const (
	binaryHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"
)

var errDamaged = errors.New("the server sent damaged rows")

// Page is a batch of whole rows of a binary COPY.
type Page struct {
	Rows int
	Data []byte
}

// Pager cuts what a binary COPY TO sends into pages.
type Pager struct {
	maxRows, maxBytes int
	emit              func(Page) error
	page              Page
	started, ended    bool
}

// NewPager returns a pager that gives each page to emit, to keep, once it reaches one of the limits.
func NewPager(maxRows, maxBytes int, emit func(Page) error) *Pager {
	return &Pager{maxRows: maxRows, maxBytes: maxBytes, emit: emit}
}

// Write takes one message of the server's. The protocol promises that each row comes in a message of its own.
func (p *Pager) Write(message []byte) (int, error) {
	row := message
	if !p.started {
		if row, p.started = bytes.CutPrefix(message, []byte(binaryHeader)); !p.started {
			return 0, errDamaged
		}
	}
	switch {
	case len(row) == 0:
		return len(message), nil
	case p.ended:
		return 0, errDamaged
	case string(row) == binaryTrailer:
		p.ended = true
		return len(message), nil
	}
	p.page.Rows++
	p.page.Data = append(p.page.Data, row...)
	if p.page.Rows < p.maxRows && len(p.page.Data) < p.maxBytes {
		return len(message), nil
	}
	full := p.page
	likely := min(len(full.Data), p.maxBytes)
	p.page = Page{Data: make([]byte, 0, likely+likely/8)}
	return len(message), p.emit(full)
}

// Finish returns the last page, which may have no rows.
func (p *Pager) Finish() (Page, error) {
	if !p.ended {
		return Page{}, errors.New("the server's rows were cut short")
	}
	return p.page, nil
}

// cell is where a value lies in a page. A NULL has the size -1.
type cell struct{ at, size int32 }

func (c cell) isNull() bool { return c.size < 0 }

func (c cell) in(data []byte) []byte { return data[c.at : c.at+c.size] }

// nextCell reads the value whose length stands at some place in data, and returns the place after it.
func nextCell(data []byte, at int) (_ cell, next int, ok bool) {
	if len(data)-at < 4 {
		return cell{}, 0, false
	}
	size := int32(binary.BigEndian.Uint32(data[at:]))
	next = at + 4 + int(max(size, 0))
	return cell{int32(at + 4), size}, next, size >= -1 && next <= len(data)
}

// stride returns how far apart the columns start among the page's cells. The gap keeps them off a power of two, at
// which they would all compete for the same lines of the CPU's cache.
func (p Page) stride() int { return p.Rows + 8 }

// split finds the values of a page's rows. It puts those of each column side by side in cells.
func (p Page) split(columns int, cells []cell) error {
	if len(p.Data) > math.MaxInt32 {
		return errDamaged // The server sends no row of over 1 GiB.
	}
	at := 0
	for row := range p.Rows {
		if len(p.Data)-at < 2 || int(binary.BigEndian.Uint16(p.Data[at:])) != columns {
			return errDamaged
		}
		at += 2
		for place := row; place < len(cells); place += p.stride() {
			var ok bool
			if cells[place], at, ok = nextCell(p.Data, at); !ok {
				return errDamaged
			}
		}
	}
	if at != len(p.Data) {
		return errDamaged
	}
	return nil
}
