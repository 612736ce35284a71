-- spark.zip has the tables that Spark 4.1.2 with delta-spark made of these statements, without their .crc files.
SET spark.sql.session.timeZone=America/New_York;
CREATE TABLE delta.`/ids` (id INT, s STRUCT<a: INT, l: ARRAY<STRUCT<x: INT, y: STRING>>>, m MAP<STRING, STRUCT<z: INT>>, `p q` STRING) USING delta PARTITIONED BY (`p q`) TBLPROPERTIES (delta.columnMapping.mode = 'id', delta.enableChangeDataFeed = true, delta.enableDeletionVectors = true);
INSERT INTO delta.`/ids` SELECT id, struct(id * 10, array(struct(id, 'y' || id))), map('k', struct(-id)), 'a b' FROM range(1, 7, 1, 1);
ALTER TABLE delta.`/ids` RENAME COLUMN s.a TO b;
ALTER TABLE delta.`/ids` ADD COLUMN s.a INT;
DELETE FROM delta.`/ids` WHERE id = 1;
DELETE FROM delta.`/ids` WHERE id = 4;
UPDATE delta.`/ids` SET s.a = 7 WHERE id = 6;
CREATE TABLE delta.`/widened` (b TINYINT, i INT, j INT, l BIGINT, f FLOAT, d DECIMAL(4, 2), t DATE, s STRUCT<n: SMALLINT>, a ARRAY<INT>, v VARIANT) USING delta TBLPROPERTIES (delta.enableTypeWidening = true);
INSERT INTO delta.`/widened` VALUES (-1, 2, 3, 4, 1.1, 12.34, '2024-01-02', struct(5), array(6), parse_json('{"k": [1, "x"]}'));
ALTER TABLE delta.`/widened` SET TBLPROPERTIES (delta.feature.timestampNtz = 'supported');
ALTER TABLE delta.`/widened` REPLACE COLUMNS (b DECIMAL(11, 1), i DOUBLE, j BIGINT, l DECIMAL(22, 2), f DOUBLE, d DECIMAL(30, 5), t TIMESTAMP_NTZ, s STRUCT<n: BIGINT>, a ARRAY<BIGINT>, v VARIANT);
CREATE TABLE delta.`/parts` USING delta PARTITIONED BY (ts, ntz, bin, dec, f, b, s) AS SELECT * FROM VALUES (TIMESTAMP'2024-01-02 03:04:05.123456', TIMESTAMP_NTZ'2024-01-02 03:04:05.5', 1, X'0141', -1.50, double('NaN'), true, 'a/b %20:+é', TIMESTAMP'1850-01-01 00:00:00.000999', repeat('x', 31) || '😀😀z'), (NULL, NULL, 2, NULL, NULL, NULL, NULL, '', NULL, NULL) AS t(ts, ntz, n, bin, dec, f, b, s, old, long);
