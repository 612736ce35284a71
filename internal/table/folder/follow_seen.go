package folder

import (
	"context"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// seenFile is how far a file has been read.
type seenFile struct {
	To       int64  `json:"to"`
	Modified int64  `json:"modified"` // in nanoseconds from 1970
	Mark     uint32 `json:"mark"`     // see [markOf]
}

// piece is what one batch reads of a file. Checkpoints store a list of them as the detail of a range.
type piece struct {
	Name fileName `json:"name"`
	// Depth counts the folders above the file that may be partitions.
	Depth int   `json:"depth,omitempty"`
	From  int64 `json:"from,omitempty"`
	seenFile
	// IsLogged keeps a file of another stream's output from being cleaned away, even by a run with other options.
	IsLogged bool `json:"logged,omitempty"`
}

// fileName is a path within a stream's folder. It is stored escaped, as it need not be UTF-8.
type fileName string

func (n fileName) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(n)}).EscapedPath()), nil
}

func (n *fileName) UnmarshalText(text []byte) error {
	name, err := url.PathUnescape(string(text))
	*n = fileName(name)
	return err
}

func (s *followed) nameOf(file storage.Path) fileName { return fileName(s.base.Relative(file)) }

func (s *followed) pieceOf(a arrival) piece {
	p := piece{Name: s.nameOf(a.At), From: a.From, IsLogged: a.isLogged}
	p.seenFile = seenFile{a.To, a.Modified.UnixNano(), a.mark}
	for above := a.At.Parent(); len(above.Name) > len(a.root.Name); above = above.Parent() {
		p.Depth++
	}
	return p
}

// seenFiles has a row for each file that a query has read. A name is kept for as long as its file is there, so an old
// file that is not among them is new.
type seenFiles struct {
	*followed
	store *state.Store
}

// The columns of the store, which checkpoints hold. The time of a row is when to look whether its file is still there.
const (
	seenKey    = iota // the name or, with fileNameOnly, the last part of it
	seenFolder        // the rest of the name
	seenTo
	seenModified
	seenMark
)

var seenColumns = []types.DataType{types.BinaryType, types.BinaryType, types.LongType, types.LongType, types.LongType}

func seenAt(rows state.Rows, row int) seenFile {
	return seenFile{rows.Cols[seenTo].Int(row), rows.Cols[seenModified].Int(row), uint32(rows.Cols[seenMark].Int(row))}
}

// namesAtOnce is the most names in one call of the store.
const namesAtOnce = 2048

func (s *followed) newSeenFiles(host stream.Host) seenFiles {
	layout := state.Layout{Meaning: "the files that were read, by path", Columns: seenColumns, Keys: 1}
	if s.nameOnly {
		layout.Meaning = "the files that were read, by name alone"
	}
	return seenFiles{s, host.NewStore(layout)}
}

func (s seenFiles) split(name fileName) (folder, key string) {
	if s.nameOnly {
		return path.Split(string(name))
	}
	return "", string(name)
}

// find calls visit for each row that has the key of one of so many names. It is exact if it has the whole name.
func (s seenFiles) find(
	ctx context.Context, count int, nameOf func(i int) fileName, visit func(i int, rows state.Rows, row int, isExact bool),
) error {
	keys, folders := vector.New(types.BinaryType), make([]string, min(count, namesAtOnce))
	for first := 0; first < count; first += namesAtOnce {
		keys.Reset(0)
		for i := range min(count-first, namesAtOnce) {
			var key string
			folders[i], key = s.split(nameOf(first + i))
			keys.AppendStr(key)
		}
		batch := &vector.Batch{Cols: []*vector.Vector{keys}, Len: keys.Len}
		if err := s.store.Find(ctx, batch, func(rows state.Rows, asked []int32) error {
			for row, i := range asked {
				visit(first+int(i), rows, row, rows.Cols[seenFolder].Str(row) == folders[i])
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// arrivals returns those of some files that are new, or have another size or time than when they were read.
func (s seenFiles) arrivals(ctx context.Context, files []found) (arrivals []arrival, err error) {
	isKnown, differing := make([]bool, len(files)), map[int]*seenFile{}
	nameOf := func(i int) fileName { return s.nameOf(files[i].At) }
	err = s.find(ctx, len(files), nameOf, func(i int, rows state.Rows, row int, isExact bool) {
		isKnown[i] = true
		seen := seenAt(rows, row)
		if isExact && (seen.To != files[i].Size || seen.Modified != files[i].Modified.UnixNano()) {
			differing[i] = new(seen)
		}
	})
	for i, file := range files {
		if !isKnown[i] || differing[i] != nil {
			arrivals = append(arrivals, arrival{found: file, before: differing[i]})
		}
	}
	return arrivals, err
}

// forget removes the rows that some files have.
func (s seenFiles) forget(ctx context.Context, pieces []piece) error {
	var ids []state.RowID
	nameOf := func(i int) fileName { return pieces[i].Name }
	if err := s.find(ctx, len(pieces), nameOf, func(_ int, rows state.Rows, row int, isExact bool) {
		if isExact {
			ids = append(ids, rows.IDs[row])
		}
	}); err != nil || ids == nil {
		return err
	}
	return s.store.Remove(ctx, ids)
}

// note records that files have been read up to the ends of some pieces.
func (s seenFiles) note(ctx context.Context, pieces []piece) error {
	if err := s.forget(ctx, pieces); err != nil {
		return err
	}
	return s.add(ctx, pieces, s.keptFor())
}

// keptFor returns how long a name is kept at least, even if its file is gone. The default is that of Spark's maxFileAge.
func (s seenFiles) keptFor() time.Duration {
	if s.hasMaxAge {
		return s.maxAge
	}
	return 7 * 24 * time.Hour
}

func (s seenFiles) add(ctx context.Context, pieces []piece, keptFor time.Duration) error {
	until := []int64{time.Now().Add(keptFor).UnixMilli()}
	for some := range slices.Chunk(pieces, namesAtOnce) {
		rows := vector.NewBatch(seenColumns)
		for _, p := range some {
			folder, key := s.split(p.Name)
			rows.Cols[seenKey].AppendStr(key)
			rows.Cols[seenFolder].AppendStr(folder)
			for k, value := range []int64{p.To, p.Modified, int64(p.Mark)} {
				column := rows.Cols[seenTo+k]
				column.SetInt(column.Grow(1), value)
			}
		}
		rows.Len = len(some)
		if err := s.store.Add(ctx, rows, slices.Repeat(until, len(some))); err != nil {
			return err
		}
	}
	return nil
}

// forgetVanished drops the names that have been kept long enough, and whose files are not among those listed.
func (s seenFiles) forgetVanished(ctx context.Context, listed []found) error {
	if len(listed) == 0 {
		return nil // The disk may not be mounted.
	}
	var isThere map[storage.Path]bool
	var staying []piece
	if err := s.store.Expire(ctx, time.Now().UnixMilli(), func(rows state.Rows) error {
		if isThere == nil {
			isThere = pathSet(listed)
		}
		for row := range rows.Len {
			name := string(rows.Cols[seenFolder].BytesAt(row)) + string(rows.Cols[seenKey].BytesAt(row))
			if isThere[s.base.Join(name)] {
				staying = append(staying, piece{Name: fileName(name), seenFile: seenAt(rows, row)})
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return s.add(ctx, staying, max(s.keptFor(), time.Hour))
}
