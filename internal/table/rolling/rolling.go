// Package rolling turns the rows of a write into files: one at a time for each partition, within a budget of memory.
// It is not offered to users and may change.
package rolling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Files says how the rows of a write become files. All its tasks share one.
type Files struct {
	Folder storage.Path // names the write in errors
	Schema types.Schema
	// Keys are the partition columns of the schema, and Data those that the files hold.
	Keys, Data []int
	// Settings are those under which a partition's values become text.
	Settings conf.Settings
	Encoding format.Encoding
	MaxRows  int64 // of a file; 0 or less for no limit
	// Create starts a file in a partition. It is called from many goroutines.
	Create func(ctx context.Context, partition []string) (File, error)
}

// File is a part that is being written.
type File interface {
	table.Part
	io.Writer
	// Output returns the storage's writer that the bytes go to.
	Output() storage.Writer
	// Finish is given the encoder that filled the file, once that is closed. Several files may finish at once.
	Finish(ctx context.Context, encoder format.Encoder) error
}

// Folder returns the folder that a target names, by its path or by the option path.
func Folder(target table.Target, settings conf.Settings) (storage.Path, error) {
	location := format.NewOptions(target.Options).String("path", target.Path)
	if target.Path != "" && location != target.Path {
		return storage.Path{}, types.Errorf("INVALID_OPTIONS",
			"the folder is given as both %s and the option path, %s", target.Path, location)
	}
	return storage.Resolve(location, settings)
}

// ReadOptions reads what any write of files takes: the most rows of one, and whether an overwrite is dynamic.
func ReadOptions(source format.Source) (maxRows int64, isDynamic bool) {
	o, settings := source.Options, source.Settings
	maxRows, err := strconv.ParseInt(o.String("maxRecordsPerFile", strconv.Itoa(conf.MaxRecordsPerFile.Get(settings))), 10, 64)
	if err != nil {
		o.Invalid("maxRecordsPerFile", "it takes a whole number")
	}
	mode := strings.ToUpper(o.String("partitionOverwriteMode", conf.PartitionOverwriteMode.Get(settings)))
	if mode != "STATIC" && mode != "DYNAMIC" {
		o.Invalid("partitionOverwriteMode", "it takes static or dynamic")
	}
	return maxRows, mode == "DYNAMIC"
}

// Failed returns the error of a write to a folder that failed for a cause, or nil if there is none.
func Failed(folder storage.Path, cause error) error {
	if cause == nil || errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	return types.Errorf("TASK_WRITE_FAILED", "cannot write %s: %w", folder, storage.CauseAt(folder.String(), cause))
}

// writer encodes one task's rows into a file for each partition.
type writer struct {
	*Files
	ctx      context.Context
	router   *table.Router[*output]
	outputs  []*output
	parts    []table.Part
	budget   int64 // the bytes that all encoders together may hold
	buffered int64
	uploads  uploads
	flat     []*vector.Vector
}

// output is one partition, and the file of it that is being written.
type output struct {
	values   []string
	file     File
	upload   *upload        // nil unless the file is on its way to a server
	encoder  format.Encoder // nil between files
	rows     int64
	buffered int64
}

// NewWriter returns the writer of one task, whose parts are those that Create gave.
func (f *Files) NewWriter(ctx context.Context, budget int64) table.Writer {
	w := &writer{Files: f, ctx: ctx, budget: budget, flat: make([]*vector.Vector, len(f.Schema))}
	w.uploads = uploads{ctx: ctx, budget: budget, spillDir: spill.DirOf(f.Settings)}
	w.router = table.NewRouter(f.Schema, f.Keys, f.Settings, w.addOutput)
	return w
}

// Empty writes a file with no rows, in no partition.
func (f *Files) Empty(ctx context.Context) (File, error) {
	file, err := f.Create(ctx, nil)
	if err != nil {
		return nil, Failed(f.Folder, err)
	}
	encoder := f.Encoding.New(ctx, file)
	if err := encoder.Close(); err != nil {
		return nil, Failed(f.Folder, err)
	}
	return file, Failed(f.Folder, file.Finish(ctx, encoder))
}

