-- The statements that made the folder v2, in a new session after those of v1.sql, with the time zone Asia/Tokyo.
-- Its _gosql_reserve is left out. That folder is never made again or changed.
CREATE TABLE doomed AS SELECT 1 AS n;
CREATE FUNCTION doomed() RETURN 1;
-- Only a catalog of some size has a log. Each change after this one is an entry of it.
DECLARE padding = concat('ALTER DATABASE default SET DBPROPERTIES (padding = "', repeat('.', 10000), '")');
EXECUTE IMMEDIATE padding;
DROP TABLE doomed;
DROP FUNCTION doomed;
CREATE DATABASE brief;
CREATE TABLE brief.t (n INT);
DROP DATABASE brief CASCADE;
ALTER DATABASE empty SET DBPROPERTIES (state = 'logged');
CREATE TABLE draft USING parquet PARTITIONED BY (p) AS SELECT id AS n, id % 2 AS p FROM range(3);
ALTER TABLE draft RENAME TO logged;
CREATE FUNCTION twice(n BIGINT) RETURN 2 * n;
CREATE VIEW total AS SELECT twice(sum(n)) AS n FROM logged;
