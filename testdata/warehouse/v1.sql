-- The statements that made the folder v1, with the time zone Asia/Tokyo. That folder is never made again or changed.
CREATE DATABASE shop COMMENT 'a small shop' WITH DBPROPERTIES (team = 'sales');
CREATE DATABASE empty;
CREATE TABLE every_type AS SELECT
  true AS bool, 1Y AS tiny, 2S AS small, 3 AS int, 4L AS big, 1.5F AS float, 2.5D AS double,
  1.25 AS short_decimal, 12345678901234567890.12 AS long_decimal, 'é' AS string, X'41' AS binary, DATE '2024-02-29' AS date,
  TIMESTAMP '2024-03-01 09:00:00.000001' AS ts, TIMESTAMP_NTZ '2024-03-01 09:00:00' AS ntz, TIME '10:30:00' AS time,
  INTERVAL '1-2' YEAR TO MONTH AS months, INTERVAL '1 02' DAY TO HOUR AS hours,
  array(1, NULL) AS array, map('k', array(1)) AS map, named_struct('a b', 1) AS struct;
USE shop;
CREATE TABLE draft (id INT COMMENT 'its number', code CHAR(3) DEFAULT 'new', region STRING, at TIMESTAMP)
  USING csv OPTIONS (header true) PARTITIONED BY (region, at) COMMENT 'all orders' TBLPROPERTIES (tier = 'gold');
INSERT INTO draft VALUES (1, 'a', 'a/b', TIMESTAMP '2024-03-01 09:00:00'), (2, 'b', NULL, NULL);
ALTER TABLE draft ADD COLUMNS (note VARCHAR(5));
ALTER TABLE draft RENAME TO orders;
INSERT INTO orders (id, note, region) VALUES (3, 'late', 'x');
ANALYZE TABLE orders COMPUTE STATISTICS FOR COLUMNS id;
CREATE TABLE no_rows (n INT) USING parquet CLUSTERED BY (n) SORTED BY (n) INTO 4 BUCKETS;
CREATE TABLE elsewhere (value STRING) USING text LOCATION '/tmp/gosql-since-removed';
CREATE FUNCTION scaled(n INT, factor INT DEFAULT 10) COMMENT 'multiplies' RETURN n * factor;
CREATE FUNCTION above(least INT) RETURNS TABLE RETURN SELECT id FROM orders WHERE id > least;
SET spark.sql.ansi.enabled = false;
CREATE VIEW lenient (nothing COMMENT 'always NULL', hour) COMMENT 'made without ANSI' AS SELECT scaled(id) / 0 AS q, hour(at) AS h FROM orders WHERE id = 1;
RESET spark.sql.ansi.enabled;
SET gosql.sql.dialect = mysql;
CREATE VIEW in_mysql AS SELECT id FROM orders WHERE id = 3 || id = 2 ORDER BY id LIMIT 1, 1;
