// Package auto opens a file without being told how: it finds the format, and
// for delimited text the separator, the quoting, the header and the types. It
// never drops or nulls a value, and refuses what is ambiguous. docs/files.md
// gives the rules. It is not offered to users and may change.
package auto

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/types"
)

// Name is the format that stands for this way of reading, and that reads delimited text itself.
const Name = "auto"

// Find returns spec with the format that its first file has, and the options that make that format lose nothing. It also returns the files.
func Find(ctx context.Context, spec format.Spec, settings conf.Settings) (format.Spec, []files.File, error) {
	var l lister
	listing := format.Spec{Format: Name, Paths: spec.Paths, Options: spec.Options}
	_, err := files.Open(ctx, listing, settings, func(source files.Source) (files.Format, error) {
		l.dialect, l.options = lines.NewDialect(source.Options), source.Options.All()
		source.Options.Allow(slices.Collect(maps.Keys(l.options))...) // for the format that is found to judge
		return &l, nil
	})
	if err != nil {
		return spec, nil, err
	}
	first := slices.IndexFunc(l.found, func(f files.File) bool { return f.Size > 0 })
	if first < 0 {
		return spec, nil, types.Errorf("UNABLE_TO_INFER_SCHEMA", "%s is empty", strings.TrimSpace(strings.Join(spec.Paths, ", ")+" "+l.options["path"]))
	}
	spec.Options = l.options
	if spec.Format, err = l.formatOf(l.found[first]); err != nil {
		return spec, nil, files.Failed(l.found[first].Path, err)
	}
	if spec.Format == "json" || spec.Format == "text" {
		for _, file := range l.found {
			err := checkText(ctx, l.dialect, file)
			if err == nil && strings.EqualFold(l.options["multiline"], "true") {
				err = checkOneValue(l.dialect, file)
			}
			if err != nil {
				return spec, nil, files.Failed(file.Path, err)
			}
		}
	}
	return spec, l.found, nil
}

// lister is a format that only notes the files that it is given.
type lister struct {
	files.Format
	dialect lines.Dialect
	options map[string]string
	found   []files.File
}

func (l *lister) Infer(_ context.Context, list []files.File) (types.Schema, error) {
	l.found = list
	return nil, nil
}

// SplitName returns a file's name and its extension in lower case, leaving out that of its compression.
func SplitName(path string) (name, extension string) {
	name = filepath.Base(path)
	if packing := filepath.Ext(name); slices.Contains([]string{".gz", ".zst", ".zstd", ".bz2", ".deflate"}, strings.ToLower(packing)) {
		name = strings.TrimSuffix(name, packing)
	}
	if extension = filepath.Ext(name); extension == name {
		return name, ""
	}
	return strings.TrimSuffix(name, extension), strings.ToLower(extension)
}

// formatOf tells a format by the file's first bytes, and where they leave a doubt by its name.
func (l *lister) formatOf(file files.File) (string, error) {
	f, err := file.Open()
	if err != nil {
		return "", err
	}
	magic := make([]byte, 6)
	_, _ = f.ReadAt(magic, 0) // a short file has no magic, and any other fault shows when it is read as text
	if err := f.Close(); err != nil {
		return "", err
	}
	_, extension := SplitName(file.Path)
	switch starts := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }; {
	case starts("PAR1\x15") || extension == ".parquet":
		return "parquet", nil
	case starts("ARROW1") || starts("\xff\xff\xff\xff") || extension == ".arrow":
		return "arrow", nil
	case starts("PK\x03\x04") || starts("\xd0\xcf\x11\xe0"):
		return "", errors.New("it is a spreadsheet or an archive; save the sheet as CSV, or unpack it")
	case starts("ORC\n") || starts("Obj\x01") || extension == ".orc" || extension == ".xml":
		return "", types.Errorf("UNSUPPORTED_FEATURE", "ORC, Avro and XML files are not supported")
	}
	sample, err := readSample(l.dialect, file)
	if err != nil {
		return "", err
	}
	start := strings.TrimSpace(sample)
	_, told := l.options["sep"]
	switch {
	case told || extension == ".csv" || extension == ".tsv":
		return Name, nil
	case extension == ".sql" || strings.Contains(start[:min(len(start), 200)], "-- MySQL dump") || strings.Contains(start[:min(len(start), 200)], "-- MariaDB dump"):
		return "mysqldump", nil
	case slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) || looksLikeJSON(start):
		line, rest, _ := strings.Cut(start, "\n")
		l.fallBack("mode", "FAILFAST")
		l.fallBack("multiline", fmt.Sprint(rest != "" && (start[0] == '[' || extension != ".jsonl" && extension != ".ndjson") && !json.Valid([]byte(line))))
		return "json", nil
	case extension == ".log" || extension == ".txt" && !looksLikeTable(sample):
		return "text", nil
	}
	return Name, nil
}

func (l *lister) fallBack(option, value string) {
	if _, ok := l.options[option]; !ok {
		l.options[option] = value
	}
}

func looksLikeJSON(start string) bool {
	inner := strings.TrimLeft(start, "[ \t\n")
	return strings.HasPrefix(inner, "{") && strings.HasPrefix(strings.TrimSpace(inner[1:]), `"`)
}

// readSample returns a file's first lines, each ended by \n.
func readSample(dialect lines.Dialect, file files.File) (_ string, err error) {
	const sampleLines, sampleBytes = 500, 1 << 20
	r, err := dialect.Open(lines.All(file))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	var sample strings.Builder
	for n := 1; n <= sampleLines && (sample.Len() < sampleBytes || n <= 2); n++ {
		text, spans, err := r.Next(1)
		if len(spans) == 0 {
			return sample.String(), err
		}
		line := text[spans[0].Off:][:spans[0].Len]
		if !isText(line) {
			return "", notText(int64(n))
		}
		sample.Write(line)
		sample.WriteByte('\n')
	}
	return sample.String(), nil
}

// isText also refuses NUL, which is how UTF-16 looks as UTF-8.
func isText(line []byte) bool { return utf8.Valid(line) && bytes.IndexByte(line, 0) < 0 }

func notText(line int64) error {
	return fmt.Errorf("line %d is not UTF-8 text, or has a NUL byte; set the option encoding to the file's charset, such as windows-1252 or UTF-16", line)
}

// checkText reads a file to see that all of it is text.
func checkText(ctx context.Context, dialect lines.Dialect, file files.File) (err error) {
	r, err := dialect.Open(lines.All(file))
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
				return notText(line)
			}
		}
	}
	return ctx.Err()
}

// checkOneValue refuses a second JSON value in a file, which multiLine would pass over as Spark does.
func checkOneValue(dialect lines.Dialect, file files.File) (err error) {
	r, err := dialect.Open(lines.All(file))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	r.Cut = lines.NeverCut
	text, spans, err := r.Next(1)
	if len(spans) == 0 {
		return err
	}
	text = bytes.TrimSpace(text[spans[0].Off:])
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.Decode(new(json.RawMessage)) == nil && decoder.InputOffset() < int64(len(text)) {
		return fmt.Errorf("more follows the JSON value that ends in line %d; put the values into one array, or each on a line of its own",
			1+bytes.Count(text[:decoder.InputOffset()], []byte("\n")))
	}
	return nil
}
