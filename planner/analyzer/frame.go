package analyzer

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const mismatch = "DATATYPE_MISMATCH."

// frame gives a call its frame, and returns the frame's text.
func (s *scope) frame(call *windowCall, written *syntax.Frame, analytic *expr.Analytic) string {
	running := syntax.Frame{Range: true, Start: syntax.Bound{Kind: syntax.UnboundedPreceding}, End: syntax.Bound{Kind: syntax.CurrentRow}}
	if analytic != nil && call.orderBy == nil {
		fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "the window of %s needs an ORDER BY", analytic.Name)
	}
	frame := running
	switch {
	case analytic != nil && analytic.Kind == expr.Lead:
		if written != nil {
			fail("WINDOW_FUNCTION_AND_FRAME_MISMATCH", "the window of %s takes no frame", analytic.Name)
		}
		call.window.Start.Rows, call.window.End.Rows = int64(analytic.Offset), int64(analytic.Offset)
		return fmt.Sprintf("ROWS BETWEEN %d FOLLOWING AND %[1]d FOLLOWING", analytic.Offset)
	case analytic != nil && analytic.Kind != expr.NthValue:
		if frame.Range = analytic.Kind == expr.CumeDist; written != nil && *written != frame {
			fail("WINDOW_FUNCTION_AND_FRAME_MISMATCH", "%s has a frame of its own, so leave this one out", analytic.Name)
		}
	case written != nil:
		frame = *written
	case call.orderBy == nil:
		frame.Range, frame.End.Kind = false, syntax.UnboundedFollowing
	}

	start, end := s.frameEnd(call, frame.Range, frame.Start), s.frameEnd(call, frame.Range, frame.End)
	s.requireInOrder(start, end)
	call.window.Range = frame.Range
	unit := "ROWS"
	if frame.Range {
		unit = "RANGE"
		if call.orderBy == nil && (start.kind != syntax.UnboundedPreceding || end.kind != syntax.UnboundedFollowing) {
			fail(mismatch+"RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame needs an ORDER BY")
		}
	}
	s.setBounds(call, start, end)
	return unit + " BETWEEN " + start.text + " AND " + end.text
}

// frameEnd is an analyzed syntax.Bound.
type frameEnd struct {
	kind   syntax.BoundKind
	offset *expr.Literal // negative for PRECEDING; nil if there is none
	text   string
}

func (s *scope) frameEnd(call *windowCall, isRange bool, b syntax.Bound) frameEnd {
	end := frameEnd{kind: b.Kind, text: [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]}
	if b.Kind != syntax.Preceding && b.Kind != syntax.Following {
		return end
	}
	v := s.expr(b.Offset)
	if !expr.IsConstant(v.Expr) {
		failAt(b.Offset, mismatch+"SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "the offset of a frame must be a constant")
	}
	offset := v.Expr
	if end.text = v.text + end.text; b.Kind == syntax.Preceding {
		offset = s.build("negative", offset)
	}
	if isRange {
		if cast := s.rangeOffset(call, offset); cast != offset {
			if offset = cast; b.Kind == syntax.Preceding {
				end.text = "(- " + v.text + ") FOLLOWING"
			}
		}
	} else if offset.Type() != types.IntegerType {
		failAt(b.Offset, mismatch+"SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
			"the offset of a ROWS frame must be an INT, and is %s", offset.Type().SQL())
	}
	if end.offset = (&expr.Literal{Value: s.evaluate(offset)}); end.offset.Nullable() {
		failAt(b.Offset, mismatch+"SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "the offset of a frame cannot be NULL")
	}
	return end
}

// rangeOffset casts the offset of a RANGE frame to what can be added to the sort key.
func (s *scope) rangeOffset(call *windowCall, offset expr.Expr) expr.Expr {
	if call.orderBy == nil {
		fail(mismatch+"RANGE_FRAME_WITHOUT_ORDER", "a RANGE frame needs an ORDER BY")
	}
	if len(call.orderBy) > 1 {
		fail(mismatch+"RANGE_FRAME_MULTI_ORDER", "a RANGE frame with an offset needs exactly one sort key")
	}
	key, t := call.orderBy[0].Expr.Type(), offset.Type()
	yearMonth, dayTime := t.Kind() == types.KindYearMonthInterval, t.Kind() == types.KindDayTimeInterval
	switch key.Kind() {
	case types.KindDate:
		if _, last := t.Units(); t == types.IntegerType || yearMonth || dayTime && last == types.Day {
			return offset
		}
	case types.KindTimestamp, types.KindTimestampNTZ:
		if yearMonth || dayTime || t == types.CalendarIntervalType {
			return offset
		}
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		if t.Kind() == key.Kind() || t.IsIntegral() {
			return s.cast(offset, key)
		}
	default:
		if key.IsNumeric() && (t.IsNumeric() || t.IsString()) {
			return s.cast(offset, key)
		}
	}
	fail(mismatch+"RANGE_FRAME_INVALID_TYPE",
		"a RANGE frame on a key of type %s cannot have an offset of type %s", key.SQL(), t.SQL())
	return nil
}

func (s *scope) requireInOrder(start, end frameEnd) {
	switch {
	case start.kind == syntax.UnboundedFollowing || end.kind == syntax.UnboundedPreceding:
		fail(mismatch+"SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "a frame cannot run from %s to %s", start.text, end.text)
	case start.offset == nil || end.offset == nil:
	case start.offset.Type() != end.offset.Type():
		fail(mismatch+"SPECIFIED_WINDOW_FRAME_DIFF_TYPES", "the offsets of a frame must have one type, and are %s and %s",
			start.offset.Type().SQL(), end.offset.Type().SQL())
	case cast.IsOrderable(start.offset.Type()) && vector.Compare(start.offset.Value, 0, end.offset.Value, 0) > 0:
		fail(mismatch+"SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON",
			"the frame starts at %s, which is after its end at %s", start.text, end.text)
	}
}

func (s *scope) setBounds(call *windowCall, start, end frameEnd) {
	ends, bounds := [...]frameEnd{start, end}, [...]*expr.Bound{&call.window.Start, &call.window.End}
	for i, e := range ends {
		switch {
		case e.offset == nil:
			bounds[i].Unbounded = e.kind != syntax.CurrentRow
		case !call.window.Range:
			bounds[i].Rows = e.offset.Value.Int(0)
		case call.orderBy[0].Descending:
			bounds[i].Key = s.build("-", call.orderBy[0].Expr, e.offset)
		default:
			bounds[i].Key = s.build("+", call.orderBy[0].Expr, e.offset)
		}
	}
	// A decimal sum is wider than its key, so the key is widened rather than the sum made to overflow.
	for _, b := range bounds {
		if b.Key != nil {
			key := &call.orderBy[0].Expr
			if t := b.Key.Type(); t.Kind() == types.KindDecimal && t.Scale() == (*key).Type().Scale() {
				*key = s.cast(*key, t)
			}
			b.Key = s.cast(b.Key, (*key).Type())
		}
	}
}
