package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/types"
)

// annotate gives leaves the meanings that only the notes of pyarrow, Polars and pandas tell. Without them a
// duration would be a count of an unknown unit. A note that cannot be read, or does not fit the file, is passed over.
func (f *footer) annotate() {
	f.root.annotate(&header.Field{Kids: arrowNote(f.keyValues["ARROW:schema"])})
	durations := pandasDurations(f.keyValues["pandas"])
	for _, column := range f.root.kids {
		// fastparquet stores a duration as a time of day.
		if e := &column.leaf.element; durations[column.name] && e.annotation == asTime && e.physical == physInt64 {
			e.annotation = asDuration
		}
	}
}

// arrowNote decodes a schema message, which starts with its length and, since Arrow 0.15, a mark before that.
func arrowNote(text string) []header.Field {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data) < 8 {
		return nil
	}
	if binary.LittleEndian.Uint32(data) == header.Mark {
		data = data[4:]
	}
	m, err := header.ReadMessage(data[4:])
	if err != nil {
		return nil
	}
	return m.Fields
}

func (n *node) annotate(note *header.Field) {
	if n.kind == types.KindNull {
		n.leaf.annotate(note)
		return
	}
	parts := note.Kids
	if n.kind == types.KindMap && len(parts) == 1 {
		parts = parts[0].Kids // of its entries
	}
	if len(parts) != len(n.kids) {
		return
	}
	for i, kid := range n.kids {
		if n.kind != types.KindStruct || parts[i].Name == kid.name {
			kid.annotate(&parts[i])
		}
	}
}

var arrowUnits = map[arrow.TimeUnit]int{
	arrow.Second: seconds, arrow.Millisecond: millis, arrow.Microsecond: micros, arrow.Nanosecond: nanos,
}

func (e *element) annotate(note *header.Field) {
	duration, isDuration := note.Type.(*arrow.DurationType)
	isSigned := e.annotation == asPlain || e.annotation == asInteger && !e.unsigned
	is16Bytes := e.annotation == asPlain && e.physical == physFixed && e.length == 16
	switch {
	case isDuration && isSigned && e.physical == physInt64:
		e.annotation, e.unit = asDuration, arrowUnits[duration.Unit]
	case is16Bytes && note.IsUUID:
		e.annotation = asUUID
	case is16Bytes && note.IsInt128:
		e.annotation = asInt128
	}
}

// pandasDurations returns the names of the columns that were of the type timedelta64.
func pandasDurations(text string) map[string]bool {
	const numpyType = "timedelta64"
	var note struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		} `json:"columns"`
	}
	if !strings.Contains(text, numpyType) || json.Unmarshal([]byte(text), &note) != nil {
		return nil
	}
	durations := map[string]bool{}
	for _, column := range note.Columns {
		durations[column.Name] = strings.HasPrefix(column.Type, numpyType)
	}
	return durations
}
