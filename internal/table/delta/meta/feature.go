package meta

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// The table features that we have, by their names in a protocol.
const (
	AppendOnly          = "appendOnly"
	Invariants          = "invariants"
	CheckConstraints    = "checkConstraints"
	ChangeDataFeed      = "changeDataFeed"
	GeneratedColumns    = "generatedColumns"
	ColumnMapping       = "columnMapping"
	IdentityColumns     = "identityColumns"
	DeletionVectors     = "deletionVectors"
	TimestampNTZ        = "timestampNtz"
	TypeWidening        = "typeWidening"
	VariantType         = "variantType"
	VariantShredding    = "variantShredding"
	V2Checkpoint        = "v2Checkpoint"
	VacuumProtocolCheck = "vacuumProtocolCheck"
	DomainMetadata      = "domainMetadata"
	InCommitTimestamp   = "inCommitTimestamp"
	Clustering          = "clustering"
	ColumnDefaults      = "allowColumnDefaults"
)

// preview ends the name that a feature had before it was final.
const preview = "-preview"

// The versions from which a protocol lists its features.
const (
	listingReader = 3
	listingWriter = 7
)

// feature has the versions that a table needs for a feature. One that is older than the lists is implied by them.
type feature struct {
	name           string
	reader, writer int
}

var features = []feature{
	{AppendOnly, 1, 2},
	{Invariants, 1, 2},
	{CheckConstraints, 1, 3},
	{ChangeDataFeed, 1, 4},
	{GeneratedColumns, 1, 4},
	{ColumnMapping, 2, 5},
	{IdentityColumns, 1, 6},
	{DomainMetadata, 1, 7},
	{InCommitTimestamp, 1, 7},
	{Clustering, 1, 7},
	{ColumnDefaults, 1, 7},
	{DeletionVectors, 3, 7},
	{TimestampNTZ, 3, 7},
	{"timestampWithoutTimezone", 3, 7}, // delta-rs takes it for the same.
	{TypeWidening, 3, 7},
	{TypeWidening + preview, 3, 7},
	{VariantType, 3, 7},
	{VariantType + preview, 3, 7},
	{VariantShredding, 3, 7},
	{VariantShredding + preview, 3, 7},
	{V2Checkpoint, 3, 7},
	{VacuumProtocolCheck, 3, 7},
}

func findFeature(name string) (feature, bool) {
	i := slices.IndexFunc(features, func(f feature) bool { return strings.EqualFold(f.name, name) })
	if i < 0 {
		return feature{}, false
	}
	return features[i], true
}

// unknown returns those of the names that are of no feature of ours.
func unknown(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, ok := findFeature(name)
		return ok
	})
}

// CheckRead refuses a table that asks more of a reader than we have.
func (p Protocol) CheckRead() error {
	if p.MinReaderVersion < 1 || p.MinReaderVersion > listingReader {
		return types.Errorf("DELTA_INVALID_PROTOCOL_VERSION",
			"the Delta table needs reader version %d, and gosql has 1 to %d", p.MinReaderVersion, listingReader)
	}
	if lacking := unknown(p.ReaderFeatures); len(lacking) > 0 {
		return types.Errorf("DELTA_UNSUPPORTED_FEATURES_FOR_READ",
			"the Delta table needs reader features that gosql does not have: %s", strings.Join(lacking, ", "))
	}
	return nil
}

// CheckWrite refuses a table that asks more of a writer than we uphold.
func (d *Definition) CheckWrite() error {
	if err := d.CheckRead(); err != nil {
		return err
	}
	if d.MinWriterVersion < 1 || d.MinWriterVersion > listingWriter {
		return types.Errorf("DELTA_INVALID_PROTOCOL_VERSION",
			"the Delta table needs writer version %d, and gosql has 1 to %d", d.MinWriterVersion, listingWriter)
	}
	lacking := unknown(d.WriterFeatures)
	for path, f := range named(d.Fields) {
		if f.has(keyIdentity) {
			lacking = append(lacking, IdentityColumns+" (for "+dotted(path)+")")
		}
	}
	if len(lacking) > 0 {
		return unsupportedForWrite(lacking...)
	}
	return nil
}

func unsupportedForWrite(names ...string) error {
	return types.Errorf("DELTA_UNSUPPORTED_FEATURES_FOR_WRITE",
		"the Delta table needs writer features that gosql does not uphold: %s", strings.Join(names, ", "))
}

// Features returns the names of the features that the protocol lists or its versions imply, sorted.
func (p Protocol) Features() []string {
	names := slices.Concat(p.ReaderFeatures, p.WriterFeatures)
	for _, f := range features {
		byWriter := p.MinWriterVersion < listingWriter && f.writer <= p.MinWriterVersion && f.reader <= p.MinReaderVersion
		if byWriter || f.reader == 2 && p.MinReaderVersion == 2 {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Has reports whether the table supports a feature, or its preview. The feature need not be in use.
func (p Protocol) Has(name string) bool {
	return slices.ContainsFunc(p.Features(), func(has string) bool {
		return strings.EqualFold(has, name) || strings.EqualFold(has, name+preview)
	})
}

// Equal reports whether two protocols ask for the same.
func (p Protocol) Equal(other Protocol) bool {
	return p.MinReaderVersion == other.MinReaderVersion && p.MinWriterVersion == other.MinWriterVersion &&
		slices.Equal(p.Features(), other.Features())
}

// With returns the lowest protocol that has the features of p and the named ones. Like delta-spark, it takes versions
// without lists only if they imply no other feature, since each feature shuts out the engines that lack it.
func (p Protocol) With(wanted ...string) Protocol {
	had := p.Features()
	names := slices.Concat(had, slices.DeleteFunc(slices.Clone(wanted), p.Has))
	if len(names) == len(had) {
		return p
	}
	slices.Sort(names)
	names = slices.Compact(names)
	next := Protocol{MinReaderVersion: p.MinReaderVersion, MinWriterVersion: p.MinWriterVersion}
	var forReaders []string
	for _, name := range names {
		f, _ := findFeature(name)
		next.MinReaderVersion = max(next.MinReaderVersion, f.reader)
		next.MinWriterVersion = max(next.MinWriterVersion, f.writer)
		if f.reader > 1 || slices.Contains(p.ReaderFeatures, name) {
			forReaders = append(forReaders, name)
		}
	}
	if next.MinWriterVersion < listingWriter && slices.Equal(next.Features(), names) {
		return next
	}
	next.MinWriterVersion, next.WriterFeatures = listingWriter, names
	if next.MinReaderVersion == listingReader {
		next.ReaderFeatures = append([]string{}, forReaders...)
	}
	return next
}
