package cast

import "github.com/gosql-engine/gosql/types"

func refusal(from, to types.DataType, mode Mode) error {
	if mode == ANSI && !from.IsNested() && Can(from, to, Legacy) {
		return types.Errorf("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION",
			"cannot cast %s to %s while spark.sql.ansi.enabled is true", from.SQL(), to.SQL())
	}
	return types.Errorf("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "cannot cast %s to %s", from.SQL(), to.SQL())
}

func invalidInput(text string, to types.DataType) error {
	return types.Errorf("CAST_INVALID_INPUT", "%.100q is not a valid %s; try_cast gives NULL instead", text, to.SQL())
}

func overflow(value string, from, to types.DataType) error {
	return types.Errorf("CAST_OVERFLOW",
		"the %s value %s does not fit %s; try_cast gives NULL instead", from.SQL(), value, to.SQL())
}

// OutOfRange returns the error for a number that has too many digits for a decimal type.
func OutOfRange(value string, to types.DataType) error {
	return types.Errorf("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "%.100s does not fit %s", value, to.SQL())
}
