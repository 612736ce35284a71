package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	_ "github.com/gosql-engine/gosql/connectors/kafka"
	"github.com/gosql-engine/gosql/session"
)

// kafkaSuite counts the page views in a topic by window, beside Spark. There are 2 million at scale 1.
var kafkaSuite = suite{name: "kafka", alone: runKafka, generate: generateKafka}

const kafkaPartitions, kafkaBatches = 4, 5

func kafkaRows(scale float64) int { return max(int(2_000_000*scale), kafkaBatches) }

func generateKafka(ctx context.Context, db *sql.DB, folder string, scale float64) error {
	return export(ctx, db, streamEvents(0, kafkaRows(scale)), filepath.Join(folder, "events.parquet"), "FORMAT parquet")
}

func runKafka(ctx context.Context, c config, out io.Writer) (err error) {
	broker := os.Getenv("GOSQL_TEST_KAFKA")
	if broker == "" {
		return errors.New("the suite kafka needs a broker's address in GOSQL_TEST_KAFKA; .ci/kafka-bench starts one")
	}
	tables, err := c.suite.tables(ctx, c.data, c.scale)
	if err != nil {
		return err
	}
	admin, err := kgo.NewClient(kgo.SeedBrokers(broker))
	if err != nil {
		return err
	}
	defer admin.Close()
	topic := "gosql-bench-" + rand.Text()[:10]
	if err := createTopic(ctx, admin, topic); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, deleteTopic(context.WithoutCancel(ctx), admin, topic)) }()
	if err := fillTopic(ctx, c, tables[0].path, broker, topic); err != nil {
		return err
	}
	return compareStreams(ctx, c, out, []streamJob{kafkaJob(broker, topic, kafkaRows(c.scale))})
}

func kafkaJob(broker, topic string, rows int) streamJob {
	event := fmt.Sprintf("from_json(CAST(value AS STRING), '%s')", streamEventColumns)
	// Each partition's share is rounded down, which without some more would leave a last batch of a few rows.
	perBatch := rows/kafkaBatches + kafkaPartitions
	return streamJob{
		Title: "JSON in Kafka", Format: "kafka", Select: []string{event + " AS event", "event.*"},
		Options: map[string]string{
			"kafka.bootstrap.servers": broker, "subscribe": topic, "startingOffsets": "earliest",
			"maxOffsetsPerTrigger": strconv.Itoa(perBatch),
		},
	}
}

// fillTopic writes the events in one task, so that each partition has them in the order of their times.
func fillTopic(ctx context.Context, c config, events, broker, topic string) error {
	return inSession(ctx, c, func(ctx context.Context, spark *session.Session, _ string) error {
		return spark.Read().Parquet(events).
			SelectExpr("CAST(user_id AS STRING) AS key", "to_json(struct(*)) AS value").Coalesce(1).
			Write().Format("kafka").Option("kafka.bootstrap.servers", broker).Option("topic", topic).Save(ctx, "")
	})
}

func createTopic(ctx context.Context, admin *kgo.Client, topic string) error {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: kafkaPartitions, ReplicationFactor: 1}}
	answer, err := request.RequestWith(ctx, admin)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(answer.Topics[0].ErrorCode)
}

func deleteTopic(ctx context.Context, admin *kgo.Client, topic string) error {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	_, err := request.RequestWith(ctx, admin)
	return err
}
