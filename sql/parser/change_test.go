package parser_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/sql/parser"
)

func TestStatementsThatChangeRows(t *testing.T) {
	const target = "ChangeTarget:ChangeTarget{Table:t"
	for _, c := range [][2]string{
		{"delete from t", "Delete{" + target + "}}"},
		{"delete from t where", "Delete{" + target + " Alias:where}}"},
		{"with c as (table u) delete from t x where a", "Delete{" + target + " Alias:x With:With{CTEs:[CTE{Name:c Query:u}]}} Where:a}"},
		{"update t set SET a.b == default", "Update{" + target + " Alias:set} Set:[Assignment{Column:[a b] Value:default}]}"},
		{"update t set set = 1 where a", "Update{" + target + "} Set:[Assignment{Column:[set] Value:1}] Where:a}"},
		{
			"merge with schema evolution into t x using (table u) s on a when matched and b then delete when matched then update set *",
			"Merge{" + target + " Alias:x} Evolve Source:Alias{Input:u Name:s} On:a " +
				"Matched:[MergeClause{Condition:b} MergeClause{Action:1 Star}]}",
		},
		{
			"merge into t using u on a when not matched by target and b then insert (c, d) values (1, 2) " +
				"when not matched then insert * when not matched by source then update set c = 3",
			"Merge{" + target + "} Source:u On:a NotMatched:[MergeClause{Condition:b Action:2 " +
				"Set:[Assignment{Column:[c] Value:1} Assignment{Column:[d] Value:2}]} MergeClause{Action:2 Star}] " +
				"NotMatchedBySource:[MergeClause{Action:1 Set:[Assignment{Column:[c] Value:3}]}]}",
		},
		{
			"merge into t using 'day.csv' on a when matched then delete",
			"Merge{" + target + "} Source:Alias{Input:Read{Format:auto Paths:[day.csv]} Name:day} On:a Matched:[MergeClause{}]}",
		},
	} {
		assert.Equal(t, c[1], statement(t, c[0], parser.Options{}), c[0])
	}
}

func TestStatementsOfDeltaLake(t *testing.T) {
	for _, c := range [][2]string{
		{"from t for version as of '1' x", "Alias{Input:Table{Name:t AsOf:AsOf{Version:1}} Name:x}"},
		{"from t system_time as of a - 1", "Table{Name:t AsOf:AsOf{Timestamp:(a - 1)}}"},
		{"from '/d/t' version as of 2", "Alias{Input:Table{Name:delta./d/t AsOf:AsOf{Version:2}} Name:t}"},
		{"from t version", "Alias{Input:t Name:version}"},
		{"desc history '/d' limit 3", "DescribeHistory{Table:delta./d Limit:3}"},
		{"desc history t", "DescribeHistory{Table:t Otherwise:Describe{Name:history Column:[t]}}"},
		{"desc detail d.t", "DescribeDetail{Table:d.t Otherwise:Describe{Name:detail Column:[d t]}}"},
		{"desc history", "Describe{Name:history}"},
		{"desc detail.t", "Describe{Name:detail.t}"},
		{"desc table history a", "Describe{Name:history Column:[a]}"},
		{"desc history partition (p = 1)", "Describe{Name:history Partition:[PartitionValue{Column:p Value:1}]}"},
		{"optimize t where p = 1 zorder by a, b.c", "Optimize{Table:t Where:(p = 1) WhereText:p = 1 ZOrderBy:[[a] [b c]]}"},
		{"vacuum '/d' dry run full retain 1.5 hours", "Vacuum{Table:delta./d RetainHours:1.5 DryRun}"},
		{"restore table t to version as of 3", "Restore{Table:t AsOf:AsOf{Version:3}}"},
		{"restore t timestamp as of '2020'", "Restore{Table:t AsOf:AsOf{Timestamp:'2020'}}"},
		{
			"alter table t add constraint c check (a>1 /* x */ = 'b  c')",
			"Alter{Name:t Action:AddConstraint{Name:c Check:((a > 1) = 'b  c') CheckText:a > 1 = 'b  c'}}",
		},
		{"alter table t drop constraint if exists c", "Alter{Name:t Action:DropConstraint{Name:c IfExists}}"},
		{
			"alter table t add columns (a.b int after c comment 'x', d int first)",
			"Alter{Name:t Action:AddColumns{Columns:[ColumnDef{Name:b Type:int Comment:x Parent:[a] Order:ColumnOrder{After:c}} " +
				"ColumnDef{Name:d Type:int Order:ColumnOrder{First}}]}}",
		},
		{
			"alter table t alter a first, b b int after a",
			"Alter{Name:t Action:AlterColumns{Changes:[ColumnChange{Column:[a] Order:ColumnOrder{First}} " +
				"ColumnChange{Column:[b] Type:int Order:ColumnOrder{After:a}}]}}",
		},
	} {
		assert.Equal(t, c[1], statement(t, c[0], parser.Options{}), c[0])
	}
}

