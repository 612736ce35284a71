package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	want, err := generate()
	require.NoError(t, err)
	have, err := os.ReadFile("../../../dataframe/functions/generated.go")
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, have), "run: go generate ./dataframe/functions")
}

func TestExceptionsNameRealParameters(t *testing.T) {
	for _, full := range slices.Concat(literalAnyway, columnAnyway) {
		function, param, _ := strings.Cut(full, ".")
		require.NotNil(t, builtin.Lookup(function), full)
		assert.True(t, slices.ContainsFunc(builtin.Lookup(function).Parameters(), func(p builtin.Param) bool { return p.Name == param }), full)
	}
}
