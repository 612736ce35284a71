package shell

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/planner/analyzer"
)

// tables returns the tables and views that need no qualifier.
func (s *shell) tables() []*catalog.Table {
	c := s.engine.Catalog()
	return slices.Concat(c.Tables(""), c.Tables(c.CurrentDatabase()))
}

func (s *shell) tableNames() (names []string) {
	for _, t := range s.tables() {
		names = append(names, t.Name.Object)
	}
	return names
}

// beforeTable has the words that a table's name follows.
var beforeTable = strings.Fields("from join table into describe view update using history detail optimize vacuum restore")

// deltaKeywords are those that Delta Lake adds to Spark's.
var deltaKeywords = strings.Fields("DETAIL DRY HISTORY OPTIMIZE RESTORE RETAIN RUN VACUUM ZORDER")

// complete returns what has been typed of the word that ends before, and the ways to finish it.
// Before and after are the statement on each side of the cursor.
func (s *shell) complete(before, after string) (typed string, endings []string) {
	if command := strings.TrimSpace(before); command == "." || isCommand(command) {
		return s.completeCommand(strings.TrimLeft(before, " \t"))
	}
	tokens := token().FindAllString(before, -1)
	if n := len(tokens); n > 0 && strings.HasSuffix(before, tokens[n-1]) {
		typed, tokens = tokens[n-1], tokens[:n-1]
	}
	lead, previous := strings.TrimSuffix(before, typed), ""
	if n := len(tokens); n > 0 && strings.HasSuffix(strings.TrimSpace(lead), tokens[n-1]) {
		previous = strings.ToLower(tokens[n-1])
	}
	switch {
	case typed != "" && strings.ContainsAny(typed[:1], "'\"`"):
		typed, endings = completePath(typed[1:])
		if strings.HasPrefix(before[len(lead):], "`") && !strings.HasSuffix(lead, ".") {
			typed = before[len(lead)+1:]
			endings = finish(typed, append(s.columnNames(before+after), s.tableNames()...))
		}
		return typed, endings
	case slices.Contains(beforeTable, previous):
		if endings = finish(typed, bare(s.tableNames())); endings != nil {
			return typed, endings
		}
	case strings.HasSuffix(lead, ".") && len(tokens) > 0:
		names := s.columnNames(before + after)
		for _, t := range s.engine.Catalog().Tables(strings.ToLower(tokens[len(tokens)-1])) {
			names = append(names, t.Name.Object)
		}
		return typed, finish(typed, bare(names))
	}
	if typed == "" {
		return "", nil
	}
	words := slices.Concat(analyzer.Keywords(), deltaKeywords, builtin.Names())
	for i, word := range words {
		if words[i] = strings.ToLower(word); typed != strings.ToLower(typed) {
			words[i] = strings.ToUpper(word)
		}
	}
	return typed, finish(typed, bare(slices.Concat(words, s.tableNames(), s.columnNames(before+after))))
}

// bare returns the names that need no quotes.
func bare(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	})
}

// columnNames returns the columns of the tables that a statement names, or else of all.
func (s *shell) columnNames(statement string) (names []string) {
	words, tables := token().FindAllString(strings.ToLower(statement), -1), s.tables()
	if named := slices.DeleteFunc(slices.Clone(tables), func(t *catalog.Table) bool { return !slices.Contains(words, t.Name.Object) }); len(named) > 0 {
		tables = named
	}
	for _, t := range tables {
		for _, c := range t.Columns {
			names = append(names, c.Name)
		}
	}
	return names
}

func (s *shell) completeCommand(line string) (typed string, endings []string) {
	name, argument, found := strings.Cut(line, " ")
	if !found {
		return name, finish(name, commandNames())
	}
	argument = strings.TrimLeft(argument, ` '"`)
	if name == ".read" || name == ".output" {
		return completePath(argument)
	}
	return argument, finish(argument, map[string][]string{
		".chart": {"bar", "line"}, ".format": slices.Collect(maps.Keys(formats)), ".schema": s.tableNames(),
	}[name])
}

// finish returns, in order, the rest of each word that starts with typed in any case.
func finish(typed string, words []string) (endings []string) {
	for _, word := range words {
		if len(word) >= len(typed) && strings.EqualFold(word[:len(typed)], typed) && escape(word) == word {
			endings = append(endings, word[len(typed):])
		}
	}
	slices.SortStableFunc(endings, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.CompactFunc(endings, strings.EqualFold)
}

func completePath(path string) (typed string, endings []string) {
	folder, typed := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // What cannot be listed has nothing to offer.
	for _, entry := range entries {
		ending, ok := strings.CutPrefix(entry.Name(), typed)
		if !ok || escape(ending) != ending || typed == "" && ending[0] == '.' {
			continue
		}
		if entry.IsDir() {
			ending += "/"
		}
		endings = append(endings, ending)
	}
	return typed, endings
}
