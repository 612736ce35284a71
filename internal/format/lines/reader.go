package lines

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
)

// maxRecord is the most bytes in a line, or in a record of several lines, whatever the memory limit.
const maxRecord = 256 << 20

// blockSize is what a reader holds at a time: a batch of usual lines, within the second-level cache.
const blockSize = 384 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Cutter finds the first record in text. It returns the record's length and the
// bytes to move on by, or 0 for the latter if the record may go on past the text.
type Cutter func(text []byte) (length, advance int)

// NeverCut is the Cutter that makes a whole file one record.
func NeverCut([]byte) (length, advance int) { return 0, 0 }

// Reader reads the lines of a range. A byte-order mark is skipped.
type Reader struct {
	Range
	// Cut, if set, finds the records in place of the dialect's separator.
	Cut Cutter

	ctx     context.Context // that it was opened with
	dialect Dialect
	content *content
	block   *[blockSize]byte
	buf     []byte // block, until a line outgrows it
	at      int    // the first byte of buf that has not been returned
	offset  int64  // of buf[0] in the text
	end     int64  // lines from this offset on are not ours
	done    bool   // buf reaches the end of the text
	// breaks has the places of \r and \n in buf, from at up to marked. It is the end of allBreaks.
	breaks, allBreaks []uint32
	marked            int
	spans             []vector.Span
}

// Open returns a reader of one of the dialect's ranges.
func (d Dialect) Open(ctx context.Context, within Range) (*Reader, error) {
	c, err := d.openContent(ctx, within)
	if err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, Range: within, dialect: d, content: c, offset: d.offsetOf(within), end: math.MaxInt64}
	r.block = blocks.Get().(*[blockSize]byte)
	r.buf = r.block[:0]
	switch {
	case within.From > 0 && c.whole:
		r.done = true
	case within.From > 0:
		_, _, err = r.Next(1)
	default:
		if err = r.fill(); bytes.HasPrefix(r.buf, []byte("\uFEFF")) {
			r.at = len("\uFEFF")
		}
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if within.To < within.File.Size && !c.whole {
		r.end = within.To
		if within.From == 0 {
			r.end = max(r.end, int64(r.at)+1) // the first line is ours, even if the range ends in its byte-order mark
		}
	}
	return r, nil
}

// Next returns up to most lines, without their ends, as spans of text; and none
// at the end of the range. Both are good until the next call.
func (r *Reader) Next(most int) (text []byte, spans []vector.Span, err error) {
	r.spans = r.spans[:0]
	for short := len(r.buf)-r.at < blockSize/2; r.Offset() < r.end; short = true {
		if short {
			if err := r.fill(); err != nil {
				return nil, nil, err
			}
		}
		if r.cutAll(most); len(r.spans) > 0 || r.done {
			break
		}
	}
	return r.buf, r.spans, nil
}

// BufferedBytes returns the size of the block, or of the longest record so far, and of what is read ahead.
func (r *Reader) BufferedBytes() int64 { return int64(cap(r.buf)) + r.content.ahead.bufferedBytes() }

func (r *Reader) cutAll(most int) {
	stop := int(min(r.end-r.offset, int64(len(r.buf))))
	if r.Cut == nil && r.dialect.Separator == nil {
		r.cutLines(most, stop)
		return
	}
	for len(r.spans) < most && r.at < stop {
		var length, advance int
		if r.Cut != nil {
			length, advance = r.Cut(r.buf[r.at:])
		} else if length = bytes.Index(r.buf[r.at:], r.dialect.Separator); length >= 0 {
			advance = length + len(r.dialect.Separator)
		}
		if advance == 0 {
			if !r.done {
				return
			}
			length, advance = len(r.buf)-r.at, len(r.buf)-r.at
		}
		r.spans = append(r.spans, vector.Span{Off: uint32(r.at), Len: uint32(length)})
		r.at += advance
	}
}

