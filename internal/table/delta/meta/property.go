package meta

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/types"
)

// The properties that say since when a table has in-commit timestamps, if not from its start. The commit that turns
// them on sets both.
const (
	PropertyTimestampsSinceVersion = "delta.inCommitTimestampEnablementVersion"
	PropertyTimestampsSinceTime    = "delta.inCommitTimestampEnablementTimestamp"
)

const (
	propertyAppendOnly         = "delta.appendOnly"
	propertyCheckpointInterval = "delta.checkpointInterval"
	propertyCheckpointPolicy   = "delta.checkpointPolicy"
	propertyCleanup            = "delta.enableExpiredLogCleanup"
	propertyFeed               = "delta.enableChangeDataFeed"
	propertyFileRetention      = "delta.deletedFileRetentionDuration"
	propertyIndexedColumns     = "delta.dataSkippingNumIndexedCols"
	propertyIsolation          = "delta.isolationLevel"
	propertyLogRetention       = "delta.logRetentionDuration"
	propertyMapping            = "delta.columnMapping.mode"
	propertyMaxID              = "delta.columnMapping.maxColumnId"
	propertyReaderVersion      = "delta.minReaderVersion"
	propertyShredding          = "delta.enableVariantShredding"
	propertyStatsColumns       = "delta.dataSkippingStatsColumns"
	propertyTimestamps         = "delta.enableInCommitTimestamps"
	propertyTxnRetention       = "delta.setTransactionRetentionDuration"
	propertyVectors            = "delta.enableDeletionVectors"
	propertyWidening           = "delta.enableTypeWidening"
	propertyWriterVersion      = "delta.minWriterVersion"

	constraintPrefix = "delta.constraints."
	featurePrefix    = "delta.feature."
)

// settable has the test of each property of Delta's that users may set. Some only advise other engines.
var settable = map[string]func(value string) error{
	propertyAppendOnly:         isBool,
	propertyCheckpointInterval: isInt(1, math.MaxInt32),
	propertyCheckpointPolicy:   isOneOf("classic", "v2"),
	propertyCleanup:            isBool,
	propertyFeed:               isBool,
	propertyFileRetention:      isDuration,
	propertyIndexedColumns:     isInt(-1, math.MaxInt32),
	propertyIsolation:          isOneOf("Serializable"),
	propertyLogRetention:       isDuration,
	propertyMapping:            isOneOf(string(MapNone), string(MapByName), string(MapByID)),
	propertyReaderVersion:      isInt(1, listingReader),
	propertyShredding:          isBool,
	propertyStatsColumns:       isColumnList,
	propertyTimestamps:         isBool,
	propertyTxnRetention:       isDuration,
	propertyVectors:            isBool,
	propertyWidening:           isBool,
	propertyWriterVersion:      isInt(1, listingWriter),

	"delta.autoOptimize":                   isBool,
	"delta.autoOptimize.autoCompact":       isOneOf("true", "false", "auto", "legacy"),
	"delta.autoOptimize.optimizeWrite":     isBool,
	"delta.checkpoint.writeStatsAsJson":    isBool,
	"delta.checkpoint.writeStatsAsStruct":  isBool,
	"delta.checkpointRetentionDuration":    isDuration,
	"delta.dataSkippingStringPrefixLength": isInt(0, math.MaxInt32),
	"delta.enableFullRetentionRollback":    isBool,
	"delta.randomPrefixLength":             isInt(1, math.MaxInt32),
	"delta.randomizeFilePrefixes":          isBool,
	"delta.sampleRetentionDuration":        isDuration,

	"delta.compatibility.symlinkFormatManifest.enabled": isOff("false", "symlink manifests"),
	"delta.enableIcebergCompatV1":                       isOff("false", "icebergCompatV1"),
	"delta.enableIcebergCompatV2":                       isOff("false", "icebergCompatV2"),
	"delta.enableRowTracking":                           isOff("false", "rowTracking"),
	"delta.universalFormat.enabledFormats":              isOff("", "UniForm"),
}

func isOneOf(values ...string) func(string) error {
	return func(value string) error {
		if !slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, value) }) {
			return errors.New("it must be " + strings.Join(values, " or "))
		}
		return nil
	}
}

