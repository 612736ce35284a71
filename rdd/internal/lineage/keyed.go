package lineage

import (
	"fmt"
	"unsafe"

	"github.com/gosql-engine/gosql/rdd/internal/codec"
)

// Repartition deals the elements out in turn.
func Repartition[T any](d *Dataset[T], n int) *Dataset[T] {
	return derive("Repartition", []*Step{d.Step}, func(s *Step) (compute[T], error) {
		if err := s.count([]int{n}, 0); err != nil {
			return nil, err
		}
		s.narrow = nil
		return shuffled(s, d, fmt.Sprintf("in turn into %d", n), func(partition int) func(*T) int {
			turn := share(n, partition, d.partitions) - 1
			return func(*T) int {
				turn++
				return turn % n
			}
		})
	})
}

// shuffled makes s read d through an exchange. Each attempt at a map task calls newPlacer once.
func shuffled[T any](
	s *Step, d *Dataset[T], detail string, newPlacer func(partition int) func(*T) int,
) (compute[T], error) {
	c, err := codec.For[T]()
	if err != nil {
		return nil, err
	}
	x := s.newExchange(d.Step, detail, s.partitions)
	x.fill = mapTasks(c, func(t *Task, partition int, w *writer[T]) error {
		place := newPlacer(partition)
		return d.each(t, partition, func(value T) error {
			w.value = value
			return w.write(value, place(&w.value))
		})
	})
	return func(t *Task, partition int, emit func(T) error) error {
		return readExchange(t, x, c, partitionSpan(partition), emit)
	}, nil
}

// placed makes s read the pairs of d by its partitioner: through an exchange, unless they lie so already.
func placed[P Pair[K, V], K comparable, V any](s *Step, d *Dataset[P], k keys[K]) (compute[P], error) {
	if d.partitioner == s.partitioner {
		s.narrow = append(s.narrow, d.Step)
		return d.each, nil
	}
	return shuffled(s, d, s.partitioner.String(), func(int) func(*P) int {
		var key K
		return func(p *P) int {
			key = pair[K, V](*p).Key
			return k.place(&key)
		}
	})
}

// PartitionBy moves each pair to the partition of its key.
func PartitionBy[P Pair[K, V], K comparable, V any](d *Dataset[P], p Partitioner) *Dataset[P] {
	return derive("PartitionBy", []*Step{d.Step}, func(s *Step) (compute[P], error) {
		k, err := planKeys[K](s, []Partitioner{p})
		if err != nil {
			return nil, err
		}
		s.narrow = nil
		return placed(s, d, k)
	})
}

// Combiner makes one C of the values of a key.
type Combiner[V, C any] struct {
	Create func(V) C
	Add    func(C, V) C
	Merge  func(C, C) C
	// MapSide combines before the shuffle too, which pays unless a C is as large as its values.
	MapSide bool
}

// sizer returns what guesses the bytes of a V, for one goroutine.
func sizer[V any](c codec.Codec[V], known bool) func(V) int {
	var held V
	if !known || c.Flat() {
		return func(V) int { return max(int(unsafe.Sizeof(held)), 1) }
	}
	return func(value V) int {
		held = value
		return c.Size(&held)
	}
}

// Combine returns a pair Q for each key among the pairs P.
func Combine[Q Pair[K, C], P Pair[K, V], K comparable, V, C any](
	d *Dataset[P], name string, by Combiner[V, C], given []Partitioner,
) *Dataset[Q] {
	return derive(name, []*Step{d.Step}, func(s *Step) (compute[Q], error) {
		c, err := planCombining[K](s, given, by.Merge)
		if err != nil {
			return nil, err
		}
		values, noCodec := codec.For[V]() // Values that are combined before the shuffle need none.
		adder := func(to *table[K, C]) func(P) error {
			size := sizer(values, noCodec == nil)
			return func(element P) error {
				p := pair[K, V](element)
				value, fresh := to.slot(p.Key)
				if fresh {
					*value = by.Create(p.Value)
					return to.grew(true, 0)
				}
				if *value = by.Add(*value, p.Value); to.fixed {
					return nil
				}
				return to.grew(false, size(p.Value))
			}
		}
		s.narrow = nil
		if !by.MapSide || d.partitioner == s.partitioner {
			input, err := placed(s, d, c.keys)
			return combined[Q](c, func(to *table[K, C], partition int) error { return input(to.task, partition, adder(to)) }), err
		}
		x := s.newExchange(d.Step, s.partitioner.String(), s.partitions)
		x.fill = mapTasks(c.codec, func(t *Task, partition int, w *writer[pair[K, C]]) error {
			to := c.newTable(t)
			to.out = w
			if err := d.each(t, partition, adder(to)); err != nil {
				return err
			}
			return to.empty()
		})
		return combined[Q](c, func(to *table[K, C], partition int) error {
			return readExchange(to.task, x, c.codec, partitionSpan(partition), to.merger())
		}), nil
	})
}

// combined computes a partition by filling a table and draining it.
func combined[Q Pair[K, C], K comparable, C any](
	c *combining[K, C], fill func(to *table[K, C], partition int) error,
) compute[Q] {
	return func(t *Task, partition int, emit func(Q) error) error {
		to := c.newTable(t)
		if err := fill(to, partition); err != nil {
			return err
		}
		return to.drain(func(entry pair[K, C]) error { return emit(Q(entry)) })
	}
}

// sides is the underlying type of rdd.Both.
type sides[L, R any] = struct {
	Left  L
	Right R
}

// CoGroup returns a pair Q for each key of either input, with its values in both.
func CoGroup[Q Pair[K, G], G ~sides[[]V, []W], L Pair[K, V], R Pair[K, W], K comparable, V, W any](
	left *Dataset[L], right *Dataset[R], given []Partitioner,
) *Dataset[Q] {
	type groups = sides[[]V, []W]
	return derive("CoGroup", []*Step{left.Step, right.Step}, func(s *Step) (compute[Q], error) {
		c, err := planCombining[K](s, given, func(a, b G) G {
			return G(groups{append(groups(a).Left, groups(b).Left...), append(groups(a).Right, groups(b).Right...)})
		})
		if err != nil {
			return nil, err
		}
		s.narrow = nil
		lefts, err := side(s, left, c, func(g G, v V) G { return G(groups{append(groups(g).Left, v), groups(g).Right}) })
		if err != nil {
			return nil, err
		}
		rights, err := side(s, right, c, func(g G, w W) G { return G(groups{groups(g).Left, append(groups(g).Right, w)}) })
		return combined[Q](c, func(to *table[K, G], partition int) error {
			if err := lefts(to, partition); err != nil {
				return err
			}
			return rights(to, partition)
		}), err
	})
}

// side returns what adds a partition of one input of a CoGroup to its table.
func side[P Pair[K, V], K comparable, V, G any](
	s *Step, d *Dataset[P], c *combining[K, G], add func(G, V) G,
) (func(*table[K, G], int) error, error) {
	values, err := codec.For[V]()
	if err != nil {
		return nil, err
	}
	input, err := placed(s, d, c.keys)
	return func(to *table[K, G], partition int) error {
		size := sizer(values, true)
		return input(to.task, partition, func(element P) error {
			p := pair[K, V](element)
			group, fresh := to.slot(p.Key)
			*group = add(*group, p.Value)
			return to.grew(fresh, size(p.Value))
		})
	}, err
}
