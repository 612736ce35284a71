package main

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// generateDelta writes the rows and the logs. The peer then makes the large table and the checkpoints of them.
func generateDelta(ctx context.Context, db *sql.DB, folder string, scale float64) error {
	if err := invent(ctx, db); err != nil {
		return err
	}
	rows := int(10e6 * scale)
	changes := rows / 100
	updates := changes * 9 / 10
	// Orders come in by date. A change is an update with other values, or a new order.
	orders := func(salt int, ids string) string {
		return fmt.Sprintf(`SELECT i AS id, evenly(i, %[1]d + 1, 1000000) AS customer,
			DATE '2022-01-01' + (i * 1000 // %[2]d)::INT AS sold, 'sku-' || lpad(evenly(i, %[1]d + 2, 50000)::VARCHAR, 7, '0') AS product,
			['new', 'paid', 'sent', 'returned'][1 + evenly(i, %[1]d + 3, 4)] AS status, (1 + evenly(i, %[1]d + 4, 20))::INT AS quantity,
			evenly(i, %[1]d + 5, 100000) / 100 AS price FROM (%[3]s) t(i)`, salt, rows, ids)
	}
	changed := func(updated string) string {
		return orders(10, fmt.Sprintf("SELECT %s FROM range(%d) t(j) UNION ALL FROM range(%d, %d)",
			updated, updates, rows, rows+changes-updates)) + " ORDER BY hash(id)"
	}
	step := rows / max(updates, 1)
	for name, query := range map[string]string{
		"orders":    orders(0, fmt.Sprintf("FROM range(%d)", rows)),
		"scattered": changed(fmt.Sprintf("j * %[1]d + evenly(j, 20, %[1]d)", step)),
		"clustered": changed(fmt.Sprintf("%d - j * 5", rows-1)),
	} {
		if err := export(ctx, db, query, filepath.Join(folder, name+".parquet"), "FORMAT parquet"); err != nil {
			return err
		}
	}
	commits, files := max(int(10e3*scale), 10), max(int(100e3*scale), 10)
	return errors.Join(
		writeLog(filepath.Join(folder, "commits"), commits, 1),
		linkAll(filepath.Join(folder, "commits"), filepath.Join(folder, "commits-checkpoint")),
		writeLog(filepath.Join(folder, "files"), 10, files/10),
		linkAll(filepath.Join(folder, "files"), filepath.Join(folder, "files-checkpoint")),
	)
}

// writeLog writes the log of a partitioned table that has had so many appends. Opening it needs no data files.
func writeLog(table string, commits, filesEach int) error {
	const (
		column = `{"name":"%s","type":"%s","nullable":true,"metadata":{}}`
		start  = `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}` + "\n" +
			`{"metaData":{"id":"5e6f1c1e-0b7a-4c55-9d36-1f0c2a7b8d94","format":{"provider":"parquet","options":{}},` +
			`"schemaString":%q,"partitionColumns":["day"],"configuration":{},"createdTime":1700000000000}}` + "\n"
		info = `{"commitInfo":{"timestamp":%d,"operation":"WRITE","operationParameters":{"mode":"Append","partitionBy":"[\"day\"]"},` +
			`"isBlindAppend":true,"operationMetrics":{"numFiles":"%d"}}}` + "\n"
		add = `{"add":{"path":"day=%[1]d/part-%05[2]d-%08[3]x-6c1d-4b8e-a3f2-%012[2]x.c000.snappy.parquet",` +
			`"partitionValues":{"day":"%[1]d"},"size":%[4]d,"modificationTime":%[5]d,"dataChange":true,"stats":%[6]s}}` + "\n"
		stats = `{"numRecords":1000,"minValues":{"id":%d,"product":"sku-%07d","price":0.25},` +
			`"maxValues":{"id":%d,"product":"sku-0049999","price":999.5},"nullCount":{"id":0,"product":0,"price":%d}}`
	)
	schema := fmt.Sprintf(`{"type":"struct","fields":[`+column+","+column+","+column+","+column+"]}",
		"id", "long", "product", "string", "price", "double", "day", "integer")
	folder := filepath.Join(table, "_delta_log")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for version := range commits {
		var entry bytes.Buffer
		now := 1700000000000 + 1000*int64(version)
		fmt.Fprintf(&entry, info, now, filesEach)
		if version == 0 {
			fmt.Fprintf(&entry, start, schema)
		}
		for n := version * filesEach; n < (version+1)*filesEach; n++ {
			fmt.Fprintf(&entry, add, n/100, n, uint32(n)*2654435761, 20000+n%977, now,
				strconv.Quote(fmt.Sprintf(stats, 1000*n, n%53, 1000*n+999, n%7)))
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%020d.json", version)), entry.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}
