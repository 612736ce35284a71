CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT count(*) FILTER (WHERE qty > 10) FROM sales;
SELECT sum(qty) FILTER (WHERE item = 'tea'), sum(qty) FROM sales;
SELECT region, avg(price) FILTER (WHERE yr = 2024) FROM sales GROUP BY region;
SELECT count(*) FILTER (WHERE false), sum(qty) FILTER (WHERE false) FROM sales;
SELECT count(*) FILTER (WHERE CAST(NULL AS BOOLEAN)) FROM sales;
SELECT count(DISTINCT item) FILTER (WHERE yr = 2023) FROM sales;
SELECT count(DISTINCT item) FILTER (WHERE yr = 2023), count(DISTINCT item) FILTER (WHERE yr = 2024) FROM sales;
SELECT yr, sum(DISTINCT qty) FILTER (WHERE id > 1), max(id) FILTER (WHERE region IS NULL) FROM sales GROUP BY yr;
SELECT item, count(*) FILTER (WHERE item = 'jam') FROM sales GROUP BY item;
SELECT min(item) FILTER (WHERE qty BETWEEN 5 AND 10 AND region IS NOT NULL) FROM sales;
SELECT sum(100 DIV (id - 1)) FILTER (WHERE id <> 1) FROM sales;
SELECT item FROM sales GROUP BY item HAVING count(*) FILTER (WHERE yr = 2023) = 1;
SELECT item FROM sales GROUP BY item ORDER BY sum(qty) FILTER (WHERE yr = 2024), item;
SELECT count(*) FILTER (WHERE id IN (SELECT id FROM range(4))) FROM sales;
SELECT count(*) FILTER (WHERE qty > (SELECT avg(qty) FROM sales)) FROM sales;
SELECT sum(qty) FILTER (WHERE yr = 2024) / sum(qty) FILTER (WHERE yr = 2023) AS growth FROM sales;
SELECT sum(qty) FILTER (WHERE qty) FROM sales;
SELECT sum(qty) FILTER (WHERE max(id) > 1) FROM sales;
SELECT sum(qty) FILTER (WHERE rand() > 0.5) FROM sales;
SELECT abs(qty) FILTER (WHERE true) FROM sales;
SELECT sum(qty) FILTER (WHERE nope) FROM sales;
