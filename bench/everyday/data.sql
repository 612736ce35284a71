-- DuckDB runs this to make the suite's files. {rows} is the number of events, and the other tables follow from it.

CREATE TABLE events AS SELECT i AS id,
  TIMESTAMP '2024-01-01' + to_microseconds(i * (15552000000000 // {rows}) + evenly(i, 1, 1000000)) AS seen,
  user_id,
  (hash(user_id * 1000 + i * 180 // {rows}) >> 2)::BIGINT AS session_id,
  ['view', 'click', 'scroll', 'search', 'cart', 'buy', 'share', 'refund'][1 + skewed(i, 2, 8)] AS kind,
  upper(syllable(skewed(user_id, 3, 60))) AS country,
  skewed(i, 4, {rows} // 100)::INT AS product_id,
  'https://' || word(100 + page % 211) || '.example/' || word(page % 97) || '/' || word(page)
    || CASE WHEN page % 3 = 0 THEN '?ref=' || word(page % 11) || '&item=' || evenly(i, 5, 100000) ELSE '' END AS url,
  CASE WHEN evenly(i, 6, 3) > 0 THEN word(skewed(i, 7, 90000)) || ' ' || word(skewed(i, 8, 5000)) || ' ' || word(i % 991) END AS note,
  (evenly(i, 9, 2000000) / 100)::DECIMAL(12, 2) AS amount,
  (1 + skewed(i, 10, 40))::INT AS quantity,
  (1 + evenly(i, 11, 1000000007)) / 1000003 AS score,
  CASE WHEN evenly(i, 12, 20) > 0 THEN (5 + skewed(i, 13, 30000))::INT END AS latency,
  evenly(i, 14, 4000000000) AS address,
  {'os': ['Android', 'iOS', 'Windows', 'macOS', 'Linux'][1 + skewed(user_id, 15, 5)], 'version': evenly(user_id, 16, 20)::INT,
   'model': word(skewed(user_id, 17, 3000)), 'serial': md5(user_id::VARCHAR),
   'screen': {'width': (320 + 16 * evenly(user_id, 18, 100))::INT, 'height': (480 + 16 * evenly(user_id, 19, 80))::INT}} AS device,
  [word(skewed(i, 20 + k, 2000)) FOR k IN range(evenly(i, 25, 5))] AS tags,
  [{'sku': 'sku-' || skewed(i, 26 + k, 20000), 'units': (1 + evenly(i, 29 + k, 5))::INT, 'price': evenly(i, 32 + k, 20000) / 100}
    FOR k IN range(evenly(i, 35, 4))] AS items,
  MAP {'source': word(skewed(i, 36, 12)), 'variant': syllable(evenly(i, 37, 4))} AS labels,
  '{"page":{"depth":' || evenly(i, 38, 9) || ',"section":"' || word(page % 97) || '"},"retries":' || skewed(i, 39, 6)
    || ',"trace":"' || hex(evenly(i, 40, 1000000000000)) || '"}' AS payload
FROM (SELECT i, skewed(i, 41, 400000) AS page,
    CASE WHEN i % 2 = 0 THEN skewed(i, 42, {rows} // 10) ELSE evenly(i, 42, {rows} // 10) END AS user_id
  FROM range({rows}) t(i));
COPY events TO '{folder}/events.parquet';

COPY (SELECT i AS id, word(10000 + evenly(i, 1, 40000)) || ' ' || word(10000 + skewed(i, 2, 200000)) AS name,
    word(100 + i % 9000) || '.' || i || '@' || word(100 + skewed(i, 3, 500)) || '.example' AS email,
    '+' || (10000000000 + evenly(i, 4, {rows} // 5)) AS phone,
    DATE '2018-01-01' + evenly(i, 5, 2300)::INT AS joined, ['free', 'plus', 'team', 'enterprise'][1 + skewed(i, 6, 4)] AS plan,
    CASE WHEN i > 0 AND evenly(i, 7, 4) > 0 THEN evenly(i, 8, greatest(i, 1)) END AS invited_by, (18 + evenly(i, 9, 60))::INT AS age
  FROM range({rows} // 10) t(i)) TO '{folder}/users.parquet';

COPY (SELECT i::INT AS id, 'sku-' || i AS sku, word(100 + i) || ' ' || word(evenly(i, 1, 3000)) AS title,
    word(100 + skewed(i, 2, 40)) AS category, (1 + evenly(i, 3, 50000) / 100)::DECIMAL(10, 2) AS cost
  FROM range({rows} // 100) t(i)) TO '{folder}/products.parquet';

-- Blocks of addresses that do not overlap, campaigns that do, and each country's rate of exchange for each week.
COPY (SELECT i * 1000000 AS low, i * 1000000 + 100000 + evenly(i, 1, 899999) AS high, word(100 + evenly(i, 2, 300)) AS provider
  FROM range(4000) t(i) ORDER BY hash(i)) TO '{folder}/networks.parquet';
COPY (SELECT i AS id, TIMESTAMP '2024-01-01' + to_seconds(evenly(i, 1, 15552000)) AS starts,
    starts + to_seconds(60 + skewed(i, 2, 20000)) AS ends, word(100 + evenly(i, 3, 12)) AS channel
  FROM range(5000) t(i)) TO '{folder}/campaigns.parquet';
COPY (SELECT upper(syllable(i % 60)) AS country, TIMESTAMP '2024-01-01' + to_days((i // 60 * 7)::INT) AS since,
    since + INTERVAL 7 DAY AS expires, (0.5 + evenly(i, 1, 20000) / 10000)::DECIMAL(8, 4) AS rate
  FROM range(1560) t(i)) TO '{folder}/rates.parquet';

COPY (SELECT i AS id, {wide columns} FROM range({rows} // 25) t(i)) TO '{folder}/wide.parquet';

-- The files that queries name by their path.
CREATE TABLE orders AS SELECT id, date_trunc('second', seen) AS seen, user_id, kind, country, url, note, amount, quantity, latency
  FROM events WHERE id < {rows} * 2 // 5;
COPY orders TO '{folder}/files/orders.csv';
COPY (FROM orders WHERE id < {rows} // 5) TO '{folder}/files/orders.csv.gz';
COPY (SELECT id, user_id, kind, country, score, latency, device, tags FROM events WHERE id < {rows} // 5) TO '{folder}/files/events.json';
COPY orders TO '{folder}/files/zstd.parquet' (COMPRESSION zstd);
COPY orders TO '{folder}/files/one_group.parquet' (ROW_GROUP_SIZE 100000000);
COPY (SELECT *, seen::DATE AS day FROM orders WHERE country < 'K') TO '{folder}/files/daily' (FORMAT parquet, PARTITION_BY (day, kind));
