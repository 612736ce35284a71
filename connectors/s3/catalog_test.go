package s3_test

import "testing"

func TestATableAndItsViewUseTheKeysThatTheSessionHasNow(t *testing.T) {
	p := newPlace(t)
	warehouse := "spark.sql.warehouse.dir=" + t.TempDir()
	first := p.session(warehouse)
	first.Do(p.sql("CREATE TABLE t (n INT) USING parquet LOCATION '$/t'"), "CREATE VIEW v AS SELECT count(*) AS n FROM t")
	first.Refuse("INSERT INTO t SELECT int(raise_error('early'))", "early")
	first.Want("SELECT * FROM v", "0")
	first.Do("INSERT INTO t VALUES (1)", "SET "+s3a+"secret.key=wrong")
	first.Refuse("SELECT * FROM t", "SignatureDoesNotMatch")
	first.Refuse("SELECT * FROM v", "SignatureDoesNotMatch")

	later := p.with("secret.key=wrong").session(warehouse)
	later.Refuse("SELECT * FROM v", "SignatureDoesNotMatch")
	later.Do("SET " + s3a + "secret.key=" + ownerSecret)
	later.Want("SELECT * FROM v", "1")
}
