package json

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/types"
)

// guess is the [format.Guess] for JSON. Its scans infer from every value that they read or pass,
// so a scan of the whole file leaves the inference that would have come before it.
type guess struct {
	*lossless // with what the heads have
	mayTurn   bool
	heads     map[format.File]head
	findings  lines.Findings[*json.Inference]
}

// head is what the start of a file has.
type head struct {
	*json.Inference
	isAll bool // of the file
}

// newGuess returns a guess, or the exact format if the heads are all of the files. It reports false if they make no table.
func newGuess(ctx context.Context, f *jsonFormat, files []format.File, mayTurn bool) (_ format.Format, ok bool) {
	heads, err := format.GatherFiles(ctx, files, format.Metadata, func(ctx context.Context, i int) (head, error) {
		return f.inferFromHead(ctx, files[i])
	})
	if err != nil {
		return nil, false
	}
	g := &guess{mayTurn: mayTurn, heads: map[format.File]head{}}
	var parts []*json.Inference
	for i, h := range heads {
		g.heads[files[i]], parts = h, append(parts, h.Inference)
	}
	found, err := f.merge(parts, files)
	if err != nil || len(found.schema) == 0 {
		return nil, false
	}
	g.lossless = &lossless{f, files, found}
	if !slices.ContainsFunc(heads, func(h head) bool { return !h.isAll }) {
		return g.lossless, true
	}
	return g, true
}

func (f *jsonFormat) inferFromHead(ctx context.Context, file format.File) (head, error) {
	r, err := f.Dialect.Open(ctx, lines.All(file))
	if err != nil {
		return head{}, err
	}
	r.StopAtHead()
	part, err := f.inferFrom(ctx, f.Records(r))
	isAll := !r.StopsEarly()
	return head{part, isAll}, errors.Join(err, r.Close())
}

func (g *guess) Settle(ctx context.Context) (format.Format, bool, error) {
	g.findings.Close()
	var parts []*json.Inference
	var unseen []format.File
	for _, file := range g.files {
		if h := g.heads[file]; h.isAll {
			parts = append(parts, h.Inference)
		} else if found := g.findings.Take(file); found != nil {
			parts = append(parts, found...)
		} else {
			unseen = append(unseen, file)
		}
	}
	rest, err := g.survey(ctx, unseen)
	if err != nil {
		exact, err := openWhole(ctx, g.jsonFormat, g.files, g.mayTurn)
		return exact, false, err
	}
	found, err := g.merge(append(parts, rest...), g.files)
	return &lossless{g.jsonFormat, g.files, found}, !g.findings.IsRefuted(), err
}

func (g *guess) Stats(ctx context.Context, schema types.Schema, files []format.File) (format.Stats, error) {
	return g.jsonFormat.Stats(ctx, schema, files)
}

func (g *guess) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	if g.heads[file].isAll {
		return g.lossless.Splits(ctx, schema, file, request)
	}
	return g.RecordFormat.Splits(file, request, func(source *lines.Records) (format.Reader, error) {
		r, err := g.newReader(source, schema, request)
		if err != nil {
			return nil, err
		}
		r.parser.Overlook = g.findings.Refute
		r.parser.Inference, err = json.NewInference(g.options)
		return &checkingReader{r, &g.findings}, err
	}), nil
}

func (g *guess) Start() format.Format { return start{g.lossless} }

// WarnOfStart has nothing to say, as whatever would be lost is an error.
func (*guess) WarnOfStart(context.Context) error { return nil }

// start reads the head of the first file.
type start struct{ *lossless }

func (s start) Splits(
	_ context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	if file != s.files[0] {
		return nil, nil
	}
	return s.Dialect.HeadSplit(file, func(source *lines.Reader) (format.Reader, error) {
		return s.newReader(s.Records(source), schema, request)
	}), nil
}

// checkingReader is the reader of a [guess]. Once that is refuted, it only finishes the inference of its range.
type checkingReader struct {
	*reader
	findings *lines.Findings[*json.Inference]
}

func (r *checkingReader) Next() (int, error) {
	for {
		if !r.findings.IsOpen() {
			r.parser.Inference = nil
		}
		rows, err := r.reader.Next()
		switch seen := r.parser.Inference; {
		case rows == 0 && err == nil && seen != nil:
			r.findings.Add(r.Range, seen)
			return 0, nil
		case rows == 0 || !r.findings.IsRefuted():
			return rows, err
		case seen == nil:
			return 0, nil
		}
	}
}
