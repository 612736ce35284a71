// Package modeltest has only tests. They run readers and writers, through SQL, against a storage that fails, stalls
// or dies, and compare every read with a model. They cover folders and warehouse tables, with all the layers below.
// It is not offered to users and may change.
//
// After a change to those layers, run it at length too:
//
//	go test ./internal/table/modeltest -stride 1 -rounds 2000
package modeltest
