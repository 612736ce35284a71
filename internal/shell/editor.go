package shell

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// Readline edits one line, in which a tab asks for completion. So these two
// noncharacters stand in it for the line breaks of a recalled statement and for pasted tabs.
const (
	breakMark = "\uFDD0"
	tabMark   = "\uFDD1"
)

var (
	toMarks   = strings.NewReplacer("\n", breakMark, "\t", tabMark)
	fromMarks = strings.NewReplacer(breakMark, "\n", tabMark, "\t")
	showMarks = strings.NewReplacer(breakMark, "↵", tabMark, " ")
)

// editor is readline, with colours, completion and a history of whole statements.
type editor struct {
	shell   *shell
	lines   *readline.Instance
	colours palette
	history historyFile
	pending atomic.Pointer[string] // the statement's earlier lines, which readline's goroutine reads
}

func (s *shell) newEditor() (e *editor, err error) {
	e = &editor{shell: s, colours: paletteOf(s.stderr), history: findHistory()}
	e.pending.Store(new(string))
	e.lines, err = readline.NewEx(&readline.Config{
		Stdin: readline.NewCancelableStdin(&keyboard{keys: readline.Stdin}), Stdout: s.stderr, Stderr: s.stderr,
		FuncGetWidth: func() int { return columnsOf(s.stderr) }, Painter: e, AutoComplete: e, EOFPrompt: "\n",
		HistoryLimit: historyEntries, HistorySearchFold: true, DisableAutoSaveHistory: true,
	})
	if err != nil {
		return nil, err
	}
	entries, err := e.history.load()
	e.giveUpHistory(err)
	for _, entry := range entries {
		_ = e.lines.SaveHistory(toMarks.Replace(entry)) // It has no file, so it cannot fail.
	}
	e.control("\x1b[?2004h") // Mark pasted text.
	return e, nil
}

func (e *editor) control(sequence string) {
	if isCapable(e.shell.stderr) {
		_, _ = io.WriteString(e.shell.stderr, sequence)
	}
}

func (e *editor) close() error {
	e.control("\x1b[?2004l")
	return e.lines.Close()
}

// read returns the next line of a statement, which may hold line breaks if it was recalled.
func (e *editor) read(pending string) (string, error) {
	prompt := "gosql>"
	if pending != "" {
		prompt = "  ...>"
	}
	e.pending.Store(&pending)
	e.lines.SetPrompt(e.colours.paint(bold, prompt) + " ")
	line, err := e.lines.Readline()
	_ = e.lines.SaveHistory("") // This returns to the history's end. From elsewhere, readline would save the recalled line in place of ours.
	return fromMarks.Replace(line), err
}

func (e *editor) remember(entry string) {
	if entry = strings.TrimSpace(entry); entry != "" {
		_ = e.lines.SaveHistory(toMarks.Replace(entry))
		if !e.shell.hasSecret(entry) {
			e.giveUpHistory(e.history.add(entry))
		}
	}
}

// forgetSecrets follows a statement that has run. If that used a setting as a secret, its SET leaves the saved history.
func (e *editor) forgetSecrets(statement string) {
	if strings.Contains(statement, "${") {
		e.giveUpHistory(e.history.forget(e.shell.hasSecret))
	}
}

func (e *editor) giveUpHistory(err error) {
	if err != nil {
		e.history = ""
		e.shell.say("The history is not being saved: " + err.Error())
	}
}

// Paint implements [readline.Painter].
func (e *editor) Paint(line []rune, _ int) []rune {
	text, entered := strings.CutSuffix(string(line), "\n")
	text = e.colours.highlight(*e.pending.Load(), strings.ReplaceAll(text, breakMark, "\n"))
	if text = showMarks.Replace(strings.ReplaceAll(text, "\n", breakMark)); entered {
		text += "\n"
	}
	return []rune(text)
}

// Do implements [readline.AutoCompleter]. Where no word has been begun and none suggests itself, Tab is a tab.
func (e *editor) Do(line []rune, at int) (endings [][]rune, typed int) {
	before := fromMarks.Replace(string(line[:at]))
	word, found := e.shell.complete(*e.pending.Load()+before, fromMarks.Replace(string(line[at:])))
	if strings.TrimSpace(before) == "" || word == "" && found == nil {
		found, word = []string{tabMark}, ""
	}
	for _, ending := range found {
		endings = append(endings, []rune(ending))
	}
	return endings, utf8.RuneCountInString(word)
}

// keyboard marks the tabs in pasted text: that which the terminal brackets, or several lines that come at once.
type keyboard struct {
	keys    io.Reader
	pasting bool
	ready   bytes.Buffer
}

func (k *keyboard) Read(p []byte) (int, error) {
	const opens, closes = "\x1b[200~", "\x1b[201~"
	if k.ready.Len() > 0 {
		return k.ready.Read(p)
	}
	n, err := k.keys.Read(p)
	if n == 0 || err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	text := strings.ReplaceAll(string(p[:n]), "\r\n", "\n")
	began, ended := strings.LastIndex(text, opens), strings.LastIndex(text, closes)
	if k.pasting || began >= 0 || strings.Count(text, "\r")+strings.Count(text, "\n") > 1 {
		text = strings.ReplaceAll(text, "\t", tabMark)
	}
	if began != ended {
		k.pasting = began > ended
	}
	k.ready.WriteString(text) // Readline skips the brackets.
	return k.ready.Read(p)
}
