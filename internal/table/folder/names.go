package folder

import (
	"fmt"
	"path"
	"regexp"
	"sync"
)

// ourName matches the names that a commit gives. Spark's have a UUID with dashes in place of the 26 letters.
var ourName = regexp.MustCompile(`^part-\d{5,}-[a-z2-7]{26}(\.|$)`)

func isOurs(name string) bool { return ourName.MatchString(name) }

// names gives the files of one commit names that no file has had, and that sort in the order of the rows.
type names struct {
	job, ending string

	mu     sync.Mutex
	counts map[series]int
}

// series is the files that are numbered together.
type series struct {
	folder string
	task   int
}

func newNames(job, ending string) *names {
	return &names{job: job, ending: ending, counts: map[series]int{}}
}

// next is for files that are named in their order, once all are written.
func (n *names) next(folder string) string {
	return path.Join(folder, fmt.Sprintf("part-%05d-%s%s", n.count(series{folder: folder}), n.job, n.ending))
}

// nextOf is for files that are named as they are started, while other tasks start theirs.
func (n *names) nextOf(task int, folder string) string {
	return path.Join(folder, fmt.Sprintf("part-%05d-%s.c%05d%s", task, n.job, n.count(series{folder, task}), n.ending))
}

func (n *names) count(s series) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.counts[s]++
	return n.counts[s] - 1
}
