package txlog

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
)

// What the parts of a state take in memory, beside their texts.
const (
	actionBytes = int64(unsafe.Sizeof(Action{})+unsafe.Sizeof(Add{})) + 64
	mapBytes    = 256
	memberBytes = 64
)

// decoder reads actions from JSON. As Spark does, it takes null for a field that is left out and any scalar for a
// text. It is for one goroutine, and what it returns shares nothing with its input.
// It reads an entry of 10,000 files four times as fast as encoding/json.
type decoder struct {
	jsontext.Scanner
	content
	lines    int64
	promised int64 // how many lines an entry of ours says that it has
	bytes    int64 // that content takes

	buffer     []byte
	partitions map[string]PartitionValues // by their JSON, so that the files of a partition share one
}

var decoders = sync.Pool{New: func() any { return &decoder{partitions: map[string]PartitionValues{}} }}

func (d *decoder) release() {
	d.Reset("")
	d.content, d.lines, d.promised, d.bytes = content{}, 0, 0, 0
	if cap(d.buffer) <= 2*pieceBytes {
		decoders.Put(d)
	}
}

// decode adds the actions in some lines to the decoder's content.
func (d *decoder) decode(text string, withCommitInfo bool) error {
	for d.Reset(text); !d.AtEnd(); d.lines++ {
		if d.Peek() != jsontext.Object {
			d.Fail("an action")
		}
		for kind := range d.fields() {
			if kind == "commitInfo" && !withCommitInfo {
				d.commitInfo(false)
			} else if action := d.action(kind); action != (Action{}) {
				d.actions, d.bytes = append(d.actions, action), d.bytes+actionBytes
			}
		}
	}
	return d.Err()
}

func (d *decoder) action(kind string) (a Action) {
	switch kind {
	case "add":
		a.Add = d.add()
	case "remove":
		a.Remove = d.remove()
	case "cdc":
		add := d.add()
		a.CDC = &CDC{Path: add.Path, PartitionValues: add.PartitionValues, Size: add.Size, DataChange: add.DataChange}
	case "commitInfo":
		a.CommitInfo = new(d.commitInfo(true))
	case "protocol":
		a.Protocol = d.protocol()
	case "metaData":
		a.Metadata = d.metadata()
	case "txn":
		a.Txn = d.txn()
	case "domainMetadata":
		a.Domain = d.domain()
	case "sidecar":
		d.sidecars = append(d.sidecars, d.add().Path)
	case "checkpointMetadata":
		for field := range d.fields() {
			if field == "tags" {
				d.tags = d.properties()
			} else {
				d.Skip()
			}
		}
	default:
		d.Skip()
	}
	return a
}

func (d *decoder) add() *Add {
	a := &Add{PartitionValues: noPartition}
	for field := range d.fields() {
		switch field {
		case "path":
			a.Path = d.text()
		case "partitionValues":
			a.PartitionValues = d.partitionValues()
		case "size":
			a.Size = d.integer()
		case "modificationTime":
			a.ModificationTime = d.integer()
		case "dataChange":
			a.DataChange = d.flag()
		case "stats":
			a.Stats = d.text()
		case "tags":
			a.Tags = d.texts()
		case "deletionVector":
			a.DeletionVector = d.deletionVector()
		case "clusteringProvider":
			a.ClusteringProvider = d.text()
		default:
			d.Skip()
		}
	}
	d.require(a.Path != "", "the path of a file")
	return a
}

func (d *decoder) remove() *Remove {
	r := new(Remove)
	for field := range d.fields() {
		switch field {
		case "path":
			r.Path = d.text()
		case "deletionTimestamp":
			r.DeletionTimestamp = d.integer()
		case "dataChange":
			r.DataChange = d.flag()
		case "extendedFileMetadata":
			r.ExtendedFileMetadata = d.flag()
		case "partitionValues":
			r.PartitionValues = d.partitionValues()
		case "size":
			r.Size = d.integer()
		case "deletionVector":
			r.DeletionVector = d.deletionVector()
		default:
			d.Skip()
		}
	}
	d.require(r.Path != "", "the path of a file")
	return r
}

func (d *decoder) deletionVector() *DeletionVector {
	v := new(DeletionVector)
	for field := range d.fields() {
		switch field {
		case "storageType":
			v.StorageType = d.text()
		case "pathOrInlineDv":
			v.PathOrInlineDv = d.text()
		case "offset":
			v.Offset = new(d.integer())
		case "sizeInBytes":
			v.SizeInBytes = d.integer()
		case "cardinality":
			v.Cardinality = d.integer()
		default:
			d.Skip()
		}
	}
	d.bytes += memberBytes
	return v.unlessBlank()
}

// unlessBlank returns nil for the vector of empty fields that some writers give a file that has none.
func (v *DeletionVector) unlessBlank() *DeletionVector {
	if v.StorageType == "" && v.PathOrInlineDv == "" && v.Cardinality <= 0 {
		return nil
	}
	return v
}

func (d *decoder) protocol() *meta.Protocol {
	p := &meta.Protocol{MinReaderVersion: -1}
	for field := range d.fields() {
		switch field {
		case "minReaderVersion":
			p.MinReaderVersion = int(d.integer())
		case "minWriterVersion":
			p.MinWriterVersion = int(d.integer())
		case "readerFeatures":
			p.ReaderFeatures = d.names()
		case "writerFeatures":
			p.WriterFeatures = d.names()
		default:
			d.Skip()
		}
	}
	d.require(p.MinReaderVersion >= 0, "the minReaderVersion of a protocol")
	return p
}