// The classes are those of Spark 4.1.2 with Delta Lake 4.1.0.
func TestErrorsInChanges(t *testing.T) {
	const merge = "merge into t using s on a "
	for _, c := range [][2]string{
		{"delete t", "PARSE_SYNTAX_ERROR"},
		{"delete from t with (a = 1)", "PARSE_SYNTAX_ERROR"},
		{"delete from t x (a)", "COLUMN_ALIASES_NOT_ALLOWED"},
		{"update t set (a, b) = (1, 2)", "PARSE_SYNTAX_ERROR"},
		{"merge into t using (select 1) s (a) on a when matched then delete", "COLUMN_ALIASES_NOT_ALLOWED"},
		{merge, "MERGE_WITHOUT_WHEN"},
		{merge + "when matched then delete when matched then delete", "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION"},
		{
			merge + "when not matched then insert * when not matched by target then insert *",
			"NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION",
		},
		{
			merge + "when not matched by source then delete when not matched by source then delete",
			"NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION",
		},
		{merge + "when not matched then insert * when matched then delete", "PARSE_SYNTAX_ERROR"},
		{merge + "when not matched by source then delete when not matched then insert *", "PARSE_SYNTAX_ERROR"},
		{merge + "when not matched then insert values (1)", "PARSE_SYNTAX_ERROR"},
		{merge + "when not matched by source then update set *", "PARSE_SYNTAX_ERROR"},
		{"from t version as of -1", "PARSE_SYNTAX_ERROR"},
		{"from t version as of 1L", "PARSE_SYNTAX_ERROR"},
		{"restore table t", "PARSE_SYNTAX_ERROR"},
		{"vacuum t retain 1 hours retain 2 hours", "DUPLICATE_CLAUSES"},
		{"create table t (a int first)", "PARSE_SYNTAX_ERROR"},
	} {
		assert.Equal(t, c[1], failure(t, c[0]).Class, c[0])
	}
	assert.ErrorContains(t, failure(t, "delete from '/d'"), "delta.`path`")
	assert.ErrorContains(t, failure(t, merge+"when not matched then insert (a, b) values (1)"), "has 1 for 2")
}

func TestWhatDeltaLakeHasBesidesIsRefusedByName(t *testing.T) {
	for text, name := range map[string]string{
		"convert to delta parquet.`/d`":                  "CONVERT TO DELTA",
		"create table t shallow clone u":                 "CLONE",
		"reorg table t apply (purge)":                    "REORG",
		"generate symlink_format_manifest for table t":   "GENERATE",
		"vacuum t lite":                                  "LITE",
		"vacuum t using inventory u":                     "INVENTORY",
		"optimize t full":                                "FULL",
		"alter table t drop feature deletionVectors":     "DROP FEATURE",
		"alter table t alter column a sync identity":     "SYNC IDENTITY",
		"alter table t add constraint c primary key (a)": "constraint",
		"alter table t add constraint c check (a > ?)":   "marker",
	} {
		err := failure(t, text)
		assert.Contains(t, err.Class, "UNSUPPORTED_FEATURE", text)
		assert.Contains(t, err.Message, name, text)
	}
}
