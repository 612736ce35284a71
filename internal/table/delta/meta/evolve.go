package meta

import (
	"encoding/json"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/types"
)

// WithSchema returns the definition that also holds rows of a schema, or d itself if that does already. Fields are
// matched by name. Those of the table keep their places, ids and metadata, and new ones come after them and may be NULL.
// A type gives way to a wider one where the table allows that. Any other difference of types is an error.
func (d *Definition) WithSchema(schema types.Schema) (*Definition, error) {
	t := d.Draft()
	if err := t.merge(place{field: &t.row}, types.StructType(schema...)); err != nil {
		return nil, err
	}
	if slices.Equal(schemaOf(t.row.Parts, logicalName), d.schema) {
		return d, nil
	}
	return t.Finish()
}

// place is a field on the way down from a column.
type place struct {
	field, parent *Field
	path          []string
	// spoken is the path as an expression has it, without element, key and value.
	spoken []string
	// owner is the nearest field that has metadata, and within is the end of the path that leads from it to field.
	owner  *Field
	within []string
}

func (p place) part(i int) place {
	f := &p.field.Parts[i]
	next := place{field: f, parent: p.field, path: append(slices.Clip(p.path), f.Name)}
	if p.field.isStruct() {
		next.owner, next.spoken = f, append(slices.Clip(p.spoken), f.Name)
	} else {
		next.owner, next.spoken, next.within = p.owner, p.spoken, append(slices.Clip(p.within), f.Name)
	}
	return next
}

func (t *Draft) merge(p place, other types.DataType) error {
	f := p.field
	switch have := cast.WithoutLengths(f.Type); {
	case other == types.NullType:
	case have == types.NullType:
		f.take(other)
	case have.IsNested() && have.Kind() == other.Kind():
		for _, part := range other.Fields() {
			if i := indexOf(f.Parts, part.Name); i < 0 && f.udt == nil {
				part.Type, part.Nullable = cast.Nullable(part.Type), true
				f.Parts = append(f.Parts, newField(part))
			} else if i < 0 {
				return cannotMerge(p, other)
			} else if err := t.merge(p.part(i), part.Type); err != nil {
				return err
			}
		}
	case have == cast.WithoutLengths(other), Widens(other, have):
	case Widens(have, other) && t.base.WidensTypes():
		p.widen(other)
	case Widens(have, other) && have.IsIntegral() && other.Kind() <= types.KindInteger:
		f.Type = other // Parquet stores them alike, so Delta has always allowed this.
	default:
		return cannotMerge(p, other)
	}
	return nil
}

func cannotMerge(p place, other types.DataType) error {
	return types.Errorf("DELTA_FAILED_TO_MERGE_FIELDS",
		"%s is %s in the table, which cannot be merged with %s", dotted(p.path), p.field.Type.SQL(), other.SQL())
}

// Widens reports whether going from one type to another is among the changes of the feature typeWidening.
func Widens(from, to types.DataType) bool {
	switch {
	case from == to:
		return false
	case to.IsIntegral():
		return from.IsIntegral() && from.Kind() < to.Kind()
	case to == types.DoubleType:
		return from == types.FloatType || from.IsIntegral() && from != types.LongType
	case to.Kind() != types.KindDecimal:
		return from == types.DateType && to == types.TimestampNTZType
	case from == types.LongType:
		from = types.DecimalType(20, 0)
	case from.IsIntegral():
		from = types.DecimalType(10, 0)
	}
	return from.Kind() == types.KindDecimal && to.Scale() >= from.Scale() &&
		to.Precision()-to.Scale() >= from.Precision()-from.Scale()
}

// widen changes the field's type, and notes that for readers.
func (p place) widen(to types.DataType) {
	change := map[string]string{"fromType": leafName(p.field.Type), "toType": leafName(to)}
	if len(p.within) > 0 {
		change["fieldPath"] = dotted(p.within)
	}
	var changes []any
	_ = json.Unmarshal(p.owner.Metadata[keyTypeChanges], &changes)
	p.owner.set(keyTypeChanges, append(changes, change))
	p.field.Type = to
}