func isBool(value string) error { return isOneOf("true", "false")(value) }

func isInt(least, most int) func(string) error {
	return func(value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < least || n > most {
			return errors.New("it must be a whole number from " + strconv.Itoa(least) + " to " + strconv.Itoa(most))
		}
		return nil
	}
}

func isOff(off, feature string) func(string) error {
	return func(value string) error {
		if !strings.EqualFold(value, off) {
			return unsupportedForWrite(feature)
		}
		return nil
	}
}

func isDuration(value string) error {
	_, err := parseDuration(value)
	return err
}

func isColumnList(value string) error {
	_, err := parseColumnList(value)
	return err
}

// parseDuration reads a text such as "interval 7 days". One of more than 292 years gives the longest Duration.
func parseDuration(text string) (time.Duration, error) {
	v, _, _, err := calendar.ParseCalendarInterval(text)
	micros := float64(v.Days)*float64(24*time.Hour/time.Microsecond) + float64(v.Micros)
	if err != nil || v.Months != 0 || micros < 0 {
		return 0, errors.New("it must be a length of time in weeks or less, such as 'interval 7 days'")
	}
	return time.Duration(min(micros, float64(math.MaxInt64/time.Microsecond-2))) * time.Microsecond, nil
}

func badProperty(key, value string, cause error) error {
	if _, classed := errors.AsType[*types.Error](cause); classed {
		return cause
	}
	return types.Errorf("INVALID_PROPERTY_VALUE", "%s cannot be %q: %w", key, value, cause)
}

// checkProperty tests what a user sets, and returns the key as Delta spells it.
func checkProperty(key, value string) (string, error) {
	if _, ours := cutPrefixFold(key, "delta."); !ours {
		return key, nil
	}
	if _, ok := cutPrefixFold(key, constraintPrefix); ok {
		return "", types.Errorf("DELTA_ADD_CONSTRAINTS", "%s cannot be set: use ALTER TABLE ... ADD CONSTRAINT", key)
	}
	if name, ok := cutPrefixFold(key, featurePrefix); ok {
		f, known := findFeature(name)
		switch {
		case !known:
			return "", types.Errorf("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG", "gosql does not have the table feature %s", name)
		case f.name == Clustering:
			return "", types.Errorf("DELTA_CREATE_TABLE_SET_CLUSTERING_TABLE_FEATURE_NOT_ALLOWED", "%s cannot be set", key)
		case isOneOf("supported", "enabled")(value) != nil:
			return "", types.Errorf("DELTA_UNSUPPORTED_FEATURE_STATUS", "%s must be 'supported', not %q", key, value)
		}
		return featurePrefix + f.name, nil
	}
	key = spelled(key)
	test, ok := settable[key]
	switch {
	case isOwn(key):
		return "", cannotModify(key)
	case !ok:
		return "", types.Errorf("DELTA_UNKNOWN_CONFIGURATION", "%s is no property of Delta tables that gosql knows", key)
	}
	if err := test(value); err != nil {
		return "", badProperty(key, value, err)
	}
	return key, nil
}

// isOwn reports whether a property is Delta's own bookkeeping.
func isOwn(key string) bool {
	return isOneOf(propertyMaxID, PropertyTimestampsSinceVersion, PropertyTimestampsSinceTime)(key) == nil
}

func cannotModify(key string) error {
	return types.Errorf("DELTA_CANNOT_MODIFY_TABLE_PROPERTY", "the property %s is Delta's own, and cannot be changed", key)
}

// Properties returns what SHOW TBLPROPERTIES does: the configuration, and the properties that ask for the protocol.
func (d *Definition) Properties() map[string]string {
	all := map[string]string{
		propertyReaderVersion: strconv.Itoa(d.MinReaderVersion),
		propertyWriterVersion: strconv.Itoa(d.MinWriterVersion),
	}
	for _, name := range slices.Concat(d.ReaderFeatures, d.WriterFeatures) {
		all[featurePrefix+name] = "supported"
	}
	maps.Copy(all, d.Configuration)
	return all
}

// Settable returns those of a table's Properties that give a new table the same. It leaves out Delta's bookkeeping.
func Settable(properties map[string]string) map[string]string {
	properties = maps.Clone(properties)
	maps.DeleteFunc(properties, func(key, _ string) bool { return isOwn(key) || key == featurePrefix+Clustering })
	return properties
}

