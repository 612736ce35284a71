package conf

import (
	"errors"
	"strconv"
)

// The settings of writes to Delta tables. The option of a write that has the same job comes first.
var (
	DeltaAutoMerge = boolean("spark.databricks.delta.schema.autoMerge.enabled", false,
		"A write to a Delta table adds the columns that the table lacks, as with the option mergeSchema.")
	DeltaUserMetadata = verbatim("spark.databricks.delta.commitInfo.userMetadata", "",
		"A text that is kept with each commit to a Delta table, and that DESCRIBE HISTORY shows.")
	DeltaAppID = verbatim("spark.databricks.delta.write.txnAppId", "",
		"The name of the application that txnVersion counts the writes of.")
	DeltaAppVersion = declare("spark.databricks.delta.write.txnVersion", "",
		"A write to a Delta table is skipped if the table has this version of txnAppId, or a later one.",
		func(text string) (string, error) {
			if _, err := strconv.ParseUint(text, 10, 63); err != nil && text != "" {
				return "", errors.New("it takes a whole number from 0 on")
			}
			return text, nil
		})
)
