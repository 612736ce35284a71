package parquet

import "encoding/binary"

// thriftWriter writes the compact protocol. The fields of a struct must come in the order of their ids.
type thriftWriter struct {
	data []byte
	last int // the id of the current struct's last field
}

func (w *thriftWriter) field(id int, wire byte) {
	if delta := id - w.last; delta < 16 {
		w.data = append(w.data, byte(delta)<<4|wire)
	} else {
		w.data = binary.AppendVarint(append(w.data, wire), int64(id))
	}
	w.last = id
}

func (w *thriftWriter) bool(id int, v bool) {
	if v {
		w.field(id, wireTrue)
	} else {
		w.field(id, wireFalse)
	}
}

func (w *thriftWriter) byte(id, v int) {
	w.field(id, wireByte)
	w.data = append(w.data, byte(v))
}

func (w *thriftWriter) int(id, v int) {
	w.field(id, wireI32)
	w.bareInt(v)
}

func (w *thriftWriter) int64(id int, v int64) {
	w.field(id, wireI64)
	w.data = binary.AppendVarint(w.data, v)
}

func (w *thriftWriter) string(id int, s string) {
	w.field(id, wireBinary)
	w.bareString(s)
}

// group writes a field that is a struct, whose own fields body writes unless it is nil.
func (w *thriftWriter) group(id int, body func()) {
	w.field(id, wireStruct)
	w.bareGroup(body)
}

// list starts a list, whose n elements are then written bare.
func (w *thriftWriter) list(id int, wire byte, n int) {
	w.field(id, wireList)
	if w.data = append(w.data, byte(min(n, 15))<<4|wire); n >= 15 {
		w.data = binary.AppendUvarint(w.data, uint64(n))
	}
}

func (w *thriftWriter) bareBool(v bool) { w.data = append(w.data, byte(wireFalse-count(v))) }

func (w *thriftWriter) bareInt(v int) { w.data = binary.AppendVarint(w.data, int64(v)) }

func (w *thriftWriter) bareString(s string) {
	w.data = append(binary.AppendUvarint(w.data, uint64(len(s))), s...)
}

func (w *thriftWriter) bareGroup(body func()) {
	outer := w.last
	if w.last = 0; body != nil {
		body()
	}
	w.data, w.last = append(w.data, 0), outer
}
