package meta

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/types"
)

// Draft is a definition that is being changed. After an error it is of no use.
type Draft struct {
	base     *Definition // nil for a new table
	protocol Protocol
	metadata Metadata
	row      Field // a struct of the columns
	// fresh means that no data file from before remains, so that columns may be stored in any way.
	fresh bool
}

// New defines a table, with the lowest protocol that serves. The properties are as a user gave them.
func New(schema types.Schema, partitionBy []string, properties map[string]string, now time.Time) (*Definition, error) {
	draft, err := NewDraft(schema, partitionBy, properties, now)
	if err != nil {
		return nil, err
	}
	return draft.Finish()
}

// NewDraft starts what [New] defines.
func NewDraft(schema types.Schema, partitionBy []string, properties map[string]string, now time.Time) (*Draft, error) {
	t := &Draft{row: rowOf(newFields(schema)), fresh: true}
	t.protocol = Protocol{MinReaderVersion: 1, MinWriterVersion: 2}
	t.metadata = Metadata{
		ID: uuid.NewString(), PartitionColumns: slices.Clone(partitionBy), Configuration: map[string]string{},
		CreatedTime: new(now.UnixMilli()),
	}
	return t, t.SetProperties(properties)
}

// Draft starts a change of the table.
func (d *Definition) Draft() *Draft {
	t := &Draft{base: d, protocol: d.Protocol, metadata: d.Metadata, row: rowOf(cloneFields(d.Fields))}
	t.metadata.PartitionColumns = slices.Clone(d.PartitionColumns)
	t.metadata.Configuration = map[string]string{}
	maps.Copy(t.metadata.Configuration, d.Configuration)
	if modeOf(d.Configuration) != d.mapping {
		delete(t.metadata.Configuration, propertyMapping) // It has had no effect, and must not come to have one.
	}
	return t
}

// Replaced returns the definition for a commit that removes every file. The table keeps its id and its features.
// With nil properties, as for overwriteSchema, it also keeps its properties and its comment.
func (d *Definition) Replaced(schema types.Schema, partitionBy []string, properties map[string]string) (*Definition, error) {
	draft, err := d.ReplacingDraft(schema, partitionBy, properties)
	if err != nil {
		return nil, err
	}
	return draft.Finish()
}

// ReplacingDraft starts what [Definition.Replaced] defines.
func (d *Definition) ReplacingDraft(schema types.Schema, partitionBy []string, properties map[string]string) (*Draft, error) {
	t := d.Draft()
	t.row.Parts, t.fresh, t.metadata.PartitionColumns = newFields(schema), true, slices.Clone(partitionBy)
	if properties == nil {
		if d.mapping != MapNone {
			keepMapping(t.row.Parts, d.Fields)
		}
		return t, nil
	}
	// Ids are never used twice, and the times of commits must go on rising.
	maps.DeleteFunc(t.metadata.Configuration, func(key, _ string) bool { return !isOwn(key) && key != propertyTimestamps })
	t.metadata.Description = ""
	return t, t.SetProperties(properties)
}

// keepMapping gives fields the ids and physical names of the old ones that have their names and kinds of type.
func keepMapping(fields, old []Field) {
	for i := range fields {
		f := &fields[i]
		j := indexOf(old, f.Name)
		if j < 0 || old[j].Type.Kind() != f.Type.Kind() || !f.Type.IsNested() && old[j].Type != f.Type {
			continue
		}
		if old[j].ID != 0 {
			f.set(keyID, old[j].ID)
			f.set(keyPhysicalName, old[j].PhysicalName)
		}
		keepMapping(f.Parts, old[j].Parts)
	}
}

// SetComment sets the table's comment.
func (t *Draft) SetComment(comment string) { t.metadata.Description = comment }

// SetProperties sets properties as a user gave them. Those that ask for a protocol raise it, and are not kept.
// Only a table that starts with no rows takes constraints in this way, and the caller checks their expressions.
func (t *Draft) SetProperties(properties map[string]string) error {
	asked := Protocol{MinReaderVersion: t.protocol.MinReaderVersion}
	var wanted []string
	for _, given := range slices.Sorted(maps.Keys(properties)) {
		value := properties[given]
		if name, ok := cutPrefixFold(given, constraintPrefix); ok && t.fresh {
			if err := t.AddConstraint(name, value); err != nil {
				return err
			}
			continue
		}
		key, err := checkProperty(given, value)
		if err != nil {
			return err
		}
		switch name, isFeature := strings.CutPrefix(key, featurePrefix); {
		case isFeature:
			wanted = append(wanted, name)
		case key == propertyReaderVersion:
			asked.MinReaderVersion, _ = strconv.Atoi(value)
		case key == propertyWriterVersion:
			asked.MinWriterVersion, _ = strconv.Atoi(value)
		default:
			t.metadata.Configuration[key] = value
		}
	}
	if t.base == nil && asked.MinWriterVersion == 1 {
		t.protocol.MinWriterVersion = 1
	}
	if asked.MinWriterVersion > 0 && asked.MinWriterVersion < listingWriter {
		for _, f := range features {
			if f.writer <= asked.MinWriterVersion && f.reader <= asked.MinReaderVersion {
				wanted = append(wanted, f.name)
			}
		}
	}
	t.protocol = t.protocol.With(wanted...)
	return nil
}

