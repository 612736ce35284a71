CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT * FROM (SELECT region, item, qty FROM sales) PIVOT (sum(qty) FOR item IN ('tea', 'jam'));
SELECT * FROM (SELECT region, yr, qty FROM sales) PIVOT (sum(qty) FOR yr IN (2023, 2024, 2025));
SELECT * FROM (SELECT yr, qty FROM sales) PIVOT (avg(qty) FOR yr IN (2023 AS old, 2024 new));
SELECT * FROM (SELECT region, item FROM sales) PIVOT (count(*) FOR item IN ('tea', 'oil'));
SELECT * FROM (SELECT region, item, qty FROM sales) PIVOT (sum(qty), max(qty) FOR item IN ('tea', 'jam'));
SELECT * FROM (SELECT region, item, qty, price FROM sales) PIVOT (sum(qty) AS q, min(price) p FOR item IN ('tea' t));
SELECT * FROM (SELECT region, item, yr FROM sales) PIVOT (max(item) FOR yr IN (2023, 2024));
SELECT * FROM (SELECT region, item, yr FROM sales) PIVOT (max(item) m, count(item) n FOR yr IN (2023, 2030));
SELECT * FROM (SELECT region, qty FROM sales) PIVOT (sum(qty) FOR region IN ('north', NULL));
SELECT * FROM (SELECT region, item, yr, qty FROM sales) PIVOT (sum(qty) FOR (item, yr) IN (('tea', 2023), ('jam', 2024) AS j));
SELECT * FROM (SELECT item, yr, qty FROM sales) PIVOT (sum(qty * 2) + 1 FOR yr IN ('2023', 2000 + 24));
SELECT * FROM (SELECT item, yr, qty FROM sales) PIVOT (count(DISTINCT qty) FOR yr IN (2024));
SELECT * FROM (SELECT item, array(yr) AS a, qty FROM sales) PIVOT (sum(qty) FOR a IN (array(2023), array(2024)));
SELECT * FROM sales PIVOT (sum(qty) FOR item IN ('tea')) WHERE tea > 5;
SELECT region, tea + jam FROM (SELECT region, item, qty FROM sales) PIVOT (sum(qty) FOR item IN ('tea', 'jam')) ORDER BY region;
SELECT * FROM (SELECT yr, qty FROM sales WHERE id < 0) PIVOT (sum(qty) FOR yr IN (2023));
SELECT * FROM (SELECT id, item FROM sales) s JOIN (SELECT id, qty FROM sales) q USING (id) PIVOT (sum(qty) FOR item IN ('tea'));
SELECT * FROM sales PIVOT (abs(qty) FOR item IN ('tea'));
SELECT * FROM sales PIVOT (sum(qty) FOR item IN (region));
SELECT * FROM sales PIVOT (sum(qty) FOR nope IN (1));
SELECT * FROM sales PIVOT (sum(qty) FOR yr IN (array(1)));
SELECT * FROM sales PIVOT (sum(max(qty)) FOR yr IN (2023));
