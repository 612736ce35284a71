package decimal

// Value is an unscaled number with its scale. types.Decimal is defined as this
// type, so that the engine converts between them at no cost and users see neither field.
type Value struct {
	unscaled Int128
	scale    int
}

// NewValue returns unscaled/10^scale.
func NewValue(unscaled Int128, scale int) Value { return Value{unscaled, scale} }

// Parts undoes [NewValue].
func (v Value) Parts() (unscaled Int128, scale int) { return v.unscaled, v.scale }
