package translate

import (
	"cmp"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Relation translates a tree that DataFrame calls built. The result has a number.
func (t *Translator) Relation(r syntax.Relation) *wire.Relation {
	if done, ok := t.done[r]; ok {
		return done
	}
	defer t.enter(r)()
	outer := t.subqueries
	t.subqueries = nil
	result := t.relation(r)
	if result.Common == nil {
		numbered(result)
	}
	if t.subqueries != nil {
		result = numbered(&wire.Relation{WithSubqueries: &wire.WithSubqueries{Root: result, Subqueries: t.subqueries}})
	}
	if t.subqueries = outer; t.done == nil {
		t.done = map[syntax.Relation]*wire.Relation{}
	}
	t.done[r] = result
	return result
}

func (t *Translator) relation(r syntax.Relation) *wire.Relation {
	w := &wire.Relation{}
	switch r := r.(type) {
	case *syntax.Resolved:
		return t.resolved(r)
	case *syntax.Table:
		table := &wire.Table{Name: syntax.Quote(r.Name.Parts...), Options: optionMap(r.Options)}
		w.Read = &wire.Read{Table: table, Stream: r.Stream}
	case *syntax.Read:
		w.Read = &wire.Read{Source: t.source(r), Stream: r.Stream}
	case *syntax.TableFunction:
		w.TableFunction = &wire.TableFunction{Name: r.Name.String(), Args: t.exprs(r.Args)}
	case *syntax.Alias:
		if w = t.Relation(r.Input); r.Columns != nil {
			w = &wire.Relation{ToDf: &wire.ToDF{Input: w, Names: r.Columns}}
		}
		if r.Name != "" {
			w = &wire.Relation{Alias: &wire.Alias{Input: w, Name: r.Name}}
		}
	case *syntax.OneRow:
		w.Project = &wire.Project{}
	case *syntax.Project:
		w.Project = &wire.Project{Input: t.Relation(r.Input), Exprs: t.exprs(r.Exprs)}
	case *syntax.Filter:
		w.Filter = &wire.Filter{Input: t.Relation(r.Input), Condition: t.Expr(r.Condition)}
	case *syntax.Aggregate:
		w.Aggregate = t.aggregate(r)
	case *syntax.Pivot:
		w.Aggregate = t.pivot(r)
	case *syntax.Unpivot:
		w.Unpivot = t.unpivot(r)
	case *syntax.Distinct:
		w.Distinct = &wire.Distinct{
			Input: t.Relation(r.Input), Columns: r.Columns, AllColumns: len(r.Columns) == 0, WithinWatermark: r.WithinWatermark,
		}
	case *syntax.Watermark:
		w.Watermark = &wire.Watermark{Input: t.Relation(r.Input), Column: r.Column, Delay: intervalText(r.Delay)}
	case *syntax.Sort:
		w.Sort = &wire.Sort{Input: t.Relation(r.Input), Keys: syntax.MapList(r.Keys, t.sortKey), Global: new(!r.WithinPartitions)}
	case *syntax.Limit:
		w.Limit = t.counted(r.Input, r.Count)
	case *syntax.Offset:
		w.Offset = t.counted(r.Input, r.Count)
	case *syntax.Join:
		w.Join = &wire.Join{Left: t.Relation(r.Left), Right: t.Relation(r.Right), On: t.Expr(r.On), Kind: joinKinds[r.Kind], Using: r.Using}
		if r.Lateral {
			w.Join, w.LateralJoin = nil, w.Join
		}
	case *syntax.SetOp:
		w = t.Relation(r.Inputs[0])
		for _, next := range r.Inputs[1:] {
			w = &wire.Relation{SetOp: &wire.SetOp{Left: w, Right: t.Relation(next), Kind: setKinds[r.Kind], All: r.All, ByName: r.ByName, AllowMissing: r.AllowMissing}}
		}
	case *syntax.Sample:
		w.Sample = &wire.Sample{Input: t.Relation(r.Input), Lower: r.Lower, Upper: r.Upper, WithReplacement: r.WithReplacement, Seed: &r.Seed}
	case *syntax.Hint:
		w.Hint = &wire.Hint{Input: t.Relation(r.Input), Name: r.Name, Args: t.exprs(r.Args)}
	case *syntax.Repartition:
		return t.repartition(r)
	case *syntax.WithColumns:
		w.WithColumns = &wire.WithColumns{Input: t.Relation(r.Input), Columns: syntax.MapList(r.Exprs, func(e syntax.Expr) *wire.Named { return t.named(e.(*syntax.Named)) })}
	case *syntax.DropColumns:
		w.Drop = &wire.Drop{Input: t.Relation(r.Input), Columns: t.exprs(r.Columns), Names: r.Names}
	case *syntax.RenameColumns:
		w.Rename = &wire.Rename{Input: t.Relation(r.Input)}
		for i, from := range r.From {
			w.Rename.Pairs = append(w.Rename.Pairs, &wire.Pair{Key: from, Value: &r.To[i]})
		}
	default:
		t.refuseNode(r)
	}
	return w
}

var joinKinds = map[syntax.JoinKind]wire.Join_Kind{
	syntax.InnerJoin: wire.Join_INNER, syntax.CrossJoin: wire.Join_CROSS, syntax.LeftJoin: wire.Join_LEFT, syntax.RightJoin: wire.Join_RIGHT,
	syntax.FullJoin: wire.Join_FULL, syntax.SemiJoin: wire.Join_SEMI, syntax.AntiJoin: wire.Join_ANTI,
}

var setKinds = map[syntax.SetKind]wire.SetOp_Kind{syntax.Union: wire.SetOp_UNION, syntax.Intersect: wire.SetOp_INTERSECT, syntax.Except: wire.SetOp_EXCEPT}

func (t *Translator) resolved(r *syntax.Resolved) *wire.Relation {
	switch p := r.Payload.(type) {
	case *Plan:
		if p.Schema != nil {
			return p.Relation
		}
		return numbered(proto.CloneOf(p.Relation))
	case *dsl.Local:
		local, err := upload(p)
		t.fail(err)
		return cmp.Or(local, &wire.Relation{})
	case *cache.Frame:
		input := t.Relation(r.Inputs[0])
		if !p.Dropped() && input.Checkpointed == nil {
			t.Caches[p] = input
		}
		return input
	case analyzer.Checkpoint:
		input := t.Relation(r.Inputs[0])
		if t.Err != nil {
			return input
		}
		kept, err := t.Checkpoint(input)
		t.fail(err)
		return cmp.Or(kept, &wire.Relation{})
	case analyzer.Deriver:
		return t.derive(p, t.Relation(r.Inputs[0]))
	}
	t.refuse(r.Payload.String() + ", which runs Go code,")
	return &wire.Relation{}
}

func (t *Translator) counted(input syntax.Relation, count syntax.Expr) *wire.Counted {
	n := t.Expr(count).GetLiteral()
	if n == nil || n.Integer == nil {
		t.fail(types.Errorf("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "Limit and Offset take at most %d", math.MaxInt32))
	}
	return &wire.Counted{Input: t.Relation(input), Count: n.GetInteger()}
}

func (t *Translator) repartition(r *syntax.Repartition) *wire.Relation {
	if r.Count < 0 || r.Count > math.MaxInt32 {
		t.fail(types.Errorf("INVALID_PARAMETER_VALUE", "cannot make %d partitions", r.Count))
	}
	by := &wire.RepartitionBy{Input: t.Relation(r.Input), Keys: t.exprs(r.By)}
	for _, key := range r.ByRange {
		by.Keys = append(by.Keys, &wire.Expr{SortKey: t.sortKey(key)})
	}
	if r.Count > 0 {
		if by.Count = new(int32(r.Count)); by.Keys == nil {
			return &wire.Relation{Repartition: &wire.Repartition{Input: by.Input, Count: *by.Count, Shuffle: new(!r.Coalesce)}}
		}
	}
	return &wire.Relation{RepartitionBy: by}
}
