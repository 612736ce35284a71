//go:build !amd64 || purego

package parquet

func spread32(values []int32, nulls []bool, valid int) { spreadOf(values, nulls, valid) }
