package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// reader decodes record batches straight into the columns that are wanted.
type reader struct {
	*split
	pieces   *pieces
	expander expander

	piece    piece          // what is left of the current one
	aborting map[int64]bool // the producers whose open transaction is going to be aborted
	batch    recordBatch
	records  []byte // what is left of those of the batch
	left     int64  // how many that is

	columns          [columnCount]*vector.Vector // nil if not wanted
	rows             int
	bytes, mostBytes int64 // of the records in the columns

	budget  *format.Budget
	charged int64 // for the columns
}

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	r := &reader{split: s, aborting: map[int64]bool{}, budget: s.request.NewBudget(), mostBytes: vector.BatchBytes}
	if s.request.Memory != nil {
		r.mostBytes = min(r.mostBytes, s.request.Memory.BatchBytes())
	}
	r.pieces, r.expander.budget = newPieces(ctx, s, r.budget, r.mostBytes), r.budget
	for _, i := range s.request.Columns {
		r.columns[i] = vector.New(s.schema[i].Type)
	}
	return r, nil
}

func (r *reader) Next() (int, error) {
	r.rows, r.bytes = 0, 0
	r.eachColumn(func(v *vector.Vector) { v.Reset(r.request.BatchSize) })
	for r.hasRoom() {
		if r.left == 0 {
			if hasMore, err := r.advance(); err != nil {
				return 0, err
			} else if !hasMore {
				break
			}
		}
		if err := r.addRecords(); err != nil {
			return 0, r.piece.damaged(err)
		}
	}
	r.eachColumn(func(v *vector.Vector) { v.Truncate(r.rows) })
	return r.rows, nil
}

func (r *reader) hasRoom() bool { return r.rows < r.request.BatchSize && r.bytes < r.mostBytes }

func (r *reader) eachColumn(f func(*vector.Vector)) {
	for _, v := range r.columns {
		if v != nil {
			f(v)
		}
	}
}

// advance moves to the next record batch that has records to give, and reports whether there is one.
func (r *reader) advance() (_ bool, err error) {
	for r.left == 0 {
		if len(r.piece.batches) == 0 {
			if err := r.nextPiece(); err != nil || r.piece.size() == 0 {
				return false, err
			}
		} else if err := r.nextBatch(); err != nil {
			return false, r.piece.damaged(err)
		}
	}
	return true, nil
}

func (r *reader) nextPiece() (err error) {
	if r.piece, err = r.pieces.next(); err != nil {
		return err
	}
	if r.piece.loss != nil {
		return r.report(r.client.logger, r.piece.loss)
	}
	clear(r.aborting) // Each piece lists all the aborted transactions that reach into it.
	slices.SortFunc(r.piece.aborted, func(a, b kmsg.FetchResponseTopicPartitionAbortedTransaction) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})
	return nil
}

func (r *reader) nextBatch() (err error) {
	if r.batch, r.piece.batches, err = cutBatch(r.piece.batches); err != nil {
		return err
	}
	if !r.batch.isIntact() {
		return errors.New("a record batch fails its checksum")
	}
	if r.isHidden(r.batch) || r.batch.int32At(countAt) == 0 {
		return nil
	}
	r.left = r.batch.int32At(countAt)
	r.records, err = r.expander.records(r.batch)
	return err
}

// isHidden reports whether a batch is the marker that ends a transaction, or is part of one that was aborted.
// It must see each batch in order.
func (r *reader) isHidden(batch recordBatch) bool {
	for len(r.piece.aborted) > 0 && r.piece.aborted[0].FirstOffset < batch.nextOffset() {
		r.aborting[r.piece.aborted[0].ProducerID] = r.isolation == readCommitted
		r.piece.aborted = r.piece.aborted[1:]
	}
	if batch.attributes()&controlBit != 0 {
		delete(r.aborting, batch.int64At(producerAt))
		return true
	}
	return batch.attributes()&transactionalBit != 0 && r.aborting[batch.int64At(producerAt)]
}

