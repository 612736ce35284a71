package conf

// LegacyPercentileDisc selects the rule of earlier Spark releases.
var LegacyPercentileDisc = boolean("spark.sql.legacy.percentileDiscCalculation", false,
	"percentile_disc takes the value below the place where percentile_cont would interpolate.")
