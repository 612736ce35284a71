package txlog

import "github.com/gosql-engine/gosql/types"

const (
	parsedPartitions = "partitionValues_parsed"
	parsedStats      = "stats_parsed"
)

func field(name string, t types.DataType) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

var (
	textMap  = types.MapType(types.StringType, types.StringType, true)
	textList = types.ArrayType(types.StringType, true)
)

// The places of the fields in addType.
const (
	addPath = iota
	addPartitionValues
	addSize
	addModificationTime
	addDataChange
	addTags
	addDeletionVector
	addClusteringProvider
	addStats
)

// addType is the type of a checkpoint's add column, with the given type where the protocol has an int.
func addType(integer types.DataType) types.DataType {
	return types.StructType(
		field("path", types.StringType),
		field("partitionValues", textMap),
		field("size", types.LongType),
		field("modificationTime", types.LongType),
		field("dataChange", types.BooleanType),
		field("tags", textMap),
		field("deletionVector", vectorType(integer)),
		field("clusteringProvider", types.StringType),
		field("stats", types.StringType),
	)
}

// The places of the fields in removeType.
const (
	removePath = iota
	removeDeletionTimestamp
	removeDataChange
	removeExtendedFileMetadata
	removePartitionValues
	removeSize
	removeDeletionVector
)

func removeType(integer types.DataType) types.DataType {
	return types.StructType(
		field("path", types.StringType),
		field("deletionTimestamp", types.LongType),
		field("dataChange", types.BooleanType),
		field("extendedFileMetadata", types.BooleanType),
		field("partitionValues", textMap),
		field("size", types.LongType),
		field("deletionVector", vectorType(integer)),
	)
}

// The places of the fields in vectorType.
const (
	vectorStorageType = iota
	vectorPathOrInline
	vectorOffset
	vectorSizeInBytes
	vectorCardinality
)

func vectorType(integer types.DataType) types.DataType {
	return types.StructType(
		field("storageType", types.StringType),
		field("pathOrInlineDv", types.StringType),
		field("offset", integer),
		field("sizeInBytes", integer),
		field("cardinality", types.LongType),
	)
}

// checkpointSchema returns the columns that we write, of which add is the first.
func checkpointSchema(add types.DataType, isV2 bool) types.Schema {
	text, long := types.StringType, types.LongType
	group := func(name string, fields ...types.Field) types.Field { return field(name, types.StructType(fields...)) }
	schema := types.Schema{
		field("add", add),
		field("remove", removeType(types.IntegerType)),
		group("metaData",
			field("id", text), field("name", text), field("description", text),
			group("format", field("provider", text), field("options", textMap)),
			field("schemaString", text), field("partitionColumns", textList),
			field("configuration", textMap), field("createdTime", long)),
		group("protocol",
			field("minReaderVersion", types.IntegerType), field("minWriterVersion", types.IntegerType),
			field("readerFeatures", textList), field("writerFeatures", textList)),
		group("txn", field("appId", text), field("version", long), field("lastUpdated", long)),
		group("domainMetadata", field("domain", text), field("configuration", text), field("removed", types.BooleanType)),
	}
	if !isV2 {
		return schema
	}
	return append(schema,
		group("checkpointMetadata", field("version", long), field("tags", textMap)),
		group("sidecar", field("path", text), field("sizeInBytes", long), field("modificationTime", long), field("tags", textMap)))
}

// statsType is the type of stats_parsed for a table's columns without its partition columns.
func statsType(columns types.Schema) types.DataType {
	fields := types.Schema{field("numRecords", types.LongType)}
	bounds := withLeaves(columns, func(t types.DataType) (types.DataType, bool) {
		return t, t.IsNumeric() || t.IsString() || t == types.DateType || t == types.TimestampType || t == types.TimestampNTZType
	})
	if len(bounds) > 0 {
		fields = append(fields, field("minValues", types.StructType(bounds...)), field("maxValues", types.StructType(bounds...)))
	}
	if counts := withLeaves(columns, func(types.DataType) (types.DataType, bool) { return types.LongType, true }); len(counts) > 0 {
		fields = append(fields, field("nullCount", types.StructType(counts...)))
	}
	return types.StructType(append(fields, field("tightBounds", types.BooleanType))...)
}

// withLeaves gives another type to each field that is no struct, or leaves it out. Parquet has no empty structs.
func withLeaves(fields types.Schema, leaf func(types.DataType) (_ types.DataType, keep bool)) (result types.Schema) {
	for _, f := range fields {
		if f.Type.Kind() == types.KindStruct {
			if inner := withLeaves(f.Type.Fields(), leaf); len(inner) > 0 {
				result = append(result, field(f.Name, types.StructType(inner...)))
			}
		} else if t, keep := leaf(f.Type); keep {
			result = append(result, field(f.Name, t))
		}
	}
	return result
}
