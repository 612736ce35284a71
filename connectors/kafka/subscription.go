package kafka

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/javaregex"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// subscription says which partitions are read.
type subscription struct {
	topics   []string           // nil with a pattern
	pattern  string             // in Java's syntax
	assigned map[string][]int32 // nil for all the partitions of the topics
}

func readSubscription(o *format.Options) (s subscription, err error) {
	var given int
	if list, ok := o.Lookup("subscribe"); ok {
		given, s.topics = given+1, splitList(list)
		if !areTopics(s.topics) {
			o.Invalid("subscribe", "it takes the names of topics, with commas between")
		}
	}
	if pattern, ok := o.Lookup("subscribePattern"); ok {
		given, s.pattern = given+1, strings.TrimSpace(pattern)
		if _, err := s.compile(); err != nil || s.pattern == "" {
			o.Invalid("subscribePattern", "it takes a regular expression, such as events-.*")
		}
	}
	if text, ok := o.Lookup("assign"); ok {
		err := json.Unmarshal([]byte(text), &s.assigned)
		given, s.topics = given+1, slices.Collect(maps.Keys(s.assigned))
		if err != nil || !areTopics(s.topics) {
			o.Invalid("assign", `it takes partitions by topic, such as {"events":[0,1]}`)
		}
	}
	if given != 1 {
		return s, invalid("a read from Kafka needs exactly one of the options subscribe, subscribePattern and assign")
	}
	slices.Sort(s.topics)
	s.topics = slices.Compact(s.topics)
	return s, nil
}

// splitList returns the items between commas, without blank ones.
func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// areTopics reports whether there are names, and Kafka allows each.
func areTopics(names []string) bool {
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !isTopic(name) })
}

func isTopic(name string) bool {
	const longest = 249
	isIllegal := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-'
	}
	return name != "" && name != "." && name != ".." && len(name) <= longest && !strings.ContainsFunc(name, isIllegal)
}

func (s subscription) String() string {
	if s.topics == nil {
		return s.pattern
	}
	return strings.Join(s.topics, ",")
}

func (s subscription) compile() (*javaregex.Regexp, error) {
	return javaregex.Compile(`\A(?:`+s.pattern+`)\z`, nil)
}

// partitionsIn returns, in order, those of its partitions that exist.
func (s subscription) partitionsIn(l layout) (partitions []partition, err error) {
	matches := func(topic) (bool, error) { return true, nil }
	if s.topics == nil {
		pattern, err := s.compile()
		if err != nil {
			return nil, err
		}
		matches = func(t topic) (bool, error) {
			isMatch, err := pattern.Matches(t.name)
			return isMatch && !t.isInternal, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l)) {
		isWanted, err := matches(l[name])
		switch {
		case err != nil:
			return nil, err
		case !isWanted:
			continue
		case l[name].err != nil:
			return nil, fmt.Errorf("the topic %s: %w", name, l[name].err)
		}
		for number := range int32(len(l[name].leaders)) {
			if s.assigned == nil || slices.Contains(s.assigned[name], number) {
				partitions = append(partitions, partition{name, number})
			}
		}
	}
	return partitions, nil
}

// checkFound refuses a topic or a partition that is named, and is in none of some offsets.
func (s subscription) checkFound(found ...offsets) error {
	for _, name := range s.topics {
		numbers, isAssigned := s.assigned[name]
		if !isAssigned {
			numbers = []int32{0}
		}
		for _, number := range numbers {
			p := partition{name, number}
			switch isFound := slices.ContainsFunc(found, func(o offsets) bool { _, ok := o[p]; return ok }); {
			case isFound:
			case isAssigned:
				return types.Errorf("TABLE_OR_VIEW_NOT_FOUND", "Kafka has no partition %d of a topic %s", number, name)
			default:
				return noTopic(name)
			}
		}
	}
	return nil
}

func noTopic(name string) error {
	return types.Errorf("TABLE_OR_VIEW_NOT_FOUND", "Kafka has no topic %s; create it there first", name)
}
