// Package peers tests Delta tables against real Spark with delta-spark, and against the deltalake package.
// It also kills streaming queries, and has Spark read their sinks.
// It has only tests, which .ci/delta runs. It is not offered to users and may change.
package peers
