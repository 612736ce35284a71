-- Every reading of the clock in a statement gives the same time.
SELECT count(DISTINCT a) FROM (SELECT now() a FROM range(50) UNION ALL SELECT (SELECT now()) UNION ALL VALUES (now()));
SELECT unix_timestamp() = unix_seconds(now()), current_date() IN ('2000-01-01', date(now()));
SELECT size(sequence(current_date() - 3, current_date()));
SELECT grouping(now()), count(*) FROM range(3) GROUP BY ROLLUP(now()) ORDER BY 1;
SELECT count(*) FROM range(3) GROUP BY now() ORDER BY now();
SELECT count(*) OVER (PARTITION BY now() ORDER BY current_date()) AS n FROM range(2);

-- An inline table that reads the clock goes wherever another does.
SELECT count(*) FROM (VALUES (now(), 1), (now(), 2)) a(t, i) JOIN (VALUES (now())) b(t) USING (t);
SELECT id, (SELECT year(x) > 2000 FROM VALUES (now()) v(x) WHERE id = 1) FROM range(2);
SELECT id, y FROM range(2), LATERAL (SELECT year(x) > 2000 y FROM VALUES (now()), (now()) v(x) WHERE id = 1);
SELECT * FROM (VALUES (year(now()) > 0, 1), (false, 2), (true, 3)) a(t, i) LIMIT 2;

-- A call without parentheses has a name.
SELECT typeof(struct(current_date)), typeof(struct(1, CURRENT_TIMESTAMP)), typeof(struct(current_date()));
CREATE VIEW clock_bare AS SELECT current_date, current_timestamp, current_user;
DROP VIEW clock_bare;
CREATE VIEW clock_call AS SELECT current_date();
CREATE VIEW clock_cast AS SELECT cast('today' AS DATE);
