package client

import "slices"

// Query says what a scan gives of each row.
type Query struct {
	// Columns decide which rows there are: those with a cell in one of them. If there are none, any cell will do.
	Columns []Column
	// Wanted has the places in Columns of those whose values are needed.
	Wanted []int
	// Limit, if positive, is about how many rows will be taken.
	Limit int64
	// Grow, if it is not nil, is asked before the buffer for answers grows to a size.
	Grow func(bytes int64) error
}

// answerBytes is about how much one answer holds. A longer row comes in parts.
const answerBytes = 1 << 20

// scan returns the Scan message for some keys of one region.
func (q *Query) scan(keys Keys) message {
	var scan message
	for _, c := range q.Columns {
		scan = scan.withBytes(1, message{}.withString(1, c.Family).withString(2, c.Qualifier)) // column
	}
	start, stop := keys[0].Start, keys[len(keys)-1].Stop
	isOneKey := start != "" && stop == start+"\x00"
	if isOneKey {
		stop = start // The server then takes it for a Get, and uses its Bloom filters.
	}
	scan = scan.
		withString(3, start).     // start_row
		withString(4, stop).      // stop_row
		withInt(10, answerBytes). // max_result_size
		withBool(22, isOneKey)    // include_stop_row

	filters := q.cellFilters()
	if len(keys) > 1 {
		filters = slices.Insert(filters, 0, rangesFilter(keys))
	}
	if len(filters) > 0 {
		scan = scan.withBytes(5, filterList(mustPassAll, filters)) // filter
	}
	return scan
}

// cellFilters returns filters that together leave out the values that are not wanted, but never a whole row. To ask
// for the wanted columns alone would lose each row that has none of them. So one other cell comes too, without its value.
func (q *Query) cellFilters() []message {
	const equal, notEqual = 2, 3
	var wanted, other []message
	for i, c := range q.Columns {
		if slices.Contains(q.Wanted, i) {
			wanted = append(wanted, qualifierFilter(equal, c.Qualifier))
			other = append(other, qualifierFilter(notEqual, c.Qualifier))
		}
	}
	other = append(other, filter("FirstKeyOnlyFilter", nil), filter("KeyOnlyFilter", message{}.withBool(1, false)))
	switch len(wanted) {
	case 0:
		return other
	case len(q.Columns):
		return nil
	}
	return []message{filterList(mustPassOne, append(wanted, filterList(mustPassAll, other)))}
}

const filterPackage = "org.apache.hadoop.hbase.filter."

// filter returns a Filter or a Comparator, each of which is the name of a class and a message for it.
func filter(class string, fields message) message {
	return message{}.withString(1, filterPackage+class).withBytes(2, fields)
}

// The operators of a FilterList.
const (
	mustPassAll = 1
	mustPassOne = 2
)

func filterList(operator uint64, filters []message) message {
	list := message{}.withInt(1, operator)
	for _, f := range filters {
		list = list.withBytes(2, f)
	}
	return filter("FilterList", list)
}

func qualifierFilter(comparison uint64, qualifier string) message {
	comparator := filter("BinaryComparator", message{}.withBytes(1, message{}.withString(1, qualifier)))
	compareFilter := message{}.withInt(1, comparison).withBytes(2, comparator)
	return filter("QualifierFilter", message{}.withBytes(1, compareFilter))
}

// rangesFilter makes a scan jump from each interval to the next.
func rangesFilter(keys Keys) message {
	var ranges message
	for _, i := range keys {
		rowRange := message{}.withString(1, i.Start).withBool(2, true).withString(3, i.Stop).withBool(4, false)
		ranges = ranges.withBytes(1, rowRange)
	}
	return filter("MultiRowRangeFilter", ranges)
}
