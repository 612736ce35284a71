package streaming_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
)

// newLogScene has a log with one line, and a query that follows a path in its folder and has read that.
func newLogScene(t *testing.T, path string, options ...string) (*fileScene, dataframe.DataFrame) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no identities here")
	}
	s := newFileScene(t)
	s.put("app.log", "a\n", 0)
	log := s.reader(options...).Text(filepath.Join(s.in, path))
	s.expect(log, "0: a")
	return s, log
}

func (s *fileScene) rename(from, to string) {
	s.Helper()
	require.NoError(s, os.Rename(filepath.Join(s.in, from), filepath.Join(s.in, to)))
}

func (s *fileScene) remove(name string) {
	s.Helper()
	require.NoError(s, os.Remove(filepath.Join(s.in, name)))
}

// rotate adds one to the number of each of the log's files, and starts a new one.
func (s *fileScene) rotate(content string) {
	s.Helper()
	for n := len(namesIn(s, s.in)) - 1; n > 0; n-- {
		s.rename(fmt.Sprint("app.log.", n), fmt.Sprint("app.log.", n+1))
	}
	s.rename("app.log", "app.log.1")
	require.NoError(s, os.WriteFile(filepath.Join(s.in, "app.log"), []byte(content), 0o666))
}

func TestRotatedLogsAreReadOnce(t *testing.T) {
	for name, path := range map[string]string{"folder": ".", "glob": "*.log", "file": "app.log"} {
		t.Run(name, func(t *testing.T) {
			s, log := newLogScene(t, path)
			s.rotate("a\n")
			s.expect(log, "1: a")
			s.appendTo("app.log.1", "late\n")
			s.put("app.log", "a\nb\n", 1)
			s.rotate("unseen\n")
			s.rotate("c\n")
			s.expect(log, "2: b c late unseen")

			s.appendTo("app.log", "d\n")
			s.rotate("e\n")
			s.interrupt(log)
			s.appendTo("app.log", "f\n")
			s.rotate("g\n")
			s.expect(log, "3: d e", "4: f g")

			s.appendTo("app.log", "h\n")
			require.NoError(t, runAvailable(t, s.writer(log).ForeachBatch(
				func(ctx context.Context, batch dataframe.DataFrame, id int64) error {
					s.rotate("i\nj\n") // It has the size that the batch expects.
					return s.add(ctx, batch, id)
				})))
			s.expect(log, "5: h", "6: i j")
			s.expect(log)
		})
	}
}

func TestALogRotatesUnderARunningQuery(t *testing.T) {
	s, log := newLogScene(t, ".")
	query := run(t, s.writer(log).ForeachBatch(s.add))
	random := rand.New(rand.NewPCG(1, 2))
	var want, got []string
	for n := range 150 {
		want = append(want, fmt.Sprint("line", n))
		s.appendTo("app.log", want[n]+"\n")
		if random.IntN(8) == 0 {
			s.rotate("")
		}
		if random.IntN(20) == 0 {
			require.NoError(t, query.ProcessAllAvailable(t.Context()))
		}
	}
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	for _, batch := range s.take() {
		got = append(got, strings.Fields(batch)[1:]...)
	}
	slices.Sort(want)
	slices.Sort(got)
	assert.Equal(t, want, got)
}

func TestTheOldestRotationsAreDeleted(t *testing.T) {
	s, log := newLogScene(t, ".")
	s.rotate("b\n")
	s.expect(log, "1: b")
	s.rotate("c\n")
	s.rotate("d\n")
	s.remove("app.log.3")
	s.expect(log, "2: c d")
}

func TestRenamesBetweenFoldersAndAfterACopy(t *testing.T) {
	s, _ := newLogScene(t, ".")
	copied := t.TempDir()
	require.NoError(t, os.CopyFS(copied, os.DirFS(s.in)))
	s.in = copied
	log := s.text("recursiveFileLookup=true")
	s.put("old/other", "b\n", 1)
	s.expect(log, "1: b")
	s.appendTo("app.log", "c\n")
	s.rename("app.log", "old/first")
	s.put("app.log", "a\n", 2)
	s.expect(log, "2: a c")
}

// Linux gives the new file the identity of the deleted one.
func TestEqualFilesAreTwoFiles(t *testing.T) {
	s, log := newLogScene(t, ".")
	s.remove("app.log")
	s.put("second", "a\n", 1)
	s.put("third", "a\n", 1)
	s.expect(log, "1: a a")
}

func TestALogThatRotatesBeforeItIsCleaned(t *testing.T) {
	s, log := newLogScene(t, ".", "cleanSource=delete")
	s.put("app.log", "b\n", 1)
	require.NoError(t, runAvailable(t, s.writer(log).ForeachBatch(func(context.Context, dataframe.DataFrame, int64) error {
		s.rotate("c\n")
		return nil
	})))
	s.expect(log, "2: c")
}

func TestCopiesOfALogAreRefused(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write([]byte("a\n"))
	require.NoError(t, errors.Join(err, w.Close()))
	for name, rotate := range map[string]func(*fileScene){
		"being copied": func(s *fileScene) { s.put("app.log.1", "a", 1) },
		"truncated":    func(s *fileScene) { s.put("app.log.1", "a\nb\n", 1); s.put("app.log", "", 1) },
		"compressing":  func(s *fileScene) { s.rotate(""); s.put("app.log.1.gz", compressed.String(), 0) },
		"compressed": func(s *fileScene) {
			s.put("app.log-20200101.gz", compressed.String(), 0)
			s.remove("app.log")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, log := newLogScene(t, ".")
			rotate(s)
			s.refuse(log, "FAILED_READ_FILE.NO_HINT", "seems to be a copy")
			s.expect(s.text("ignoreChanges=true"))
		})
	}
}
