package conf

// Settings that change what string and collection functions return.
var (
	MapKeyDedupPolicy = choice("spark.sql.mapKeyDedupPolicy",
		"Whether a key that is put in a map twice is an error or takes its last value.", "EXCEPTION", "LAST_WIN")
	SizeOfNull = boolean("spark.sql.legacy.sizeOfNull", true, "With ANSI mode off, size(NULL) is -1 rather than NULL.")

	NegativeIndexInArrayInsert = boolean("spark.sql.legacy.negativeIndexInArrayInsert", false,
		"array_insert at -1 puts the element before the last one rather than after it.")

	ConcatBinaryAsString = boolean("spark.sql.function.concatBinaryAsString", false, "concat of binary values gives a string.")
	EltOutputAsString    = boolean("spark.sql.function.eltOutputAsString", false, "elt of binary values gives a string.")
	ChunkBase64          = boolean("spark.sql.chunkBase64String.enabled", true, "base64 breaks its result into lines of 76 characters.")
	JavaCharsets         = boolean("spark.sql.legacy.javaCharsets", false, "encode and decode take any charset that has an IANA name.")
	ReplaceBadCoding     = boolean("spark.sql.legacy.codingErrorAction", false,
		"encode and decode replace what the charset cannot express rather than fail.")
)
