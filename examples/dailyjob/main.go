// Command dailyjob sums a raw log by day and page, and upserts the totals into MySQL. A rerun changes nothing.
// A line is an RFC 3339 time and a URL.
//
//	MYSQL_DSN='user:password@tcp(host)/database' go run ./examples/dailyjob FILE
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"log"
	"net/url"
	"os"
	"strings"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

type key struct{ day, page string }

type total = rdd.Pair[key, int]

func main() {
	if len(os.Args) != 2 || os.Getenv("MYSQL_DSN") == "" {
		log.Fatal("usage: MYSQL_DSN=... dailyjob FILE")
	}
	if err := run(context.Background(), os.Args[1], os.Getenv("MYSQL_DSN")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path, dsn string) (err error) {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	spark, err := session.Builder().AppName("dailyjob").Master("local[2,3]").Create()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()

	bad := rdd.LongAccumulator(spark, "bad lines")
	if err := upsert(ctx, db, totals(rdd.TextFile(spark, path), bad)); err != nil {
		return err
	}
	fmt.Println("bad lines:", bad.Value())
	return nil
}

// normalize gives the day in UTC, and the path in lower case without a closing slash.
func normalize(line string) (k key, ok bool) {
	fields := strings.Fields(line)
	if len(fields) != 2 {
		return k, false
	}
	at, timeErr := time.Parse(time.RFC3339, fields[0])
	address, urlErr := url.ParseRequestURI(fields[1])
	if timeErr != nil || urlErr != nil {
		return k, false
	}
	k = key{at.UTC().Format(time.DateOnly), "/" + strings.Trim(strings.ToLower(address.EscapedPath()), "/")}
	return k, len(k.page) <= 255
}

func totals(lines rdd.RDD[string], bad *rdd.Accumulator[int64]) rdd.RDD[total] {
	hits := rdd.FlatMapContext(lines, func(ctx context.Context, line string) ([]total, error) {
		if k, ok := normalize(line); ok {
			return []total{{Key: k, Value: 1}}, nil
		}
		bad.Add(ctx, 1)
		return nil, nil
	})
	return rdd.ReduceByKey(hits, func(a, b int) int { return a + b }, rdd.Partitions(2))
}

// upsert writes each partition in one transaction, so a task that fails can be tried again.
func upsert(ctx context.Context, db *sql.DB, all rdd.RDD[total]) error {
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS page_hits (day DATE, page VARCHAR(255), hits BIGINT, PRIMARY KEY (day, page))"); err != nil {
		return err
	}
	return all.ForeachPartition(ctx, func(ctx context.Context, partition iter.Seq2[total, error]) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		for t, err := range partition {
			if err == nil {
				_, err = tx.ExecContext(ctx, "INSERT INTO page_hits VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE hits = ?", t.Key.day, t.Key.page, t.Value, t.Value)
			}
			if err != nil {
				return errors.Join(err, tx.Rollback())
			}
		}
		return tx.Commit()
	})
}
