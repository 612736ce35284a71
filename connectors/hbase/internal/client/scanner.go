package client

import "context"

// Scanner reads rows in the order of their keys. After a failure it looks for the region again, and
// goes on behind the last whole row. So each row comes once, and all its cells are of one moment.
type Scanner struct {
	client *Client
	query  Query
	buffer buffer
	keys   Keys   // those of the current region and the later ones
	last   []byte // the key of the last row from current
	row    Row

	current *regionScanner // or nil
	list    *regionList    // in which current's region was found
}

// Scan returns a scanner, which must be closed.
func (c *Client) Scan(query Query, keys Keys) *Scanner {
	return &Scanner{client: c, query: query, keys: keys, buffer: buffer{grow: query.Grow}}
}

// Next returns a row that is good until the next call, or nil at the end.
func (s *Scanner) Next(ctx context.Context) (*Row, error) {
	for len(s.keys) > 0 {
		found, err := s.nextInRegion(ctx)
		if err != nil {
			return nil, err
		}
		if found {
			s.last = append(s.last[:0], s.row.Key...)
			return &s.row, nil
		}
		if s.current != nil {
			s.resumeAt(s.current.region.Stop)
		}
	}
	return nil, nil
}

func (s *Scanner) nextInRegion(ctx context.Context) (found bool, err error) {
	if s.current != nil && s.current.hasWholeRow() {
		return s.current.next(ctx, &s.row)
	}
	err = s.client.retry(ctx, func() (err error) {
		if found, err = s.try(ctx); err != nil {
			s.client.doubt(s.list)
			s.abandon(ctx)
		}
		return err
	})
	return found, err
}

func (s *Scanner) try(ctx context.Context) (found bool, err error) {
	if len(s.keys) == 0 {
		return false, nil
	}
	if s.current == nil {
		if s.list, err = s.client.regionList(ctx); err != nil {
			return false, err
		}
		r, err := s.list.find(s.keys[0].Start)
		if err != nil {
			return false, err
		}
		s.current = s.client.newRegionScanner(&s.query, *r, s.keys.Intersect(Keys{r.Interval}), &s.buffer)
	}
	return s.current.next(ctx, &s.row)
}

// abandon gives up a scanner that has failed.
func (s *Scanner) abandon(ctx context.Context) {
	s.Close(ctx)
	if len(s.last) > 0 {
		s.resumeAt(after(string(s.last)))
	}
	s.current = nil
}

// resumeAt has a new scanner start at a key. An empty one is the table's end.
func (s *Scanner) resumeAt(key string) {
	s.current, s.last = nil, s.last[:0]
	s.keys = s.keys.Intersect(Keys{{Start: key}})
	if key == "" {
		s.keys = nil
	}
}

// Close frees what the scanner holds on its server.
func (s *Scanner) Close(ctx context.Context) {
	if s.current != nil {
		s.current.close(ctx)
	}
}

// Check fails unless the table can be reached, and has the families of some columns.
func (c *Client) Check(ctx context.Context, columns []Column) error {
	s := c.Scan(Query{Columns: columns}, Keys{Through("\x00", "\x00")})
	defer s.Close(ctx)
	_, err := s.Next(ctx)
	return err
}
