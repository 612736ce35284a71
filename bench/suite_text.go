package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
)

// invent defines the macros with which our own suites make up their data. Every value
// is a function of its row's number i and of a salt, so the files are the same each time.
func invent(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `
		CREATE MACRO evenly(i, salt, n) AS (hash(i * 64 + salt) % n::UBIGINT)::BIGINT;
		-- Rank r, from 0, is drawn about 1/(r+1) as often as rank 0, as are words and addresses.
		CREATE MACRO skewed(i, salt, n) AS floor(pow(n + 1, evenly(i, salt, 1000000007) / 1000000007))::BIGINT - 1;
		CREATE MACRO syllable(n) AS substr('bcdfghjklmnprstvwxyz', n % 20 + 1, 1) || substr('aeiou', n // 20 % 5 + 1, 1);
		CREATE MACRO word(n) AS syllable(n) || CASE WHEN n >= 100 THEN syllable(n // 100) ELSE '' END
			|| CASE WHEN n >= 10000 THEN syllable(n // 10000) ELSE '' END || ['', 's', 'ing', 'ed', 'tion'][n // 7 % 5 + 1]`)
	return err
}

// textSuite has 5 million rows of CSV, 2 million JSON lines and a million lines of words at scale 1.
var textSuite = suite{
	name: "text",
	columns: map[string]string{
		"sales":  "region STRING, channel STRING, product STRING, store INT, customer BIGINT, sold DATE, quantity INT, price DOUBLE, note STRING",
		"events": "id BIGINT, kind STRING, visitor BIGINT, country STRING, millis INT, amount DOUBLE, page STRING",
	},
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		if err := invent(ctx, db); err != nil {
			return err
		}
		sales := fmt.Sprintf(`SELECT 'region-' || evenly(i, 1, 100) AS region, ['web', 'shop', 'phone', 'post'][1 + evenly(i, 2, 4)] AS channel,
			'sku-' || lpad(evenly(i, 3, 50000)::VARCHAR, 7, '0') AS product, evenly(i, 4, 1000) AS store, evenly(i, 5, %[1]d * 0.6 + 1) AS customer,
			DATE '2022-01-01' + evenly(i, 6, 1000)::INT AS sold, 1 + evenly(i, 7, 20) AS quantity, evenly(i, 8, 100000) / 100 AS price,
			CASE evenly(i, 9, 10) WHEN 0 THEN word(skewed(i, 10, 5000)) || ', ' || word(skewed(i, 11, 5000)) WHEN 1 THEN word(skewed(i, 10, 5000)) END AS note
			FROM range(%[1]d) t(i)`, int(5e6*scale))
		events := fmt.Sprintf(`SELECT i AS id, word(100 + skewed(i, 1, 20)) AS kind, evenly(i, 2, 200000) AS visitor, upper(syllable(skewed(i, 3, 100))) AS country,
			skewed(i, 4, 60000) AS millis, CASE WHEN evenly(i, 5, 4) = 0 THEN evenly(i, 6, 50000) / 100 END AS amount,
			'/' || word(skewed(i, 7, 300)) || '/' || word(skewed(i, 8, 100000)) AS page, {'os': word(evenly(i, 9, 5)), 'version': evenly(i, 10, 30)} AS device
			FROM range(%d) t(i)`, int(2e6*scale))
		prose := fmt.Sprintf(`SELECT array_to_string([word(skewed(i, k, 200000)) FOR k IN range(4 + evenly(i, 63, 17))], ' ') FROM range(%d) t(i)`,
			int(1e6*scale))
		return errors.Join(
			export(ctx, db, sales, filepath.Join(folder, "sales.csv"), "FORMAT csv"),
			export(ctx, db, events, filepath.Join(folder, "events.jsonl"), "FORMAT json"),
			export(ctx, db, prose, filepath.Join(folder, "prose.txt"), "FORMAT csv, HEADER false"))
	},
	queries: listed(
		[]string{`SELECT region, sum(quantity) AS units FROM sales GROUP BY region`},
		[]string{`SELECT region, channel, count(*) AS n, avg(price) AS price, max(sold) AS latest, count(note) AS notes FROM sales GROUP BY region, channel`},
		[]string{`SELECT product, sum(quantity) AS units, avg(price) AS price FROM sales GROUP BY product ORDER BY units DESC, product LIMIT 100`},
		[]string{`SELECT customer, sum(quantity) AS units, max(price) AS top FROM sales GROUP BY customer ORDER BY units DESC, customer LIMIT 100`},
		[]string{`SELECT n, count(*) AS baskets FROM (SELECT count(*) AS n FROM sales GROUP BY product, store, channel) b GROUP BY n`},
		[]string{`SELECT region, count(DISTINCT customer) AS customers FROM sales GROUP BY region`},
		[]string{`SELECT store, price FROM (SELECT store, price, row_number() OVER (PARTITION BY store ORDER BY price DESC) AS place FROM sales) s
			WHERE place <= 3 ORDER BY store, price`},
		[]string{`SELECT kind, country, count(*) AS n, avg(millis) AS millis, sum(amount) AS amount FROM events GROUP BY kind, country`},
		[]string{
			`SELECT word, count(*) AS n FROM (SELECT explode(split(value, ' ')) AS word FROM prose) w GROUP BY word ORDER BY n DESC, word LIMIT 100`,
			`SELECT word, count(*) AS n FROM (SELECT unnest(string_split(value, ' ')) AS word FROM prose) w GROUP BY word ORDER BY n DESC, word LIMIT 100`,
		},
	),
}

// smallSuite times the way from SQL text to rows, on a table of 1,000 rows in memory.
var smallSuite = suite{
	name:     "small",
	inMemory: true,
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		rows := fmt.Sprintf("SELECT i AS id, word(100 + evenly(i, 1, 10)) AS kind, evenly(i, 2, 1000) AS amount FROM range(%d) t(i)",
			int(1000*scale))
		return errors.Join(invent(ctx, db), export(ctx, db, rows, filepath.Join(folder, "items.parquet"), "FORMAT parquet"))
	},
	queries: listed([]string{`SELECT kind, count(*) AS n, sum(amount) AS amount FROM items GROUP BY kind`}),
}
