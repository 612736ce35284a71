CREATE TEMPORARY VIEW n AS SELECT * FROM VALUES
  (1, array(1, 2, 3), map('a', 1, 'b', 2), named_struct('p', 1, 'q', named_struct('u', 'x', 'v', 2)), array(named_struct('f', 1, 'g', 'one'))),
  (2, array(), map(), named_struct('p', 2, 'q', NULL), array()),
  (3, NULL, NULL, NULL, NULL),
  (4, array(4, NULL), map('c', NULL), named_struct('p', NULL, 'q', named_struct('u', 'y', 'v', 5)), array(named_struct('f', 2, 'g', 'two'), NULL))
  AS t(id, arr, m, s, recs);
SELECT transform(arr, x -> x + 1) FROM n;
SELECT transform(arr, (x, i) -> x * i + id) FROM n;
SELECT transform(arr, id -> id * 2) AS doubled FROM n;
SELECT transform(arr, X -> x + n.id) AS moved FROM n;
SELECT transform(arr, x -> transform(arr, y -> x * y)) AS products FROM n;
SELECT transform(arr, x -> transform(array(10), x -> x + 1)) AS shadowed FROM n;
SELECT transform(recs, r -> r.g) AS names FROM n;
SELECT transform(arr, x -> struct(x, id)) AS pairs FROM n;
SELECT transform(arr, 0) AS zeros FROM n;
SELECT filter(arr, x -> x > s.p) AS larger FROM n;
SELECT id FROM n WHERE exists(arr, x -> x IS NULL);
SELECT forall(arr, x -> x < 4) AS small FROM n;
SELECT aggregate(arr, 0, (sum, x) -> sum + x, sum -> sum * 2) AS total FROM n;
SELECT zip_with(arr, array(1), (a, b) -> coalesce(b, a)) AS zipped FROM n;
SELECT map_filter(m, (k, v) -> k <> 'a') AS rest FROM n;
SELECT transform(arr, x -> x + 1) AS next, count(*) FROM n GROUP BY transform(arr, y -> y + 1);
SELECT transform(array(1, 2), x -> x + max(id)) AS above FROM n;
SELECT id FROM n ORDER BY aggregate(arr, 0, (a, x) -> a - x), id;
SELECT transform(arr, (x, x) -> x) FROM n;
SELECT transform(arr, (x, i, j) -> x) FROM n;
SELECT transform(arr, x -> y) FROM n;
SELECT abs(x -> x);
SELECT transform(arr, x -> (SELECT 1)) FROM n;
