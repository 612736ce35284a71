package auto

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
)

// A layout is found from so much of the start of a file.
const sampleLines, sampleBytes = 500, 1 << 20

// readSample returns a file's first lines, each ended by \n. Comments at its start do not count towards them.
func readSample(ctx context.Context, dialect lines.Dialect, file format.File) (_ string, err error) {
	const commentBytes = 4 << 20
	r, err := dialect.Open(ctx, lines.All(file))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	var sample strings.Builder
	counted, size := 0, 0
	for n := int64(1); counted < sampleLines && (size < sampleBytes || counted < 3); n++ {
		text, spans, err := r.Next(1)
		if len(spans) == 0 {
			return sample.String(), err
		}
		line := text[spans[0].Off:][:spans[0].Len]
		if !isText(line) {
			return "", lines.NotText(n)
		}
		if counted > 0 || !bytes.HasPrefix(line, []byte("#")) || sample.Len() > commentBytes {
			counted, size = counted+1, size+len(line)
		}
		sample.Write(line)
		sample.WriteByte('\n')
	}
	return sample.String(), nil
}

// isText also refuses NUL, which is how UTF-16 looks as UTF-8.
func isText(line []byte) bool { return utf8.Valid(line) && bytes.IndexByte(line, 0) < 0 }

// checkText reads files to see that all of them is text.
func checkText(ctx context.Context, dialect lines.Dialect, files []format.File) error {
	_, err := format.GatherFiles(ctx, files, format.Whole, func(ctx context.Context, i int) (struct{}, error) {
		return struct{}{}, format.Failed(files[i].Path, checkLines(ctx, dialect, files[i]))
	})
	return err
}

func checkLines(ctx context.Context, dialect lines.Dialect, file format.File) (err error) {
	r, err := dialect.Open(ctx, lines.All(file))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for line := int64(0); ctx.Err() == nil; {
		text, spans, err := r.Next(1 << 10)
		if len(spans) == 0 {
			return err
		}
		for _, span := range spans {
			if line++; !isText(text[span.Off:][:span.Len]) {
				return lines.NotText(line)
			}
		}
	}
	return ctx.Err()
}
