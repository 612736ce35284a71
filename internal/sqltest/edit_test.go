package sqltest

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
)

// sparkClasses turns Delta Lake's errors into those that any other table gives.
var sparkClasses = strings.NewReplacer(
	"DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE", "MERGE_CARDINALITY_VIOLATION",
	"DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED", "INVALID_MERGE_CONDITION",
	"DELTA_AGGREGATION_NOT_SUPPORTED", "INVALID_MERGE_CONDITION",
	"DELTA_CONFLICT_SET_COLUMN", "DATATYPE_MISMATCH",
	"DELTA_DUPLICATE_COLUMNS_ON_INSERT", "COLUMN_ALREADY_EXISTS",
	"DELTA_UNSUPPORTED_NESTED_FIELD_IN_OPERATION", "UNSUPPORTED_FEATURE",
	"DELTA_UNSUPPORTED_NESTED_FIELD_IN_UPDATE", "UNSUPPORTED_FEATURE",
	"DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION", "INCOMPATIBLE_DATA_FOR_TABLE",
	"DELTA_CAST_OVERFLOW_IN_TABLE_WRITE", "CAST_OVERFLOW_IN_TABLE_INSERT",
	"DELTA_EXCEED_CHAR_VARCHAR_LIMIT", "EXCEED_LIMIT_LENGTH",
)

// TestEditsOfEachKind expects of every kind of table what Spark answered for Delta Lake.
func TestEditsOfEachKind(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(root, "edit", "*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	usingDelta := regexp.MustCompile(`USING delta`) // Each table gets a folder of its own.
	for _, file := range files {
		for _, kind := range []string{"memory", "warehouse", "folder"} {
			t.Run(filepath.Base(file)+"/"+kind, func(t *testing.T) {
				t.Parallel()
				recorded, err := os.ReadFile(file)
				require.NoError(t, err)
				text := usingDelta.ReplaceAllStringFunc(sparkClasses.Replace(string(recorded)), func(string) string {
					if kind != "folder" {
						return ""
					}
					return strings.Trim(strconv.Quote("USING parquet LOCATION '"+filepath.ToSlash(t.TempDir())+"'"), `"`)
				})
				settings, path := map[string]string{}, filepath.Join(t.TempDir(), filepath.Base(file))
				if kind == "warehouse" {
					settings[conf.WarehouseDir.Name] = t.TempDir()
				}
				require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
				runFile(t, path, settings)
			})
		}
	}
}
