package streaming_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/streaming"
)

// The checkpoints in storedFolder stand for those of users, and every later release must go on from them.
// Once they are released, neither they nor the files and queries below may change. A new query gets a new folder.
const storedFolder = "testdata/checkpoints/v1"

var writeStored = flag.Bool("write-checkpoints", false, "write the checkpoints that "+storedFolder+" lacks")

// storedFiles are one batch each, of rows with an id, a key and a second. A stored checkpoint has committed the first
// two and planned the third. Batches 2, 3 and 4 have the watermarks 15, 17 and 50, so row 9 is late.
var storedFiles = []string{
	"1,a,1\n2,b,3\n3,a,12\n",
	"4,b,14\n5,a,25\n",
	"6,a,18\n7,b,3\n8,c,27\n",
	"9,a,12\n10,b,60\n",
}

const storedColumns = "id BIGINT, k STRING, sec INT"

// storedQuery is SQL on the view s, whose rows have gone through prepare.
type storedQuery struct {
	prepare func(dataframe.DataFrame) dataframe.DataFrame
	sql     string
	// want has the batches from 2 on. Without it, the mode is Complete, and the last must be what a batch query gives.
	want []string
}

func storedTimes(df dataframe.DataFrame) dataframe.DataFrame {
	return df.SelectExpr("*", "timestamp_seconds(sec) AS t").WithWatermark("t", 10*time.Second)
}

var storedQueries = map[string]storedQuery{
	"windows": {
		prepare: storedTimes,
		sql:     "SELECT bigint(window.start), count(*), sum(id) FROM s GROUP BY window(t, '10 seconds')",
		want:    []string{"2: 0|3|10", "3:", "4: 10|4|22 20|2|13"},
	},
	"sessions": {
		prepare: storedTimes,
		sql:     "SELECT k, bigint(session_window.start), sum(id) FROM s GROUP BY k, session_window(t, '8 seconds')",
		want:    []string{"2: a|1|1 b|3|9", "3:", "4: a|12|23 b|14|4 c|27|8"},
	},
	"duplicates": {
		prepare: func(df dataframe.DataFrame) dataframe.DataFrame { return storedTimes(df).DropDuplicates("k", "t") },
		sql:     "SELECT id FROM s",
		want:    []string{"2: 6 8", "3: 10", "4:"},
	},
	"duplicates_within_watermark": {
		prepare: func(df dataframe.DataFrame) dataframe.DataFrame {
			return storedTimes(df).DropDuplicatesWithinWatermark("k")
		},
		sql:  "SELECT id FROM s",
		want: []string{"2: 8", "3: 10", "4:"},
	},
	"join": {
		prepare: storedTimes,
		sql:     "SELECT l.id, r.id FROM s l LEFT JOIN s r ON l.k = r.k AND r.t > l.t AND r.t <= l.t + INTERVAL 12 SECONDS",
		want:    []string{"2: 3|6 6|5 7|4", "3:", "4: 4|NULL 5|NULL 8|NULL"},
	},
	"limit": {
		prepare: func(df dataframe.DataFrame) dataframe.DataFrame { return df },
		sql:     "SELECT id FROM s LIMIT 6",
		want:    []string{"2: 6", "3:"},
	},
	// Its state is too large for a record, so the changes of two batches are compacted into a segment.
	"segment": {
		prepare: func(df dataframe.DataFrame) dataframe.DataFrame {
			return df.SelectExpr("id", "repeat(string(sec), 2200) AS text").DropDuplicates("text")
		},
		sql:  "SELECT id FROM s",
		want: []string{"2: 6 8", "3: 10"},
	},
	"aggregates": {prepare: storedValues, sql: "SELECT k, " + storedAggregates + " FROM s GROUP BY k"},
	"types":      {prepare: storedValues, sql: "SELECT " + storedKeys + ", count(*) FROM s GROUP BY ALL"},
}

func storedValues(df dataframe.DataFrame) dataframe.DataFrame {
	return df.SelectExpr("k", "sec", "nullif(id, 2) AS n", "sec / 4 AS d", "CAST(id / 8 AS DECIMAL(9, 3)) AS money",
		"CAST(id * 1e20 AS DECIMAL(30, 2)) AS wide", "if(id = 3, NULL, k || id) AS name")
}

// storedKeys has a key of each type. Rows 7 and 9 must find the groups of 2 and 3.
const storedKeys = `sec > 5, tinyint(sec), smallint(-sec), sec, sec * 10000000000, float(d), d, decimal(sec),
	CAST(sec * 1e20 AS DECIMAL(30, 2)), k, binary(k), date_from_unix_date(sec), timestamp_seconds(sec),
	CAST(timestamp_seconds(sec) AS TIMESTAMP_NTZ), make_ym_interval(sec), make_dt_interval(sec), make_interval(0, sec, 0, 1),
	array(k, NULL), named_struct('a', array(sec), 'b', nullif(k, 'b')), nullif(sec, 3)`

