// Package auto opens files without being told how. It finds their format and, for delimited text and workbooks,
// the layout of the table and its types. It never drops or nulls a value, and refuses what is ambiguous.
// docs/files.md gives the rules. It is not offered to users and may change.
package auto

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow"
	"github.com/gosql-engine/gosql/internal/format/json"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/mysqldump"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/format/text"
	"github.com/gosql-engine/gosql/types"
)

// Name is the format that stands for this way of reading, and that reads delimited text and workbooks itself.
const Name = "auto"

// Ambiguous is the class of the error for what can be read in two ways.
const Ambiguous = "AMBIGUOUS_FILE_CONTENT"

// Find returns the format that all of some files have. The source must be lossless. Paths name the files in a message.
func Find(ctx context.Context, source format.Source, files []format.File, paths string) (string, error) {
	d := detector{lines.NewDialect(source), source.Options.All()}
	if err := source.Options.Err(); err != nil {
		return "", err
	}
	names, err := format.GatherFiles(ctx, files, format.Metadata, func(ctx context.Context, i int) (string, error) {
		name, err := d.formatOf(ctx, files[i])
		return name, format.Failed(files[i].Path, err)
	})
	if err != nil {
		return "", err
	}
	first := slices.IndexFunc(names, func(name string) bool { return name != "" })
	if first < 0 {
		return "", types.Errorf("UNABLE_TO_INFER_SCHEMA", "%s is empty", paths)
	}
	for i, name := range names {
		if name != "" && name != names[first] {
			return "", types.Errorf("CANNOT_MERGE_SCHEMAS",
				"%s and %s have different formats; choose files with a glob or the option pathGlobFilter, or name the format",
				files[first].Path, files[i].Path)
		}
	}
	return names[first], nil
}

// Open returns the reader for files of the format that [Find] has named. None of them may be empty.
func Open(ctx context.Context, name string, source format.Source, files []format.File) (format.Format, error) {
	switch name {
	case "parquet":
		source.Options.Default("extendedTypes", "true")
		return openUnion(parquet.New, source)
	case "arrow":
		return openUnion(arrow.New, source)
	case "json":
		return json.Open(ctx, source, files)
	case "mysqldump":
		return mysqldump.New(source)
	case "text":
		if err := checkText(ctx, lines.NewDialect(source), files); err != nil {
			return nil, err
		}
		return text.New(source)
	}
	return openTables(ctx, source, files)
}

// SplitName returns a file's name and its extension in lower case, leaving out that of its compression.
func SplitName(path string) (name, extension string) {
	name = filepath.Base(path)
	packings := []string{".gz", ".gzip", ".bgz", ".zst", ".zstd", ".bz2", ".deflate"}
	if packing := filepath.Ext(name); slices.Contains(packings, strings.ToLower(packing)) {
		name = strings.TrimSuffix(name, packing)
	}
	if extension = filepath.Ext(name); extension == name {
		return name, ""
	}
	return strings.TrimSuffix(name, extension), strings.ToLower(extension)
}

// detector tells a file's format.
type detector struct {
	dialect lines.Dialect
	options map[string]string // by key in lower case
}

// magicOf returns a file's first bytes.
func magicOf(ctx context.Context, file format.File) (string, error) {
	f, err := file.OpenGrowing(ctx)
	if err != nil {
		return "", err
	}
	magic, err := f.Head(8)
	return magic, errors.Join(err, f.Close())
}

const zipMagic = "PK\x03\x04"

// formatOf tells a format by the file's first bytes, and where they leave a doubt by its name.
// It returns "" for a file that has nothing in it.
func (d detector) formatOf(ctx context.Context, file format.File) (string, error) {
	_, extension := SplitName(file.Path)
	switch {
	case file.Size == 0:
		return "", nil
	case extension == ".parquet":
		return "parquet", nil
	}
	magic, err := magicOf(ctx, file)
	if err != nil {
		return "", err
	}
	switch starts := func(prefix string) bool { return strings.HasPrefix(magic, prefix) }; {
	case starts("PAR1\x15"):
		return "parquet", nil
	case starts("ARROW1") || starts("FEA1\x00") || starts("\xff\xff\xff\xff") || extension == ".arrow":
		return "arrow", nil
	case starts(zipMagic):
		return Name, nil
	case starts("\xd0\xcf\x11\xe0"):
		return "", errors.New("it is a workbook of Excel 2003 or one with a password; save it as .xlsx without a password")
	case starts("ORC\n") || starts("Obj\x01") || extension == ".orc" || extension == ".xml":
		return "", types.Errorf("UNSUPPORTED_FEATURE", "ORC, Avro and XML files are not supported")
	}
	if _, told := d.options["sep"]; told || extension == ".csv" || extension == ".tsv" {
		return Name, nil
	}
	head, isAll, err := d.dialect.Head(ctx, file)
	if err != nil {
		return "", err
	}
	start := strings.TrimSpace(head)
	switch banner := start[:min(len(start), 200)]; {
	case start == "" && isAll && extension != ".txt" && extension != ".log":
		return "", nil
	case extension == ".sql" || strings.Contains(banner, "-- MySQL dump") || strings.Contains(banner, "-- MariaDB dump"):
		return "mysqldump", nil
	case slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) || looksLikeJSON(start):
		return "json", nil
	case isLog(file.Path):
		return "text", nil
	case extension != ".txt" && looksLikeMarkup(banner):
		return "", types.Errorf("UNSUPPORTED_FEATURE", "it is HTML or XML, whatever its name says; save it as CSV or .xlsx")
	case extension != ".txt":
		return Name, nil
	}
	sample, err := readSample(ctx, d.dialect, file)
	if err != nil || looksLikeTable(sample) {
		return Name, err
	}
	return "text", nil
}

// isLog reports whether a name is that of a log, which may have been rotated, as app.log.2.gz is.
func isLog(path string) bool {
	name, extension := SplitName(path)
	return strings.HasSuffix(strings.TrimRight(name+extension, ".-0123456789"), ".log")
}

func looksLikeJSON(start string) bool {
	inner := strings.TrimLeft(start, "[ \t\r\n")
	return strings.HasPrefix(inner, "{") && strings.HasPrefix(strings.TrimSpace(inner[1:]), `"`)
}

// looksLikeMarkup tells the web pages that some exports call .xls.
func looksLikeMarkup(start string) bool {
	return slices.ContainsFunc([]string{"<?xml", "<!doctype", "<html", "<table"}, func(tag string) bool {
		return strings.HasPrefix(strings.ToLower(start), tag)
	})
}
