package conf

// Settings for CSV, JSON and variants.
var (
	CorruptRecordColumn = declare("spark.sql.columnNameOfCorruptRecord", "_corrupt_record",
		"The column that receives the text of a malformed CSV or JSON record.", func(name string) (string, error) { return name, nil })
	CSVColumnPruning = boolean("spark.sql.csv.parser.columnPruning.enabled", true,
		"A CSV record with too many or too few cells is malformed only to a query that reads every column.")
	JSONIgnoreNullFields = boolean("spark.sql.jsonGenerator.ignoreNullFields", true, "Fields that are NULL are left out of the JSON that is written.")
	VariantDuplicateKeys = boolean("spark.sql.variant.allowDuplicateKeys", false,
		"JSON that repeats a key becomes a variant with the last value, and not an error.")
)
