package client

import (
	"encoding/binary"
	"math"
)

// LongestKey is the most bytes that a row key may have.
const LongestKey = math.MaxInt16

// Column is the place of a cell in a row.
type Column struct{ Family, Qualifier string }

func (c Column) String() string { return c.Family + ":" + c.Qualifier }

// cell is a KeyValue, as it lies in a block of cells:
//
//	length (4)  key's length (4)  value's length (4)
//	row's length (2)  row  family's length (1)  family  qualifier  timestamp (8)  kind (1)
//	value
type cell struct{ row, family, qualifier, value []byte }

// The kinds of cell.
const (
	kindPut          = 4
	kindDeleteColumn = 12 // hides all earlier versions
)

const afterQualifier = 8 + 1

// appendCell adds a cell to which the server gives its own time.
func appendCell(dst, row []byte, column Column, kind byte, value []byte) []byte {
	keyLength := 2 + len(row) + 1 + len(column.Family) + len(column.Qualifier) + afterQualifier
	dst = binary.BigEndian.AppendUint32(dst, uint32(4+4+keyLength+len(value)))
	dst = binary.BigEndian.AppendUint32(dst, uint32(keyLength))
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(value)))
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(row)))
	dst = append(dst, row...)
	dst = append(dst, byte(len(column.Family)))
	dst = append(dst, column.Family...)
	dst = append(dst, column.Qualifier...)
	dst = binary.BigEndian.AppendUint64(dst, math.MaxInt64)
	dst = append(dst, kind)
	return append(dst, value...)
}

// cutCell returns the first cell of a block, and the rest.
func cutCell(block []byte) (c cell, rest []byte, err error) {
	b, rest, ok := cutSized(block)
	if !ok || len(b) < 8 {
		return cell{}, nil, errGarbled
	}
	keyLength, valueLength := int64(binary.BigEndian.Uint32(b)), int64(binary.BigEndian.Uint32(b[4:]))
	b = b[8:]
	if keyLength < 2+1+afterQualifier || keyLength+valueLength > int64(len(b)) {
		return cell{}, nil, errGarbled
	}
	c.value = b[keyLength : keyLength+valueLength]
	rowLength, key := int(binary.BigEndian.Uint16(b)), b[2:keyLength-afterQualifier]
	if rowLength >= len(key) || rowLength+1+int(key[rowLength]) > len(key) {
		return cell{}, nil, errGarbled
	}
	familyLength, column := key[rowLength], key[rowLength+1:]
	c.row, c.family, c.qualifier = key[:rowLength], column[:familyLength], column[familyLength:]
	return c, rest, nil
}

// cutSized returns bytes that follow their length, and the rest.
func cutSized(b []byte) (sized, rest []byte, ok bool) {
	if len(b) < 4 || int64(binary.BigEndian.Uint32(b)) > int64(len(b)-4) {
		return nil, nil, false
	}
	end := 4 + binary.BigEndian.Uint32(b)
	return b[4:end], b[end:], true
}
