package arrow

import (
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/internal/format/fetch"
)

// expectMessages asks a remote file for the metadata at some offsets.
func (x index) expectMessages(offsets []int64) {
	const base, forField = 2 << 10, 128 // Metadata that is longer takes another request.
	ranges := make([]fetch.Range, len(offsets))
	for i, offset := range offsets {
		ranges[i] = fetch.Range{Start: offset, End: offset + base + forField*int64(len(x.fields))}
	}
	x.remote.ExpectInOrder(ranges...)
}

// rangesOf returns what [reader.load] reads of a message.
func (r *reader) rangesOf(m *message) []fetch.Range {
	switch {
	case len(r.inFile) == 0, m.Kind == header.Dictionary && r.dictionaries[m.ID] == nil:
		return nil
	case m.Kind == header.Dictionary:
		return []fetch.Range{{Start: m.offset, End: m.end()}}
	}
	ranges := []fetch.Range{{Start: m.offset, End: m.body}}
	_ = header.Guard(func() error { // Damage is left for the reading to report.
		b, wanted := &body{reader: r, message: *m}, r.inFile
		for place := 0; len(wanted) > 0; place++ {
			first := b.at.buffer
			if err := b.skip(&r.index.fields[place]); err != nil {
				return err
			}
			if wanted[0].place == place && b.at.buffer > first {
				from, to := b.Buffers[first], b.Buffers[b.at.buffer-1]
				ranges = append(ranges, fetch.Range{Start: m.body + from.Offset, End: m.body + to.Offset + to.Length})
			}
			for len(wanted) > 0 && wanted[0].place == place {
				wanted = wanted[1:]
			}
		}
		return nil
	})
	return ranges
}

// needsOf returns what a reader of some entries reads.
func needsOf(file format.File, entries []entry) fetch.Needs {
	needs := file.Needs(nil)
	needs.InOrder = true
	for _, e := range entries {
		needs.Ranges = append(needs.Ranges, e.ranges...)
	}
	return needs
}
