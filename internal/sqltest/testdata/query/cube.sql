CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT region, sum(qty) FROM sales GROUP BY CUBE (region);
SELECT region, item, sum(qty) FROM sales GROUP BY CUBE (region, item);
SELECT region, item, yr, count(*) FROM sales GROUP BY region, item, yr WITH CUBE;
SELECT region, item, yr, count(*) FROM sales GROUP BY CUBE ((region, item), yr);
SELECT yr, item, count(*) FROM sales GROUP BY yr, CUBE (item);
SELECT yr, item, count(*) FROM sales GROUP BY CUBE (yr), CUBE (item);
SELECT yr, count(*) FROM sales GROUP BY CUBE (yr, yr);
SELECT yr, item, count(*) FROM sales GROUP BY yr, CUBE (yr, item);
SELECT yr + 1, upper(item), avg(qty) FROM sales GROUP BY CUBE (1 + yr, upper(item));
SELECT item, yr, min(price) FROM sales GROUP BY CUBE (1, 2);
SELECT item AS i, count(item) FROM sales GROUP BY CUBE (i);
SELECT region, item, grouping(region), grouping(item), grouping_id(region, item) FROM sales GROUP BY CUBE (region, item);
SELECT CASE WHEN grouping(item) = 1 THEN 'total' ELSE item END AS label, sum(qty) FROM sales GROUP BY CUBE (item);
SELECT item, yr FROM sales GROUP BY CUBE (item, yr) HAVING grouping_id() > 0 AND sum(qty) > 10;
SELECT item, yr FROM sales GROUP BY CUBE (item, yr) ORDER BY grouping(yr), grouping(item), item, yr;
SELECT item, yr FROM sales GROUP BY CUBE (item, yr) ORDER BY sum(yr), item, yr;
SELECT item, yr, rank() OVER (PARTITION BY grouping_id() ORDER BY sum(qty)) AS place FROM sales GROUP BY CUBE (item, yr);
SELECT item, count(DISTINCT yr), sum(qty) FILTER (WHERE item = 'tea') FROM sales GROUP BY CUBE (item);
SELECT * FROM (SELECT id, item FROM sales GROUP BY CUBE (id, item)) WHERE id IS NULL;
SELECT count(*) FROM sales WHERE id < 0 GROUP BY CUBE (item);
SELECT grouping_id(yr, item) FROM sales GROUP BY CUBE (item, yr);
SELECT qty FROM sales GROUP BY CUBE (item);