// UnsetProperties removes properties. One that the table lacks is no error.
func (t *Draft) UnsetProperties(keys []string) error {
	for _, key := range keys {
		if _, isFeature := cutPrefixFold(key, featurePrefix); isFeature || isOwn(key) {
			return cannotModify(key)
		}
		delete(t.metadata.Configuration, spelled(key))
	}
	return nil
}

// AddConstraint adds a CHECK constraint. The caller checks the expression, and the rows that exist.
func (t *Draft) AddConstraint(name, check string) error {
	if key := t.constraintKey(name); key != "" {
		return types.Errorf("DELTA_CONSTRAINT_ALREADY_EXISTS",
			"the table has a constraint %s already: %s", name, t.metadata.Configuration[key])
	}
	t.metadata.Configuration[constraintPrefix+strings.ToLower(name)] = check
	return nil
}

// DropConstraint removes a CHECK constraint and returns its expression, or "" if there is none.
func (t *Draft) DropConstraint(name string) (check string) {
	if key := t.constraintKey(name); key != "" {
		check = t.metadata.Configuration[key]
		delete(t.metadata.Configuration, key)
	}
	return check
}

func (t *Draft) constraintKey(name string) string {
	for key := range t.metadata.Configuration {
		if strings.EqualFold(key, constraintPrefix+name) {
			return key
		}
	}
	return ""
}

// Finish checks the draft, gives new fields their ids, and raises the protocol to what the table now uses.
func (t *Draft) Finish() (*Definition, error) {
	retype(t.row.Parts)
	for _, step := range []func() error{t.checkNames, t.checkTypes, t.checkPartitions, t.checkStatsColumns, t.mapColumns} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	m := t.metadata
	var err error
	if m.SchemaString, err = encodeSchema(t.row.Parts); err != nil {
		return nil, err
	}
	// Other engines fail on a null in any of these.
	m.Format.Provider, m.PartitionColumns = "parquet", append([]string{}, m.PartitionColumns...)
	if m.Format.Options == nil {
		m.Format.Options = map[string]string{}
	}
	if !m.isOn(propertyTimestamps) {
		delete(m.Configuration, PropertyTimestampsSinceVersion)
		delete(m.Configuration, PropertyTimestampsSinceTime)
	}
	return Define(t.protocol.With(t.featuresInUse()...), m)
}

func (t *Draft) featuresInUse() (names []string) {
	use := func(name string, used bool) {
		if used {
			names = append(names, name)
		}
	}
	m := &t.metadata
	use(AppendOnly, m.isOn(propertyAppendOnly))
	use(ChangeDataFeed, m.isOn(propertyFeed))
	use(ColumnMapping, modeOf(m.Configuration) != MapNone)
	use(DeletionVectors, m.isOn(propertyVectors))
	use(InCommitTimestamp, m.isOn(propertyTimestamps))
	use(TypeWidening, m.isOn(propertyWidening))
	use(V2Checkpoint, strings.EqualFold(m.Configuration[propertyCheckpointPolicy], "v2"))
	// delta-spark 4.1 knows the feature only by the name of its preview.
	use(VariantShredding+preview, m.isOn(propertyShredding) && !t.protocol.Has(VariantShredding))
	for key := range m.Configuration {
		use(CheckConstraints, strings.HasPrefix(key, constraintPrefix))
	}
	for _, f := range named(t.row.Parts) {
		use(Invariants, !f.Nullable)
	}
	for part := range types.StructType(schemaOf(t.row.Parts, logicalName)...).Walk() {
		use(TimestampNTZ, part == types.TimestampNTZType)
		use(VariantType, part == types.VariantType)
	}
	return names
}

// mapColumns gives an id and a physical name to each field that needs them.
func (t *Draft) mapColumns() error {
	mode, before := modeOf(t.metadata.Configuration), MapNone
	if t.base != nil {
		before = t.base.mapping
	}
	turnedOn := !t.fresh && mode != before
	if turnedOn && (before != MapNone || mode != MapByName) {
		return types.Errorf("DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE",
			"the column mapping mode of a table cannot change from %s to %s", before, mode)
	}
	if mode == MapNone {
		return nil
	}
	last, _ := strconv.Atoi(t.metadata.Configuration[propertyMaxID])
	if t.base != nil {
		for _, f := range named(t.base.Fields) {
			last = max(last, int(f.ID))
		}
	}
	for _, f := range named(t.row.Parts) {
		switch {
		case turnedOn:
			f.set(keyPhysicalName, f.Name) // That is its name in the files that exist.
		case !f.has(keyPhysicalName):
			f.set(keyPhysicalName, "col-"+uuid.NewString())
		case f.has(keyID):
			continue
		}
		last++
		f.set(keyID, last)
	}
	t.metadata.Configuration[propertyMaxID] = strconv.Itoa(last)
	return nil
}
