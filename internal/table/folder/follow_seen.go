package folder

import (
	"context"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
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
	// These find the file under another name. See [identityOf] and [version.born].
	Identity string `json:"identity,omitempty"`
	Born     int64  `json:"born,omitempty"`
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
	// isDisplaced marks a row of the store whose name has passed to another file, while its own may yet be found.
	isDisplaced bool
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

func (s *followed) nameOf(file storage.Path) fileName {
	if !s.isGlob() && file != s.base && file.Parent() == s.base.Parent() { // A rotation of the one file that is followed.
		return fileName("../" + file.Base())
	}
	return fileName(s.base.Relative(file))
}

func (s *followed) pieceOf(a arrival) piece {
	read := seenFile{a.To, a.Modified.UnixNano(), a.mark, identityOf(a.File), a.born}
	return piece{Name: s.nameOf(a.At), Depth: depthOf(a.found), From: a.From, seenFile: read, IsLogged: a.isLogged}
}

func depthOf(file found) (depth int) {
	for above := file.At.Parent(); len(above.Name) > len(file.root.Name); above = above.Parent() {
		depth++
	}
	return depth
}

// foundAt returns the place that a piece names.
func (s *followed) foundAt(p piece) (file found) {
	file.At = s.base.Join(string(p.Name))
	file.root = file.At.Parent()
	for range p.Depth {
		file.root = file.root.Parent()
	}
	return file
}

// seenFiles has a row for each file that a query has read. A name is kept for as long as its file is there, so an old
// file that is not among them is new.
type seenFiles struct {
	*followed
	store *state.Store
}

// The columns of the store, which checkpoints hold. The time of a row is when to look whether its file is still there.
const (
	seenKey    = iota // the name or, with fileNameOnly, the last part of it; see also displacedEnding
	seenFolder        // the rest of the name
	seenIdentity
	seenTo
	seenModified
	seenMark
	seenBorn
	seenDepth
)

var seenColumns = slices.Concat(
	slices.Repeat([]types.DataType{types.BinaryType}, seenTo), slices.Repeat([]types.DataType{types.LongType}, 5))

// displacedEnding ends the key of a displaced row. No file's name has it.
const displacedEnding = "\x00"

func seenAt(rows state.Rows, row int) piece {
	text := func(column int) string { return string(rows.Cols[column].BytesAt(row)) }
	number := func(column int) int64 { return rows.Cols[column].Int(row) }
	name, isDisplaced := strings.CutSuffix(text(seenFolder)+text(seenKey), displacedEnding)
	read := seenFile{number(seenTo), number(seenModified), uint32(number(seenMark)), text(seenIdentity), number(seenBorn)}
	return piece{Name: fileName(name), Depth: int(number(seenDepth)), seenFile: read, isDisplaced: isDisplaced}
}

// storedName returns the name under which the store has a piece.
func (p piece) storedName() fileName {
	if p.isDisplaced {
		return p.Name + displacedEnding
	}
	return p.Name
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

// each calls visit for every row.
func (s seenFiles) each(ctx context.Context, visit func(piece) error) error {
	return s.store.All(ctx, func(rows state.Rows) error {
		for row := range rows.Len {
			if err := visit(seenAt(rows, row)); err != nil {
				return err
			}
		}
		return nil
	})
}

// arrivals returns those of some files that have bytes, and are new or differ from what was read under their names.
func (s seenFiles) arrivals(ctx context.Context, files []found) (arrivals []arrival, err error) {
	isKnown, differing := make([]bool, len(files)), map[int]*seenFile{}
	nameOf := func(i int) fileName { return s.nameOf(files[i].At) }
	err = s.find(ctx, len(files), nameOf, func(i int, rows state.Rows, row int, isExact bool) {
		isKnown[i] = true
		seen, file := seenAt(rows, row), files[i]
		isAsRead := seen.To == file.Size && seen.Modified == file.Modified.UnixNano()
		if isExact && (!isAsRead || seen.Identity != identityOf(file.File)) {
			differing[i] = new(seen.seenFile)
		}
	})
	for i, file := range files {
		if file.Size > 0 && (!isKnown[i] || differing[i] != nil) {
			arrivals = append(arrivals, arrival{found: file, before: differing[i]})
		}
	}
	return arrivals, err
}

// remove takes out each row that has the name of one of some pieces, and for which goes holds.
func (s seenFiles) remove(ctx context.Context, pieces []piece, goes func(i int, row piece) bool) error {
	var ids []state.RowID
	nameOf := func(i int) fileName { return pieces[i].storedName() }
	if err := s.find(ctx, len(pieces), nameOf, func(i int, rows state.Rows, row int, isExact bool) {
		if isExact && goes(i, seenAt(rows, row)) {
			ids = append(ids, rows.IDs[row])
		}
	}); err != nil || ids == nil {
		return err
	}
	slices.Sort(ids)
	return s.store.Remove(ctx, slices.Compact(ids))
}

// replace takes out some rows, and adds others.
func (s seenFiles) replace(ctx context.Context, old, rows []piece) error {
	if err := s.remove(ctx, old, func(i int, row piece) bool { return row == old[i] }); err != nil {
		return err
	}
	return s.add(ctx, rows, s.keptFor())
}

// free takes the rows from the names of some pieces. Where a row's file may live on under another name, the row is
// displaced, and stays for long enough that a listing can find the file.
func (s seenFiles) free(ctx context.Context, pieces []piece, mayLiveOn func(i int, row piece) bool) error {
	var displaced []piece
	if err := s.remove(ctx, pieces, func(i int, row piece) bool {
		if row.isDisplaced = true; row.Identity != "" && mayLiveOn(i, row) {
			displaced = append(displaced, row)
		}
		return true
	}); err != nil {
		return err
	}
	return s.add(ctx, displaced, time.Hour)
}

// note records that files have been read up to the ends of some pieces.
func (s seenFiles) note(ctx context.Context, pieces []piece) error {
	if err := s.free(ctx, pieces, func(i int, row piece) bool { return row.Identity != pieces[i].Identity }); err != nil {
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
			folder, key := s.split(p.storedName())
			rows.Cols[seenKey].AppendStr(key)
			rows.Cols[seenFolder].AppendStr(folder)
			rows.Cols[seenIdentity].AppendStr(p.Identity)
			for k, value := range []int64{p.To, p.Modified, int64(p.Mark), p.Born, int64(p.Depth)} {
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

// forgetVanished drops the names that have been kept long enough, and whose files are not among those listed
// or followed.
func (s seenFiles) forgetVanished(ctx context.Context, listed, followed []found) error {
	if len(listed) == 0 {
		return nil // The disk may not be mounted.
	}
	var isThere map[storage.Path]bool
	var staying []piece
	if err := s.store.Expire(ctx, time.Now().UnixMilli(), func(rows state.Rows) error {
		if isThere == nil {
			isThere = pathSet(listed)
			maps.Copy(isThere, pathSet(followed))
		}
		for row := range rows.Len {
			if p := seenAt(rows, row); !p.isDisplaced && isThere[s.base.Join(string(p.Name))] {
				staying = append(staying, p)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return s.add(ctx, staying, max(s.keptFor(), time.Hour))
}
