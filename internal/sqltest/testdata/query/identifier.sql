CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
DECLARE col = 'qty';
DECLARE rec = named_struct('name', 'sales', 'n', 2);
SELECT IDENTIFIER('id') FROM sales;
SELECT IDENTIFIER('sales' || '.id') FROM sales;
SELECT IDENTIFIER('`i' || 'd`') + 1 FROM sales;
SELECT IDENTIFIER(col) FROM sales;
SELECT sum(IDENTIFIER(session.col)) FROM sales GROUP BY IDENTIFIER(lower('ITEM'));
SELECT count(*) FROM IDENTIFIER(rec.name);
SELECT count(*) FROM IDENTIFIER('sal' || 'es') AS s WHERE s.id > 2;
SELECT IDENTIFIER('ma' || 'x')(id) FROM sales;
SELECT * FROM IDENTIFIER('ran' || 'ge')(2);
WITH c AS (SELECT 1 AS v) SELECT * FROM IDENTIFIER(lower('C'));
SELECT id FROM sales ORDER BY IDENTIFIER(col) DESC, id;
SELECT col, session.col, system.session.COL, rec.n;
SELECT upper(col), rec.n + 1;
SELECT col FROM VALUES ('column') AS t(col);
SELECT id FROM sales ORDER BY id LIMIT rec.n;
SELECT * FROM range(length(col));
SELECT * FROM VALUES (col);
SELECT IDENTIFIER(1);
SELECT IDENTIFIER(item) FROM sales;
SELECT IDENTIFIER(CAST(NULL AS STRING));
SELECT IDENTIFIER('no' || 'pe') FROM sales;
SELECT * FROM IDENTIFIER('no' || 'pe');
SELECT other.col;
