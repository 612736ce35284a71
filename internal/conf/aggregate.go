package conf

// ParameterlessCount is read by count.
var ParameterlessCount = boolean("spark.sql.legacy.allowParameterlessCount", false, "count() is 0 rather than an error.")
