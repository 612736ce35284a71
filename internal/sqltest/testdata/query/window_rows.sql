CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT id, sum(qty) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM sales;
SELECT id, sum(qty) OVER (PARTITION BY region ORDER BY id ROWS UNBOUNDED PRECEDING) FROM sales;
SELECT id, count(*) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM sales;
SELECT id, max(qty) OVER (ORDER BY id DESC ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING) FROM sales;
SELECT id, min(price) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 + 1 FOLLOWING) FROM sales;
SELECT id, avg(qty) OVER () FROM sales;
SELECT id, row_number() OVER w, rank() OVER w, dense_rank() OVER w FROM sales WINDOW w AS (PARTITION BY item ORDER BY id);
SELECT id, percent_rank() OVER (ORDER BY qty), cume_dist() OVER (ORDER BY qty), ntile(3) OVER (ORDER BY id) FROM sales;
SELECT id, lag(qty) OVER (ORDER BY id), lead(qty, 2, -1) OVER (ORDER BY id) FROM sales;
SELECT id, lag(qty) IGNORE NULLS OVER (ORDER BY id) AS before FROM sales;
SELECT id, nth_value(item, 2) OVER (PARTITION BY region ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM sales;
SELECT id, first_value(qty) OVER w AS f, last_value(qty, true) OVER w AS l FROM sales WINDOW w AS (ORDER BY id ROWS 1 PRECEDING);
SELECT region, sum(qty), sum(sum(qty)) OVER (ORDER BY region NULLS LAST ROWS UNBOUNDED PRECEDING) FROM sales GROUP BY region;
SELECT region, rank() OVER (ORDER BY sum(qty) DESC) AS place FROM sales GROUP BY region HAVING count(*) > 1;
SELECT id, qty * 100 / sum(qty) OVER (PARTITION BY yr) AS share FROM sales;
SELECT id, sum(row_number() OVER (ORDER BY id)) OVER () AS total FROM sales;
SELECT DISTINCT region, count(*) OVER (PARTITION BY region) AS n FROM sales;
SELECT id, row_number() OVER (ORDER BY id DESC) AS n FROM sales ORDER BY n, qty;
SELECT id, sum(qty) OVER w2 AS s FROM sales WINDOW w1 AS (PARTITION BY yr), w2 AS w1;
SELECT row_number() FROM sales;
SELECT abs(qty) OVER () FROM sales;
SELECT count(DISTINCT qty) OVER () FROM sales;
SELECT sum(qty) OVER missing FROM sales;
SELECT row_number() OVER () FROM sales;
SELECT id FROM sales WHERE rank() OVER (ORDER BY id) = 1;
SELECT sum(qty) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING) FROM sales;
SELECT sum(qty) OVER (ORDER BY id ROWS 1.5 PRECEDING) FROM sales;
SELECT item, sum(qty) OVER () FROM sales GROUP BY item;
