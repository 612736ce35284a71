package text_test

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/gosql-engine/gosql/internal/table/tables"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// read returns the lines of a file, read in splits of the given size.
func read(t testing.TB, name, content string, splitSize int, options map[string]string) ([]string, error) {
	root := tabletest.Folder(t, map[string]string{name: content})
	table, err := tables.Open(t.Context(), table.Spec{Format: "text", Paths: []string{root}, Options: options}, conf.Settings{})
	if err != nil {
		return nil, err
	}
	request := tabletest.Everything(table)
	request.Settings, err = request.Settings.With(conf.MaxPartitionBytes.Name, strconv.Itoa(splitSize))
	require.NoError(t, err)
	return tabletest.Rows(t.Context(), table, request)
}

// linesOf is the plain way to cut text, which the reader must agree with.
func linesOf(content, separator string) []string {
	content = strings.TrimPrefix(content, "\uFEFF")
	if separator == "" {
		content, separator = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content), "\n"
	}
	if content == "" {
		return nil
	}
	lines := strings.Split(content, separator)
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func checkLines(t testing.TB, fail require.TestingT, content, separator string, splitSize int) {
	options := map[string]string{}
	if separator != "" {
		options["lineSep"] = separator
	}
	got, err := read(t, "a.txt", content, splitSize, options)
	require.NoError(fail, err)
	require.Equal(fail, linesOf(content, separator), got)
}

func TestLinesDoNotDependOnSplits(t *testing.T) {
	tabletest.Check(t, func(rt *rapid.T) {
		content := rapid.StringMatching(`\x{FEFF}?[ab|\r\n]{0,40}`).Draw(rt, "content")
		checkLines(t, rt, content, rapid.SampledFrom([]string{"", "", "|", "||", "a|", "\r\n"}).Draw(rt, "separator"), rapid.IntRange(1, 9).Draw(rt, "split"))
	})
}

func FuzzLines(f *testing.F) {
	f.Add("\uFEFFa\r\nb\r\rc\n", uint8(0))
	f.Fuzz(func(t *testing.T, content string, split uint8) { checkLines(t, t, content, "", 1+int(split)) })
}

func TestLinesAcrossBlocks(t *testing.T) {
	for shift := range 3 { // puts each byte of a line at the end of a block
		content := strings.Repeat("-", shift) + strings.Repeat("x\r\n", 140_000) + strings.Repeat("long", 300_000) + "\nend"
		checkLines(t, t, content, "", 1<<20)
	}
}

func packed(t *testing.T, newWriter func(io.Writer) (io.WriteCloser, error), content string) string {
	var out bytes.Buffer
	w, err := newWriter(&out)
	require.NoError(t, err)
	_, err = io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func TestCompressedFiles(t *testing.T) {
	for name, content := range map[string]string{
		"a.txt.gz": packed(t, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }, "one\ntwo\n"),
		"a.zst":    packed(t, func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) }, "one\ntwo\n"),
	} {
		got, err := read(t, name, content, 4, nil)
		require.NoError(t, err)
		assert.Equal(t, []string{"one", "two"}, got)
		for size := 1; size < len(content); size++ {
			_, err = read(t, name, content[:size], 4, nil)
			assert.ErrorContains(t, err, name, "cut to %d bytes", size)
		}
	}
	_, err := read(t, "a.snappy", "x", 4, nil)
	assert.ErrorContains(t, err, ".snappy compression is not supported")
}

func TestOptions(t *testing.T) {
	got, err := read(t, "a", "one\ntwo\n", 2, map[string]string{"WholeText": "true"})
	require.NoError(t, err)
	assert.Equal(t, []string{"one\ntwo\n"}, got)

	got, err = read(t, "a", "\xff\xfe\xe9\x00\n\x00b\x00", 2, map[string]string{"encoding": "UTF-16"})
	require.NoError(t, err)
	assert.Equal(t, []string{"é", "b"}, got)

	for option, want := range map[string]string{"header": "the option header is not supported", "encoding": "the option encoding", "wholetext": "true or false"} {
		_, err = read(t, "a", "", 2, map[string]string{option: "yes"})
		assert.ErrorContains(t, err, want)
	}
}