// cutLines is cutAll for lines that end in \n, \r\n or \r.
func (r *Reader) cutLines(most, stop int) {
	buf, at, spans := r.buf, r.at, r.spans
	for len(spans) < most && at < stop {
		end, next := len(buf), len(buf)
		if len(r.breaks) > 0 || r.markBreaks(at) {
			end, r.breaks = int(r.breaks[0]), r.breaks[1:]
			if next = end + 1; end < at { // It has been passed, as the \n after a \r is.
				continue
			}
		}
		if isOpen := end == len(buf) || next == len(buf) && buf[end] == '\r'; isOpen && !r.done {
			r.marked = end
			break
		}
		if next < len(buf) && buf[end] == '\r' && buf[next] == '\n' {
			next++
		}
		spans, at = append(spans, vector.Span{Off: uint32(at), Len: uint32(end - at)}), next
	}
	r.at, r.spans = at, spans
}

// markBreaks finds more breaks from an offset on, and reports whether buf has any.
func (r *Reader) markBreaks(from int) bool {
	const piece = 16 << 10
	for r.marked = max(r.marked, from); len(r.breaks) == 0 && r.marked < len(r.buf); {
		to := min(r.marked+piece, len(r.buf))
		r.allBreaks = record.AppendPlaces(r.allBreaks[:0], r.buf[:to], r.marked, '\n', '\r')
		r.breaks, r.marked = r.allBreaks, to
	}
	return len(r.breaks) > 0
}

// Offset returns where the next record starts in the text.
func (r *Reader) Offset() int64 { return r.offset + int64(r.at) }

// OffsetOf returns where a span from the last call of Next starts in the text.
func (r *Reader) OffsetOf(span vector.Span) int64 { return r.offset + int64(span.Off) }

// IsAsStored reports whether an offset in the text is the same in the file, so that a range can start there.
func (r *Reader) IsAsStored() bool { return !r.content.whole && r.dialect.CanCut(r.File) }

// fill drops what has been returned and reads on, growing buf if one line fills it.
func (r *Reader) fill() error {
	if err := r.ctx.Err(); err != nil || r.done {
		return err
	}
	rest := r.buf[r.at:]
	if len(rest) == cap(r.buf) {
		if len(rest) > r.dialect.longest {
			return r.tooLong()
		}
		r.buf = make([]byte, min(2*len(rest), r.dialect.longest+blockSize))
	}
	r.buf = r.buf[:copy(r.buf[:cap(r.buf)], rest)]
	r.offset, r.at, r.breaks, r.marked = r.Offset(), 0, nil, 0
	for len(r.buf) < cap(r.buf) && !r.done {
		n, err := r.content.Read(r.buf[len(r.buf):cap(r.buf)])
		r.buf = r.buf[:len(r.buf)+n]
		if r.done = errors.Is(err, io.EOF); err != nil && !r.done {
			return fmt.Errorf("after %d bytes of text: %w", r.offset+int64(len(r.buf)), err)
		}
	}
	return nil
}

func (r *Reader) tooLong() error {
	err := fmt.Errorf("the record that holds byte %d is longer than the limit of %d MiB", r.offset, r.dialect.longest>>20)
	if r.dialect.longest < maxRecord {
		return fmt.Errorf("%w, which a larger gosql.memory.limit raises", err)
	}
	return err
}

// Line returns the number, from 1, of the line in which a span from the last
// call of Next starts. It reads the file again, so it is for messages.
func (r *Reader) Line(span vector.Span) (int64, error) {
	again, err := r.dialect.Open(r.ctx, All(r.File))
	if err != nil {
		return 0, err
	}
	line, err := again.lineAt(r.OffsetOf(span))
	return line, errors.Join(err, again.Close())
}

// lineAt counts the lines that start at or before an offset. It holds none of them whole.
func (r *Reader) lineAt(offset int64) (line int64, err error) {
	r.end = offset + 1
	for r.Offset() < r.end {
		r.spans = r.spans[:0]
		r.cutAll(1 << 12)
		line += int64(len(r.spans))
		if len(r.spans) > 0 {
			continue
		}
		if r.done {
			break
		}
		r.at = max(r.at, len(r.buf)-max(len(r.dialect.Separator), 1)) // The line goes on, and its end may have begun.
		if r.Offset() >= r.end {
			return line + 1, nil
		}
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	return line, nil
}

// Close releases the file.
func (r *Reader) Close() error {
	if r.block == nil {
		return nil
	}
	blocks.Put(r.block)
	r.block, r.buf = nil, nil
	return r.content.Close()
}
