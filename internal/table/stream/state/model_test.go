package state

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
	"github.com/gosql-engine/gosql/types"
)

// modelRow is a row as text.
type modelRow struct {
	key, values string
	time        int64
}

// model does to a map what it does to a store. The last column is a serial number, which is the key of the map.
type model struct {
	*testing.T
	r      *rand.Rand
	pool   *memory.Pool
	store  *Store
	rows   map[int64]modelRow
	serial int64
	writes [][]byte
	ids    map[RowID]int64 // all that were seen since the last write
}

func TestAStoreAgreesWithAMap(t *testing.T) {
	kinds := append(slices.Clone(vectortest.Types), types.NullType)
	for seed := range 2 * len(kinds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 1))
			columns := []types.DataType{kinds[seed/2], types.IntegerType, kinds[r.IntN(len(kinds))], types.LongType}
			pool := memory.NewPool([]int64{1, 600 << 10, 1 << 30}[seed%3])
			m := &model{T: t, r: r, pool: pool, rows: map[int64]modelRow{}, ids: map[RowID]int64{}}
			m.store = newStore(t, pool, []int{1, 2, 1, 2, 0}[seed%5], columns...)
			steps := []func(){m.add, m.add, m.add, m.findAndRemove, m.findAndRemove, m.expire, m.write, m.write, m.restart}
			for range 50 {
				steps[r.IntN(len(steps))]()
			}
			m.checkAll()
			m.restart()
			m.store.Close()
			if pool.Used() != 0 {
				t.Errorf("%d bytes are still charged", pool.Used())
			}
		})
	}
}

func (m *model) draw(columns []types.DataType, n int) *vector.Batch {
	b := &vector.Batch{Len: n}
	for _, t := range columns {
		v := vectortest.Draw(m.r, t, n)
		if m.r.IntN(3) == 0 {
			v = vectortest.Encode(v)
		}
		b.Cols = append(b.Cols, v)
	}
	return b
}

func texts(columns []*vector.Vector, n int) []string {
	rows := make([]string, n)
	for _, v := range columns {
		for i, text := range vectortest.Texts(v) {
			rows[i] += text + "|"
		}
	}
	return rows
}

func (m *model) add() {
	layout, n := m.store.Layout(), []int{0, 1, 3, 40, 600}[m.r.IntN(5)]
	b := m.draw(layout.Columns[:3], n)
	keys, values := texts(b.Cols[:layout.Keys], n), texts(b.Cols, n)
	serials := vector.Make(types.LongType, n)
	b.Cols = append(b.Cols, serials)
	if m.r.IntN(2) == 0 {
		b.Sel = slices.DeleteFunc(slices.Clone(b.Live()), func(int32) bool { return m.r.IntN(4) == 0 })
	}
	var times []int64
	expires := m.r.IntN(5) > 0
	for _, i := range b.Live() {
		row := modelRow{keys[i], values[i], Never}
		if expires {
			row.time = m.r.Int64N(1000) - 100
			times = append(times, row.time)
		}
		m.serial++
		serials.SetInt(int(i), m.serial)
		m.rows[m.serial] = row
	}
	require.NoError(m, m.store.Add(m.Context(), b, times))
}

// check compares lent rows with the map, and returns their serial numbers.
func (m *model) check(rows Rows) []int64 {
	serials := slices.Clone(vector.Values[int64](rows.Cols[3]))
	if rows.Len == 0 || len(serials) != rows.Len || len(rows.IDs) != rows.Len || len(rows.Times) != rows.Len {
		m.Fatalf("%d rows have %d values, %d IDs and %d times", rows.Len, len(serials), len(rows.IDs), len(rows.Times))
	}
	for i, values := range texts(rows.Cols[:3], rows.Len) {
		if want := m.rows[serials[i]]; values != want.values || rows.Times[i] != want.time {
			m.Fatalf("row %d is %s at %d, want %v", serials[i], values, rows.Times[i], want)
		}
		if other, ok := m.ids[rows.IDs[i]]; ok && other != serials[i] {
			m.Fatalf("rows %d and %d have one ID", other, serials[i])
		}
		m.ids[rows.IDs[i]] = serials[i]
	}
	return serials
}

func (m *model) expect(what string, got []int64, wanted func(modelRow) bool) {
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(m.rows)), func(serial int64) bool { return !wanted(m.rows[serial]) })
	slices.Sort(got)
	if !slices.Equal(got, want) {
		m.Fatalf("%s gave the rows %v, want %v", what, got, want)
	}
}

func (m *model) findAndRemove() {
	layout := m.store.Layout()
	keys := m.draw(layout.Columns[:layout.Keys], 1+m.r.IntN(5))
	found, ids := make([][]int64, keys.Len), map[int64]RowID{}
	require.NoError(m, m.store.Find(m.Context(), keys, func(rows Rows, asked []int32) error {
		for i, serial := range m.check(rows) {
			found[asked[i]] = append(found[asked[i]], serial)
			ids[serial] = rows.IDs[i]
		}
		return nil
	}))
	for i, key := range texts(keys.Cols, keys.Len) {
		m.expect("Find of "+strings.TrimSuffix(key, "|"), found[i], func(row modelRow) bool { return row.key == key })
	}
	var removed []RowID
	share := m.r.Float64()
	for _, serial := range slices.Sorted(maps.Keys(ids)) {
		if m.r.Float64() < share {
			removed = append(removed, ids[serial])
			delete(m.rows, serial)
		}
	}
	require.NoError(m, m.store.Remove(m.Context(), removed))
}

func (m *model) expire() {
	upTo := []int64{-101, -90, m.r.Int64N(300), m.r.Int64N(900), Never - 1, Never}[m.r.IntN(6)]
	var got []int64
	require.NoError(m, m.store.Expire(m.Context(), upTo, func(rows Rows) error {
		got = append(got, m.check(rows)...)
		return nil
	}))
	m.expect("Expire", got, func(row modelRow) bool { return row.time <= upTo })
	maps.DeleteFunc(m.rows, func(_ int64, row modelRow) bool { return row.time <= upTo })
}

func (m *model) checkAll() {
	var got []int64
	require.NoError(m, m.store.All(m.Context(), func(rows Rows) error {
		got = append(got, m.check(rows)...)
		return nil
	}))
	m.expect("All", got, func(modelRow) bool { return true })
	if rows := m.store.Size().Rows; rows != int64(len(m.rows)) {
		m.Fatalf("Size has %d rows, want %d", rows, len(m.rows))
	}
}

func (m *model) write() {
	var written bytes.Buffer
	if m.r.IntN(5) == 0 {
		m.writes = nil
		require.NoError(m, m.store.WriteAll(m.Context(), &written))
	} else {
		require.NoError(m, m.store.WriteChanges(m.Context(), &written))
	}
	m.writes = append(m.writes, written.Bytes())
	clear(m.ids)
}

func (m *model) restart() {
	m.write()
	m.store.Close()
	m.store = newStore(m.T, m.pool, m.store.Layout().Keys, m.store.Layout().Columns...)
	for _, written := range m.writes {
		require.NoError(m, m.store.Apply(m.Context(), bytes.NewReader(written)))
	}
	m.checkAll()
}
