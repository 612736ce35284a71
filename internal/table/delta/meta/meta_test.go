package meta

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

type properties = map[string]string

func parse(t *testing.T, ddl string) types.Schema {
	t.Helper()
	schema, err := parser.Schema(ddl, parser.Options{})
	require.NoError(t, err)
	return schema
}

func create(t *testing.T, ddl string, given properties) *Definition {
	t.Helper()
	d, err := New(parse(t, ddl), nil, given, time.Now())
	require.NoError(t, err)
	return d
}

func requireClass(t *testing.T, class string, err error) {
	t.Helper()
	require.ErrorContains(t, err, "["+class+"]")
}

// The protocols are those that delta-spark 4.1 gave the same tables.
func TestNewTablesTakeTheLowestProtocol(t *testing.T) {
	for _, c := range []struct {
		ddl   string
		given properties
		want  Protocol
	}{
		{"a int not null", nil, Protocol{1, 2, nil, nil}},
		{"a int", properties{"delta.ENABLEchangedatafeed": "true"},
			Protocol{1, 7, nil, []string{AppendOnly, ChangeDataFeed, Invariants}}},
		{"a int", properties{propertyMapping: "name"}, Protocol{2, 7, nil, []string{AppendOnly, ColumnMapping, Invariants}}},
		{"a int", properties{propertyReaderVersion: "2", propertyWriterVersion: "5"}, Protocol{2, 5, nil, nil}},
		{"a array<timestamp_ntz>, v variant", nil,
			Protocol{3, 7, []string{TimestampNTZ, VariantType}, []string{AppendOnly, Invariants, TimestampNTZ, VariantType}}},
		{"a int", properties{propertyVectors: "true", propertyTimestamps: "true", propertyWriterVersion: "3"},
			Protocol{3, 7, []string{DeletionVectors},
				[]string{AppendOnly, CheckConstraints, DeletionVectors, InCommitTimestamp, Invariants}}},
	} {
		assert.Equal(t, c.want, create(t, c.ddl, c.given).Protocol, "%s %v", c.ddl, c.given)
	}
}

func TestSchemasSurviveTheLog(t *testing.T) {
	const ddl = "a tinyint not null comment 'it''s', c varchar(3), d decimal(12,2), v void, " +
		"s struct<`x y`:char(2) comment 'inner', m:map<string,array<struct<z:bigint>>>>"
	d := create(t, ddl, properties{propertyMapping: "id"})
	assert.Equal(t, parse(t, ddl), d.Schema())
	assert.Equal(t, "8", d.Configuration[propertyMaxID])
	assert.Regexp(t, "^col-", d.Physical()[4].Type.Field(1).Type.Value().Element().Field(0).Name)
	assert.Equal(t, int32(8), d.Fields[4].Parts[1].Parts[1].Parts[0].Parts[0].ID)
	assert.NotContains(t, d.SchemaString, `"type":"varchar`)
}

func TestForeignMetadataIsReadAndKept(t *testing.T) {
	const udt = `{"type":"udt","class":"Point","sqlType":{"type":"array","elementType":"double","containsNull":false}}`
	var m Metadata
	require.NoError(t, json.Unmarshal([]byte(`{"configuration":{"k":null,"delta.columnMapping.mode":"name"}}`), &m))
	m.SchemaString = `{"type":"struct","fields":[{"name":"a b","type":"null"},{"name":"p","type":` + udt +
		`,"nullable":false,"metadata":{"theirs":[1],"delta.invariants":"{\"expression\":{\"expression\":\"p[0] > 1\"}}"}}]}`
	d, err := Define(Protocol{MinReaderVersion: 1, MinWriterVersion: 2}, m)
	require.NoError(t, err)
	assert.Equal(t, "struct<a b:void,p:array<double>>", d.Physical().String())
	checks, err := d.Checks()
	require.NoError(t, err)
	assert.Equal(t, []Rule{{Name: "p", Expr: "p[0] > 1", Invariant: true}}, checks)

	d, err = d.WithSchema(parse(t, "n int"))
	require.NoError(t, err)
	assert.Equal(t, MapNone, d.Mapping())
	assert.Contains(t, d.SchemaString, udt)
	assert.Contains(t, d.SchemaString, `"theirs":[1]`)
}

