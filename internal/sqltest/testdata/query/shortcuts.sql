-- Values on both sides of the limits within which functions take a faster way.
SELECT x, exp(x), ln(x), log10(x), log2(x), log(3, x), pow(x, 0.3D), pow(-x, 3), pow(1.05D, x), x % 0.1D
FROM VALUES (1D), (0.1D), (1000D), (1.0000001D), (709.5D), (-744D), (1e-310D), (0D), (0.34657359D), (12345.678D), (NULL) t(x) ORDER BY x;
SELECT x, round(x), bround(x), round(x, 2), bround(x, 2), round(x, -1), bround(x, -1), CAST(x AS DECIMAL(20, 2)), CAST(x AS STRING), format_string('%.2f', x), format_number(x, 2)
FROM VALUES (1.005D), (-2.675D), (0.125D), (2.5D), (-0.001D), (25D), (0.49999999999999994D), (999999999999.995D), (1234567.1D), (1e15D) t(x) ORDER BY x;
SELECT a / b, a % b, floor(a), ceil(a), bround(a, 1), CAST(a AS DECIMAL(17, 1)), CAST(a AS BIGINT)
FROM VALUES (1.25, 3.0), (-1.25, 0.7), (9999999999999999.94, 0.1), (-0.05, -8.0), (0.00, 1.0) t(a, b) ORDER BY a;
SELECT a + b, a - b, a * b, a / b FROM (SELECT CAST(a AS DECIMAL(38, 18)) a, CAST(b AS DECIMAL(38, 18)) b
FROM VALUES ('0.000000000000000005', '1'), ('-0.000000000000000015', '0.5'), ('12345678.9000005', '-1000'), ('99999999999.5', '99999999999.000001') t(a, b)) ORDER BY a;
SELECT CASE WHEN n < 2 THEN 'low' WHEN n = 2 THEN NULL WHEN n < 5 THEN 'middle' WHEN n = 5 THEN 'low' END AS label, count(*)
FROM range(8) t(n) GROUP BY 1 ORDER BY 1;
SELECT id, greatest(a, b), least(a, b) FROM VALUES (1, 1D, NULL), (2, NULL, NULL), (3, double('nan'), 2D), (4, NULL, -1D), (5, 3D, double('nan')) t(id, a, b) ORDER BY id;
SELECT id, array_sort(a, (x, y) -> y % 10 - x % 10), filter(a, x -> x % 2 = id % 2), array_max(a), array_min(a), array_distinct(a), arrays_overlap(a, array(3, 40)), flatten(array(a, array(id)))
FROM VALUES (1, array(11, 3, 21, 13, 3)), (2, array()), (3, sequence(1, 25)), (4, NULL), (5, array(-7)), (6, sequence(30, 11)) t(id, a) ORDER BY id;
SELECT s, regexp_replace(s, '\\s*', '-'), regexp_extract(s, '^((\\d+)\\.){2}(\\d+)', 2), s RLIKE '(?i)\\bB C', split(s, 'b*'), initcap(s), upper(s), lower(s)
FROM VALUES ('a  b c'), ('10.20.30.40'), (''), ('é bΣ ß') t(s) ORDER BY s;
SELECT j, get_json_object(j, '$.a'), get_json_object(j, '$.b.c')
FROM VALUES ('{"a":[1,-2,{"x":"y z"}],"b":{"c":true}}'), ('{"a":[1.50, -0],"b":{"c":"\\u0041"}}'), ('{"a":null,"a":[],"z":1}'), ('{"a":1,"z":[1,}') t(j) ORDER BY j;
SET TIME ZONE '+05:45';
SELECT CAST(t AS STRING), hour(t), minute(t), date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS'), CAST(date_trunc('week', t) AS STRING), CAST(date_trunc('hour', t) AS STRING),
  CAST(date_trunc('quarter', t) AS STRING), timestampdiff(DAY, t, TIMESTAMP '2000-01-01 12:00:00'), CAST(CAST(t AS TIMESTAMP_NTZ) AS STRING)
FROM (SELECT CAST(s AS TIMESTAMP) t FROM VALUES ('1969-12-31 23:59:59.999999'), ('2024-02-29T18:15:00Z'), ('+10000-01-01 00:00:00'), ('0001-01-01 00:00:01') v(s)) ORDER BY t;
