package delta_test

import "testing"

var keepsFeed = object{"delta.enableChangeDataFeed": "true"}

func TestTheChangesThatSparkRecorded(t *testing.T) {
	f := sparkTable(t, "ids")
	f.want("SELECT id, s.a, `p q`, _change_type, _commit_version FROM table_changes_by_path('$path', 3)",
		"1|NULL|a b|delete|4", "4|NULL|a b|delete|5", "6|NULL|a b|update_preimage|6", "6|7|a b|update_postimage|6")
	f.want("SELECT id FROM table_changes('$t', 3) WHERE _change_type = 'update_postimage'", "6")
	f.want("SELECT id FROM table_changes('$t', 3) WHERE _change_type = 'delete' AND _commit_version > 4", "4")
	f.want("SELECT s.a, _change_type FROM table_changes('$t', 0, 1) LIMIT 2", "10|insert", "20|insert")
	f.refuse("FROM table_changes('$t', 1)", "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA", "`s.a`")
}

func TestChangesFollowFromAddsAndRemoves(t *testing.T) {
	f := forge(t)
	f.define("id:long p:string", keepsFeed, "p")
	file, copied := f.file("FROM range(0, 4, 1, 1)"), f.file("FROM range(1, 3, 1, 1)")
	file["partitionValues"], copied["partitionValues"] = object{"p": "a"}, object{"p": "a"}
	const vector = "deletionVector"
	f.commit(action("add", file, vector, inlineVector(t, 0)))
	f.commit(action("remove", file, vector, inlineVector(t, 0)), action("add", file, vector, inlineVector(t, 0, 1, 2)))
	f.commit(action("remove", file, vector, inlineVector(t, 0, 1, 2)), action("add", file, vector, inlineVector(t, 0, 3)))
	f.commit(
		action("remove", file, vector, inlineVector(t, 0, 3), "dataChange", false), action("add", copied, "dataChange", false))
	idle := object{"numTargetRowsInserted": "0", "numTargetRowsUpdated": "0", "numTargetRowsDeleted": "0"}
	again := f.file("FROM range(1, 3, 1, 1)")
	f.commit(object{"commitInfo": object{"operation": "MERGE", "operationMetrics": idle}},
		action("remove", copied), action("add", again, "partitionValues", object{"p": "a"}))
	f.commit(action("remove", object{"path": again["path"], "dataChange": true}))

	f.want("SELECT id, p, _change_type, _commit_version, day(_commit_timestamp) FROM table_changes('$t', 0)",
		"1|a|insert|1|2", "2|a|insert|1|2", "3|a|insert|1|2",
		"1|a|delete|2|3", "2|a|delete|2|3",
		"3|a|delete|3|4", "1|a|insert|3|4", "2|a|insert|3|4",
		"1|a|delete|6|7", "2|a|delete|6|7")
	for _, from := range []string{
		"table_changes('$t', 2, 3)", "table_changes('$t', '2020-01-02 00:00:01', TIMESTAMP'2020-01-04 12:00:00')",
		"$t WITH (readChangeFeed = true, startingTimestamp = '2020-01-03', endingVersion = 5)",
	} {
		f.want("SELECT count(*), min(_commit_version), max(_commit_version) FROM "+from, "5|2|3")
	}
	f.want("SELECT count(*) FROM table_changes('$t', 6, 100)", "2")
}

func TestAFeedHasSparksErrors(t *testing.T) {
	f := forge(t)
	f.define("id:long", nil)
	f.define("id:long", keepsFeed)
	f.define("id:long", nil)
	f.define("id:long", keepsFeed)
	f.Do("CREATE TABLE plain AS SELECT 1 a")
	f.want("FROM table_changes('$t', 1, 1)")
	for from, class := range map[string]string{
		"table_changes('$t', 0, 1)":         "DELTA_MISSING_CHANGE_DATA",
		"table_changes('$t', 1)":            "DELTA_MISSING_CHANGE_DATA",
		"table_changes('$t', 4)":            "DELTA_CDC_START_VERSION_AFTER_LATEST",
		"table_changes('$t', 3, 1)":         "DELTA_INVALID_CDC_RANGE",
		"table_changes('$t', 1.5)":          "DELTA_UNSUPPORTED_EXPRESSION",
		"table_changes(1, 1)":               "DELTA_UNSUPPORTED_EXPRESSION",
		"table_changes('$t', NULL)":         "DELTA_CDC_READ_NULL_RANGE_BOUNDARY",
		"table_changes('$t', '1')":          "DELTA_TIMESTAMP_INVALID",
		"table_changes('$t', '2101-01-01')": "DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
		"table_changes('$t')":               "WRONG_NUM_ARGS",
		"table_changes('plain', 1)":         "DELTA_TABLE_ONLY_OPERATION",
		"table_changes('none', 1)":          "TABLE_OR_VIEW_NOT_FOUND",
		"$t WITH (readChangeFeed = true)":   "DELTA_NO_START_FOR_CDC_READ",
		"$t WITH (startingVersion = 1)":     "need readChangeFeed",
	} {
		f.refuse("FROM "+from, class)
	}
}
