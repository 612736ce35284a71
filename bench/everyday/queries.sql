-- Bounds of a table
SELECT min(seen), max(seen), min(amount), max(latency), count(*), count(latency) FROM events;
-- One row by its key
SELECT url, amount, device.os FROM events WHERE id = 1234;
-- A key that is spread over the file
SELECT count(*), sum(amount) FROM events WHERE user_id = 31337;
-- A day
SELECT kind, count(*), avg(latency) FROM events WHERE seen >= TIMESTAMP_NTZ '2024-03-05' AND seen < TIMESTAMP_NTZ '2024-03-06' GROUP BY kind;
-- duckdb
SELECT kind, count(*), avg(latency) FROM events WHERE seen >= TIMESTAMP '2024-03-05' AND seen < TIMESTAMP '2024-03-06' GROUP BY kind;
-- A list of keys
SELECT count(*), max(url) FROM events WHERE product_id IN (17, 230, 999, 4242, 5150, 12345, 20000, 31000, 44444);
-- The latest rows
SELECT id, kind, url FROM events ORDER BY seen DESC LIMIT 20;
-- A page deep in a sorted list
SELECT id, score FROM events ORDER BY score, id LIMIT 20 OFFSET 100000;
-- Filters joined by OR
SELECT count(*) FROM events WHERE (kind = 'buy' AND amount > 15000) OR (latency > 20000 AND country <> 'BA') OR note IS NULL;
-- A few columns of a wide table
SELECT s2, sum(n0), avg(d1), max(n99) FROM wide WHERE n3 < 500 GROUP BY s2;
-- Whole rows of a wide table
SELECT * FROM wide ORDER BY d1 DESC, id LIMIT 10;
-- One row group
SELECT country, count(*), sum(amount), max(url) FROM '{folder}/files/one_group.parquet' GROUP BY country;
-- Zstandard
SELECT kind, sum(length(url)), count(note), sum(amount) FROM '{folder}/files/zstd.parquet' GROUP BY kind;
-- Many small files
SELECT kind, count(*), sum(amount) FROM '{folder}/files/daily' GROUP BY kind;
-- duckdb
SELECT kind, count(*), sum(amount) FROM '{folder}/files/daily/*/*/*.parquet' GROUP BY kind;

-- A field of a struct
SELECT device.os, count(*) FROM events GROUP BY 1;
-- Fields of a struct in a struct
SELECT avg(device.screen.width * device.screen.height) FROM events WHERE device.version >= 15;
-- An exploded array
SELECT tag, count(*) AS n FROM (SELECT explode(tags) AS tag FROM events) GROUP BY tag ORDER BY n DESC, tag LIMIT 10;
-- duckdb
SELECT tag, count(*) AS n FROM (SELECT unnest(tags) AS tag FROM events) GROUP BY tag ORDER BY n DESC, tag LIMIT 10;
-- An exploded array of structs
SELECT kind, sum(item.units * item.price) FROM (SELECT kind, explode(items) AS item FROM events) GROUP BY kind;
-- duckdb
SELECT kind, sum(item.units * item.price) FROM (SELECT kind, unnest(items) AS item FROM events) GROUP BY kind;
-- A search in arrays
SELECT size(tags), count(*) FROM events WHERE array_contains(tags, 'ba') GROUP BY 1;
-- duckdb
SELECT len(tags), count(*) FROM events WHERE array_contains(tags, 'ba') GROUP BY 1;
-- Lambdas
SELECT sum(size(filter(transform(items, i -> i.units * i.price), total -> total > 300))) FROM events;
-- duckdb
SELECT sum(len(list_filter(list_transform(items, lambda i: i.units * i.price), lambda total: total > 300))) FROM events;
-- An array sorted and joined
SELECT count(DISTINCT array_join(array_sort(array_distinct(tags)), ',')) FROM events WHERE id % 4 = 0 AND size(tags) > 0;
-- duckdb
SELECT count(DISTINCT array_to_string(list_sort(list_distinct(tags)), ',')) FROM events WHERE id % 4 = 0 AND len(tags) > 0;
-- A map's value
SELECT labels['source'], count(*) FROM events WHERE labels['variant'] = 'ca' GROUP BY 1;
-- A path in JSON text
SELECT get_json_object(payload, '$.page.section'), sum(CAST(get_json_object(payload, '$.retries') AS INT)) FROM events GROUP BY 1;
-- duckdb
SELECT payload ->> '$.page.section', sum(CAST(payload ->> '$.retries' AS INT)) FROM events GROUP BY 1;
-- JSON text to a struct
SELECT j.page.depth, max(j.trace) FROM (SELECT from_json(payload, 'page STRUCT<depth: INT>, trace STRING') AS j FROM events WHERE id < 2000000) GROUP BY 1;
-- duckdb
SELECT j.page.depth, max(j.trace) FROM (SELECT from_json(payload, '{"page": {"depth": "INT"}, "trace": "VARCHAR"}') AS j FROM events WHERE id < 2000000) GROUP BY 1;
-- A struct to JSON text
SELECT sum(length(to_json(device))) FROM events WHERE id < 2000000;

