package folder

import (
	"path"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// spellings knows the folders of a table's partitions by their values, since another program may have written month=01
// where we would write month=1. Folders are slash-separated paths below the table's.
type spellings struct {
	keys   []string
	values [][]string        // for each file, as we spell them
	of     []string          // the folder of each file
	known  map[string]string // by the key of each partition's values, and of each start of them
	// origins is nil unless two folders stand for one partition. It then has, for each file, the number of the first
	// file in its folder. Rows carry that, so that they stay where they are.
	origins *vector.Vector
}

func newSpellings(s *Snapshot, sink *table.Sink) *spellings {
	p := &spellings{keys: sink.PartitionBy, known: map[string]string{}}
	origins, firstIn := vector.New(types.IntegerType), map[string]int{}
	for n, file := range s.files {
		folder := path.Dir(s.table.finder.paths[0].Relative(file.At))
		first, isSeen := firstIn[folder]
		if isSeen {
			p.values = append(p.values, p.values[first])
		} else {
			first, firstIn[folder] = n, n
			p.values = append(p.values, s.valuesOf(n, sink))
			if !p.learn(folder, p.values[n]) {
				p.origins = origins
			}
		}
		p.of = append(p.of, folder)
		vector.Append(origins, int32(first))
	}
	return p
}

// valuesOf returns the values of a file's partition, as a sink spells them.
func (s *Snapshot) valuesOf(file int, sink *table.Sink) []string {
	var values []*vector.Vector
	for _, key := range sink.PartitionBy {
		values = append(values, s.Spec().Constants[indexOf(s.table.schema, key, sink.Settings)].Row(file))
	}
	return sink.Values(values)
}

// learn notes a folder, and reports whether it is the first of its partition.
func (p *spellings) learn(folder string, values []string) (isFirst bool) {
	names := strings.Split(folder, "/")
	for k := range values {
		key := table.PartitionKey(values[:k+1])
		if _, isKnown := p.known[key]; !isKnown {
			p.known[key] = path.Join(names[:k+1]...)
			isFirst = k == len(values)-1
		}
	}
	return isFirst || len(values) == 0
}

// folderOf returns where a new file goes. After its partition's values may come the origin of its rows.
func (p *spellings) folderOf(values []string) string {
	values, origin := values[:len(p.keys)], values[len(p.keys):]
	if len(origin) > 0 {
		first, err := strconv.Atoi(origin[0]) // A row that is new has NULL.
		if err == nil && table.PartitionKey(p.values[first]) == table.PartitionKey(values) {
			return p.of[first]
		}
	}
	for k := len(values); k > 0; k-- {
		if folder, ok := p.known[table.PartitionKey(values[:k])]; ok {
			return path.Join(folder, table.PartitionFolder(p.keys[k:], values[k:]))
		}
	}
	return path.Clean(table.PartitionFolder(p.keys, values))
}
