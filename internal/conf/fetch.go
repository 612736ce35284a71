package conf

// NetworkCache bounds the bytes of remote files that are kept between queries.
var NetworkCache = size("gosql.network.cache", "1g",
	"The most bytes of files on S3, HDFS or the web that are kept for later queries, in memory that no query needs; 0 for none.")