-- Case and spaces
SELECT count(*), max(upper(trim(note))) FROM events WHERE lower(url) LIKE '%ting%';
-- Parts of a string
SELECT split_part(url, '/', 3) AS host, count(*) AS n FROM events GROUP BY 1 ORDER BY n DESC, host LIMIT 10;
-- Strings replaced and joined
SELECT sum(length(concat_ws('|', kind, replace(url, 'https://', ''), substr(note, 2, 8)))) FROM events;
-- A regular expression's group
SELECT regexp_extract(url, 'ref=([a-z]+)', 1), count(*) FROM events GROUP BY 1;
-- A regular expression replaced
SELECT count(DISTINCT regexp_replace(url, '[0-9]+', 'N')) FROM events WHERE id < 2000000;
-- duckdb
SELECT count(DISTINCT regexp_replace(url, '[0-9]+', 'N', 'g')) FROM events WHERE id < 2000000;
-- Several patterns
SELECT count(*) FROM events WHERE note ILIKE '%KED %' OR url LIKE '%/ba%/ca%' OR contains(url, 'item=99');
-- Digests
SELECT max(md5(email)), min(sha2(name, 256)) FROM users;
-- duckdb
SELECT max(md5(email)), min(sha256(name)) FROM users;
-- Edit distance
SELECT sum(levenshtein(name, email)) FROM users;
-- Padded keys
SELECT max(lpad(CAST(user_id AS STRING), 12, '0') || '-' || rpad(kind, 8, '_')) FROM events;
-- Words
SELECT count(DISTINCT word) FROM (SELECT explode(split(note, ' ')) AS word FROM events);
-- duckdb
SELECT count(DISTINCT word) FROM (SELECT unnest(string_split(note, ' ')) AS word FROM events);

