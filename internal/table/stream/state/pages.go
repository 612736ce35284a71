package state

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
)

// page is some bytes that a pager keeps. The zero page has none.
type page struct {
	cell   []byte // where they lie in memory; nil if they are in the file,
	offset int64  // here
	size   int32
	at     int32 // its place among the pages of its class, or those of the file
}

// pager keeps pages outside the heap while its lease has room, and otherwise in a spill file. A page moves back
// only when it is written: for reading, the system's cache of the file is about as fast as one of ours would be.
type pager struct {
	lease *memory.Lease
	// lesser, if set, gives up its memory for these pages.
	lesser  *pager
	classes []*sizeClass
	held    int64
	file    pageFile
	buffer  []uint64 // has the page that was read last from the file
}

// sizeClass has the pages whose cells are of one size. Those fill its slabs without a gap, so that it can free them.
type sizeClass struct {
	cellSize int
	slabs    [][]byte
	taken    int // bytes of the last slab
	pages    []*page
}

const (
	smallestCell = 256
	// The slabs of a class grow from the first size to the second, so that a small store holds little,
	// and a large one has few mappings.
	smallestSlab, largestSlab = 16 << 10, 256 << 10
)

func cellSize(size int) int { return recycle.BlockSize(max(size, smallestCell) - 1) }

// read returns the bytes of a page, aligned to 8. They are good until the next call of this pager or a greater one.
// They may be changed, up to their capacity, if that call writes them to the same page.
func (p *pager) read(g *page) ([]byte, error) {
	if g.cell != nil || g.size == 0 {
		return g.cell[:g.size], nil
	}
	p.buffer = vector.Resize(p.buffer, extentSize(int(g.size))/8)
	data := bytesOf(p.buffer)[:g.size]
	return data, p.file.Read(data, g.offset)
}

// write makes data, which is not empty, the bytes of a page.
func (p *pager) write(g *page, data []byte) error {
	size := cellSize(len(data))
	if len(g.cell) == size {
		g.size = int32(len(data))
		if &data[0] != &g.cell[0] {
			copy(g.cell, data)
		}
		return nil
	}
	class := p.classOf(size)
	cell, err := p.newCell(class)
	if err != nil {
		return err
	}
	if cell == nil {
		return p.spill(g, data)
	}
	copy(cell, data)
	p.drop(g)
	*g = page{cell: cell, size: int32(len(data)), at: int32(len(class.pages))}
	class.pages = append(class.pages, g)
	return nil
}

// spill is write to the file.
func (p *pager) spill(g *page, data []byte) error {
	if g.cell == nil && g.size > 0 && extentSize(int(g.size)) == extentSize(len(data)) {
		g.size = int32(len(data))
		return p.file.Overwrite(data, g.offset)
	}
	offset, err := p.file.put(data)
	if err != nil {
		return err
	}
	p.drop(g)
	*g = page{offset: offset, size: int32(len(data)), at: int32(len(p.file.pages))}
	p.file.pages = append(p.file.pages, g)
	return nil
}

// drop empties a page.
func (p *pager) drop(g *page) {
	switch {
	case g.cell != nil:
		p.freeCell(p.classOf(len(g.cell)), g)
	case g.size > 0:
		p.file.drop(g)
	}
	*g = page{}
}

func (p *pager) classOf(cellSize int) *sizeClass {
	for _, class := range p.classes {
		if class.cellSize == cellSize {
			return class
		}
	}
	class := &sizeClass{cellSize: cellSize}
	p.classes = append(p.classes, class)
	return class
}

// newCell returns nil if memory has no room.
func (p *pager) newCell(c *sizeClass) ([]byte, error) {
	if len(c.slabs) == 0 || c.taken+c.cellSize > len(c.slabs[len(c.slabs)-1]) {
		slab, err := p.newSlab(max(min(smallestSlab*(len(c.slabs)+1), largestSlab), c.cellSize))
		if slab == nil {
			return nil, err
		}
		c.slabs, c.taken = append(c.slabs, slab), 0
	}
	c.taken += c.cellSize
	return c.slabs[len(c.slabs)-1][c.taken-c.cellSize : c.taken : c.taken], nil
}

