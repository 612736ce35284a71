// Package kafka lets gosql read and write the topics of Apache Kafka, as streams or all at once.
// Import it for its effect:
//
//	import _ "github.com/gosql-engine/gosql/connectors/kafka"
//
// The options and the columns are those of Spark:
//
//	events := spark.ReadStream().Format("kafka").
//		Option("kafka.bootstrap.servers", "broker:9092").
//		Option("subscribe", "events").
//		Load()
//
// See docs/kafka.md.
package kafka

import (
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/types"
)

const formatName = "kafka"

func init() {
	tables.Register(formatName, tables.Server{
		Open: open, OpenStream: openStream, NewSink: newSink, NewStreamSink: newStreamSink, Premade: true,
	})
}

// The places of the columns that a read gives.
const (
	keyColumn = iota
	valueColumn
	topicColumn
	partitionColumn
	offsetColumn
	timestampColumn
	timestampTypeColumn
	headersColumn
	columnCount
)

func schemaOf(hasHeaders bool) types.Schema {
	field := func(name string, t types.DataType) types.Field {
		return types.Field{Name: name, Type: t, Nullable: true}
	}
	schema := types.Schema{
		field("key", types.BinaryType),
		field("value", types.BinaryType),
		field("topic", types.StringType),
		field("partition", types.IntegerType),
		field("offset", types.LongType),
		field("timestamp", types.TimestampType),
		field("timestampType", types.IntegerType),
	}
	if !hasHeaders {
		return schema
	}
	header := types.StructType(field("key", types.StringType), field("value", types.BinaryType))
	return append(schema, field("headers", types.ArrayType(header, true)))
}

func invalid(problem string, args ...any) error {
	return types.Errorf("INVALID_OPTIONS", problem, args...)
}
