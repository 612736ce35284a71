-- A filter that negates the named result of an IN drops the rows whose outcome is unknown.
CREATE TEMPORARY VIEW outer_rows AS SELECT * FROM VALUES (1), (2), (NULL) t(a);
CREATE TEMPORARY VIEW members AS SELECT * FROM VALUES (1), (NULL) t(b);
CREATE TEMPORARY VIEW tested AS SELECT a, a IN (SELECT b FROM members) AS x FROM outer_rows;
SELECT * FROM tested;
SELECT a FROM tested WHERE NOT x;
SELECT a FROM tested WHERE x = false;
SELECT a FROM (SELECT a, x AS y FROM tested) WHERE NOT y;
SELECT a FROM (SELECT a, x AND a > 0 AS y FROM tested) WHERE NOT y;
SELECT a FROM (SELECT a, x FROM tested UNION ALL SELECT 5, false) WHERE NOT x;
SELECT a FROM (SELECT a, a IN (SELECT b FROM members) AND a > 0 AS y FROM outer_rows) WHERE NOT y;
SELECT a FROM (SELECT a, a IN (SELECT b FROM members) OR a > 5 AS y FROM outer_rows) WHERE NOT y;
SELECT a FROM (SELECT a, x FROM tested GROUP BY a, x) WHERE NOT x;
SELECT a FROM (SELECT DISTINCT a, x FROM tested) WHERE NOT x;
WITH c AS (SELECT a, x FROM tested) SELECT a FROM c WHERE NOT x;
SELECT a FROM (SELECT a, a IN (SELECT b FROM members WHERE b > 0) AS x FROM outer_rows) WHERE NOT x;
SELECT a FROM (SELECT a, a NOT IN (SELECT b FROM members) AS x FROM outer_rows) WHERE NOT x;

-- A NOT that does not reach the IN leaves it false.
SELECT a FROM (SELECT a, coalesce(x, true) AS y FROM tested) WHERE NOT y;
SELECT a FROM tested WHERE NOT coalesce(x, true);
SELECT a FROM tested WHERE x IS NOT NULL;
