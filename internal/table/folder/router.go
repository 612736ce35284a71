package files

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

// router sends each row to the file of its partition.
type router struct {
	write    *commit.Write
	encoding Encoding
	maxRows  int64 // of a file; 0 or less for no limit
	budget   int64 // the bytes that all encoders together may hold
	job      string

	keys, data []int // columns
	keyNames   []string
	printers   []cast.Printer
	dataSchema types.Schema

	grouper  *hashtable.Grouper // numbers the keys
	byGroup  []*output
	byFolder map[string]*output
	outputs  []*output
	buffered int64
	groups   []int32
	flat     []*vector.Vector
}

// output is one partition's folder.
type output struct {
	folder   string
	encoder  Encoder // nil between files
	files    int
	rows     int64
	buffered int64
	sel      []int32 // its rows in the current batch
}

func newRouter(target format.Target, source Source) (*router, error) {
	if err := checkDistinct(target.Schema, "the data to write", source.Settings); err != nil {
		return nil, err
	}
	r := &router{job: strings.ToLower(rand.Text()), budget: 256 << 20, byFolder: map[string]*output{}, flat: make([]*vector.Vector, len(target.Schema))}
	if limit := conf.MemoryLimit.Get(source.Settings); limit > 0 {
		r.budget = min(r.budget, limit/8)
	}
	var keyTypes []types.DataType
	for _, name := range target.PartitionBy {
		i := slices.IndexFunc(target.Schema, func(f types.Field) bool { return SameName(source.Settings)(f.Name, name) })
		if i < 0 {
			return nil, types.Errorf("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", "the partition column `%s` is not in %s", name, target.Schema)
		}
		f := target.Schema[i]
		switch {
		case slices.Contains(r.keys, i):
			return nil, types.Errorf("COLUMN_ALREADY_EXISTS", "`%s` is a partition column twice", name)
		case f.Type.IsNested() || f.Type == types.VariantType || f.Type == types.CalendarIntervalType:
			return nil, types.Errorf("INVALID_PARTITION_COLUMN_DATA_TYPE", "`%s` is %s, which cannot name a folder", name, f.Type.SQL())
		case f.Name == "" || f.Name[0] == '.':
			return nil, types.Errorf("INVALID_PARTITION_OPERATION", "readers would pass over the folders of a partition column named `%s`", name)
		}
		r.keys, r.keyNames, keyTypes = append(r.keys, i), append(r.keyNames, f.Name), append(keyTypes, f.Type)
		r.printers = append(r.printers, cast.NewPrinter(f.Type, cast.AsString, source.Settings))
	}
	for i, f := range target.Schema {
		if !slices.Contains(r.keys, i) {
			r.data, r.dataSchema = append(r.data, i), append(r.dataSchema, f)
		}
	}
	switch {
	case len(target.Schema) == 0:
		return nil, types.Errorf("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "the data to write has no columns")
	case r.data == nil:
		return nil, types.Errorf("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "every column is a partition column, which leaves none for the files")
	case r.keys == nil:
		r.outputs = []*output{{folder: "."}}
	default:
		r.grouper = hashtable.NewGrouper(keyTypes)
	}
	return r, nil
}

// folder returns the path of the partition in row i of the first key columns.
func (r *router) folder(keys []*vector.Vector, i int) string {
	parts := []string{"."}
	for k, v := range keys {
		value := string(r.printers[k](nil, v, i))
		if v.IsNull(i) || value == "" {
			value = nullPartition
		}
		parts = append(parts, escape(r.keyNames[k])+"="+escape(value))
	}
	return path.Join(parts...)
}

// escape makes text one folder's name on any system, in the way that Hive and Spark undo.
func escape(text string) string {
	var b strings.Builder
	for i, c := range []byte(text) {
		endsBadly := i == len(text)-1 && (c == ' ' || c == '.') || text[i:] == "._COPYING_"
		if c < ' ' || c == 0x7f || strings.IndexByte(`"#%'*/:=?\{[]^<>|`, c) >= 0 || endsBadly {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

func (r *router) add(b *vector.Batch) error {
	if b.Rows() == 0 {
		return nil
	}
	if b.Sel != nil && r.grouper != nil {
		b = b.Clone()
	}
	pick := func(columns []int) (picked []*vector.Vector) {
		for _, c := range columns {
			picked = append(picked, b.Cols[c].Flat(&r.flat[c]))
		}
		return picked
	}
	data := vector.Batch{Cols: pick(r.data), Len: b.Len}
	if r.grouper == nil {
		return r.send(r.outputs[0], data, b.Live())
	}
	touched, err := r.route(pick(r.keys), b.Len)
	for _, o := range touched {
		if err == nil {
			err = r.send(o, data, o.sel)
		}
		o.sel = o.sel[:0]
	}
	return err
}

// route gives each row to its output's sel, and returns the outputs that got any.
func (r *router) route(keys []*vector.Vector, n int) (touched []*output, err error) {
	r.groups = vector.Resize(r.groups, n)
	r.grouper.Insert(keys, r.groups)
	for g := len(r.byGroup); g < r.grouper.Len(); g++ {
		folder := r.folder(r.grouper.Keys, g)
		if !utf8.ValidString(folder) {
			return nil, fmt.Errorf("the partition %q is not text in UTF-8", folder)
		}
		if r.byFolder[folder] == nil { // NULL and '' share one
			r.byFolder[folder] = &output{folder: folder}
			r.outputs = append(r.outputs, r.byFolder[folder])
		}
		r.byGroup = append(r.byGroup, r.byFolder[folder])
	}
	for i, g := range r.groups {
		o := r.byGroup[g]
		if len(o.sel) == 0 {
			touched = append(touched, o)
		}
		o.sel = append(o.sel, int32(i))
	}
	return touched, nil
}

func (r *router) send(o *output, data vector.Batch, sel []int32) error {
	for len(sel) > 0 {
		if err := r.open(o); err != nil {
			return err
		}
		n := int64(len(sel))
		if r.maxRows > 0 {
			n = min(n, r.maxRows-o.rows)
		}
		if data.Sel, sel = sel[:n], sel[n:]; int(n) == data.Len {
			data.Sel = nil
		}
		if err := o.encoder.Write(&data); err != nil {
			return err
		}
		if o.rows += n; o.rows == r.maxRows {
			if err := o.encoder.Close(); err != nil {
				return err
			}
			o.encoder = nil
		}
	}
	if r.account(o); r.buffered <= r.budget {
		return nil
	}
	for _, o := range slices.SortedFunc(slices.Values(r.outputs), func(a, b *output) int { return cmp.Compare(b.buffered, a.buffered) }) {
		if r.buffered <= r.budget/2 || o.buffered == 0 {
			break
		}
		if err := o.encoder.Flush(); err != nil {
			return err
		}
		r.account(o)
	}
	return nil
}

func (r *router) account(o *output) {
	r.buffered -= o.buffered
	if o.buffered = 0; o.encoder != nil {
		o.buffered = o.encoder.Buffered()
	}
	r.buffered += o.buffered
}

func (r *router) open(o *output) error {
	if o.encoder != nil {
		return nil
	}
	out, err := r.write.Create(path.Join(o.folder, fmt.Sprintf("part-%05d-%s%s", o.files, r.job, r.encoding.Ending)))
	if err == nil {
		o.encoder, o.files, o.rows = r.encoding.New(out), o.files+1, 0
	}
	return err
}

// close ends every file. Without partitions there is always one, so that the schema is kept.
func (r *router) close() error {
	for _, o := range r.outputs {
		if o.files == 0 {
			if err := r.open(o); err != nil {
				return err
			}
		}
		if o.encoder != nil {
			if err := o.encoder.Close(); err != nil {
				return err
			}
			o.encoder = nil
		}
	}
	return nil
}

// replaced returns the folders that an overwrite empties.
func (r *router) replaced(static []*vector.Vector, dynamic bool) (folders []string) {
	if !dynamic || len(static) == len(r.keys) {
		return []string{r.folder(static, 0)}
	}
	for _, o := range r.outputs {
		folders = append(folders, o.folder)
	}
	return folders
}
