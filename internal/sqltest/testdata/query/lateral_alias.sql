CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
SELECT 1 AS a, a + 1 AS b, a + b AS c;
SELECT qty * 2 AS twice, twice + 1 FROM sales;
SELECT qty AS q, Q FROM sales;
SELECT id + 100 AS id, id AS same FROM sales;
SELECT named_struct('f', id) AS s, s.f + 1 AS g FROM sales;
SELECT array(id, 2) AS a, a[0] AS head, transform(a, x -> x + head) AS moved FROM sales;
SELECT rand(1) AS r, r = r AS stable FROM sales WHERE id = 0;
SELECT count(*) FROM (SELECT rand() AS r, r AS again FROM range(100)) WHERE r = again;
SELECT item, sum(qty) AS total, total / count(*) AS mean FROM sales GROUP BY item;
SELECT upper(item) AS i, length(i) AS n, n + count(*) FROM sales GROUP BY i;
SELECT sum(qty) AS total, total + 1 AS more FROM sales GROUP BY item HAVING more > 10;
SELECT sum(qty) AS total, -total AS negated FROM sales GROUP BY item ORDER BY negated;
SELECT id, rank() OVER (ORDER BY id DESC) AS place, place * 10 AS points FROM sales;
SELECT (SELECT max(id) FROM sales) AS top, top - id AS gap FROM sales;
SELECT id FROM sales WHERE id IN (SELECT b FROM (SELECT 2 AS qty, qty + 1 AS b));
SELECT id * 2 AS d, d + 1 AS e FROM sales ORDER BY price, e;
SELECT explode(array(1, 2)) AS v, v * 10 AS w;
SELECT b + 1 AS a, 1 AS b;
SELECT 1 AS a, 2 AS a, a;
SELECT qty AS q FROM sales WHERE q > 1;
SELECT qty AS q, sum(q) FROM sales GROUP BY qty;
SELECT qty AS q, sum(q) OVER () FROM sales;
SELECT qty AS q, q + 1 AS r FROM sales GROUP BY q, r;
