package kafka

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

const strategyOption = "startingOffsetsByTimestampStrategy"

// reading is the options of a read, of a stream or not. A number is 0 where its option is not given.
type reading struct {
	*cluster
	subscription subscription
	schema       types.Schema
	start, end   bound

	failOnDataLoss bool
	// A topic counts as missing, and a partition as shortened, only after so many looks with a pause between.
	looks int64
	pause time.Duration

	mostPerBatch, leastPerBatch int64
	longestDelay                time.Duration // of a batch that has too few offsets
	leastSplits, mostPerSplit   int64
}

// readOptions also checks that the session may reach the topics.
func readOptions(spec table.Spec, settings conf.Settings, isStream bool) (_ *reading, err error) {
	o := format.NewOptions(spec.Options)
	if _, hasPath := o.All()["path"]; hasPath || len(spec.Paths) > 0 {
		return nil, invalid("a Kafka topic has no path; name it in the option subscribe")
	}
	r := &reading{
		schema:         schemaOf(o.Bool("includeHeaders", false)),
		failOnDataLoss: o.Bool("failOnDataLoss", true),
		looks:          o.Int("fetchOffset.numRetries", 3, 1),
		pause:          readMillis(o, "fetchOffset.retryIntervalMs", time.Second),
		mostPerBatch:   o.Int("maxOffsetsPerTrigger", 0, 1),
		leastPerBatch:  o.Int("minOffsetsPerTrigger", 0, 0),
		longestDelay:   readDuration(o, "maxTriggerDelay", "15m"),
		leastSplits:    o.Int("minPartitions", 0, 1),
		mostPerSplit:   o.Int("maxRecordsPerPartition", 0, 1),
	}
	if r.mostPerBatch > 0 && r.leastPerBatch > r.mostPerBatch {
		o.Invalid("minOffsetsPerTrigger", "it is more than maxOffsetsPerTrigger")
	}
	o.Allow("groupIdPrefix") // No group is joined.
	r.readBounds(o, isStream)
	if r.subscription, err = readSubscription(o); err != nil {
		return nil, err
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	if r.cluster, err = readCluster(o, settings, r.subscription.topics); err != nil {
		return nil, err
	}
	r.patience = readMillis(o, "kafkaConsumer.pollTimeoutMs", r.patience)
	isSame := func(a, b types.Field) bool { return a.Name == b.Name && a.Type == b.Type }
	if spec.Schema != nil && !slices.EqualFunc(spec.Schema, r.schema, isSame) {
		return nil, types.Errorf("DATA_SOURCE_TABLE_SCHEMA_MISMATCH",
			"the columns of a Kafka topic are fixed; give no schema, and parse the column value with from_json or the like")
	}
	return r, finish(o, "reading from Kafka")
}

func (r *reading) readBounds(o *format.Options, isStream bool) {
	if isStream {
		r.start = readBound(o, "starting", latest)
	} else {
		r.start, r.end = readBound(o, "starting", earliest), readBound(o, "ending", latest)
	}
	r.start.needsRecord = readChoice(o, strategyOption, "error", "latest") == "error"
	if !isStream && r.start.names(latest) {
		o.Invalid(r.start.option, "only a stream can start at the latest offset")
	}
	if !isStream && r.end.names(earliest) {
		o.Invalid(r.end.option, "a read cannot end at the earliest offset")
	}
}

func (r *reading) Schema() types.Schema { return r.schema }
func (r *reading) String() string       { return r.cluster.String() + "/" + r.subscription.String() }

// confirm repeats a look for as long as it finds something amiss, since a broker may lag behind its cluster.
func (r *reading) confirm(ctx context.Context, look func() (isAmiss bool, err error)) error {
	for looks := int64(1); ; looks++ {
		if isAmiss, err := look(); err != nil || !isAmiss || looks == r.looks {
			return err
		}
		if err := sleep(ctx, r.pause); err != nil {
			return err
		}
	}
}

func dataLoss(subclass, problem string, args ...any) error {
	return types.Errorf("KAFKA_DATA_LOSS."+subclass, problem, args...)
}

// report returns a loss of data, or only warns of it if the options say so.
func (r *reading) report(logger *slog.Logger, loss error) error {
	if r.failOnDataLoss {
		e := *loss.(*types.Error) //nolint:errorlint // It comes straight from dataLoss.
		e.Message += "; to go on all the same, set the option failOnDataLoss to false"
		return &e
	}
	logger.Warn("records in Kafka may have been missed", "source", r.String(), "cause", loss)
	return nil
}

func has(o *format.Options, name string) bool {
	_, ok := o.Lookup(name)
	return ok
}

// readChoice returns one of some words, which may be given in any letter case. The first is the default.
func readChoice(o *format.Options, name string, choices ...string) string {
	given := strings.TrimSpace(o.String(name, choices[0]))
	at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, given) })
	if at < 0 {
		o.Invalid(name, "it takes one of "+strings.Join(choices, ", "))
	}
	return choices[max(at, 0)]
}

// longestWait keeps a number that means "for ever" from overflowing.
const longestWait = 10 * 365 * 24 * time.Hour

func times(n int64, unit time.Duration) time.Duration {
	return min(time.Duration(n), longestWait/unit) * unit
}

func readMillis(o *format.Options, name string, fallback time.Duration) time.Duration {
	return times(o.Int(name, fallback.Milliseconds(), 0), time.Millisecond)
}

// readDuration takes Spark's spelling, in which a bare number is milliseconds.
func readDuration(o *format.Options, name, fallback string) time.Duration {
	units := map[string]time.Duration{
		"us": time.Microsecond, "": time.Millisecond, "ms": time.Millisecond, "s": time.Second,
		"m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
	parts := regexp.MustCompile(`^\s*(\d{1,18})([a-z]*)\s*$`).FindStringSubmatch(strings.ToLower(o.String(name, fallback)))
	if parts == nil || units[parts[2]] == 0 {
		o.Invalid(name, "it takes a time such as 500ms, 30s or 15m")
		return 0
	}
	n, _ := strconv.ParseInt(parts[1], 10, 64) // The pattern admits only numbers that fit.
	return times(n, units[parts[2]])
}
