package delta_test

import "testing"

// threeDays returns a table that has the rows 1, then 1 and 2, and then those with a second column.
func threeDays(t *testing.T) *forged {
	f := forge(t)
	f.define("id:long", nil)
	f.commit(action("add", f.file("SELECT 1 id")))
	f.commit(action("add", f.file("SELECT 2 id")))
	f.define("id:long name:string", nil)
	return f
}

func TestATableIsReadAsItWas(t *testing.T) {
	f := threeDays(t)
	f.want("FROM $t", "1|NULL", "2|NULL")
	f.want("FROM $t VERSION AS OF 0")
	for _, from := range []string{
		"$t VERSION AS OF 1", "$t VERSION AS OF '1'", "$t WITH (versionAsOf = 1)", "delta.`$path@v1`",
		"$t TIMESTAMP AS OF '2020-01-02'", "$t TIMESTAMP AS OF TIMESTAMP'2020-01-03' - INTERVAL 1 MICROSECOND",
		"$t TIMESTAMP AS OF DATE'2020-01-02'", "delta.`$path@20200102120000000`", "'$path' WITH (timestampAsOf '2020-01-02')",
	} {
		f.want("FROM "+from, "1")
	}
	f.want("FROM $t VERSION AS OF 2 EXCEPT FROM $t VERSION AS OF 1", "2")
	f.Do("SET TIME ZONE '-08:00'")
	f.want("FROM $t TIMESTAMP AS OF '2020-01-02 16:00:00'", "1", "2")
}

func TestTimeTravelHasSparksErrors(t *testing.T) {
	f := threeDays(t)
	f.Do("CREATE TABLE plain AS SELECT 1 a", f.sql("CREATE TEMP VIEW v AS FROM $t"))
	for from, class := range map[string]string{
		"$t VERSION AS OF 4":                                      "DELTA_VERSION_NOT_FOUND",
		"$t VERSION AS OF 'x'":                                    "DELTA_TIME_TRAVEL_INVALID_BEGIN_VALUE",
		"$t TIMESTAMP AS OF '2019-01-01'":                         "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION",
		"$t TIMESTAMP AS OF current_date":                         "DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
		"$t TIMESTAMP AS OF 'x'":                                  "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT",
		"$t TIMESTAMP AS OF NULL":                                 "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT",
		"$t TIMESTAMP AS OF timestamp(rand())":                    "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.NON_DETERMINISTIC",
		"$t WITH (timestampAsOf = 'x')":                           "DELTA_TIMESTAMP_INVALID",
		"$t WITH (versionAsOf = 1, timestampAsOf = '2020-01-02')": "DELTA_ONEOF_IN_TIMETRAVEL",
		"delta.`$path@v1` VERSION AS OF 2":                        "DELTA_UNSUPPORTED_TIME_TRAVEL_MULTIPLE_FORMATS",
		"plain VERSION AS OF 1":                                   "UNSUPPORTED_FEATURE.TIME_TRAVEL",
		"plain WITH (versionAsOf = 1)":                            "UNSUPPORTED_FEATURE.TIME_TRAVEL",
		"v VERSION AS OF 1":                                       "UNSUPPORTED_FEATURE.TIME_TRAVEL",
		"(WITH c AS (SELECT 1) FROM c VERSION AS OF 1)":           "UNSUPPORTED_FEATURE.TIME_TRAVEL",
		"none VERSION AS OF 1":                                    "TABLE_OR_VIEW_NOT_FOUND",
	} {
		f.refuse("FROM "+from, class)
	}
}

func TestACacheFollowsTheLogAndDoesNotAnswerForThePast(t *testing.T) {
	f := threeDays(t)
	f.Do(f.sql("CREATE TABLE t USING delta LOCATION '$path'"), "CREATE VIEW first AS FROM t VERSION AS OF 1")
	f.Do("CACHE TABLE t", "CACHE TABLE first")
	f.want("SELECT t.id FROM t VERSION AS OF 1", "1")
	f.define("before:string id:long name:string", nil)
	f.commit(action("add", f.file("SELECT 'b' before, 3 id")))
	f.want("FROM t", "NULL|1|NULL", "NULL|2|NULL", "b|3|NULL")
	f.want("FROM first", "1")
}

func TestThePastCannotBeWritten(t *testing.T) {
	f := threeDays(t)
	f.Do(f.sql("CREATE TEMP VIEW old USING delta OPTIONS (path '$path', versionAsOf 1)"))
	for _, name := range []string{"old", "delta.`$path@v1`"} {
		f.refuse("INSERT INTO " + name + " VALUES (5)")
		f.refuse("DELETE FROM " + name)
		f.want("FROM "+name, "1")
	}
	f.want("SELECT id FROM $t", "1", "2")
}
