package kafka

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// bound is where a read starts or ends, as an option gives it.
type bound struct {
	option string
	all    int64   // for every partition, unless each is set
	each   offsets // which may have latest and earliest too
	isTime bool    // The numbers are milliseconds from 1970.
	// needsRecord makes it an error if a partition has no record as late as its time, rather than its end.
	needsRecord bool
}

// readBound reads the three options of one side, "starting" or "ending". As in Spark, the last one below wins.
func readBound(o *format.Options, side string, fallback int64) bound {
	b := bound{option: side + "Offsets", all: fallback}
	text, ok := o.Lookup(b.option)
	switch text = strings.TrimSpace(text); {
	case !ok:
	case strings.EqualFold(text, "earliest"):
		b.all = earliest
	case strings.EqualFold(text, "latest"):
		b.all = latest
	default:
		b.each = readEach(o, b.option, earliest, `it takes earliest, latest, or offsets such as {"events":{"0":23,"1":-1}}`)
	}
	if name := side + "OffsetsByTimestamp"; has(o, name) {
		each := readEach(o, name, 0, `it takes milliseconds by partition, such as {"events":{"0":1700000000000}}`)
		b = bound{option: name, each: each, isTime: true}
	}
	if name := side + "Timestamp"; has(o, name) {
		b = bound{option: name, all: o.Int(name, 0, 0), isTime: true}
	}
	return b
}

func readEach(o *format.Options, name string, least int64, advice string) offsets {
	each, err := decodeOffsets([]byte(o.String(name, "")))
	if err != nil || len(each) == 0 || slices.Min(slices.Collect(maps.Values(each))) < least {
		o.Invalid(name, advice)
	}
	return each
}

// names reports whether it has latest, or earliest, for any partition.
func (b bound) names(end int64) bool {
	if b.each == nil {
		return b.all == end
	}
	return slices.Contains(slices.Collect(maps.Values(b.each)), end)
}

// resolve returns the offsets of the bound in the partitions that are read.
func (b bound) resolve(ctx context.Context, c *client, partitions []partition) (offsets, error) {
	if b.each == nil {
		b.each = allAt(partitions, b.all)
	}
	if named := b.each.partitions(); !slices.Equal(named, partitions) {
		class := "KAFKA_START_OFFSET_DOES_NOT_MATCH_ASSIGNED"
		if b.isTime {
			class = "KAFKA_TIMESTAMP_OFFSET_DOES_NOT_MATCH_ASSIGNED"
		}
		return nil, types.Errorf(class, "the option %s must name just the partitions that are read, %v, but it names %v",
			b.option, partitions, named)
	}
	if b.isTime {
		return b.resolveTimes(ctx, c, partitions)
	}
	resolved, ends := maps.Clone(b.each), maps.Clone(b.each)
	maps.DeleteFunc(ends, func(_ partition, offset int64) bool { return offset >= 0 })
	found, err := c.listOffsets(ctx, ends, c.isolation)
	maps.Copy(resolved, found)
	return resolved, err
}

func (b bound) resolveTimes(ctx context.Context, c *client, partitions []partition) (offsets, error) {
	// The ends come first, or a record that arrives between the two requests would be passed over.
	ends, err := c.listOffsets(ctx, allAt(partitions, latest), c.isolation)
	if err != nil {
		return nil, err
	}
	found, err := c.listOffsets(ctx, b.each, c.isolation)
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		switch {
		case found[p] >= 0:
		case b.needsRecord:
			return nil, invalid("the partition %s has no record as late as the time %d of the option %s; "+
				"to start at its end, set %s to latest", p, b.each[p], b.option, strategyOption)
		default:
			found[p] = ends[p]
		}
	}
	return found, nil
}
