package client

import (
	"bytes"
	"context"
	"math"
	"time"
)

// regionScanner is a scanner on a region server. It sees the region as it was at the first call.
// After an error it is of no more use.
type regionScanner struct {
	client *Client
	query  *Query
	region region
	keys   Keys
	buffer *buffer
	wanted map[string]map[string]int // the place of a column, by family and qualifier

	id     uint64
	calls  uint64
	isOpen bool // on the server

	// These are what is left of the last answer. A result is a row, or a part of one.
	cells     []byte
	counts    []uint64 // of each result's cells
	isPartial []uint64 // for each result: whether more cells of its row may follow
}

func (c *Client) newRegionScanner(query *Query, r region, keys Keys, buffer *buffer) *regionScanner {
	wanted := map[string]map[string]int{}
	for _, i := range query.Wanted {
		column := query.Columns[i]
		if wanted[column.Family] == nil {
			wanted[column.Family] = map[string]int{}
		}
		wanted[column.Family][column.Qualifier] = i
	}
	return &regionScanner{client: c, query: query, region: r, keys: keys, buffer: buffer, wanted: wanted}
}

// next reads a whole row, or reports that there is none.
func (s *regionScanner) next(ctx context.Context, row *Row) (found bool, err error) {
	row.reset(len(s.query.Columns))
	for {
		if len(s.counts) == 0 {
			if s.calls > 0 && !s.isOpen {
				return found, nil
			}
			if err := s.fetch(ctx); err != nil {
				return false, err
			}
			continue
		}
		for range s.counts[0] {
			c, rest, err := cutCell(s.cells)
			if err != nil {
				return false, err
			}
			if !found {
				row.Key, found = append(row.Key, c.row...), true
			} else if !bytes.Equal(c.row, row.Key) {
				return true, nil // More cells might have followed, but none did.
			}
			if i, ok := s.wanted[string(c.family)][string(c.qualifier)]; ok {
				row.set(i, c.value)
			}
			s.cells = rest
		}
		isWhole := s.isPartial[0] == 0
		s.counts, s.isPartial = s.counts[1:], s.isPartial[1:]
		if found && isWhole {
			return true, nil
		}
	}
}

// hasWholeRow reports whether next needs no call.
func (s *regionScanner) hasWholeRow() bool {
	return len(s.counts) > 0 && s.counts[0] > 0 && s.isPartial[0] == 0
}

// fetch gets the next answer. That may be a heartbeat, which has no results.
func (s *regionScanner) fetch(ctx context.Context) error {
	rows := int64(math.MaxInt32)
	if s.query.Limit > 0 {
		rows = min(rows, s.query.Limit)
	}
	body := message{}.
		withInt(4, uint64(rows)). // number_of_rows
		withInt(6, s.calls).      // next_call_seq
		withBool(7, true).        // client_handles_partials
		withBool(8, true)         // client_handles_heartbeats
	if s.isOpen {
		body = body.withInt(3, s.id) // scanner_id
	} else {
		body = body.withBytes(1, s.region.specifier()).withBytes(2, s.query.scan(s.keys)) // region, scan
	}
	answer, err := s.client.call(ctx, s.region.server, request{method: "Scan", body: body}, s.buffer)
	if err != nil {
		return err
	}
	f := answer.body
	s.calls++
	s.id = f.int(2)                   // scanner_id
	s.isOpen = f.bool(3) && f.bool(8) // more_results, more_results_in_region
	s.cells = answer.cells
	s.counts, s.isPartial = f.ints[1], f.ints[7] // cells_per_result, partial_flag_per_result
	// Without these checks, an answer of another form would pass for the region's end.
	if len(s.counts) != len(s.isPartial) || f.has(5) || !f.has(3) || f.bool(3) && !f.has(8) {
		return errGarbled
	}
	return nil
}

// close frees the scanner on the server, even if the context has ended. It hardly waits, as the scanner also expires.
func (s *regionScanner) close(ctx context.Context) {
	if !s.isOpen {
		return
	}
	s.isOpen = false
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 100*time.Millisecond)
	defer cancel()
	body := message{}.withInt(3, s.id).withBool(5, true) // scanner_id, close_scanner
	_, _ = s.client.call(ctx, s.region.server, request{method: "Scan", body: body}, new(buffer))
}
