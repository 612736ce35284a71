package builtin

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/types"
)

// Want is what a parameter accepts, in order of preference. An argument that
// is one of them stays as it is; any other is cast to the first that Spark's
// implicit casts reach.
type Want []cast.Target

// Or returns the parameter that accepts what w does, and then what other does.
func (w Want) Or(other Want) Want { return slices.Concat(w, other) }

// Is returns the parameter that accepts exactly t.
func Is(t types.DataType) Want { return Want{cast.Exactly(t)} }

// The usual parameters.
var (
	Boolean      = Is(types.BooleanType)
	Int          = Is(types.IntegerType)
	Long         = Is(types.LongType)
	Float        = Is(types.FloatType)
	Double       = Is(types.DoubleType)
	String       = Is(types.StringType)
	Binary       = Is(types.BinaryType)
	Date         = Is(types.DateType)
	Timestamp    = Is(types.TimestampType)
	TimestampNTZ = Is(types.TimestampNTZType)
	Calendar     = Is(types.CalendarIntervalType)
	Variant      = Is(types.VariantType)
	Anything     = Want{{Class: cast.AnyType}}
	Numeric      = Want{{Class: cast.AnyNumeric}}
	Integral     = Want{{Class: cast.AnyIntegral}}
	Decimal      = Want{{Class: cast.AnyDecimal}}
	AnyTimestamp = Want{{Class: cast.AnyTimestamp}}
	Time         = Want{{Class: cast.AnyTime}}
	YearMonth    = Want{{Class: cast.AnyYearMonthInterval}}
	DayTime      = Want{{Class: cast.AnyDayTimeInterval}}
	Array        = Want{{Class: cast.AnyArray}}
	Map          = Want{{Class: cast.AnyMap}}
	Struct       = Want{{Class: cast.AnyStruct}}
)

// Expect casts the arguments to what the parameters accept. The last parameter
// stands for any further arguments, and nil accepts anything.
func (c *Call) Expect(wants ...Want) error {
	for i, arg := range c.Args {
		want := wants[min(i, len(wants)-1)]
		if arg == nil || want == nil {
			continue
		}
		t, ok := cast.Implicit(arg, want, c.Settings)
		if !ok {
			names := make([]string, len(want))
			for j, target := range want {
				names[j] = target.String()
			}
			return c.WrongType(i, strings.Join(names, " or "))
		}
		if err := c.CastArg(i, t); err != nil {
			return err
		}
	}
	return nil
}

// ExpectAsIs is Expect for a function that casts nothing but an untyped NULL.
func (c *Call) ExpectAsIs(wants ...Want) error {
	given := expr.Types(c.Args)
	if err := c.Expect(wants...); err != nil {
		return err
	}
	for i, t := range given {
		if t != types.NullType && !cast.SameShape(cast.WithoutLengths(t), cast.WithoutLengths(c.Type(i))) {
			return c.Mismatch("UNEXPECTED_INPUT_TYPE", "argument %d must be %s, but is %s", i+1, c.Type(i).SQL(), t.SQL())
		}
	}
	return nil
}

// CastArg casts argument i to t, as the session's mode has it.
func (c *Call) CastArg(i int, t types.DataType) error {
	arg, err := cast.To(c.Args[i], t, c.Settings, c.Pos)
	if err == nil {
		c.Args[i] = arg
	}
	return err
}

// Unify casts the arguments at the given places, or all if none are given, to their common type.
func (c *Call) Unify(places ...int) (types.DataType, error) {
	if places == nil {
		for i := range c.Args {
			places = append(places, i)
		}
	}
	list := make([]types.DataType, len(places))
	for k, i := range places {
		list[k] = c.Type(i)
	}
	common, ok := cast.Common(list, c.Settings)
	if !ok {
		names := make([]string, len(list))
		for k, t := range list {
			names[k] = t.SQL()
		}
		return common, c.Mismatch("DATA_DIFF_TYPES", "%s have no common type", strings.Join(names, ", "))
	}
	for _, i := range places {
		if err := c.CastArg(i, common); err != nil {
			return common, err
		}
	}
	return common, nil
}

// Sig is one form of a function that gives NULL for a NULL argument.
type Sig struct {
	Args    []Want
	Returns types.DataType
	Kernel  expr.Kernel
	// Nullable means that the result may be NULL though no argument is.
	Nullable bool
	// Total means that the kernel never fails.
	Total bool
}

// Takes lists the parameters of a Sig.
func Takes(wants ...Want) []Want { return wants }

// Overloads returns a Bind that picks, among the forms with the call's number
// of arguments, the first that needs no cast, or else the first that casts reach.
func Overloads(sigs ...Sig) func(*Call) (expr.Expr, error) {
	return func(c *Call) (expr.Expr, error) {
		best, bestRank := -1, 0
		for i, sig := range sigs {
			if rank := c.fit(sig); rank > bestRank {
				best, bestRank = i, rank
			}
		}
		if best < 0 {
			return nil, types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
				"%s does not take %d arguments", c.Name, len(c.Args))
		}
		sig := sigs[best]
		if err := c.Expect(sig.Args...); err != nil {
			return nil, err
		}
		call := c.Strict(sig.Returns, sig.Kernel)
		call.Null, call.Fn.Total = call.Null || sig.Nullable, sig.Total
		return call, nil
	}
}

// fit ranks how well the call suits sig; 0 is not at all.
func (c *Call) fit(sig Sig) int {
	const wrongCount, wrongTypes, withCasts, exact = 0, 1, 2, 3
	if len(sig.Args) != len(c.Args) {
		return wrongCount
	}
	rank := exact
	for i, want := range sig.Args {
		t, ok := cast.Implicit(c.Args[i], want, c.Settings)
		if !ok {
			return wrongTypes
		}
		if t != c.Type(i) && rank == exact {
			rank = withCasts
		}
	}
	return rank
}
