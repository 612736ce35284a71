// Package sqltest holds the SQL tests and their runner. Each .sql file under testdata has a .jsonl beside it with
// the answers of Apache Spark, and the runner compares them with what the shell's pipe protocol answers.
// It is not offered to users and may change.
package sqltest
