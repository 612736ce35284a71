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

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/types"
)

// Name is the format that stands for this way of reading, and that reads delimited text itself.
const Name = "auto"

// Find returns the format that the first of some files has, and the given options
// with those added that make that format lose nothing. One of the files must not be empty.
func Find(
	ctx context.Context, files []format.File, given map[string]string,
) (name string, options map[string]string, err error) {
	o := format.NewOptions(given)
	d := detector{lines.NewDialect(o), o.All()}
	o.Allow(slices.Collect(maps.Keys(d.options))...) // for the format that is found to judge
	if err := o.Finish("reading " + Name); err != nil {
		return "", nil, err
	}
	first := files[slices.IndexFunc(files, func(f format.File) bool { return f.Size > 0 })]
	name, err = d.formatOf(ctx, first)
	if err != nil || name != "json" && name != "text" {
		return name, d.options, format.Failed(first.Path, err)
	}
	for _, file := range files {
		err := checkText(ctx, d.dialect, file)
		if err == nil && strings.EqualFold(d.options["multiline"], "true") {
			err = checkOneValue(ctx, d.dialect, file)
		}
		if err != nil {
			return "", nil, format.Failed(file.Path, err)
		}
	}
	return name, d.options, nil
}

// detector tells a file's format, and adds to the options what that format needs.
type detector struct {
	dialect lines.Dialect
	options map[string]string // by key in lower case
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
func (d detector) formatOf(ctx context.Context, file format.File) (string, error) {
	f, err := file.OpenGrowing(ctx)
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
		d.fallBack("extendedtypes", "true")
		return "parquet", nil
	case starts("ARROW1") || starts("\xff\xff\xff\xff") || extension == ".arrow":
		return "arrow", nil
	case starts("PK\x03\x04") || starts("\xd0\xcf\x11\xe0"):
		return "", errors.New("it is a spreadsheet or an archive; save the sheet as CSV, or unpack it")
	case starts("ORC\n") || starts("Obj\x01") || extension == ".orc" || extension == ".xml":
		return "", types.Errorf("UNSUPPORTED_FEATURE", "ORC, Avro and XML files are not supported")
	}
	sample, err := readSample(ctx, d.dialect, file)
	if err != nil {
		return "", err
	}
	start := strings.TrimSpace(sample)
	_, told := d.options["sep"]
	switch {
	case told || extension == ".csv" || extension == ".tsv":
		return Name, nil
	case extension == ".sql" || strings.Contains(start[:min(len(start), 200)], "-- MySQL dump") || strings.Contains(start[:min(len(start), 200)], "-- MariaDB dump"):
		return "mysqldump", nil
	case slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) || looksLikeJSON(start):
		line, rest, _ := strings.Cut(start, "\n")
		d.fallBack("mode", "FAILFAST")
		d.fallBack("multiline", fmt.Sprint(rest != "" && (start[0] == '[' || extension != ".jsonl" && extension != ".ndjson") && !json.Valid([]byte(line))))
		return "json", nil
	case extension == ".log" || extension == ".txt" && !looksLikeTable(sample):
		return "text", nil
	}
	return Name, nil
}

func (d detector) fallBack(option, value string) {
	if _, ok := d.options[option]; !ok {
		d.options[option] = value
	}
}

func looksLikeJSON(start string) bool {
	inner := strings.TrimLeft(start, "[ \t\n")
	return strings.HasPrefix(inner, "{") && strings.HasPrefix(strings.TrimSpace(inner[1:]), `"`)
}

// readSample returns a file's first lines, each ended by \n.
func readSample(ctx context.Context, dialect lines.Dialect, file format.File) (_ string, err error) {
	const sampleLines, sampleBytes = 500, 1 << 20
	r, err := dialect.Open(ctx, lines.All(file))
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
	return fmt.Errorf("line %d is not UTF-8 text, or has a NUL byte; set the option encoding to the file's charset, such as windows-1252 or UTF-16",
		line)
}

// checkText reads a file to see that all of it is text.
func checkText(ctx context.Context, dialect lines.Dialect, file format.File) (err error) {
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
				return notText(line)
			}
		}
	}
	return ctx.Err()
}

// checkOneValue refuses a second JSON value in a file, which multiLine would pass over as Spark does.
func checkOneValue(ctx context.Context, dialect lines.Dialect, file format.File) (err error) {
	r, err := dialect.Open(ctx, lines.All(file))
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
