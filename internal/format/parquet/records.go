package parquet

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/gosql-engine/gosql/internal/vector"
)

// maxEntries limits the values that one batch of a nested column holds in each leaf.
const maxEntries = 1 << 28

// entryBytes counts the two levels of a nested leaf's entry, and the flags and the span that it may get in the part above.
const entryBytes = 1 + 1 + 2 + 4 + 8

// recordReader reads whole records of a leaf inside a nested column. Their levels are left in its scratch.
type recordReader struct {
	*leafReader
	group *groupReader
	slot  int32 // the definition level from which an entry is a row of out
	row   int64 // the next record

	ahead []uint8 // repetition levels of the page, read but not yet taken
	chunk []uint8 // the memory of ahead

	locations []pageLocation // the chunk's offset index, once a long skip has asked for it
	indexed   bool
	jumped    bool // pages were passed unseen, so unread is not known

	out *vector.Vector // the values of the records last read
}

func newRecordReader(g *groupReader, r *leafReader, slot int32) *recordReader {
	return &recordReader{leafReader: r, group: g, slot: slot}
}

// levelStep is how many levels are read at a time. It follows the size of batches, so that thousands of leaves do not
// each hold much.
func levelStep(batchSize int) int { return min(max(2*batchSize, 256), 4096) }

func (r *recordReader) readRecords(n int) error {
	r.repLevels, r.defLevels = r.repLevels[:0], r.defLevels[:0]
	joined := r.vector(joinedSlot, r.typ)
	joined.Reset(0)
	r.out = joined
	decoded := 0 // entries whose values are in joined
	join := func() error {
		piece, err := r.decode(r.defLevels[decoded:])
		if decoded = len(r.defLevels); err != nil || piece == nil {
			return err
		}
		return r.appendTo(joined, piece, piece.Len, r.entriesBytes(decoded))
	}
	if err := r.walk(n, r.take, join); err != nil {
		return err
	}
	if joined.Len > 0 {
		return join()
	}
	piece, err := r.decode(r.defLevels[decoded:]) // The values lie in one page, and are borrowed from it.
	if piece != nil && err == nil {
		if r.out = piece; piece.Dict != nil {
			r.out = r.vector(codesSlot, r.typ)
			r.out.Gather(piece, nil)
		}
	}
	return err
}

// walk goes through the entries of n records. It gives take a number of the page's next entries and their
// repetition levels, if the leaf has any, and calls leave before it moves on to another page.
func (r *recordReader) walk(n int, take func(k int, reps []uint8) error, leave func() error) error {
	r.row += int64(n)
	// A record of a repeated leaf is whole only once the next one starts, perhaps in a later page.
	for n > 0 || r.leaf.maxRep > 0 && (r.left > 0 || r.hasPages()) {
		if r.left == 0 {
			if err := leave(); err != nil {
				return err
			}
			if err := r.nextPage(); err != nil {
				return err
			}
		}
		if err := r.lookAhead(); err != nil {
			return err
		}
		k, records := min(n, r.left), min(n, r.left)
		var reps []uint8
		if r.leaf.maxRep > 0 {
			k, records = recordEntries(r.ahead, n)
			reps, r.ahead = r.ahead[:k], r.ahead[k:]
		}
		n, r.left = n-records, r.left-k
		if err := take(k, reps); err != nil || len(r.ahead) > 0 {
			return err
		}
	}
	return nil
}

// hasPages reports whether any page follows the current one.
func (r *recordReader) hasPages() bool {
	if r.jumped {
		return r.pages.next <= r.locations[len(r.locations)-1].start
	}
	return r.unread > 0
}

// lookAhead makes sure that ahead is not empty, if the leaf is repeated.
func (r *recordReader) lookAhead() (err error) {
	if len(r.ahead) > 0 || r.leaf.maxRep == 0 {
		return nil
	}
	r.chunk, err = r.reps.appendLevels(r.chunk[:0], min(r.left, levelStep(r.group.batchSize)), r.leaf.maxRep)
	r.ahead = r.chunk
	return err
}

// entriesBytes returns what so many entries take while they are decoded.
func (r *recordReader) entriesBytes(entries int) int64 {
	return int64(entries) * (entryBytes + codeAndFlag + valueBytes(r.leaf, r.typ))
}

// take adds the levels of k entries to the records.
func (r *recordReader) take(k int, reps []uint8) (err error) {
	entries := len(r.defLevels) + k
	if entries > maxEntries {
		return fmt.Errorf("a batch of rows holds over %d of its values; lower gosql.exec.batchSize", maxEntries)
	}
	if err := r.expect(r.entriesBytes(entries) + int64(len(r.out.Data)+len(r.out.Bytes))); err != nil {
		return err
	}
	r.repLevels = append(r.repLevels, reps...)
	r.defLevels, err = r.defs.appendLevels(r.defLevels, k, r.leaf.maxDef)
	return err
}

// decode returns the rows of the page's next entries, which have the given levels, or nil if none are needed.
func (r *recordReader) decode(defs []uint8) (*vector.Vector, error) {
	if r.convert == nil || len(defs) == 0 {
		return nil, nil
	}
	var valid int
	r.nulls, valid = findRows(r.nulls, defs, r.slot, r.leaf.maxDef)
	piece := r.vector(pieceSlot, r.typ)
	return piece, r.read(piece, len(r.nulls), r.nulls, valid, nil)
}

// skipRecords passes over records without decoding their values.
func (r *recordReader) skipRecords(n int64) error {
	target := r.row + n
	if r.leaf.maxRep == 0 {
		r.row = target
		return flatColumn{r.leafReader}.skipRows(n)
	}
	if n > int64(r.left) {
		if err := r.jump(target); err != nil {
			return err
		}
	}
	for r.row < target {
		if err := r.walk(int(min(target-r.row, math.MaxInt32)), r.pass, r.group.ctx.Err); err != nil {
			return err
		}
	}
	return nil
}

// pass skips the values of k entries.
func (r *recordReader) pass(k int, _ []uint8) (err error) {
	if r.defLevels, err = r.defs.appendLevels(r.defLevels[:0], k, r.leaf.maxDef); err != nil {
		return err
	}
	return r.skip(k - countBelow(r.defLevels, r.leaf.maxDef))
}

// jump moves to the start of the page that holds a record, if the chunk's offset index shows that to be a later page.
func (r *recordReader) jump(target int64) (err error) {
	if !r.indexed {
		r.indexed = true
		if r.locations, err = r.group.pageLocations(r.pages.chunk); err != nil {
			return fmt.Errorf("its page index: %w", err)
		}
	}
	page := sort.Search(len(r.locations), func(i int) bool { return r.locations[i].firstRow > target }) - 1
	if page < 1 || r.locations[page].start < r.pages.next {
		return nil
	}
	if r.pages.next == r.pages.chunk.start { // The dictionary is found on the way to the first page.
		if _, err := r.nextHeader(); err != nil {
			return err
		}
	}
	r.pages.next, r.row = r.locations[page].start, r.locations[page].firstRow
	r.jumped, r.unread, r.left, r.ahead = true, r.pages.chunk.values, 0, nil
	if err := r.nextPage(); err != nil {
		return err
	}
	if err := r.lookAhead(); err != nil || r.ahead[0] == 0 {
		return err
	}
	return errors.New("the page index says that it starts a row, and it does not")
}
