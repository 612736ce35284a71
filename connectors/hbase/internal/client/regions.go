package client

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"sort"
	"strings"
)

// region is a part of a table, and where it was last known to be.
type region struct {
	Interval
	name   string
	server string // empty if it has none yet
}

func (r region) specifier() message {
	const byName = 1
	return message{}.withInt(1, byName).withString(2, r.name) // type, value
}

// regionList is a table's regions at one moment, in order. It may be out of date, since a server refuses
// a region that it does not have, and the keys of a region's name never change.
type regionList struct{ regions []region }

// find returns the region of a key.
func (l *regionList) find(key string) (*region, error) {
	i := sort.Search(len(l.regions), func(i int) bool { return l.regions[i].Start > key }) - 1
	if i < 0 || l.regions[i].endsBy(key) || l.regions[i].server == "" {
		return nil, unavailable("hbase:meta names no server for it")
	}
	return &l.regions[i], nil
}

// Divide cuts a set of keys where the table's regions start now. No key is left out, whatever state they are in.
func (c *Client) Divide(ctx context.Context, keys Keys) (parts []Keys, err error) {
	var list *regionList
	err = c.retry(ctx, func() (err error) {
		list, err = c.regionList(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	cuts := []string{""}
	for _, r := range list.regions {
		cuts = append(cuts, r.Start)
	}
	cuts = append(slices.Compact(cuts), "")
	for i := range len(cuts) - 1 {
		for len(keys) > 0 && keys[0].endsBy(cuts[i]) {
			keys = keys[1:]
		}
		if part := keys.Intersect(Keys{{cuts[i], cuts[i+1]}}); part != nil {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// regionList returns the list that is known, or makes one try to get it.
func (c *Client) regionList(ctx context.Context) (*regionList, error) {
	select {
	case c.listing <- struct{}{}:
		defer func() { <-c.listing }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if list := c.regions.Load(); list != nil {
		return list, nil
	}
	list, err := c.listRegions(ctx)
	c.regions.Store(list)
	return list, err
}

// doubt has the regions listed again, unless that has happened since a list was given out.
func (c *Client) doubt(list *regionList) { c.regions.CompareAndSwap(list, nil) }

// The columns of hbase:meta that are read.
const (
	metaRegion = iota
	metaServer
	metaState
)

var metaColumns = []Column{{"info", "regioninfo"}, {"info", "server"}, {"table", "state"}}

// listRegions reads the table's rows in hbase:meta. One, under the table's name, has its state. Each of
// the others has a region, under the region's name: the table's, a comma, the first key, a comma and an id.
func (c *Client) listRegions(ctx context.Context) (*regionList, error) {
	server, err := c.findMeta(ctx)
	if err != nil {
		return nil, err
	}
	meta := region{name: "hbase:meta,,1", server: server}
	query := Query{Columns: metaColumns, Wanted: []int{metaRegion, metaServer, metaState}}
	s := c.newRegionScanner(&query, meta, Keys{{c.config.Table, c.config.Table + " "}}, new(buffer))
	defer s.close(ctx)

	list, exists := &regionList{}, false
	var row Row
	for {
		found, err := s.next(ctx, &row)
		if err != nil {
			return nil, err
		}
		if !found {
			break
		}
		exists = true
		if err := list.add(&row); err != nil {
			return nil, err
		}
	}
	if !exists {
		return nil, ErrNoTable
	}
	slices.SortStableFunc(list.regions, func(a, b region) int { return strings.Compare(a.Start, b.Start) })
	return list, nil
}

// add takes in a row of hbase:meta.
func (l *regionList) add(row *Row) error {
	state, stateErr := message(row.Value(metaState)).parse()
	info, infoErr := message(bytes.TrimPrefix(row.Value(metaRegion), []byte(messageMark))).parse()
	if err := errors.Join(stateErr, infoErr); err != nil {
		return err
	}
	const disabled, disabling = 1, 2
	if state.int(1) == disabled || state.int(1) == disabling {
		return errDisabled
	}
	if row.Value(metaRegion) == nil || info.bool(5) || info.bool(6) { // offline, split
		return nil
	}
	r := region{name: string(row.Key), Interval: Interval{info.string(3), info.string(4)}} // start_key, end_key
	server := string(row.Value(metaServer))
	if colon := strings.LastIndexByte(server, ':'); colon >= 0 {
		r.server = net.JoinHostPort(strings.Trim(server[:colon], "[]"), server[colon+1:])
	}
	l.regions = append(l.regions, r)
	return nil
}
