package catalog

// Held returns the size of the rows that we hold for a table or its cache, if we hold any.
func (t *Table) Held() (rows, bytes int64, ok bool) {
	held := t.Rows
	if t.Cache != nil {
		if filled := t.Cache.filled.Load(); filled != nil {
			held = filled.table.(memoryTable).rows
		}
	}
	if held == nil {
		return 0, 0, false
	}
	rows, bytes = held.size()
	return rows, bytes, true
}

// Held returns the cache's columns and size, if it is filled.
func (c *FrameCache) Held() (columns []string, rows, bytes int64, ok bool) {
	table := c.table.Load()
	if table == nil {
		return nil, 0, 0, false
	}
	rows, bytes = (*table).(memoryTable).rows.size()
	return (*table).Schema().Names(), rows, bytes, true
}

func (r *Rows) size() (rows, bytes int64) {
	for _, p := range r.Content().Partitions {
		for _, c := range p.chunks {
			rows, bytes = rows+int64(c.Len), bytes+c.Bytes()
		}
	}
	return rows, bytes
}