// storedAggregates rounds what depends on where the rows are cut into batches.
const storedAggregates = `any_value(name, true), approx_count_distinct(name), avg(n), avg(d), avg(money), avg(wide),
	avg(make_dt_interval(n)), avg(make_ym_interval(int(n))), bit_and(n), bit_or(n), bit_xor(n),
	sha(bitmap_and_agg(unhex(hex(n + 64)))), sha(bitmap_construct_agg(n)), sha(bitmap_or_agg(unhex(hex(n)))),
	bool_and(n > 1), bool_or(n < 2), collect_list(name), sort_array(collect_set(sec)), round(corr(n, d), 8), count(*), count(n),
	count_if(n > 2), sha(count_min_sketch(n, 0.5d, 0.5d, 1)), round(covar_pop(n, d), 8), round(covar_samp(n, d), 8),
	first(n), first(n, true), first(map(k, n)), to_json(first(parse_json(string(d)))), histogram_numeric(n, 10), joined(k),
	round(kurtosis(d), 8), last(name), last(n, true), listagg(name, ','), listagg(name) WITHIN GROUP (ORDER BY n DESC),
	max(d), max(name), max(array(d)), max_by(n, d), median(n), min(n), min(money), min(wide), min(name) FILTER (WHERE n > 3),
	min_by(name, n), mode(sec, true), percentile(d, array(0.1, 0.9), sec), percentile_approx(d, 0.5),
	percentile_cont(0.3) WITHIN GROUP (ORDER BY d), percentile_disc(0.3) WITHIN GROUP (ORDER BY d DESC),
	round(regr_avgx(n, d), 8), round(regr_avgy(n, d), 8), regr_count(n, d), round(regr_intercept(n, d), 8),
	round(regr_r2(n, d), 8), round(regr_slope(n, d), 8), round(regr_sxx(n, d), 8), round(regr_sxy(n, d), 8),
	round(regr_syy(n, d), 8), schema_of_variant_agg(parse_json('{"f' || sec || '": 1}')), round(skewness(d), 8),
	round(stddev_pop(d), 8), round(stddev_samp(d), 8), sum(n), sum(d), sum(money), sum(wide), sum(make_dt_interval(n)),
	sum(make_ym_interval(int(n))), try_avg(n), try_sum(n * 900000000000000000), round(var_pop(d), 8), round(var_samp(d), 8)`

// over returns the query, in a new session, over a new folder of some files.
func (q storedQuery) over(t *testing.T, isStream bool, files ...string) dataframe.DataFrame {
	spark, folder := start(t), t.TempDir()
	for i, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".csv")), []byte(content), 0o600))
	}
	require.NoError(t, spark.Register("joined", udf.Aggregate(
		func(parts *[]string, part string) error { *parts = append(*parts, part); return nil },
		func(parts *[]string, more []string) error { *parts = append(*parts, more...); return nil },
		func(parts []string) (string, error) { return strings.Join(parts, "+"), nil })))
	rows := spark.Read().Schema(storedColumns).CSV(folder)
	if isStream {
		rows = spark.ReadStream().Schema(storedColumns).Option("maxFilesPerTrigger", 1).CSV(folder)
	}
	require.NoError(t, q.prepare(rows).CreateTempView(t.Context(), "s"))
	df, err := spark.SQL(t.Context(), q.sql)
	require.NoError(t, err)
	return df
}

func (q storedQuery) writer(t *testing.T, checkpoint string, files ...string) dataframe.StreamWriter {
	w := q.over(t, true, files...).WriteStream().Option("checkpointLocation", checkpoint)
	if q.want == nil {
		return w.OutputMode(streaming.Complete)
	}
	return w
}

// write makes a checkpoint whose batch 2 is pending.
func (q storedQuery) write(t *testing.T, checkpoint string) {
	interruption := errors.New("the batch is left pending")
	sink := func(ctx context.Context, batch dataframe.DataFrame, id int64) error {
		if id == 2 {
			return interruption
		}
		_, err := sortedRows(ctx, batch)
		return err
	}
	require.ErrorIs(t, runAvailable(t, q.writer(t, checkpoint, storedFiles[:3]...).ForeachBatch(sink)), interruption)
}

func TestStoredCheckpointsGoOn(t *testing.T) {
	for name, q := range storedQueries {
		t.Run(name, func(t *testing.T) {
			stored := filepath.Join(storedFolder, name)
			if _, err := os.Stat(stored); err != nil && *writeStored {
				q.write(t, stored)
			}
			checkpoint := t.TempDir()
			require.NoError(t, os.CopyFS(checkpoint, os.DirFS(stored)))
			var sink batches
			require.NoError(t, runAvailable(t, q.writer(t, checkpoint, storedFiles...).ForeachBatch(sink.add)))
			if q.want != nil {
				assert.Equal(t, q.want, sink.take())
				return
			}
			var want []string
			for id := 2; id < len(storedFiles); id++ {
				rows := rowsOf(t, q.over(t, false, strings.Join(storedFiles[:id+1], "")))
				want = append(want, fmt.Sprintf("%d: %s", id, strings.Join(rows, " ")))
			}
			assert.Equal(t, want, sink.take())
		})
	}
	segments, err := filepath.Glob(filepath.Join(storedFolder, "segment", "state-*"))
	require.NoError(t, err)
	assert.Len(t, segments, 1)
}
