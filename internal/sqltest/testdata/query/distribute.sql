CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT id FROM sales SORT BY id DESC;
SELECT item, qty FROM sales SORT BY item, qty DESC NULLS FIRST;
SELECT item FROM sales SORT BY qty;
SELECT item, id FROM sales SORT BY 2;
SELECT id FROM sales DISTRIBUTE BY item;
SELECT id, item FROM sales DISTRIBUTE BY id % 2, item;
SELECT id AS n FROM sales DISTRIBUTE BY n;
SELECT id, item FROM sales DISTRIBUTE BY item SORT BY id;
SELECT id FROM sales DISTRIBUTE BY item SORT BY qty;
SELECT id, item FROM sales CLUSTER BY item;
SELECT id FROM sales CLUSTER BY region, yr;
SELECT item, sum(qty) AS total FROM sales GROUP BY item CLUSTER BY total;
SELECT sum(qty) FROM sales GROUP BY item DISTRIBUTE BY item;
SELECT id FROM (SELECT * FROM sales DISTRIBUTE BY 'one' SORT BY id DESC) LIMIT 2;
SELECT count(*) FROM (SELECT * FROM sales CLUSTER BY id LIMIT 3);
SELECT item, count(*) FROM (SELECT * FROM sales DISTRIBUTE BY yr) GROUP BY item;
SELECT id FROM sales UNION ALL SELECT yr FROM sales CLUSTER BY id;
SELECT id FROM sales DISTRIBUTE BY nope;
SELECT id FROM sales SORT BY 2;
SELECT id FROM sales SORT BY map(1, 2);
SELECT DISTINCT item FROM sales CLUSTER BY id;
