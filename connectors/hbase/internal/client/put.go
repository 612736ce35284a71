package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

// Puts is rows on their way to a table, as a block of cells. Each row has one cell for each of the same columns.
type Puts []byte

// Set adds a cell to a row.
func (p Puts) Set(key []byte, column Column, value []byte) Puts {
	return appendCell(p, key, column, kindPut, value)
}

// Delete adds a marker that hides the row's cell in a column. It travels in the same Put
// as the row's values, which a separate Delete could not, so that the row changes at once.
func (p Puts) Delete(key []byte, column Column) Puts {
	return appendCell(p, key, column, kindDeleteColumn, nil)
}

// Footprint returns about how much memory [Client.Put] takes for these puts, which are so many rows.
func (p Puts) Footprint(rows int64) int64 {
	const copies = 3   // the puts, a call's cells and its frame
	const perRow = 256 // its key, and its places in a map and in the lists of all rows and of its region's
	return copies*int64(len(p)) + perRow*rows
}

// put is one row of a Puts.
type put struct {
	key   string
	cells []byte
}

// lastOfEachKey takes rows of so many cells apart. Rows that are sent together may be stored in any order.
func (p Puts) lastOfEachKey(width int) (puts []put, err error) {
	places := map[string]int{}
	for len(p) > 0 {
		var c cell
		rest := p
		for range width {
			if c, rest, err = cutCell(rest); err != nil {
				return nil, err
			}
		}
		row := put{string(c.row), p[:len(p)-len(rest)]}
		if i, ok := places[row.key]; ok {
			puts[i] = row
		} else {
			places[row.key] = len(puts)
			puts = append(puts, row)
		}
		p = rest
	}
	return puts, nil
}

// Put stores rows of so many cells each, of which the last wins if they share a key. It sends again what was not
// confirmed, which does no harm. After an error, any of the rows may have been stored.
func (c *Client) Put(ctx context.Context, rows Puts, width int) error {
	pending, err := rows.lastOfEachKey(width)
	for err == nil && len(pending) > 0 {
		err = c.retry(ctx, func() error {
			left, err := c.tryPuts(ctx, pending, width)
			hasProgressed := len(left) < len(pending)
			pending = left
			if hasProgressed && network.IsTransient(err) {
				return nil // The bound on tries starts anew.
			}
			return err
		})
	}
	// A marker also hides what is put later in its own millisecond, so that must pass.
	time.Sleep(time.Millisecond)
	return err
}

// multi is one call, with rows for some regions of one server.
type multi struct {
	server  string
	regions []*region
	puts    map[*region][]put
	size    int

	failed []put
	err    error
}

// mostPuts keeps a call under hbase.rpc.rows.warning.threshold, past which a server may refuse it.
const mostPuts = 2500

// tryPuts sends each row once, to all servers at the same time, and returns the rows that were not confirmed.
func (c *Client) tryPuts(ctx context.Context, puts []put, width int) (left []put, err error) {
	list, err := c.regionList(ctx)
	if err != nil {
		return puts, err
	}
	calls, left, err := list.group(puts)
	overlapErr := parallel.Overlap(ctx, len(calls), func(ctx context.Context, i int) error {
		calls[i].send(ctx, c, width)
		return nil
	})
	if overlapErr != nil {
		return puts, overlapErr
	}
	for _, m := range calls {
		left, err = append(left, m.failed...), graver(err, m.err)
	}
	if err != nil {
		c.doubt(list)
	}
	return left, err
}

// graver returns that of two errors, either of which may be nil, which ends the tries sooner.
func graver(a, b error) error {
	if a == nil || b != nil && (!network.IsTransient(b) || errors.Is(a, errUnavailable)) {
		return b
	}
	return a
}

// group shares rows out among calls. It also returns those that have no server now, and why.
func (l *regionList) group(puts []put) (calls []*multi, homeless []put, why error) {
	filling := map[string]*multi{}
	for _, p := range puts {
		r, err := l.find(p.key)
		if err != nil {
			homeless, why = append(homeless, p), err
			continue
		}
		m := filling[r.server]
		if m == nil || m.size == mostPuts {
			m = &multi{server: r.server, puts: map[*region][]put{}}
			filling[r.server], calls = m, append(calls, m)
		}
		if m.puts[r] == nil {
			m.regions = append(m.regions, r)
		}
		m.puts[r] = append(m.puts[r], p)
		m.size++
	}
	return calls, homeless, why
}

// send makes the call, and notes what failed.
func (m *multi) send(ctx context.Context, c *Client, width int) {
	answer, callErr := c.call(ctx, m.server, m.request(width), new(buffer))
	results := answer.body.bytes[1] // regionActionResult
	if len(results) != len(m.regions) {
		callErr = cmp.Or(callErr, onServer(m.server, errGarbled))
	}
	for i, r := range m.regions {
		failed, err := m.puts[r], callErr
		if err == nil {
			if failed, err = unconfirmed(m.puts[r], results[i]); err != nil {
				err = onServer(m.server, err)
			}
		}
		m.failed, m.err = append(m.failed, failed...), graver(m.err, err)
	}
}

func (m *multi) request(width int) request {
	const mutatePut = 2
	r := request{method: "Multi"}
	var regionAction, action, mutation message
	for _, region := range m.regions {
		regionAction = regionAction[:0].withBytes(1, region.specifier())
		for i, p := range m.puts[region] {
			mutation = mutation[:0].
				withString(1, p.key).     // row
				withInt(2, mutatePut).    // mutate_type
				withInt(8, uint64(width)) // associated_cell_count
			action = action[:0].withInt(1, uint64(i)).withBytes(2, mutation) // index, mutation
			regionAction = regionAction.withBytes(3, action)
			r.cells = append(r.cells, p.cells...)
		}
		r.body = r.body.withBytes(1, regionAction)
	}
	return r
}

// unconfirmed returns the rows that a RegionActionResult does not call stored, and why.
func unconfirmed(puts []put, regionResult message) (failed []put, why error) {
	results, err := regionResult.parse()
	if err != nil {
		return puts, err
	}
	if results.has(2) { // exception
		return puts, actionException(results.message(2))
	}
	isStored := make([]bool, len(puts))
	for _, m := range results.bytes[1] { // resultOrException
		result, err := m.parse()
		switch index := result.int(1); {
		case err != nil || index >= uint64(len(puts)):
			return puts, errGarbled
		case result.has(3): // exception
			why = graver(why, actionException(result.message(3)))
		default:
			isStored[index] = true
		}
	}
	for i, p := range puts {
		if !isStored[i] {
			failed, why = append(failed, p), cmp.Or(why, errGarbled)
		}
	}
	return failed, why
}