-- Fields of a timestamp
SELECT year(seen), month(seen), hour(seen), count(*) FROM events GROUP BY 1, 2, 3;
-- Formatted timestamps
SELECT date_format(seen, 'yyyy-MM-dd HH'), count(*) FROM events GROUP BY 1;
-- duckdb
SELECT strftime(seen, '%Y-%m-%d %H'), count(*) FROM events GROUP BY 1;
-- Truncated timestamps
SELECT date_trunc('week', seen), sum(amount) FROM events GROUP BY 1;
-- Timestamps printed and parsed
SELECT max(CAST(CAST(seen AS STRING) AS TIMESTAMP_NTZ)) FROM events;
-- duckdb
SELECT max(CAST(CAST(seen AS STRING) AS TIMESTAMP)) FROM events;
-- Numbers printed and parsed
SELECT sum(length(CAST(address AS STRING))), sum(CAST(CAST(amount AS STRING) AS DOUBLE)), max(CAST(quantity AS STRING)) FROM events;
-- Logarithms and powers
SELECT sum(ln(score)), sum(pow(score, 1.5)), sum(sqrt(score)), sum(exp(-score / 100)) FROM events;
-- Rounding
SELECT sum(round(score, 2)), sum(round(amount, 1)), sum(floor(score)) FROM events;
-- Trigonometry
SELECT sum(asin(sqrt(pow(sin(radians(score) / 2), 2) * abs(cos(radians(quantity)))))) FROM events;
-- Decimal division
SELECT kind, CAST(sum(amount / quantity) AS DOUBLE) FROM events GROUP BY kind;
-- Decimal products
SELECT country, sum(amount * quantity * 1.0825), sum(amount - amount * 0.15) FROM events GROUP BY country;
-- Buckets
SELECT CASE WHEN latency < 10 THEN 'instant' WHEN latency < 100 THEN 'fast' WHEN latency < 1000 THEN 'slow'
  WHEN latency IS NULL THEN 'unknown' ELSE 'stuck' END, count(*), sum(coalesce(latency, 0)) FROM events GROUP BY 1;

-- Several distinct counts
SELECT count(DISTINCT user_id), count(DISTINCT session_id), count(DISTINCT product_id), count(DISTINCT country) FROM events;
-- Several distinct counts of strings by group
SELECT kind, count(DISTINCT url), count(DISTINCT note), sum(amount) FROM events GROUP BY kind;
-- Daily users
SELECT CAST(seen AS DATE), count(DISTINCT user_id), count(*) FROM events GROUP BY 1;
-- Percentiles
SELECT kind, median(latency), percentile_cont(0.99) WITHIN GROUP (ORDER BY score) FROM events GROUP BY kind;
-- Moments
SELECT country, stddev(score), var_pop(latency), corr(score, quantity), regr_slope(score, latency) FROM events GROUP BY country;
-- Conditional sums
SELECT country, count(*) FILTER (WHERE kind = 'view'), count(*) FILTER (WHERE kind = 'click'), count_if(latency > 1000),
  sum(CASE WHEN kind = 'buy' THEN amount ELSE 0 END), sum(CASE WHEN kind = 'refund' THEN amount END), bool_or(quantity = 40)
FROM events GROUP BY country;
-- The last value of each key
SELECT page, count(*) AS n FROM (SELECT max_by(url, id) AS page FROM events GROUP BY user_id) GROUP BY page ORDER BY n DESC, page LIMIT 10;
-- Lists by key
SELECT sum(size(products)), max(size(kinds)) FROM (SELECT collect_list(product_id) AS products, collect_set(kind) AS kinds FROM events GROUP BY user_id);
-- duckdb
SELECT sum(len(products)), max(len(kinds)) FROM (SELECT list(product_id) AS products, list(DISTINCT kind) AS kinds FROM events GROUP BY user_id);
-- Ordered strings by key
SELECT path, count(*) AS n FROM (SELECT string_agg(kind, '>') WITHIN GROUP (ORDER BY id) AS path FROM events WHERE id < 2000000 GROUP BY session_id)
GROUP BY path ORDER BY n DESC, path LIMIT 10;
-- duckdb
SELECT path, count(*) AS n FROM (SELECT string_agg(kind, '>' ORDER BY id) AS path FROM events WHERE id < 2000000 GROUP BY session_id)
GROUP BY path ORDER BY n DESC, path LIMIT 10;
-- The commonest value
SELECT kind, mode(product_id) FROM events GROUP BY kind;
-- A cube
SELECT kind, country, quantity > 5 AS bulk, count(*), sum(amount) FROM events GROUP BY CUBE (kind, country, quantity > 5);
-- A pivot
SELECT * FROM (SELECT country, kind, amount FROM events) PIVOT (sum(amount) FOR kind IN ('view', 'click', 'cart', 'buy', 'refund'));
-- Nearly as many groups as rows
SELECT count(*), max(n), sum(spent) FROM (SELECT count(*) AS n, max(amount) AS spent FROM events GROUP BY session_id, product_id);
-- Duplicate rows
SELECT count(*) FROM (SELECT DISTINCT user_id, kind, url FROM events);
-- Bounds of strings by key
SELECT count(DISTINCT low), max(high) FROM (SELECT min(url) AS low, max(note) AS high FROM events GROUP BY product_id);
-- A few distinct values
SELECT count(*) FROM (SELECT DISTINCT user_id FROM events LIMIT 10);
-- A struct as the key
SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM events GROUP BY device.screen);
-- Columns turned into rows
SELECT name, sum(n) FROM (SELECT n0, n3, n6, n9, n12, n15 FROM wide) UNPIVOT (n FOR name IN (n0, n3, n6, n9, n12, n15)) GROUP BY name;
-- Several distinct counts after a join
SELECT u.plan, count(DISTINCT e.product_id), count(DISTINCT e.session_id), count(DISTINCT e.country) FROM events e JOIN users u ON u.id = e.user_id GROUP BY 1;
-- Many sums of one column
SELECT sum(quantity), sum(quantity + 1), sum(quantity + 2), sum(quantity + 3), sum(quantity + 4), sum(quantity + 5),
  sum(quantity + 6), sum(quantity + 7), sum(quantity + 8), sum(quantity + 9), sum(quantity + 10), sum(quantity + 11) FROM events;