func TestFeaturesThatWeLackAreRefusedByName(t *testing.T) {
	m := create(t, "a int", nil).Metadata
	assert.ErrorContains(t, Protocol{3, 7, []string{"catalogManaged"}, nil}.CheckRead(), "catalogManaged")
	requireClass(t, "DELTA_INVALID_PROTOCOL_VERSION", Protocol{MinReaderVersion: 4}.CheckRead())

	d, err := Define(Protocol{1, 7, nil, []string{"rowTracking", IdentityColumns}}, m)
	require.NoError(t, err)
	require.NoError(t, d.CheckRead())
	assert.ErrorContains(t, d.CheckWrite(), "uphold: rowTracking")

	m.SchemaString = `{"type":"struct","fields":[{"name":"n","type":"long","metadata":{"delta.identity.start":1}}]}`
	d, err = Define(Protocol{MinReaderVersion: 1, MinWriterVersion: 6}, m)
	require.NoError(t, err)
	assert.ErrorContains(t, d.CheckWrite(), "identityColumns (for n)")

	m.SchemaString = `{"type":"struct","fields":[{"name":"g","type":"geometry(OGC:CRS84)"}]}`
	_, err = Define(Protocol{3, 7, []string{"geospatial"}, nil}, m)
	assert.ErrorContains(t, err, "geospatial")
}

func TestWithSchemaMergesByName(t *testing.T) {
	d := create(t, "a int not null, c char(2), s array<struct<x:int>>, v void", properties{propertyMapping: "name"})
	same, err := d.WithSchema(parse(t, "C string, a smallint"))
	require.NoError(t, err)
	assert.Same(t, d, same)

	merged, err := d.WithSchema(parse(t, "n timestamp_ntz not null, S array<struct<y:date>>, v int"))
	require.NoError(t, err)
	assert.Equal(t, parse(t, "a int not null, c char(2), s array<struct<x:int,y:date>>, v int, n timestamp_ntz"), merged.Schema())
	assert.Equal(t, d.Physical()[2].Name, merged.Physical()[2].Name)
	assert.Equal(t, int32(7), merged.Fields[4].ID)
	assert.Equal(t, []string{ColumnMapping, TimestampNTZ}, merged.ReaderFeatures)

	_, err = d.WithSchema(parse(t, "a bigint"))
	requireClass(t, "DELTA_FAILED_TO_MERGE_FIELDS", err)

	d = create(t, "m map<string,array<int>>", properties{propertyWidening: "true"})
	merged, err = d.WithSchema(parse(t, "m map<string,array<decimal(12,2)>>"))
	require.NoError(t, err)
	assert.JSONEq(t, `[{"fromType":"integer","toType":"decimal(12,2)","fieldPath":"value.element"}]`,
		string(merged.Fields[0].Metadata[keyTypeChanges]))
}

func TestReplacedNeverUsesAnIDForAnotherColumn(t *testing.T) {
	d := create(t, "a int, b int", properties{propertyMapping: "name", "mine": "1"})
	kept, err := d.Replaced(parse(t, "b string, a int"), []string{"A"}, nil)
	require.NoError(t, err)
	assert.Equal(t, []int32{3, 1}, []int32{kept.Fields[0].ID, kept.Fields[1].ID})
	assert.Equal(t, []string{"a"}, kept.PartitionColumns)
	assert.Equal(t, "1", kept.Configuration["mine"])

	anew, err := kept.Replaced(parse(t, "a int"), nil, properties{propertyMapping: "id"})
	require.NoError(t, err)
	assert.Equal(t, d.ID, anew.ID)
	assert.Equal(t, properties{propertyMapping: "id", propertyMaxID: "4"}, anew.Configuration)
}

func TestRetentionsThatMakeNoSenseAreErrors(t *testing.T) {
	d := create(t, "a int", properties{propertyFileRetention: "interval 1 week 2 hours", propertyLogRetention: "999999 days"})
	length, err := d.FileRetention()
	require.NoError(t, err)
	assert.Equal(t, 170*time.Hour, length)
	length, err = d.LogRetention()
	require.NoError(t, err)
	assert.Greater(t, length, 290*365*24*time.Hour)

	d.Configuration[propertyFileRetention] = "1 month"
	_, err = d.FileRetention()
	requireClass(t, "INVALID_PROPERTY_VALUE", err)
}
