package types

import (
	"database/sql/driver"
	"fmt"
	"math/big"

	"github.com/gosql-engine/gosql/internal/value/decimal"
)

// Decimal is an exact number of up to 38 digits. It keeps its scale, so 1.0 and
// 1.00 differ under ==; use [Decimal.Cmp]. The zero value is 0.
type Decimal decimal.Value

// NewDecimal returns unscaled/10^scale: NewDecimal(1999, 2) is 19.99. It panics unless 0 <= scale <= 38.
func NewDecimal(unscaled int64, scale int) Decimal {
	if scale < 0 || scale > MaxPrecision {
		panic(fmt.Sprintf("types: a decimal cannot have scale %d", scale))
	}
	return Decimal(decimal.NewValue(decimal.FromInt64(unscaled), scale))
}

// ParseDecimal reads a number such as -19.99 or 1.5e3. It never rounds.
func ParseDecimal(text string) (Decimal, error) {
	if n, ok := decimal.Scan(text); ok && n.Scale() <= MaxPrecision {
		if unscaled, ok := n.Unscaled(max(n.Scale(), 0)); ok {
			return Decimal(decimal.NewValue(unscaled, max(n.Scale(), 0))), nil
		}
	}
	return Decimal{}, Errorf("CANNOT_PARSE_DECIMAL", "%q is not a number of at most %d digits", text, MaxPrecision)
}

// Scale returns the digits after the point.
func (d Decimal) Scale() int {
	_, scale := decimal.Value(d).Parts()
	return scale
}

// Unscaled returns d*10^d.Scale().
func (d Decimal) Unscaled() *big.Int {
	unscaled, _ := decimal.Value(d).Parts()
	return unscaled.Big()
}

// Rat returns d exactly, for arithmetic.
func (d Decimal) Rat() *big.Rat {
	return new(big.Rat).SetFrac(d.Unscaled(), decimal.Pow10(d.Scale()).Big())
}

// Float64 returns the nearest float64.
func (d Decimal) Float64() float64 {
	unscaled, scale := decimal.Value(d).Parts()
	return unscaled.Float64(scale)
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Cmp(other Decimal) int { return d.Rat().Cmp(other.Rat()) }

// String returns d with all the digits of its scale and no exponent.
func (d Decimal) String() string {
	unscaled, scale := decimal.Value(d).Parts()
	return unscaled.Text(scale)
}

// MarshalText returns what String does.
func (d Decimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what [ParseDecimal] does.
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDecimal(string(text))
	return err
}

// Value gives d to a database/sql driver, as text.
func (d Decimal) Value() (driver.Value, error) { return d.String(), nil }

// Scan reads a Decimal, an integer or text from database/sql.
func (d *Decimal) Scan(src any) error {
	switch src := src.(type) {
	case Decimal, string, int64:
		return d.UnmarshalText(fmt.Append(nil, src))
	case []byte:
		return d.UnmarshalText(src)
	}
	return Errorf("CANNOT_PARSE_DECIMAL", "cannot read a %T as a Decimal", src)
}
