package lineage

import (
	"fmt"
	"reflect"

	"github.com/gosql-engine/gosql/rdd/internal/codec"
)

// Partitioner places keys. Two that are == place them alike. The zero value is none.
type Partitioner struct {
	Count int
	Func  any // a *func(K) int, or nil to place keys by their hash
}

func (p Partitioner) String() string {
	if p.Func != nil {
		return fmt.Sprintf("by a function into %d", p.Count)
	}
	return fmt.Sprintf("by hash into %d", p.Count)
}

// choosePartitioner sets the one that is given, or else follows Spark's defaultPartitioner.
func (s *Step) choosePartitioner(given []Partitioner) error {
	var largest int
	var existing Partitioner
	for _, parent := range s.parents {
		if largest = max(largest, parent.partitions); parent.partitioner.Count > existing.Count {
			existing = parent.partitioner
		}
	}
	switch fallback := s.parallelism(largest); {
	case len(given) > 1:
		return invalid("%s takes at most one partitioner, but got %d", s.name, len(given))
	case len(given) == 1:
		s.partitioner = given[0]
	case existing.Count > 0 && (largest < 10*existing.Count || fallback <= existing.Count):
		s.partitioner = existing
	default:
		s.partitioner = Partitioner{Count: min(fallback, maxPartitions)}
	}
	return s.count([]int{s.partitioner.Count}, 0)
}

// keys is what a step knows of its keys.
type keys[K comparable] struct {
	hasher codec.Hasher[K]
	place  func(*K) int // gives the partition
}

// planKeys chooses the partitioner of s, and checks K against it.
func planKeys[K comparable](s *Step, given []Partitioner) (k keys[K], err error) {
	if err := s.choosePartitioner(given); err != nil {
		return k, err
	}
	if k.hasher, err = codec.HasherFor[K](); err != nil {
		return k, err
	}
	switch n, fn := s.partitions, s.partitioner.Func; fn := fn.(type) {
	case nil:
		k.place = func(key *K) int { return k.hasher.Bucket(key, 0, n) }
	case *func(K) int:
		k.place = func(key *K) int {
			partition := (*fn)(*key)
			if partition < 0 || partition >= n {
				panic(invalid("a partitioner of %d partitions returned %d", n, partition))
			}
			return partition
		}
	default:
		err = invalid("%s has keys of type %s, but its partitioner is a %s",
			s.name, reflect.TypeFor[K](), reflect.TypeOf(fn).Elem())
	}
	return k, err
}
