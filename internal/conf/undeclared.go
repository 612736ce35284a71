package conf

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

const (
	sparkSQL = "spark.sql."
	legacy   = sparkSQL + "legacy."
)

// fixed has the settings of Spark 4.1 that change answers, each with the one
// value that we behave as: Spark's default, or "" where it has none. A setting
// leaves this list when it is declared. Every other undeclared key under
// spark.sql.legacy. is fixed at false.
var fixed = map[string]string{
	"allowNamedFunctionArguments":                                      "true",
	"analyzer.allowSubqueryExpressionsInLambdasOrHigherOrderFunctions": "false",
	"analyzer.preferColumnOverLcaInArrayIndex":                         "true",
	"ansi.enforceReservedKeywords":                                     "false",
	"catalog.spark_catalog":                                            "builtin",
	"catalog.spark_catalog.defaultDatabase":                            "default",
	"catalogImplementation":                                            "in-memory",
	"charAsVarchar":                                                    "false",
	"crossJoin.enabled":                                                "true",
	"defaultCatalog":                                                   "spark_catalog",
	"defaultColumn.enabled":                                            "true",
	"enforceTypeCoercionBeforeUnionDeduplication.enabled":              "true",
	"extensions":                                                       "",
	"files.ignoreCorruptFiles":                                         "false",
	"files.ignoreInvalidPartitionPaths":                                "false",
	"files.ignoreMissingFiles":                                         "false",
	"files.supportSecondOffsetFormat":                                  "true",
	"geospatial.enabled":                                               "false",
	"globalTempDatabase":                                               "global_temp",
	"icu.caseMappings.enabled":                                         "true",
	"json.enableExactStringParsing":                                    "true",
	"json.enablePartialResults":                                        "true",
	"jsonGenerator.writeNullIfWithDefaultValue":                        "true",
	"parquet.datetimeRebaseModeInRead":                                 "CORRECTED",
	"parquet.fieldId.read.enabled":                                     "false",
	"parquet.ignoreVariantAnnotation":                                  "false",
	"parquet.int96AsTimestamp":                                         "true",
	"parquet.int96RebaseModeInRead":                                    "CORRECTED",
	"parquet.int96TimestampConversion":                                 "false",
	"parquet.reader.respectUnknownTypeAnnotation.enabled":              "false",
	"preserveCharVarcharTypeInfo":                                      "false",
	"prioritizeOrdinalResolutionInSort.enabled":                        "true",
	"redaction.options.regex":                                          "(?i)url",
	"redaction.string.regex":                                           "",
	"retainGroupColumns":                                               "true",
	"runSQLOnFiles":                                                    "true",
	"selfJoinAutoResolveAmbiguity":                                     "true",
	"sources.validatePartitionColumns":                                 "true",
	"stableDerivedColumnAlias.enabled":                                 "false",

	"optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled": "false",

	"legacy.avro.datetimeRebaseModeInRead":                   "CORRECTED",
	"legacy.avro.datetimeRebaseModeInWrite":                  "CORRECTED",
	"legacy.compareDateTimestampInTimestamp":                 "true",
	"legacy.csv.enableDateTimeParsingFallback":               "",
	"legacy.ctePrecedencePolicy":                             "CORRECTED",
	"legacy.execution.pandas.groupedMap.assignColumnsByName": "true",
	"legacy.followThreeValuedLogicInArrayExists":             "true",
	"legacy.histogramNumericPropagateInputType":              "true",
	"legacy.json.enableDateTimeParsingFallback":              "",
	"legacy.parquet.datetimeRebaseModeInRead":                "CORRECTED",
	"legacy.parquet.datetimeRebaseModeInWrite":               "CORRECTED",
	"legacy.parquet.int96RebaseModeInRead":                   "CORRECTED",
	"legacy.parquet.int96RebaseModeInWrite":                  "CORRECTED",
	"legacy.replaceDatabricksSparkAvro.enabled":              "true",
	"legacy.setCommandRejectsSparkCoreConfs":                 "true",
	"legacy.timeParserPolicy":                                "CORRECTED",
	"streaming.statefulOperator.allowMultiple":               "true",
}

// fixedInCore is fixed for whole keys. Whoever sets these counts on something being hidden, so they may not be ignored.
var fixedInCore = map[string]string{
	"spark.redaction.regex":        "(?i)secret|password|token|access[.]?key",
	"spark.redaction.string.regex": "",
}

// fixedValue returns the one value of a setting that changes answers and that we do not honour.
func fixedValue(key string) (text string, ok bool) {
	name, isSQL := strings.CutPrefix(key, sparkSQL)
	if text, ok := fixed[name]; ok && isSQL {
		return text, true
	}
	if strings.HasPrefix(key, legacy) {
		return "false", true
	}
	text, ok = fixedInCore[key]
	return text, ok
}

// Fixed returns, by name, the listed settings that are refused at any value but their default.
func Fixed() []Declaration {
	var list []Declaration
	for _, key := range slices.Sorted(maps.Keys(fixedInCore)) {
		list = append(list, Declaration{Name: key, Default: fixedInCore[key]})
	}
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		list = append(list, Declaration{Name: sparkSQL + name, Default: fixed[name]})
	}
	return list
}

// checkUndeclared decides whether a key that we do not honour may be kept.
func checkUndeclared(key, text string) error {
	if err := CheckSpelling(key); err != nil {
		return err
	}
	switch only, ok := fixedValue(key); {
	case !ok || strings.EqualFold(strings.TrimSpace(text), only):
		return nil
	case only == "":
		return types.Errorf("UNSUPPORTED_FEATURE", "the setting %s is not supported", key)
	default:
		return types.Errorf("UNSUPPORTED_FEATURE", "%s changes answers, and only its default, %s, is supported", key, only)
	}
}
