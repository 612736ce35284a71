CREATE TEMPORARY VIEW n AS SELECT * FROM VALUES
  (1, array(1, 2, 3), map('a', 1, 'b', 2), named_struct('p', 1, 'q', named_struct('u', 'x', 'v', 2)), array(named_struct('f', 1, 'g', 'one'))),
  (2, array(), map(), named_struct('p', 2, 'q', NULL), array()),
  (3, NULL, NULL, NULL, NULL),
  (4, array(4, NULL), map('c', NULL), named_struct('p', NULL, 'q', named_struct('u', 'y', 'v', 5)), array(named_struct('f', 2, 'g', 'two'), NULL))
  AS t(id, arr, m, s, recs);
SELECT * EXCEPT (arr, m, s, recs) FROM n;
SELECT * EXCEPT (ID, M) FROM n;
SELECT n.* EXCEPT (recs, s) FROM n;
SELECT * EXCEPT (n.recs, n.s) FROM n;
SELECT * EXCEPT (arr, m, recs, s.p) FROM n WHERE id <> 3;
SELECT * EXCEPT (arr, m, recs, s.p) FROM n WHERE id = 3;
SELECT * EXCEPT (arr, m, recs, s.q.u) FROM n;
SELECT * EXCEPT (arr, m, recs, s.p, s.q) FROM n WHERE id = 1;
SELECT s.* FROM n;
SELECT n.s.q.* FROM n;
SELECT s.* EXCEPT (q) FROM n;
SELECT s.* EXCEPT (q.v) FROM n WHERE id = 1;
SELECT * EXCEPT (a) FROM (SELECT 1 AS a);
SELECT * EXCEPT (b.id) FROM range(2) a JOIN range(2) b ON a.id < b.id;
SELECT struct(* EXCEPT (arr, m, s, recs)) FROM n;
SELECT array(*), concat_ws('-', *), coalesce(* EXCEPT (a)) FROM VALUES (1, 2) AS t(a, b);
SELECT 2 IN (*) FROM VALUES (1, 2) AS t(a, b);
SELECT * EXCEPT (b), b * 2 AS b FROM VALUES (1, 2) AS t(a, b);
SELECT * EXCEPT (b) FROM VALUES (1, 2), (2, 1) AS t(a, b) ORDER BY b;
SELECT * EXCEPT (nope) FROM n;
SELECT * EXCEPT (id, id) FROM n;
SELECT * EXCEPT (s, s.p) FROM n;
SELECT * EXCEPT (s.nope) FROM n;
SELECT * EXCEPT (id) FROM range(1) a, range(1) b;
SELECT * EXCEPT (recs.f) FROM n;
SELECT other.* FROM n;
SELECT 1 + * FROM n;