-- A star join
SELECT u.plan, p.category, sum(e.amount - p.cost) FROM events e JOIN users u ON e.user_id = u.id JOIN products p ON e.product_id = p.id GROUP BY 1, 2;
-- The greatest string after a join
SELECT e.country, max(u.email), min(u.name) FROM events e JOIN users u ON e.user_id = u.id GROUP BY 1;
-- A join on strings
SELECT p.category, sum(i.item.units) FROM (SELECT explode(items) AS item FROM events) i JOIN products p ON i.item.sku = p.sku GROUP BY 1;
-- duckdb
SELECT p.category, sum(i.item.units) FROM (SELECT unnest(items) AS item FROM events) i JOIN products p ON i.item.sku = p.sku GROUP BY 1;
-- A left join from the small side
SELECT u.plan, count(*), count(e.id) FROM users u LEFT JOIN events e ON e.user_id = u.id AND e.kind = 'buy' GROUP BY 1;
-- A full join of two large tables
SELECT count(*), count(a.id), count(b.id), sum(a.score - b.score) FROM (SELECT id, score FROM events WHERE kind <> 'view') a
FULL JOIN (SELECT id + 1 AS id, score FROM events WHERE quantity > 1) b ON a.id = b.id;
-- A join of many to many
SELECT a.kind, b.kind, count(*) FROM events a JOIN events b ON a.session_id = b.session_id AND a.id < b.id
WHERE a.user_id > 2000 AND b.user_id > 2000 GROUP BY 1, 2;
-- NOT EXISTS
SELECT plan, count(*) FROM users u WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.id AND e.kind = 'cart') GROUP BY plan;
-- NOT IN
SELECT count(*) FROM events WHERE user_id NOT IN (SELECT invited_by FROM users WHERE invited_by IS NOT NULL);
-- A correlated subquery
SELECT count(*) FROM events e WHERE score > (SELECT 1.5 * avg(score) FROM events o WHERE o.product_id = e.product_id);
-- A join on a range
SELECT n.provider, count(*) FROM events e JOIN networks n ON e.address BETWEEN n.low AND n.high WHERE e.id < 500000 GROUP BY 1;
-- A left join on a range
SELECT c.channel, count(*) FROM (SELECT seen FROM events WHERE id % 100 = 0) e LEFT JOIN campaigns c ON e.seen >= c.starts AND e.seen < c.ends GROUP BY 1;
-- Overlapping intervals
SELECT a.channel, count(*) FROM campaigns a JOIN campaigns b ON a.starts < b.ends AND b.starts < a.ends AND a.id <> b.id GROUP BY 1;
-- A key and a range
SELECT e.country, sum(e.amount * r.rate) FROM events e JOIN rates r ON e.country = r.country AND e.seen >= r.since AND e.seen < r.expires GROUP BY 1;
-- An inequality
SELECT count(*), sum(b.cost) FROM products a JOIN products b ON a.cost > b.cost + 480;
-- Either of two keys
SELECT count(*) FROM (SELECT * FROM users WHERE id < 10000) a JOIN (SELECT * FROM users WHERE id % 50 = 0) b ON a.name = b.name OR a.phone = b.phone;
-- Set operations
SELECT count(*) FROM (SELECT user_id, product_id FROM events WHERE kind = 'view' INTERSECT SELECT user_id, product_id FROM events WHERE kind = 'click'
  EXCEPT SELECT user_id, product_id FROM events WHERE kind = 'buy');