func (w *writer) addOutput(values []string) (*output, error) {
	if name := strings.Join(values, "/"); !utf8.ValidString(name) {
		return nil, fmt.Errorf("the partition %q is not text in UTF-8", name)
	}
	o := &output{values: values}
	w.outputs = append(w.outputs, o)
	return o, nil
}

func (w *writer) Write(b *vector.Batch) error {
	flat := vector.Batch{Cols: make([]*vector.Vector, len(b.Cols)), Len: b.Len, Sel: b.Sel}
	for i, column := range b.Cols {
		flat.Cols[i] = column.Flat(&w.flat[i])
	}
	return Failed(w.Folder, w.router.Route(&flat, w.send))
}

// send writes the live rows of a batch to their partition, in a new file whenever one has its most rows.
func (w *writer) send(o *output, b *vector.Batch) error {
	data := vector.Batch{Len: b.Len}
	for _, column := range w.Data {
		data.Cols = append(data.Cols, b.Cols[column])
	}
	for rest := b.Live(); len(rest) > 0; {
		if err := w.startFile(o); err != nil {
			return err
		}
		n := int64(len(rest))
		if w.MaxRows > 0 {
			n = min(n, w.MaxRows-o.rows)
		}
		data.Sel, rest = rest[:n], rest[n:]
		if int(n) == data.Len {
			data.Sel = nil
		}
		if err := o.encoder.Write(&data); err != nil {
			return err
		}
		o.rows += n
		if o.rows == w.MaxRows {
			if err := w.endFile(o); err != nil {
				return err
			}
		}
	}
	if err := w.account(o); err != nil {
		return err
	}
	return w.keepToBudget()
}

// account notes what an output holds after its encoder has been called.
func (w *writer) account(o *output) error {
	w.buffered -= o.buffered
	o.buffered = 0
	if o.encoder != nil {
		o.buffered = o.encoder.Buffered()
	}
	w.buffered += o.buffered
	if o.upload == nil {
		return nil
	}
	return w.uploads.account(o.upload)
}

// keepToBudget flushes the fullest encoders, down to half the budget so that it is not needed at every batch.
func (w *writer) keepToBudget() error {
	if w.buffered <= w.budget {
		return nil
	}
	fullestFirst := func(a, b *output) int { return cmp.Compare(b.buffered, a.buffered) }
	for _, o := range slices.SortedFunc(slices.Values(w.outputs), fullestFirst) {
		if w.buffered <= w.budget/2 || o.buffered == 0 {
			break
		}
		if err := o.encoder.Flush(); err != nil {
			return err
		}
		if err := w.account(o); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) Buffered() int64 { return w.buffered + w.uploads.buffered }

// startFile gives an output a file, unless it has one.
func (w *writer) startFile(o *output) (err error) {
	if o.encoder != nil {
		return nil
	}
	if o.file, err = w.Create(w.ctx, o.values); err != nil {
		return err
	}
	var out io.Writer = o.file
	if buffer, ok := o.file.Output().(storage.Buffering); ok {
		o.upload = w.uploads.add(o.file, buffer)
		out = o.upload
	}
	o.encoder, o.rows = w.Encoding.New(w.ctx, out), 0
	w.parts = append(w.parts, o.file)
	return nil
}

func (w *writer) endFile(o *output) error {
	encoder, upload := o.encoder, o.upload
	if encoder == nil {
		return nil
	}
	o.encoder, o.upload = nil, nil
	if err := encoder.Close(); err != nil {
		return err
	}
	if upload != nil {
		return w.uploads.end(upload, encoder)
	}
	return o.file.Finish(w.ctx, encoder)
}

func (w *writer) Finish() ([]table.Part, error) {
	for _, o := range w.outputs {
		if err := cmp.Or(w.ctx.Err(), w.endFile(o)); err != nil {
			return nil, Failed(w.Folder, err)
		}
	}
	if err := w.uploads.finishEnded(); err != nil {
		return nil, Failed(w.Folder, err)
	}
	return w.parts, nil
}
