package conf

import "strings"

// ExcludedRules lists optional rules of the optimizer that are not to run.
var ExcludedRules = declare("spark.sql.optimizer.excludedRules", "",
	"Optional optimizer rules to leave out, with commas between; * stands for all, and unknown names are ignored.",
	func(text string) ([]string, error) {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }), nil
	})

// LegacyExistsCountBug changes answers: it restores a fault that Spark once had.
var LegacyExistsCountBug = boolean("spark.sql.optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled", false,
	"In a correlated EXISTS or IN, an aggregate without GROUP BY gives no row when it has no input.")
