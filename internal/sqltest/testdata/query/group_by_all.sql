CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT region, sum(qty) FROM sales GROUP BY ALL;
SELECT sum(qty), region, item FROM sales GROUP BY ALL;
SELECT count(*) FROM sales GROUP BY ALL;
SELECT item FROM sales GROUP BY ALL;
SELECT * FROM sales GROUP BY ALL;
SELECT yr % 2 AS odd, upper(item), max(price) FROM sales GROUP BY ALL;
SELECT 1, count(*) FROM sales GROUP BY ALL;
SELECT 5, count(*) FROM sales WHERE id < 0 GROUP BY ALL;
SELECT yr, yr + sum(qty) FROM sales GROUP BY ALL;
SELECT item, item, count(*) FROM sales GROUP BY ALL;
SELECT item, sum(qty) AS total FROM sales GROUP BY ALL HAVING total > 10;
SELECT item FROM sales GROUP BY ALL HAVING count(*) > 1;
SELECT item, count(*) FROM sales GROUP BY ALL ORDER BY ALL;
SELECT item, count(*) FROM sales GROUP BY all ORDER BY ALL DESC;
SELECT item, sum(qty) AS total, total * 2 FROM sales GROUP BY ALL;
SELECT (SELECT max(id) FROM sales) AS top, count(*) FROM sales GROUP BY ALL;
SELECT count(*) FROM (SELECT yr AS `all` FROM sales) GROUP BY ALL;
SELECT DISTINCT count(*), yr > 0 FROM sales GROUP BY ALL;
SELECT yr + sum(qty) FROM sales GROUP BY ALL;
SELECT item, yr + sum(qty) FROM sales GROUP BY ALL;
SELECT item, rank() OVER (ORDER BY item) FROM sales GROUP BY ALL;
SELECT nope FROM sales GROUP BY ALL;
