package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSameAsSpark(t *testing.T) {
	ours := result{columns: []string{"k", "d", "f"}, rows: [][]cell{
		{{integer, "1"}, {decimal, "0.58"}, {double, "0.1"}},
		{{integer, "2"}, {}, {}},
	}}
	second, keys := []string{"2", "NULL", "NULL"}, []int{0}
	assert.True(t, sameAsSpark(ours, [][]string{{"1", "0.58", "0.10000000000001"}, second}, keys))
	for name, spark := range map[string][][]string{
		"a digit": {{"1", "0.57", "0.1"}, second},
		"a scale": {{"1", "0.580", "0.1"}, second},
		"a float": {{"1", "0.58", "0.1001"}, second},
		"order":   {second, {"1", "0.58", "0.1"}},
		"a row":   {{"1", "0.58", "0.1"}},
	} {
		assert.False(t, sameAsSpark(ours, spark, keys), name)
	}
}
