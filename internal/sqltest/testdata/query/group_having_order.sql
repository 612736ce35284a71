CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT item AS i, sum(qty) FROM sales GROUP BY i;
SELECT yr + 1 AS yr, count(*) FROM sales GROUP BY yr + 1 HAVING yr > 2024;
SELECT yr + 1 AS yr, count(*) FROM sales GROUP BY yr HAVING yr > 2023;
SELECT sum(qty) AS qty FROM sales GROUP BY item HAVING sum(qty) > 10 AND qty < 50;
SELECT count(*) FROM sales GROUP BY item HAVING item LIKE 't%';
SELECT 1 FROM sales HAVING max(id) = 7;
SELECT item FROM sales GROUP BY item HAVING count(qty) - 1;
SELECT item FROM sales GROUP BY item ORDER BY sum(qty) DESC;
SELECT sum(qty) FROM sales GROUP BY item ORDER BY item;
SELECT sum(qty) FROM sales GROUP BY upper(item) ORDER BY upper(item) DESC;
SELECT item, sum(qty) FROM sales GROUP BY 1 HAVING sum(qty) > 10 ORDER BY count(price), 1;
SELECT item, sum(qty) AS s FROM sales GROUP BY item ORDER BY s + max(id);
SELECT -id AS id FROM sales ORDER BY id;
SELECT -id AS id FROM sales ORDER BY sales.id;
SELECT item FROM sales ORDER BY qty DESC NULLS LAST, id LIMIT 3 OFFSET 1;
SELECT DISTINCT item FROM sales ORDER BY sales.item;
SELECT item FROM sales GROUP BY item HAVING EXISTS (SELECT 1 FROM range(30) r WHERE r.id = max(qty));
SELECT map('b', 2, 'a', 1) AS m, count(*) FROM sales GROUP BY 1;
SELECT count(*) FROM VALUES (map(1, 2, 3, 4)), (map(3, 4, 1, 2)) AS t(m) GROUP BY m;
SELECT item, qty FROM sales GROUP BY item;
SELECT item, sum(qty) FROM sales;
SELECT item FROM sales GROUP BY 2;
SELECT sum(qty) FROM sales GROUP BY 1;
SELECT sum(qty) AS s FROM sales GROUP BY s;
SELECT item FROM sales GROUP BY item HAVING qty > 1;
SELECT item FROM sales WHERE sum(qty) > 1;
SELECT DISTINCT item FROM sales ORDER BY qty;
SELECT item FROM sales ORDER BY 0;
SELECT item FROM sales LIMIT -1;
SELECT item FROM sales LIMIT id;
