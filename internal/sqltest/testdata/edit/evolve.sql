CREATE TABLE t (k INT, v TINYINT, s STRUCT<a: INT, b: STRING>, r ARRAY<STRUCT<x: INT, y: INT>>) USING delta;
INSERT INTO t VALUES (1, 10, struct(1, 'a'), array(struct(1, 2))), (2, 20, struct(2, 'b'), NULL), (3, 30, struct(3, 'c'), array(struct(3, 4), NULL)), (4, 40, NULL, NULL);
CREATE TEMP VIEW d AS SELECT * FROM VALUES
  (1L, named_struct('c', 5, 'A', 7, 'e', 1), array(named_struct('z', 1, 'x', 9)), 'n', 1.5), (2L, NULL, NULL, 'm', NULL), (4L, NULL, NULL, 'm', NULL),
  (8L, NULL, NULL, 'o', NULL), (9L, named_struct('c', 6, 'A', 8, 'e', 2), NULL, NULL, 2.5) AS d(K, s, r, n, f);
MERGE INTO t USING d ON t.k = d.k WHEN MATCHED THEN UPDATE SET s = d.s;
MERGE INTO t USING d ON t.k = d.k WHEN NOT MATCHED THEN INSERT (k, s.a) VALUES (1, 2);

-- Only what a clause assigns is added, even if no row takes the clause.
MERGE WITH SCHEMA EVOLUTION INTO t USING d ON t.k = d.k WHEN MATCHED AND t.k = 1 THEN UPDATE SET s.c = d.s.c;
MERGE WITH SCHEMA EVOLUTION INTO t USING d ON t.k = d.k + 100 WHEN MATCHED THEN UPDATE SET f = d.f;
MERGE WITH SCHEMA EVOLUTION INTO t USING d ON t.k = d.k + 100 WHEN MATCHED THEN DELETE;
SELECT * FROM t;

-- A star keeps the columns and fields that the source lacks.
MERGE WITH SCHEMA EVOLUTION INTO t USING d ON t.k = d.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT * FROM t;
MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT *, map('a', 1) AS m FROM d WHERE k < 3) d ON t.k = d.k
WHEN MATCHED THEN UPDATE SET s = d.s
WHEN NOT MATCHED THEN INSERT (k, m) VALUES (k, m)
WHEN NOT MATCHED BY SOURCE AND k = 3 THEN UPDATE SET n = 'left';
SELECT * FROM t;
