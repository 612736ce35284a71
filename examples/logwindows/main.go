// Command logwindows follows a folder of logs, counts the requests of each minute by status, and keeps the counts
// in the MySQL table requests. It runs until it is interrupted, and the next run goes on where it left off.
//
// A log has a line for each request, such as "2024-05-01T10:00:07Z 200 /shop". Move it into the folder once it is whole.
//
//	MYSQL_USER=app MYSQL_PASSWORD=... go run ./examples/logwindows logs checkpoint jdbc:mysql://localhost/web
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: logwindows LOGS CHECKPOINT JDBC_URL")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	mysql := map[string]string{"url": os.Args[3], "user": os.Getenv("MYSQL_USER"), "password": os.Getenv("MYSQL_PASSWORD")}
	err := run(ctx, os.Args[1], os.Args[2], mysql, streaming.Every(5*time.Second))
	isInterrupted := ctx.Err() != nil
	stop()
	if !isInterrupted {
		log.Fatal(err)
	}
}

func run(ctx context.Context, logs, checkpoint string, mysql map[string]string, trigger streaming.Trigger) (err error) {
	spark, err := session.Builder().AppName("logwindows").Config("spark.sql.session.timeZone", "UTC").Create()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()

	// After a crash a batch may come twice. That does no harm, since it has whole counts rather than what to add.
	upsert := func(ctx context.Context, changed dataframe.DataFrame, _ int64) error {
		return changed.Write().Format("jdbc").Options(mysql).
			Option("dbtable", "requests").Option("primaryKey", "minute, status").Option("upsert", true).
			Mode(dataframe.Append).Save(ctx, "")
	}
	query, err := countsByMinute(spark.ReadStream().Text(logs)).WriteStream().
		OutputMode(streaming.Update).
		Trigger(trigger).
		Option("checkpointLocation", checkpoint).
		ForeachBatch(upsert).
		Start(ctx)
	if err != nil {
		return err
	}
	return query.AwaitTermination(ctx)
}

// countsByMinute passes over lines that are no request. It forgets a minute once the logs are ten minutes past it.
func countsByMinute(lines dataframe.DataFrame) dataframe.DataFrame {
	requests := lines.SelectExpr(
		"try_to_timestamp(split_part(value, ' ', 1)) AS time",
		"try_cast(split_part(value, ' ', 2) AS INT) AS status",
	).Where("time IS NOT NULL AND status IS NOT NULL")
	return requests.
		WithWatermark("time", 10*time.Minute).
		GroupBy(f.Window("time", "1 minute"), "status").
		Count().
		SelectExpr("window.start AS minute", "status", "count AS requests")
}
