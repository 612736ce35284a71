CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT count(DISTINCT item) FROM sales;
SELECT count(DISTINCT region), count(region), count(*) FROM sales;
SELECT count(DISTINCT region, item) FROM sales;
SELECT count(DISTINCT *) FROM (SELECT region, yr FROM sales);
SELECT count(DISTINCT 1), count(DISTINCT NULL) FROM sales;
SELECT sum(DISTINCT qty), sum(qty), sum(ALL qty) FROM sales;
SELECT avg(DISTINCT qty), avg(DISTINCT price) FROM sales;
SELECT min(DISTINCT qty), max(DISTINCT item) FROM sales;
SELECT count(DISTINCT item), count(DISTINCT yr), sum(DISTINCT qty) FROM sales;
SELECT region, count(DISTINCT item), sum(qty) FROM sales GROUP BY region;
SELECT region, count(DISTINCT item), count(DISTINCT qty) FROM sales GROUP BY region;
SELECT item, count(DISTINCT item) FROM sales GROUP BY item;
SELECT count(DISTINCT qty % 10), count(DISTINCT upper(item)) FROM sales;
SELECT count(DISTINCT array(yr, qty)), count(DISTINCT (yr, item)) FROM sales;
SELECT count(DISTINCT item), sum(DISTINCT qty) FROM sales WHERE id < 0;
SELECT region FROM sales GROUP BY region HAVING count(DISTINCT yr) = 2;
SELECT item FROM sales GROUP BY item ORDER BY sum(DISTINCT yr), item;
SELECT count(DISTINCT item) + count(DISTINCT item) FROM sales;
SELECT count(DISTINCT v) FROM VALUES (0.0D), (-0.0D), (double('NaN')), (double('NaN')) AS t(v);
SELECT abs(DISTINCT qty) FROM sales;
SELECT sum(DISTINCT count(*)) FROM sales;
