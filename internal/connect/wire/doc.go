// Package wire holds the messages of Spark Connect that gosql uses, generated
// from gosql_connect.proto. It is not offered to users and may change.
package wire

//go:generate protoc --go_out=. --go_opt=paths=source_relative gosql_connect.proto
