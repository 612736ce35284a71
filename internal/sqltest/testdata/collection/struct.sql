CREATE TEMPORARY VIEW people AS SELECT * FROM VALUES
  (1, named_struct('name', 'Ann', 'home', named_struct('city', 'Oslo', 'zip', 150)), array(named_struct('k', 'a', 'v', 1), NULL)),
  (2, named_struct('name', NULL, 'home', NULL), array()), (3, NULL, NULL) AS t(id, p, tags);
SELECT struct(id, id + 1, 'x' AS label, p.name) FROM people;
SELECT struct(), named_struct();
SELECT (id, p.name) AS pair FROM people;
SELECT named_struct('a', id, 'A', NULL, concat('b', 'c'), array(id)) FROM people;
SELECT p.name, p.home.city, p.HOME.zip, p['name'] FROM people;
SELECT p.* FROM people;
SELECT struct(*) FROM people;
SELECT tags.k, tags.v, get(tags, 0).k, get(tags, 1).k FROM people;
SELECT struct(id, p).p.home FROM people;
SELECT array(p, NULL).home.city FROM people;
SELECT id FROM people WHERE p.home.zip > 100;
SELECT p IS NULL, p.home IS NULL, struct(p.name) IS NULL FROM people;
SELECT struct(1, 'a') = struct(1, 'a'), struct(1, 'a') < struct(1, 'b'), struct(1, NULL) = struct(1, NULL);
SELECT p.home, count(*) FROM people GROUP BY p.home;
SELECT id FROM people ORDER BY p DESC;
SELECT CASE WHEN id = 1 THEN named_struct('n', 1) ELSE named_struct('n', 2.5) END FROM people;
SELECT arrays_zip(tags.k, tags.v) FROM people;
SELECT p.age FROM people;
SELECT id.x FROM people;
SELECT named_struct('a');
SELECT named_struct(1, 1);
SELECT named_struct(p.name, 1) FROM people;
SELECT named_struct(cast(NULL AS string), 1);
