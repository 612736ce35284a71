package shell

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/gosql-engine/gosql/event"
)

const (
	progressDelay    = 400 * time.Millisecond // so that quick statements show none
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progress follows the oldest stage that is running or, while none is, the one that ended last.
type progress struct {
	mu      sync.Mutex
	running []*stageProgress // in the order that they started
	shown   *stageProgress
}

type stageProgress struct{ job, stage, ended, tasks int }

func (p *progress) add(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case event.StageStarted:
		p.running = append(p.running, &stageProgress{job: e.Job.ID, stage: e.Stage.ID, tasks: e.Stage.Tasks})
	case event.TaskEnded:
		for _, s := range p.running {
			if s.job == e.Job.ID && s.stage == e.Task.Stage {
				s.ended = min(s.ended+1, s.tasks)
			}
		}
	case event.StageEnded:
		p.running = slices.DeleteFunc(p.running, func(s *stageProgress) bool {
			return s.job == e.Job.ID && s.stage == e.Stage.ID
		})
	default:
	}
	if len(p.running) > 0 {
		p.shown = p.running[0]
	}
}

func (p *progress) line(elapsed time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.shown
	if s == nil || s.tasks == 0 {
		return fmt.Sprintf("Preparing  %.1fs", elapsed.Seconds())
	}
	const width = 30
	done := width * s.ended / s.tasks
	bar := strings.Repeat("█", done) + strings.Repeat("░", width-done)
	return fmt.Sprintf("Stage %d  %s  %d/%d tasks  %.1fs", s.stage, bar, s.ended, s.tasks, elapsed.Seconds())
}

// showProgress keeps a bar on standard error, if that is a terminal, until hide erases it. Hide may be called again.
func (s *shell) showProgress() (hide func()) {
	if !isCapable(s.stderr) {
		return func() {}
	}
	var p progress
	var drawing sync.WaitGroup
	start, hidden, stop := time.Now(), make(chan struct{}), s.engine.Events().Listen(p.add)
	drawing.Go(func() {
		for wait, erase := progressDelay, ""; ; wait, erase = progressInterval, eraseLine {
			select {
			case <-hidden:
				_, _ = io.WriteString(s.stderr, erase)
				return
			case <-time.After(wait):
				_, _ = io.WriteString(s.stderr, eraseLine+runewidth.Truncate(p.line(time.Since(start)), columnsOf(s.stderr)-1, ""))
			}
		}
	})
	return sync.OnceFunc(func() {
		stop()
		close(hidden)
		drawing.Wait()
	})
}

// clearOf returns w, made to hide the progress bar before it writes. A file needs no such care; a pipe may end on the screen.
func clearOf(hide func(), w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return w
		}
	}
	return hidingWriter{w, hide}
}

type hidingWriter struct {
	w    io.Writer
	hide func()
}

func (h hidingWriter) Write(text []byte) (int, error) {
	h.hide()
	return h.w.Write(text)
}