-- Recursion
WITH RECURSIVE invited(id, depth) AS (SELECT id, 0 FROM users WHERE id = 0 UNION ALL SELECT u.id, depth + 1 FROM users u JOIN invited i ON u.invited_by = i.id)
SELECT depth, count(*) FROM invited GROUP BY depth;

-- A running sum of everything
SELECT max(total), min(total) FROM (SELECT sum(amount) OVER (ORDER BY id) AS total FROM events);
-- A running sum by key
SELECT sum(total) FROM (SELECT sum(quantity) OVER (PARTITION BY user_id ORDER BY id) AS total FROM events);
-- The latest row of each key
SELECT kind, count(*), max(url) FROM (SELECT kind, url, row_number() OVER (PARTITION BY user_id ORDER BY id DESC) AS place FROM events) WHERE place = 1 GROUP BY kind;
-- Sessions
SELECT sum(visit) FROM (SELECT sum(CASE WHEN seen > previous + INTERVAL 30 MINUTE THEN 1 ELSE 0 END) OVER (PARTITION BY user_id ORDER BY seen) AS visit
  FROM (SELECT user_id, seen, lag(seen) OVER (PARTITION BY user_id ORDER BY seen) AS previous FROM events));
-- A moving average
SELECT sum(mean), sum(peak) FROM (SELECT avg(score) OVER w AS mean, max(latency) OVER w AS peak FROM events
  WINDOW w AS (PARTITION BY country ORDER BY id ROWS BETWEEN 99 PRECEDING AND CURRENT ROW));
-- A frame of time
SELECT max(n), sum(n) FROM (SELECT count(*) OVER (PARTITION BY product_id ORDER BY seen RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND CURRENT ROW) AS n FROM events);
-- A share of the group
SELECT max(share) FROM (SELECT score / sum(score) OVER (PARTITION BY kind, country) AS share FROM events);
-- Deciles
SELECT decile, min(score), max(score) FROM (SELECT score, ntile(10) OVER (ORDER BY score) AS decile FROM events) GROUP BY decile;
-- Ranks of strings
SELECT max(place), sum(place) FROM (SELECT dense_rank() OVER (ORDER BY url) AS place FROM events WHERE id < 2000000);
-- Gaps filled
SELECT sum(filled) FROM (SELECT last_value(latency) IGNORE NULLS OVER (PARTITION BY country ORDER BY id) AS filled FROM events);
-- duckdb
SELECT sum(filled) FROM (SELECT last_value(latency IGNORE NULLS) OVER (PARTITION BY country ORDER BY id) AS filled FROM events);

