package shell

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// maxRequestBytes holds the longest statement even if JSON escapes every byte of it.
const maxRequestBytes = 6*parser.MaxBytes + 1024

// reply is a line of the protocol: a schema and a result, or an error.
type reply struct {
	Schema string     `json:"schema,omitzero"`
	Result [][]string `json:"result,omitzero"`
	Err    string     `json:"err,omitzero"`
}

// pipe answers each line of JSON with one.
func (s *shell) pipe(ctx context.Context, stdin io.Reader) error {
	requests, replies := bufio.NewScanner(stdin), json.NewEncoder(s.stdout)
	requests.Buffer(nil, maxRequestBytes)
	replies.SetEscapeHTML(false)
	for requests.Scan() {
		if len(bytes.TrimSpace(requests.Bytes())) == 0 {
			continue
		}
		var request struct {
			SQL *string `json:"sql"`
		}
		var r reply
		if err := json.Unmarshal(requests.Bytes(), &request); err != nil || request.SQL == nil {
			r.Err = types.Errorf("INVALID_REQUEST", `a request is one line of JSON, as in {"sql": "SELECT 1"}`).Error()
		} else if r, err = answer(ctx, s.engine, *request.SQL); err != nil {
			r = reply{Err: err.Error()}
		}
		if err := replies.Encode(r); err != nil {
			return err
		}
	}
	if errors.Is(requests.Err(), bufio.ErrTooLong) {
		return errTooLong
	}
	return requests.Err()
}

// answer runs a statement and returns its cells as the spark-sql command prints them.
func answer(ctx context.Context, e *engine.Engine, sql string) (reply, error) {
	frame, _ := e.SQL(ctx, sql, engine.Args{})
	var r reply
	var printers []cast.Printer
	start := func(schema types.Schema) error {
		r = reply{Schema: schema.String(), Result: [][]string{}}
		printers = output{schema: schema, settings: e.Settings().Current()}.printers(cast.AsHive)
		return nil
	}
	account := e.Runtime().Memory.Open(1)
	defer account.Close()
	reserved := account.Reserve("a reply of --pipe, which holds all its rows,")
	var cell []byte
	var held int64
	err := frame.Stream(ctx, start, func(b *vector.Batch) error {
		for _, i := range b.Live() {
			row := make([]string, len(b.Cols))
			for k, column := range b.Cols {
				cell = printers[k](cell[:0], column, int(i))
				row[k] = string(cell)
				if frame.Layout() == command.Description {
					if column.IsNull(int(i)) {
						row[k] = ""
					}
					row[k] = fmt.Sprintf("%-20s", row[k])
				}
			}
			if frame.Layout() == command.Listing {
				row = row[1:2]
			}
			r.Result, held = append(r.Result, row), held+replyBytes(row)
		}
		return reserved.Need(held)
	})
	return r, err
}

// replyBytes returns about what a row takes in a reply: as strings, and then as JSON in a buffer that doubles.
func replyBytes(row []string) int64 {
	const rowBytes, cellBytes, copies = 48, 24, 3
	bytes := rowBytes + cellBytes*len(row)
	for _, cell := range row {
		bytes += copies * len(cell)
	}
	return int64(bytes)
}
