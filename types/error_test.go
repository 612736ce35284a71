package types_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/types"
)

func TestHasClassMatchesAClassAndItsSubclasses(t *testing.T) {
	err := fmt.Errorf("loading: %w", types.Errorf("UNRESOLVED_COLUMN.WITH_SUGGESTION", "no such column"))
	assert.True(t, types.HasClass(err, "UNRESOLVED_COLUMN"))
	assert.True(t, types.HasClass(err, "PATH_NOT_FOUND", "UNRESOLVED_COLUMN.WITH_SUGGESTION"))
	assert.False(t, types.HasClass(err, "UNRESOLVED", "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"))
	assert.False(t, types.HasClass(err))
	assert.False(t, types.HasClass(errors.New("UNRESOLVED_COLUMN"), "UNRESOLVED_COLUMN"))
	assert.False(t, types.HasClass(nil, "UNRESOLVED_COLUMN"))
}

func TestHasClassLooksOnlyAtTheOutermostClass(t *testing.T) {
	err := types.Errorf("TASK_WRITE_FAILED", "cannot write: %w", types.Errorf("PATH_NOT_FOUND", "it is gone"))
	assert.True(t, types.HasClass(err, "TASK_WRITE_FAILED"))
	assert.False(t, types.HasClass(err, "PATH_NOT_FOUND"))
}
