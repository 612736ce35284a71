package meta

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Definition is a table's protocol and metadata, with the schema parsed. It is never written.
type Definition struct {
	Protocol
	Metadata
	// Fields has the columns in their declared order, in which partition columns may stand anywhere.
	Fields []Field

	mapping          MappingMode
	schema, physical types.Schema
	partitions       []int
}

// MappingMode says how a column is found in a data file.
type MappingMode string

// The modes, as the property delta.columnMapping.mode spells them.
const (
	MapNone   MappingMode = "none" // by its name
	MapByName MappingMode = "name" // by its physical name
	MapByID   MappingMode = "id"   // by its field id
)

// ClassInvalid is the class of the error for metadata that cannot be used.
const ClassInvalid = "DELTA_INVALID_TABLE_METADATA"

// Define parses the schema. It does not check that the table can be read, but if it fails where [Protocol.CheckRead]
// would, that is the error.
func Define(p Protocol, m Metadata) (*Definition, error) {
	d := &Definition{Protocol: p, Metadata: m, mapping: MapNone}
	if err := d.parse(); err != nil {
		if lacking := p.CheckRead(); lacking != nil {
			return nil, lacking
		}
		return nil, types.Errorf(ClassInvalid, "the Delta table's metadata cannot be used: %w", err)
	}
	return d, nil
}

func (d *Definition) parse() (err error) {
	if provider := d.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return fmt.Errorf("its files are of the format %q, not Parquet", provider)
	}
	if d.SchemaString == "" {
		return errors.New("it has no schema")
	}
	if d.Fields, err = decodeSchema(d.SchemaString); err != nil {
		return fmt.Errorf("in its schema: %w", err)
	}
	if d.Has(ColumnMapping) {
		d.mapping = modeOf(d.Configuration)
	}
	if err := d.mapFields(); err != nil {
		return err
	}
	for _, name := range d.PartitionColumns {
		i := indexOf(d.Fields, name)
		if i < 0 {
			return fmt.Errorf("its schema lacks the partition column %q", name)
		}
		d.partitions = append(d.partitions, i)
	}
	d.schema = schemaOf(d.Fields, logicalName)
	d.physical = schemaOf(d.Fields, func(f *Field) string { return f.PhysicalName })
	return nil
}

func modeOf(properties map[string]string) MappingMode {
	if mode := properties[propertyMapping]; mode != "" {
		return MappingMode(strings.ToLower(mode))
	}
	return MapNone
}

// mapFields gives the fields their physical names and their ids.
func (d *Definition) mapFields() error {
	keepNames(d.Fields)
	switch d.mapping {
	case MapNone:
		return nil
	case MapByName, MapByID:
	default:
		return fmt.Errorf("the column mapping mode %q is not supported", d.mapping)
	}
	for path, f := range named(d.Fields) {
		hasID := json.Unmarshal(f.Metadata[keyID], &f.ID) == nil
		if f.PhysicalName = f.text(keyPhysicalName); f.PhysicalName == "" || !hasID && d.mapping == MapByID {
			return fmt.Errorf("it maps columns, but %q lacks its physical name or its id", dotted(path))
		}
	}
	return nil
}

func keepNames(fields []Field) {
	for i := range fields {
		fields[i].PhysicalName = fields[i].Name
		keepNames(fields[i].Parts)
	}
}

// Schema returns the columns with their logical names and declared types, CHAR and VARCHAR included.
// The caller must not write it.
func (d *Definition) Schema() types.Schema { return slices.Clip(d.schema) }

// Physical is like Schema, with physical names at every depth.
func (d *Definition) Physical() types.Schema { return slices.Clip(d.physical) }

// Mapping returns the mode that is in force. The property alone, without the feature, has no effect.
func (d *Definition) Mapping() MappingMode { return d.mapping }

// Partitions returns the place in the schema of each partition column. The caller must not write it.
func (d *Definition) Partitions() []int { return slices.Clip(d.partitions) }

// Rule is a SQL expression that rows are held to.
type Rule struct {
	// Name is that of a constraint, or else of the column that has the rule.
	Name string
	Expr string
	// Invariant marks a check that an old writer put on a column.
	Invariant bool
}

// Checks returns the conditions that must be true, and not NULL, for each row: the CHECK constraints by name, and
// then the invariants. NOT NULL is in the schema.
func (d *Definition) Checks() ([]Rule, error) {
	var rules []Rule
	for _, key := range slices.Sorted(maps.Keys(d.Configuration)) {
		if name, ok := cutPrefixFold(key, constraintPrefix); ok {
			rules = append(rules, Rule{Name: name, Expr: d.Configuration[key]})
		}
	}
	for path, f := range named(d.Fields) {
		if !f.has(keyInvariants) {
			continue
		}
		var invariant struct{ Expression struct{ Expression string } }
		if json.Unmarshal([]byte(f.text(keyInvariants)), &invariant) != nil || invariant.Expression.Expression == "" {
			return nil, types.Errorf("DELTA_UNRECOGNIZED_INVARIANT", "the invariant of %s is of no known kind", dotted(path))
		}
		rules = append(rules, Rule{Name: dotted(path), Expr: invariant.Expression.Expression, Invariant: true})
	}
	return rules, nil
}

// Generated returns the generated columns, each with the expression of its value.
func (d *Definition) Generated() []Rule {
	var rules []Rule
	for _, f := range d.Fields {
		if f.has(keyGeneration) {
			rules = append(rules, Rule{Name: f.Name, Expr: f.text(keyGeneration)})
		}
	}
	return rules
}

func cutPrefixFold(text, prefix string) (rest string, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}
