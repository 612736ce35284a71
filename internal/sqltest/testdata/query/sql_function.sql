CREATE TEMPORARY VIEW sales AS SELECT * FROM VALUES
  (1, 'north', 'tea', 2023, 10, 1.50), (2, 'north', 'tea', 2024, 20, 2.00), (3, 'north', 'jam', 2024, 20, 3.25),
  (4, 'south', 'tea', 2023, 5, 1.75), (5, 'south', 'jam', 2023, NULL, 4.00), (6, 'south', 'jam', 2024, 40, NULL),
  (7, NULL, 'oil', 2024, 7, 9.99) AS t(id, region, item, yr, qty, price);
CREATE TEMPORARY FUNCTION twice(x INT) RETURNS INT RETURN x * 2;
CREATE TEMPORARY FUNCTION greet(who STRING DEFAULT 'world') RETURN 'hello ' || greet.who;
CREATE TEMPORARY FUNCTION quad(x INT) RETURNS BIGINT RETURN SELECT twice(twice(x));
CREATE TEMPORARY FUNCTION sold(what STRING) RETURNS BIGINT RETURN SELECT sum(qty) FROM sales WHERE item = what;
CREATE TEMPORARY FUNCTION known(item STRING) RETURN EXISTS (SELECT 1 FROM sales WHERE sales.item = known.item);
CREATE TEMPORARY FUNCTION gap(x DOUBLE) RETURN x - x;
CREATE TEMPORARY FUNCTION of_year(y INT) RETURNS TABLE (id INT, label STRING) RETURN SELECT id, item FROM sales WHERE yr = y;
CREATE TEMPORARY FUNCTION upto(n INT) RETURNS TABLE RETURN SELECT explode(sequence(1, n)) AS i;
SELECT twice(2), TWICE(NULL), twice('4'), twice(1.9);
SELECT id, twice(qty) FROM sales WHERE twice(id) > 8;
SELECT greet(), greet('you');
SELECT quad(id) FROM sales;
SELECT twice(sum(qty)), sum(twice(qty)) FROM sales;
SELECT twice(yr), count(*) FROM sales GROUP BY twice(yr);
SELECT sold('tea'), sold('none');
SELECT id, sold(item) FROM sales;
SELECT v, known(v) FROM VALUES ('tea'), ('ale') AS t(v);
SELECT max(abs(g)) FROM (SELECT gap(rand()) AS g FROM range(20));
SELECT * FROM of_year(2023);
SELECT t.label FROM of_year(2000 + 24) AS t WHERE t.id > 3;
SELECT a, b FROM of_year(2023) AS t(a, b);
SELECT y, label FROM VALUES (2023), (1999) AS t(y), LATERAL of_year(y);
SELECT * FROM of_year((SELECT min(yr) FROM sales));
SELECT id, i FROM range(1, 3), LATERAL upto(int(id));
SELECT twice();
SELECT twice(1, 2);
SELECT twice(array(1));
SELECT twice(DISTINCT 1);
SELECT of_year(2023);
SELECT * FROM twice(1);
