CREATE TEMPORARY VIEW n AS SELECT * FROM VALUES
  (1, array(1, 2, 3), map('a', 1, 'b', 2), named_struct('p', 1, 'q', named_struct('u', 'x', 'v', 2)), array(named_struct('f', 1, 'g', 'one'))),
  (2, array(), map(), named_struct('p', 2, 'q', NULL), array()),
  (3, NULL, NULL, NULL, NULL),
  (4, array(4, NULL), map('c', NULL), named_struct('p', NULL, 'q', named_struct('u', 'y', 'v', 5)), array(named_struct('f', 2, 'g', 'two'), NULL))
  AS t(id, arr, m, s, recs);
SELECT ID, n.Id, s.P, n.s.q.u, m.a, m['b'], recs.f, s['p'] FROM n;
SELECT arr[0], recs[0].g, s.q.v + 1 FROM n WHERE id = 1;
SELECT CAST(id AS STRING), CAST(id + 1 AS STRING), id::BIGINT, TRY_CAST(s.p AS DOUBLE), CAST(id AS CHAR(3)) FROM n;
SELECT 1, -1L, 1.50, 1e3, 2F, 0.00000001, 'a', X'0A', NULL, true, DATE '2020-01-02', INTERVAL 1 DAY;
SELECT -id, +id, ~id, NOT id > 1, id <> 1, id IS DISTINCT FROM 1, (id > 1) IS NOT TRUE, id IS NOT NULL FROM n;
SELECT id = 1 OR id = 2 OR id = 3 OR id = 5 OR id = 6, id IN (1, 2), id NOT BETWEEN 1 AND 2 FROM n;
SELECT CASE id WHEN 1 THEN 'a' ELSE 'b' END, 'a' || 'b' || 'c' FROM n;
SELECT 'a' LIKE 'a', 'a' LIKE 'b' ESCAPE '#', 'a' ILIKE 'A', 'a' RLIKE 'a', 'a' LIKE ANY ('a', 'b'), 'a' NOT ILIKE ALL ('A');
SELECT (id, 1), struct(id, s.p, 1, 2 AS two) FROM n;
SELECT (SELECT 1), (SELECT id), EXISTS (SELECT 1), id IN (SELECT 1), (id, 1) IN (SELECT 1, 1) FROM n;
SELECT a FROM (SELECT id AS a FROM n) AS t(a);
SELECT id FROM (SELECT id, id FROM n);
SELECT t.t.t FROM (SELECT named_struct('t', 1) AS t) AS t;
SELECT user FROM VALUES ('column') AS t(user);
SELECT id FROM n a, n b;
SELECT n.id FROM n AS other;
SELECT idd FROM n;
SELECT s.nope FROM n;
SELECT id.f FROM n;
SELECT s[id] FROM n;
SELECT uper('a');
SELECT * FROM nn;
SELECT * FROM n AS t(a);
SELECT id FROM n WHERE id;
SELECT 1 FROM n a JOIN n b ON a.id;