// HasProperty reports whether the table has a property as a user gave it.
func (d *Definition) HasProperty(key, value string) bool {
	if name, ok := cutPrefixFold(key, featurePrefix); ok {
		return d.Has(name)
	}
	own, ok := d.Properties()[spelled(key)]
	return ok && (own == value || settable[spelled(key)] != nil && strings.EqualFold(own, value))
}

// spelled returns Delta's spelling of a property that users may set in any case, and any other key as it is.
func spelled(key string) string {
	for known := range settable {
		if strings.EqualFold(known, key) {
			return known
		}
	}
	return key
}

func (m *Metadata) isOn(key string) bool { return strings.EqualFold(m.Configuration[key], "true") }

// number returns a property that only tunes, so a value that makes no sense counts as none.
func (m *Metadata) number(key string, otherwise int) int {
	if settable[key](m.Configuration[key]) != nil {
		return otherwise
	}
	n, _ := strconv.Atoi(m.Configuration[key])
	return n
}

// retention fails for a value that makes no sense, since a guess might delete what was to be kept.
func (m *Metadata) retention(key string, otherwise time.Duration) (time.Duration, error) {
	value := m.Configuration[key]
	if value == "" {
		return otherwise, nil
	}
	length, err := parseDuration(value)
	if err != nil {
		return 0, badProperty(key, value, err)
	}
	return length, nil
}

// IsAppendOnly reports whether rows may be neither changed nor removed.
func (d *Definition) IsAppendOnly() bool { return d.isOn(propertyAppendOnly) }

// KeepsFeed reports whether the table records its changes for the change feed.
func (d *Definition) KeepsFeed() bool { return d.isOn(propertyFeed) }

// WidensTypes reports whether a column may take a wider type.
func (d *Definition) WidensTypes() bool { return d.isOn(propertyWidening) && d.Has(TypeWidening) }

// InCommitTimestamps reports whether each commit says its own time.
func (d *Definition) InCommitTimestamps() bool {
	return d.isOn(propertyTimestamps) && d.Has(InCommitTimestamp)
}

// TimestampsSince returns the first version that has an in-commit timestamp, if the table has them.
func (d *Definition) TimestampsSince() int64 {
	version, _ := strconv.ParseInt(d.Configuration[PropertyTimestampsSinceVersion], 10, 64)
	return version
}

// WantsV2Checkpoints reports whether the table asks for checkpoints of the second kind.
func (d *Definition) WantsV2Checkpoints() bool {
	return strings.EqualFold(d.Configuration[propertyCheckpointPolicy], "v2") && d.Has(V2Checkpoint)
}

// Serializable reports whether a blind append, too, conflicts with a statement that might have read its rows.
// It does unless the table asks for another level.
func (d *Definition) Serializable() bool {
	level := d.Configuration[propertyIsolation]
	return level == "" || strings.EqualFold(level, "Serializable")
}

// CheckpointInterval returns how many commits lie between two checkpoints.
func (d *Definition) CheckpointInterval() int { return d.number(propertyCheckpointInterval, 10) }

// IndexedColumns returns how many leaves, from the first, have statistics. It is -1 for all.
func (d *Definition) IndexedColumns() int { return d.number(propertyIndexedColumns, 32) }

// CleansLog reports whether entries of the log are deleted once they are past LogRetention.
func (d *Definition) CleansLog() bool {
	return d.Configuration[propertyCleanup] == "" || d.isOn(propertyCleanup)
}

// LogRetention returns how long entries of the log are kept.
func (d *Definition) LogRetention() (time.Duration, error) {
	return d.retention(propertyLogRetention, 30*24*time.Hour)
}

// FileRetention returns how long removed files and their tombstones are kept.
func (d *Definition) FileRetention() (time.Duration, error) {
	return d.retention(propertyFileRetention, 7*24*time.Hour)
}

// TxnRetention returns how long an application's last version is kept. By default that is the longest Duration.
func (d *Definition) TxnRetention() (time.Duration, error) {
	return d.retention(propertyTxnRetention, math.MaxInt64)
}
