package shell

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/parser"
)

const historyEntries = 1000

// historyFile is the path of a file with an entry on each line, as a quoted Go string. It is empty if none is kept.
type historyFile string

func findHistory() historyFile {
	if path, ok := os.LookupEnv("GOSQL_HISTORY"); ok {
		return historyFile(path)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return historyFile(filepath.Join(home, ".gosql_history"))
}

// load returns the latest entries, and cuts the file to those once it has twice as many.
func (h historyFile) load() (entries []string, err error) {
	text, err := os.ReadFile(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lines := strings.SplitAfter(string(text), "\n")
	latest := lines[max(0, len(lines)-1-historyEntries):]
	for _, line := range latest {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries = append(entries, entry)
		}
	}
	if len(entries) == historyEntries && len(lines) > 2*historyEntries {
		err = os.WriteFile(string(h), []byte(strings.Join(latest, "")), 0o600)
	}
	return entries, err
}

// add appends an entry.
func (h historyFile) add(entry string) error {
	if h == "" {
		return nil
	}
	file, err := os.OpenFile(string(h), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strconv.Quote(entry) + "\n")
	return errors.Join(err, file.Close())
}

// forget takes entries out of the file.
func (h historyFile) forget(isUnwanted func(entry string) bool) error {
	text, err := os.ReadFile(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	lines := strings.SplitAfter(string(text), "\n")
	kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		entry, err := strconv.Unquote(strings.TrimSpace(line))
		return err == nil && isUnwanted(entry)
	})
	if len(kept) == len(lines) {
		return nil
	}
	return os.WriteFile(string(h), []byte(strings.Join(kept, "")), 0o600)
}

// hasSecret reports whether an entry, which is a dot command or any number of statements, must stay off the disk.
func (s *shell) hasSecret(entry string) bool {
	if isCommand(entry) {
		return secret.InValue(entry) != nil
	}
	complete, rest := s.newSplitter().split(entry)
	outside := entry // The comments between statements are in no piece.
	for _, piece := range append(complete, rest) {
		outside = strings.Replace(outside, piece.Text, "", 1)
	}
	return secret.InValue(outside) != nil ||
		slices.ContainsFunc(append(complete, rest), func(p parser.Piece) bool { return s.engine.HasSecret(p.Text) })
}
