CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
FROM sales |> SELECT id, qty * 2 AS twice;
TABLE sales |> WHERE qty > 10 |> SELECT id;
FROM sales |> SELECT DISTINCT item;
FROM sales |> SELECT id, qty |> EXTEND qty + 1 AS next, next * 2 AS twice, -id;
FROM sales |> SELECT id, qty |> SET qty = qty * 2, id = id + qty;
FROM sales AS s |> SET qty = 0 |> SELECT qty, s.qty;
FROM sales |> DROP region, item, price;
FROM sales AS s |> DROP qty |> WHERE s.qty > 10 |> SELECT id, s.qty;
FROM sales |> SELECT id |> AS t |> WHERE t.id < 3;
FROM sales |> AGGREGATE count(*), sum(qty) AS total;
FROM sales |> AGGREGATE sum(qty) AS total GROUP BY item, yr % 2 AS odd;
FROM sales |> AGGREGATE GROUP BY 3;
FROM sales |> AGGREGATE max(id) AS top GROUP BY item |> WHERE top > 4 |> ORDER BY top DESC |> LIMIT 1;
FROM sales |> SELECT id, rank() OVER w AS place WINDOW w AS (ORDER BY qty) |> WHERE place <= 2;
FROM sales |> SELECT id |> LEFT JOIN range(3) USING (id);
FROM sales |> SELECT item |> EXCEPT SELECT 'tea';
FROM sales |> SELECT yr, item, qty |> PIVOT (sum(qty) FOR yr IN (2023, 2024));
FROM sales |> SELECT id, yr, qty |> UNPIVOT (v FOR name IN (yr, qty)) |> WHERE id > 5;
FROM sales |> ORDER BY id |> LIMIT 2 OFFSET 1 |> SELECT id;
SELECT (FROM sales |> AGGREGATE min(yr)) AS first;
FROM sales |> SELECT sum(qty);
FROM sales |> EXTEND count(*);
FROM sales |> AGGREGATE qty;
FROM sales |> SELECT id |> WHERE qty > 1;
FROM sales |> SELECT id |> ORDER BY qty;
FROM sales |> SET nope = 1;
FROM sales |> DROP nope;
