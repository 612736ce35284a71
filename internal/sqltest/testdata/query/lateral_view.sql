CREATE TEMPORARY VIEW n AS SELECT * FROM VALUES
  (1, array(1, 2, 3), map('a', 1, 'b', 2), named_struct('p', 1, 'q', named_struct('u', 'x', 'v', 2)), array(named_struct('f', 1, 'g', 'one'))),
  (2, array(), map(), named_struct('p', 2, 'q', NULL), array()),
  (3, NULL, NULL, NULL, NULL),
  (4, array(4, NULL), map('c', NULL), named_struct('p', NULL, 'q', named_struct('u', 'y', 'v', 5)), array(named_struct('f', 2, 'g', 'two'), NULL))
  AS t(id, arr, m, s, recs);
SELECT id, v FROM n LATERAL VIEW explode(arr) t AS v;
SELECT id, t.col FROM n LATERAL VIEW explode(arr) t;
SELECT id, v FROM n LATERAL VIEW OUTER explode(arr) t AS v;
SELECT id, v FROM n LATERAL VIEW explode_outer(arr) t v;
SELECT id, t.* FROM n LATERAL VIEW explode(m) t;
SELECT id, k, v FROM n LATERAL VIEW OUTER explode(m) t AS k, v;
SELECT id, t.* FROM n LATERAL VIEW posexplode(arr) t;
SELECT id, t.* FROM n LATERAL VIEW OUTER posexplode(arr) t;
SELECT id, t.* FROM n LATERAL VIEW inline(recs) t;
SELECT id, a, b FROM n LATERAL VIEW stack(2, id, 'x', -id, 'y') t AS a, b;
SELECT id, a, b FROM n LATERAL VIEW explode(arr) t AS a LATERAL VIEW explode(sequence(1, a)) u AS b;
SELECT id, sum(v) FROM n LATERAL VIEW explode(arr) t AS v WHERE v > 1 GROUP BY id;
SELECT v FROM n LATERAL VIEW explode(array(s.p, s.q.v)) t AS v ORDER BY id, v;
SELECT * FROM (SELECT 1 AS one) LATERAL VIEW explode(split('a b', ' ')) t AS word;
SELECT t.id, n.id FROM n LATERAL VIEW explode(arr) t AS id;
SELECT id FROM n LATERAL VIEW explode(arr) t AS id;
SELECT * FROM n LATERAL VIEW explode(id) t;
SELECT * FROM n LATERAL VIEW upper('a') t;
SELECT * FROM n LATERAL VIEW explode(arr) t AS a, b;
SELECT * FROM n LATERAL VIEW nope(arr) t;
SELECT id, explode(arr) FROM n;
SELECT posexplode_outer(m) AS (p, k, v), id FROM n;
SELECT explode(arr) AS a, explode(m) FROM n;
SELECT explode(array(min(id), max(id))) AS ends FROM n;
SELECT explode(arr) AS v, count(*) OVER () AS total FROM n ORDER BY id, v;
SELECT explode(arr) + 1 FROM n;
SELECT id FROM n WHERE explode(arr) > 1;