-- The first rows of a CSV file
SELECT id, kind, url, quantity FROM '{folder}/files/orders.csv' LIMIT 5;
-- A CSV file
SELECT country, count(*), sum(quantity), CAST(avg(amount) AS DOUBLE) FROM '{folder}/files/orders.csv' GROUP BY country;
-- The strings of a CSV file
SELECT count(DISTINCT url), max(note), max(seen) FROM '{folder}/files/orders.csv' WHERE kind <> 'view';
-- A compressed CSV file
SELECT kind, count(*), avg(latency) FROM '{folder}/files/orders.csv.gz' GROUP BY kind;
-- A JSON file
SELECT country, count(*), avg(score) FROM '{folder}/files/events.json' GROUP BY country;
-- Nested values of a JSON file
SELECT device.os, max(device.screen.width), sum(size(tags)) FROM '{folder}/files/events.json' GROUP BY 1;
-- duckdb
SELECT device.os, max(device.screen.width), sum(len(tags)) FROM '{folder}/files/events.json' GROUP BY 1;

-- Writing Parquet
INSERT OVERWRITE DIRECTORY '{out}' USING parquet SELECT id, seen, user_id, kind, url, note, amount, score FROM events WHERE id < 2000000;
-- duckdb
COPY (SELECT id, seen, user_id, kind, url, note, amount, score FROM events WHERE id < 2000000) TO '{out}' (FORMAT parquet, PER_THREAD_OUTPUT);
-- check
SELECT count(*), bit_xor(hash(t)) FROM '{out}/*.parquet' t;
-- Writing nested Parquet with Zstandard
INSERT OVERWRITE DIRECTORY '{out}' USING parquet OPTIONS (compression 'zstd') SELECT id, device, tags, items, labels FROM events WHERE id < 1000000;
-- duckdb
COPY (SELECT id, device, tags, items, labels FROM events WHERE id < 1000000) TO '{out}' (FORMAT parquet, COMPRESSION zstd, PER_THREAD_OUTPUT);
-- check
SELECT count(*), bit_xor(hash(t)) FROM '{out}/*.parquet' t;
-- Writing sorted Parquet
INSERT OVERWRITE DIRECTORY '{out}' USING parquet SELECT user_id, id, url, amount FROM events WHERE id < 2000000 ORDER BY user_id, id;
-- duckdb
COPY (SELECT user_id, id, url, amount FROM events WHERE id < 2000000 ORDER BY user_id, id) TO '{out}' (FORMAT parquet, FILE_SIZE_BYTES '1GB');
-- check
SELECT count(*), bit_xor(hash(t)) FROM '{out}/*.parquet' t;
-- Writing a wide table
INSERT OVERWRITE DIRECTORY '{out}' USING parquet SELECT * FROM wide;
-- duckdb
COPY wide TO '{out}' (FORMAT parquet, PER_THREAD_OUTPUT);
-- check
SELECT count(*), bit_xor(hash(t)) FROM '{out}/*.parquet' t;
-- Writing CSV
INSERT OVERWRITE DIRECTORY '{out}' USING csv OPTIONS (header true) SELECT id, seen, kind, url, note, amount, score FROM events WHERE id < 2000000;
-- duckdb
COPY (SELECT id, seen, kind, url, note, amount, score FROM events WHERE id < 2000000) TO '{out}' (FORMAT csv, PER_THREAD_OUTPUT);
-- check
SELECT count(*), bit_xor(hash(id, date_trunc('second', seen), kind, url, note, amount, score)) FROM '{out}/*.csv';
-- Writing JSON
INSERT OVERWRITE DIRECTORY '{out}' USING json SELECT id, kind, url, score, device, tags FROM events WHERE id < 1000000;
-- duckdb
COPY (SELECT id, kind, url, score, device, tags FROM events WHERE id < 1000000) TO '{out}' (FORMAT json, PER_THREAD_OUTPUT);
-- check
SELECT count(*), bit_xor(hash(t)) FROM '{out}/*.json' t;
-- CSV to Parquet
INSERT OVERWRITE DIRECTORY '{out}' USING parquet SELECT * FROM '{folder}/files/orders.csv';
-- duckdb
COPY (FROM '{folder}/files/orders.csv') TO '{out}' (FORMAT parquet, PER_THREAD_OUTPUT);
-- check
SELECT count(*), sum(user_id), bit_xor(hash(url, note)), CAST(sum(amount) AS DOUBLE) FROM '{out}/*.parquet';
