package delta

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Compaction is one OPTIMIZE. Once it has chosen its files, it is the table of their rows, with a split for each bin.
type Compaction struct {
	table *Table
	all   *Snapshot

	bins    [][]*txlog.Add // Each has files of one partition, which are to become one file.
	metrics CompactionMetrics
}

// CompactionMetrics is what OPTIMIZE reports. It has the first of delta-spark's fields.
type CompactionMetrics struct {
	NumFilesAdded   int64     `gosql:"numFilesAdded"`
	NumFilesRemoved int64     `gosql:"numFilesRemoved"`
	FilesAdded      fileSizes `gosql:"filesAdded"`
	FilesRemoved    fileSizes `gosql:"filesRemoved"`
	Partitions      int64     `gosql:"partitionsOptimized"`
	Bins            int64     `gosql:"numBins"`
	Considered      int64     `gosql:"totalConsideredFiles"`
	Skipped         int64     `gosql:"totalFilesSkipped"`
}

type fileSizes struct {
	Min   *int64  `gosql:"min"`
	Max   *int64  `gosql:"max"`
	Mean  float64 `gosql:"avg"`
	Files int64   `gosql:"totalFiles"`
	Total int64   `gosql:"totalSize"`
}

func sizesOf(files []*txlog.Add) fileSizes {
	if len(files) == 0 {
		return fileSizes{}
	}
	least, most, total := files[0].Size, files[0].Size, sizeOf(files)
	for _, add := range files {
		least, most = min(least, add.Size), max(most, add.Size)
	}
	return fileSizes{&least, &most, float64(total) / float64(len(files)), int64(len(files)), total}
}

// NewCompaction starts from the table as it is now.
func (t *Table) NewCompaction(ctx context.Context) (*Compaction, error) {
	state, err := t.latestState(ctx)
	if err != nil {
		return nil, err
	}
	if err := state.CheckWrite(); err != nil {
		return nil, err
	}
	c := &Compaction{table: t.defined(state.Definition)}
	c.all, err = c.table.snapshotOf(state, state.Files, false)
	return c, err
}

// Files returns how many files the table has. They are numbered from 0.
func (c *Compaction) Files() int { return len(c.all.files) }

// PartitionValues returns, for each column, its value in each file, or nil if the table is not partitioned by it.
func (c *Compaction) PartitionValues() []*vector.Vector { return c.all.Spec().Constants }

// Choose packs those of some files into bins that are worth rewriting, and returns how many bins there are.
// With all, every file is.
func (c *Compaction) Choose(files []int, all bool, settings conf.Settings) int {
	small, most := conf.DeltaMinFileSize.Get(settings), conf.DeltaMaxFileSize.Get(settings)
	for _, partition := range c.byPartition(files) {
		if !all {
			// Files that another engine has clustered would lose their order.
			partition = slices.DeleteFunc(partition, func(add *txlog.Add) bool {
				return add.DeletionVector == nil && (add.Size >= small || add.ClusteringProvider != "")
			})
		}
		bins := slices.DeleteFunc(pack(partition, most), func(bin []*txlog.Add) bool {
			return !all && len(bin) == 1 && bin[0].DeletionVector == nil
		})
		if len(bins) > 0 {
			c.bins = append(c.bins, bins...)
			c.metrics.Partitions++
		}
	}
	m := &c.metrics
	m.Bins, m.Considered, m.FilesRemoved = int64(len(c.bins)), int64(len(files)), sizesOf(slices.Concat(c.bins...))
	m.NumFilesRemoved, m.Skipped = m.FilesRemoved.Files, m.Considered-m.FilesRemoved.Files
	return len(c.bins)
}

// byPartition groups files by their values, which different writers may have spelled differently.
func (c *Compaction) byPartition(files []int) (groups [][]*txlog.Add) {
	keys := slices.DeleteFunc(slices.Clone(c.PartitionValues()), func(v *vector.Vector) bool { return v == nil })
	order := func(i, j int) int {
		for _, key := range keys {
			if sign := vector.Compare(key, i, key, j); sign != 0 {
				return sign
			}
		}
		return 0
	}
	files = slices.SortedStableFunc(slices.Values(files), order)
	for k, n := range files {
		if k == 0 || order(files[k-1], n) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c.all.files[n])
	}
	return groups
}

// pack keeps the files in their order, which is that of their writing, so rows that came together stay together.
func pack(files []*txlog.Add, most int64) (bins [][]*txlog.Add) {
	var size int64
	for _, add := range files {
		if size += add.Size; bins == nil || size > most {
			bins, size = append(bins, nil), add.Size
		}
		bins[len(bins)-1] = append(bins[len(bins)-1], add)
	}
	return bins
}

// Sink returns where the rows go. Its commit puts them in place of the chosen files.
func (c *Compaction) Sink(parameters map[string]string, settings conf.Settings) (*table.Sink, error) {
	operation := table.Operation{Name: "OPTIMIZE", Parameters: parameters}
	sink, err := c.table.rewritingSink(c.all.state, slices.Concat(c.bins...), operation, settings)
	if err != nil {
		return nil, err
	}
	begin := sink.Begin
	sink.Begin = func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		transaction, err := begin(ctx, scope, intent)
		return measured{transaction, &c.metrics}, err
	}
	return sink, nil
}

// measured notes the files that its commit adds.
type measured struct {
	table.Transaction
	metrics *CompactionMetrics
}

func (m measured) Commit(ctx context.Context, change table.Change) error {
	var added []*txlog.Add
	for _, part := range change.Add {
		if f, ok := part.(*newFile); ok {
			added = append(added, f.action(false).Add)
		}
	}
	m.metrics.NumFilesAdded, m.metrics.FilesAdded = int64(len(added)), sizesOf(added)
	return m.Transaction.Commit(ctx, change)
}

// Metrics describes the files that were chosen and, after the commit, those that took their place.
func (c *Compaction) Metrics() CompactionMetrics { return c.metrics }

func (c *Compaction) String() string       { return c.table.String() }
func (c *Compaction) Schema() types.Schema { return c.table.Schema() }
func (c *Compaction) Repeatable() bool     { return true }

func (c *Compaction) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return c, nil }

func (c *Compaction) Stats(ctx context.Context) (format.Stats, error) {
	chosen, err := c.table.snapshotOf(c.all.state, slices.Concat(c.bins...), false)
	if err != nil {
		return format.Stats{}, err
	}
	return chosen.Stats(ctx)
}

func (c *Compaction) Scan(_ context.Context, request table.Request) (scan table.Scan, err error) {
	request.Ranges, request.Limit, request.Workers = nil, 0, 1
	for _, bin := range c.bins {
		files, err := c.table.snapshotOf(c.all.state, bin, false)
		if err != nil {
			return scan, err
		}
		scan.Splits = append(scan.Splits, &chain{files, request})
	}
	return scan, nil
}

// chain is a whole scan as one split, which reads the scan's own splits in turn.
type chain struct {
	snapshot table.Snapshot
	request  table.Request
}

func (c *chain) Open(ctx context.Context) (format.Reader, error) {
	scan, err := c.snapshot.Scan(ctx, c.request)
	if err != nil {
		return nil, err
	}
	return table.InTurn(scan.Splits, func(split table.Split) (format.Reader, error) { return split.Open(ctx) }), nil
}