func (p *pager) newSlab(size int) ([]byte, error) {
	for {
		slab := p.lease.Block(size - 1)
		p.held += int64(len(slab))
		if slab != nil || p.lesser == nil || p.lesser.held == 0 {
			return slab, nil
		}
		if err := p.lesser.shed(); err != nil {
			return nil, err
		}
	}
}

// freeCell moves the last page of a class into the cell of g.
func (p *pager) freeCell(c *sizeClass, g *page) {
	last := c.pages[len(c.pages)-1]
	copy(g.cell, last.cell[:last.size])
	last.cell = g.cell
	c.pages = without(c.pages, g)
	c.taken -= c.cellSize
	if c.taken > 0 {
		return
	}
	n := len(c.slabs) - 1
	p.held -= int64(len(c.slabs[n]))
	p.lease.Free(c.slabs[n])
	c.slabs = slices.Delete(c.slabs, n, n+1)
	if n > 0 {
		c.taken = len(c.slabs[n-1]) / c.cellSize * c.cellSize
	}
}

// without takes g out of a list, and puts the last page in its place.
func without(pages []*page, g *page) []*page {
	n := len(pages) - 1
	pages[g.at] = pages[n]
	pages[n].at = g.at
	return shrunk(slices.Delete(pages, n, n+1))
}

// shrunk moves a slice that has lost most of its elements to memory that fits it.
func shrunk[T any](s []T) []T {
	if cap(s) > 4*len(s)+64 {
		return append(make([]T, 0, 2*len(s)), s...)
	}
	return s
}

// shed frees a slab by spilling its pages. The pager must hold one.
func (p *pager) shed() error {
	c := slices.MaxFunc(p.classes, func(a, b *sizeClass) int { return len(a.slabs) - len(b.slabs) })
	for held := p.held; p.held == held; {
		g := c.pages[len(c.pages)-1]
		if err := p.spill(g, g.cell[:g.size]); err != nil {
			return err
		}
	}
	return nil
}

func (p *pager) close() {
	for _, class := range p.classes {
		for _, slab := range class.slabs {
			p.lease.Free(slab)
		}
	}
	p.file.Close()
	p.classes, p.held = nil, 0
}

// pageFile has each page in an extent of its own. Their sizes are powers of two, so that they are soon used again.
type pageFile struct {
	*spill.File
	dir        spill.Dir
	pages      []*page
	free       map[int][]int64 // the offsets of unused extents, by their size
	size, used int64
}

func newPageFile(dir spill.Dir) pageFile {
	return pageFile{File: new(spill.File), dir: dir, free: map[int][]int64{}}
}

func extentSize(size int) int { return 1 << bits.Len(uint(max(size, smallestCell)-1)) }

// put writes data to an unused extent.
func (f *pageFile) put(data []byte) (offset int64, err error) {
	size := extentSize(len(data))
	f.used += int64(size)
	if free := f.free[size]; len(free) > 0 {
		offset, f.free[size] = free[len(free)-1], free[:len(free)-1]
		return offset, f.Overwrite(data, offset)
	}
	extent := recycle.Get[byte](size)
	defer recycle.Put(&extent)
	clear(extent[copy(extent, data):])
	f.size += int64(size)
	return f.Append(f.dir, extent)
}

func (f *pageFile) drop(g *page) {
	size := extentSize(int(g.size))
	f.used -= int64(size)
	f.free[size] = append(f.free[size], g.offset)
	f.pages = without(f.pages, g)
}

// compact moves the pages to a new file if they leave most of this one unused.
func (f *pageFile) compact() (err error) {
	if f.size <= 3*f.used {
		return nil
	}
	old := *f
	defer old.Close()
	*f = newPageFile(old.dir)
	f.pages = old.pages
	var data []byte
	for _, g := range f.pages {
		data = vector.Resize(data, int(g.size))
		if err := old.Read(data, g.offset); err != nil {
			return err
		}
		if g.offset, err = f.put(data); err != nil {
			return err
		}
	}
	return nil
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*cap(words))[:8*len(words)]
}

func wordsOf(data []byte) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(data))), cap(data)/8)[:len(data)/8]
}
