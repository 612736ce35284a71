CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) FROM sales;
SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY qty DESC) FROM sales;
SELECT percentile_disc(0.25) WITHIN GROUP (ORDER BY qty) FROM sales;
SELECT percentile_disc(0.25) WITHIN GROUP (ORDER BY qty DESC) FROM sales;
SELECT item, percentile_cont(0.5) WITHIN GROUP (ORDER BY qty + id) FROM sales GROUP BY item;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) FILTER (WHERE yr = 2024) FROM sales;
SELECT id, percentile_disc(0.5) WITHIN GROUP (ORDER BY qty) OVER (PARTITION BY item) FROM sales;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) FROM sales WHERE id < 0;
SELECT mode() WITHIN GROUP (ORDER BY item) AS m FROM sales;
SELECT mode() WITHIN GROUP (ORDER BY item DESC) AS m FROM sales;
SELECT listagg(item, ',') WITHIN GROUP (ORDER BY id DESC) FROM sales;
SELECT region, listagg(item) WITHIN GROUP (ORDER BY yr, item) FROM sales GROUP BY region;
SELECT listagg(DISTINCT item, '/') WITHIN GROUP (ORDER BY item) FROM sales;
SELECT yr, listagg(item, ' ') WITHIN GROUP (ORDER BY qty NULLS LAST, id) AS items FROM sales GROUP BY ROLLUP (yr);
SELECT item FROM sales GROUP BY item HAVING percentile_cont(1) WITHIN GROUP (ORDER BY qty) > 10;
SELECT percentile_cont(0.5) FROM sales;
SELECT sum(qty) WITHIN GROUP (ORDER BY id) FROM sales;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY qty, id) FROM sales;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) OVER (ORDER BY id) FROM sales;
SELECT listagg(DISTINCT item) WITHIN GROUP (ORDER BY id) FROM sales;