func (d *decoder) metadata() *meta.Metadata {
	m := &meta.Metadata{
		Format:           meta.Format{Provider: "parquet", Options: map[string]string{}},
		PartitionColumns: []string{}, Configuration: map[string]string{},
	}
	for field := range d.fields() {
		switch field {
		case "id":
			m.ID = d.text()
		case "name":
			m.Name = d.text()
		case "description":
			m.Description = d.text()
		case "format":
			d.format(&m.Format)
		case "schemaString":
			m.SchemaString = d.text()
		case "partitionColumns":
			m.PartitionColumns = d.names()
		case "configuration":
			m.Configuration = d.properties()
		case "createdTime":
			m.CreatedTime = new(d.integer())
		default:
			d.Skip()
		}
	}
	return m
}

func (d *decoder) format(f *meta.Format) {
	for field := range d.fields() {
		switch field {
		case "provider":
			f.Provider = d.text()
		case "options":
			f.Options = d.properties()
		default:
			d.Skip()
		}
	}
}

func (d *decoder) txn() *Txn {
	t := new(Txn)
	for field := range d.fields() {
		switch field {
		case "appId":
			t.AppID = d.text()
		case "version":
			t.Version = d.integer()
		case "lastUpdated":
			t.LastUpdated = new(d.integer())
		default:
			d.Skip()
		}
	}
	return t
}

func (d *decoder) domain() *Domain {
	m := new(Domain)
	for field := range d.fields() {
		switch field {
		case "domain":
			m.Domain = d.text()
		case "configuration":
			m.Configuration = d.text()
		case "removed":
			m.Removed = d.flag()
		default:
			d.Skip()
		}
	}
	return m
}

// commitInfo takes any JSON, as the protocol allows. It returns an object's members if they are wanted.
func (d *decoder) commitInfo(isWanted bool) (info CommitInfo) {
	if isWanted {
		info = CommitInfo{}
	}
	if d.Peek() != jsontext.Object {
		d.Skip()
		return info
	}
	for field := range d.fields() {
		switch {
		case field == "gosqlNumActions":
			d.promised = d.integer()
		case isWanted:
			name := d.kept(field)
			info[name] = json.RawMessage(d.raw())
			d.bytes += memberBytes + int64(len(info[name]))
		default:
			d.Skip()
		}
	}
	return info
}

// noPartition is the partition of every file in a table that has none.
var noPartition = PartitionValues{}

func (d *decoder) partitionValues() PartitionValues {
	if d.Consume("{}") {
		return noPartition
	}
	// A copy of the scanner looks ahead.
	ahead := d.Scanner
	ahead.Skip()
	text := ahead.Since(d.Offset())
	if values, ok := d.partitions[text]; ok && !ahead.Failed() {
		d.Consume(text)
		return values
	}
	values := PartitionValues(d.texts())
	if values == nil {
		return noPartition
	}
	if !d.Failed() {
		d.share(text, values)
	}
	return values
}

// share keeps a partition for the next file that has it, as far as a small table goes.
func (d *decoder) share(text string, values PartitionValues) {
	const longest, most = 1024, 4096
	if len(d.partitions) == most {
		clear(d.partitions)
	}
	if len(text) <= longest {
		d.partitions[strings.Clone(text)] = values
	}
}

// fields yields the keys of an object that have a value other than null, which the caller must read.
func (d *decoder) fields() iter.Seq[string] {
	return func(yield func(string) bool) {
		for d.enter(jsontext.Object, "an object"); d.NextMember(); {
			if key := d.Key(); d.Peek() == jsontext.Null {
				d.Skip()
			} else if !yield(key) {
				return
			}
		}
	}
}

func (d *decoder) enter(kind jsontext.Kind, wanted string) {
	if d.require(d.Peek() == kind, wanted) {
		d.Enter()
	}
}

func (d *decoder) require(ok bool, wanted string) bool {
	if !ok {
		d.Fail(wanted)
	}
	return ok
}

// texts reads a map whose values may be null. It returns nil for an empty one.
func (d *decoder) texts() (texts map[string]*string) {
	for d.enter(jsontext.Object, "an object"); d.NextMember(); {
		if texts == nil {
			texts, d.bytes = map[string]*string{}, d.bytes+mapBytes
		}
		key := d.kept(d.Key())
		if d.bytes += memberBytes; d.Peek() == jsontext.Null {
			d.Skip()
			texts[key] = nil
		} else {
			texts[key] = new(d.text())
		}
	}
	return texts
}

func (d *decoder) properties() map[string]string {
	properties := map[string]string{}
	for key, value := range d.texts() {
		if value != nil {
			properties[key] = *value
		}
	}
	return properties
}

func (d *decoder) names() []string {
	names := []string{}
	for d.enter(jsontext.Array, "an array"); d.NextElement(); d.bytes += memberBytes {
		names = append(names, d.text())
	}
	return names
}

// text reads a string, or the JSON of any other value.
func (d *decoder) text() string {
	if d.Peek() == jsontext.String {
		return d.kept(d.Text())
	}
	return d.kept(d.raw())
}

func (d *decoder) kept(text string) string {
	d.bytes += int64(len(text))
	return strings.Clone(text)
}

func (d *decoder) raw() string {
	d.Peek()
	start := d.Offset()
	d.Skip()
	return d.Since(start)
}

func (d *decoder) integer() int64 {
	var text string
	switch d.Peek() {
	case jsontext.Number:
		text, _ = d.Number()
	case jsontext.String:
		text = d.Text()
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil { // Writers in languages that have only doubles give times a fraction.
		f, err := strconv.ParseFloat(text, 64)
		d.require(err == nil && -1<<63 < f && f < 1<<63, "a whole number")
		return int64(f)
	}
	return n
}

func (d *decoder) flag() bool {
	return d.require(d.Peek() == jsontext.Bool, "true or false") && d.Bool()
}
