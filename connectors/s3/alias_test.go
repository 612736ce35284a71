package s3_test

import (
	"strings"
	"testing"
)

func TestBothSchemesNameOneFolder(t *testing.T) {
	p := newPlace(t)
	s := p.session()
	_, place, _ := strings.Cut(p.url, "://")
	s.Do("CREATE TABLE a (n BIGINT) USING parquet LOCATION 's3://"+place+"/t'",
		"CREATE TABLE b (n BIGINT) USING parquet LOCATION 's3a://"+place+"/t'",
		"CACHE TABLE b",
		"FROM range(3) INSERT INTO a SELECT id INSERT INTO b SELECT id + 10")
	s.Want("SELECT count(*), sum(n) FROM b", "6|36")
	s.Do("INSERT INTO a VALUES (100)")
	s.Want("SELECT count(*), sum(n) FROM b", "7|136")
	s.Do("UNCACHE TABLE b")
	s.Want("SELECT DISTINCT left(_metadata.file_path, 4) FROM b", "s3a:")

	s.Do("INSERT OVERWRITE DIRECTORY 's3://" + place + "/t' USING parquet SELECT 1L AS n, 'kept' AS more")
	s.Refuse("INSERT OVERWRITE DIRECTORY 's3://"+place+"/t' USING parquet SELECT n FROM b", "would be lost")
}