// addRecords adds rows until the columns are full or the record batch is done.
func (r *reader) addRecords() error {
	const copies, step = 2, 256 << 10 // The columns grow by doubling, and few charges are cheaper than many.
	if err := r.budget.Reach(&r.charged, copies*((r.bytes+int64(len(r.records)))/step+1)*step); err != nil {
		return err
	}
	first, baseOffset := r.rows, r.batch.baseOffset()
	for r.left != 0 && r.hasRoom() {
		record, end := sized(r.records, 0)
		const attributesSize = 1
		timeDelta, at := varint(record, attributesSize)
		offsetDelta, at := varint(record, at)
		if at == pastEnd {
			return errMalformed
		}
		r.records, r.left = r.records[end:], r.left-1
		if offset := baseOffset + offsetDelta; offset >= r.piece.until {
			r.left = 0
		} else if offset >= r.piece.from {
			if err := r.addRow(offset, timeDelta, record[at:]); err != nil {
				return err
			}
		}
	}
	r.fillShared(first)
	return nil
}

// addRow takes the fields of a record from its key on.
func (r *reader) addRow(offset, timeDelta int64, fields []byte) error {
	key, at := sized(fields, 0)
	value, at := sized(fields, at)
	if v := r.columns[keyColumn]; v != nil {
		setBytes(v, r.rows, key)
	}
	if v := r.columns[valueColumn]; v != nil {
		setBytes(v, r.rows, value)
	}
	if v := r.columns[offsetColumn]; v != nil {
		vector.Values[int64](v)[r.rows] = offset
	}
	if v := r.columns[timestampColumn]; v != nil {
		millis := r.batch.int64At(baseTimeAt) + timeDelta
		if r.batch.attributes()&appendTimeBit != 0 {
			millis = r.batch.int64At(maxTimeAt)
		}
		if millis > math.MaxInt64/1000 || millis < math.MinInt64/1000 {
			return fmt.Errorf("the record at offset %d has the time %d ms, which no TIMESTAMP holds", offset, millis)
		}
		vector.Values[int64](v)[r.rows] = millis * 1000
	}
	if v := r.columns[headersColumn]; v != nil {
		at = r.setHeaders(v, fields, at)
	}
	if at == pastEnd {
		return errMalformed
	}
	r.rows, r.bytes = r.rows+1, r.bytes+int64(len(fields))
	return nil
}

func setBytes(v *vector.Vector, row int, value []byte) {
	if value == nil {
		v.SetNull(row)
	} else {
		v.SetBytes(row, value)
	}
}

// setHeaders gives NULL for a record without any, as Spark does.
func (r *reader) setHeaders(list *vector.Vector, fields []byte, at int) int {
	count, at := varint(fields, at)
	if count <= 0 {
		list.SetNull(r.rows)
		return at
	}
	headers := list.Kids[0]
	first := headers.Len
	for ; count > 0 && at != pastEnd; count-- {
		row := headers.Grow(1)
		for _, part := range headers.Kids {
			var content []byte
			content, at = sized(fields, at)
			setBytes(part, row, content)
		}
		const spansSize = 16
		r.bytes += spansSize
	}
	list.EndList(r.rows, first)
	return at
}

// fillShared sets the columns in which the records of a batch agree, for the rows from one on.
func (r *reader) fillShared(first int) {
	if first == r.rows {
		return
	}
	if v := r.columns[topicColumn]; v != nil {
		v.SetStr(first, r.piece.topic)
		spans := vector.Values[vector.Span](v)
		vector.Fill(spans[first:r.rows], spans[first])
	}
	if v := r.columns[partitionColumn]; v != nil {
		vector.Fill(vector.Values[int32](v)[first:r.rows], r.piece.number)
	}
	if v := r.columns[timestampTypeColumn]; v != nil {
		vector.Fill(vector.Values[int32](v)[first:r.rows], int32(r.batch.attributes()&appendTimeBit/appendTimeBit))
	}
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	return r.columns[r.request.Columns[i]], nil
}

func (r *reader) Close() error {
	r.pieces.close()
	r.expander.close()
	r.budget.Release()
	return nil
}
