CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT region, item, sum(qty) FROM sales GROUP BY GROUPING SETS (region, item);
SELECT region, item, sum(qty) FROM sales GROUP BY GROUPING SETS ((region, item), ());
SELECT region, count(*) FROM sales GROUP BY GROUPING SETS (region, region);
SELECT count(*) FROM sales GROUP BY GROUPING SETS ((), ());
SELECT count(*) FROM sales WHERE id < 0 GROUP BY GROUPING SETS (());
SELECT region, item, grouping_id(), count(*) FROM sales GROUP BY item, region GROUPING SETS ((region), (item, region));
SELECT yr, region, item, count(*) FROM sales GROUP BY yr, GROUPING SETS (region, item);
SELECT yr, item, count(*) FROM sales GROUP BY GROUPING SETS (yr, ()), GROUPING SETS (item, ());
SELECT yr, item, count(*) FROM sales GROUP BY GROUPING SETS (ROLLUP (yr), CUBE (item));
SELECT yr % 2 AS odd, sum(qty) FROM sales GROUP BY GROUPING SETS (yr % 2, ());
SELECT yr AS y, sum(yr) FROM sales GROUP BY GROUPING SETS (y, ());
SELECT item, yr, max(price) FROM sales GROUP BY GROUPING SETS ((1), (1, 2));
SELECT region, grouping(region), grouping__id, count(DISTINCT item) FROM sales GROUP BY GROUPING SETS (region, ());
SELECT region, item, sum(qty) FROM sales GROUP BY GROUPING SETS (region, item) HAVING grouping(item) = 1;
SELECT region, sum(qty) FROM sales GROUP BY GROUPING SETS (region, ()) HAVING region IS NULL;
SELECT item, yr, sum(qty) FROM sales GROUP BY GROUPING SETS (item, yr) ORDER BY item, yr;
SELECT array(id), id IS NULL FROM sales WHERE id < 3 GROUP BY GROUPING SETS (id, ());
SELECT 'all' AS tag, count(*) FROM sales GROUP BY GROUPING SETS (tag, ());
SELECT item FROM sales GROUP BY GROUPING SETS (region);
SELECT grouping(item) FROM sales GROUP BY GROUPING SETS (region);
SELECT grouping(item) FROM sales GROUP BY item;
