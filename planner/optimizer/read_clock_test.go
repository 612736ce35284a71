package optimizer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

var (
	analyzedAt = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	ranAt      = time.Date(2024, 2, 29, 20, 30, 15, 123456000, time.UTC) // 05:30 on 1 March in Tokyo
)

// queryAt returns the circumstances of a statement that starts at a time, in a zone.
func queryAt(t *testing.T, now time.Time, zone, excludedRules string) *builtin.QueryContext {
	q := newQuery(t, excludedRules)
	settings, err := q.Settings.With(conf.TimeZone.Name, zone)
	require.NoError(t, err)
	settings, err = settings.With("spark.sql.timeType.enabled", "true")
	require.NoError(t, err)
	q.Now, q.Settings = now, settings
	return q
}

// As in Spark, the time is that of the action, and the zone is that of the analysis.
func TestPlansTellTheTimeOfTheirAction(t *testing.T) {
	for sql, want := range map[string][]string{
		"SELECT unix_micros(now()), unix_micros(current_timestamp)":            {"1709238615123456 1709238615123456"},
		"SELECT unix_timestamp()":                                              {"1709238615"},
		"SELECT day(current_date), day(curdate())":                             {"1 1"},
		"SELECT localtimestamp() = TIMESTAMP_NTZ '2024-03-01 05:30:15.123456'": {"true"},
		"SELECT current_time(3) = TIME '05:30:15.123', hour(current_time)":     {"true 5"},
		"SELECT cast('now' AS TIMESTAMP) = now(), day(date('yesterday'))":      {"true 29"},
		"SELECT year(date('epoch'))":                                           {"1970"},
		"SELECT id FROM range(2030) WHERE int(id) = year(now()) + 1L":          {"2025"},
		"SELECT id FROM range(2030) WHERE id IN (year(now()) - 1.0, 7)":        {"2023", "7"},
		"SELECT '2024-03' LIKE concat(year(now()), '%')":                       {"true"},
		"SELECT (SELECT max(id) + (SELECT year(now())) FROM range(2))":         {"2025"},
		"SELECT * FROM range(1), LATERAL (SELECT id + year(now()))":            {"0 2024"},
		"SELECT transform(array(1), x -> x + year(now()))[0]":                  {"2025"},
		"SELECT count(*) FILTER (WHERE id < year(now())) FROM range(3000)":     {"2024"},
		"SELECT lag(id, 1, year(now())) OVER (ORDER BY id) FROM range(1)":      {"2024"},
		"SELECT year(now()), count(*) FROM range(3) GROUP BY year(now())":      {"2024 3"},
		"SELECT explode(array(year(now())))":                                   {"2024"},
		"VALUES (1, year(now())), (2, 7L), (3, NULL)":                          {"1 2024", "2 7", "3 NULL"},
		"SELECT (SELECT year(t) FROM VALUES (now()) v(t))":                     {"2024"},
		"WITH RECURSIVE r(y) AS (VALUES (2023) UNION ALL SELECT y + 1 FROM r WHERE y < year(now())) FROM r": {
			"2023", "2024",
		},
		// These are needed to plan the query.
		"SELECT year(TIMESTAMP 'now'), year(DATE 'today')": {"2020 2020"},
		"SELECT count(*) FROM range(year(now()))":          {"2020"},
		"SELECT id FROM range(5) LIMIT month(now())":       {"0"},
	} {
		for _, excluded := range []string{"", "*"} {
			p, err := catalog{}.analyze(queryAt(t, analyzedAt, "Asia/Tokyo", excluded), sql)
			require.NoError(t, err, sql)
			got, err := rows(queryAt(t, ranAt, "UTC", excluded), p)
			require.NoError(t, err, sql)
			assert.Equal(t, want, got, sql)
		}
	}
}

func TestTheClockIsFoldedBeforePushdown(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT k FROM l, r WHERE k = j AND a = year(current_date) - 1L": "Join inner on (k = j) {Filter (a = 2023) {l}; r}",
		"VALUES (now()), (NULL)": "Values [col1] rows=2",
	} {
		p, err := small().analyze(queryAt(t, analyzedAt, "UTC", ""), sql)
		require.NoError(t, err)
		p, _, err = optimizer.OptimizeChecked(queryAt(t, ranAt, "UTC", ""), p)
		require.NoError(t, err)
		assert.Equal(t, want, sketch(p))
	}
}

func TestAnInlineTableCanFailAtItsAction(t *testing.T) {
	p, err := catalog{}.analyze(queryAt(t, analyzedAt, "UTC", ""), "VALUES (1 div (year(now()) - 2024))")
	require.NoError(t, err)
	_, err = rows(queryAt(t, ranAt, "UTC", ""), p)
	assert.ErrorContains(t, err, "DIVIDE_BY_ZERO")
}
