package library

import (
	_ "github.com/gosql-engine/gosql/internal/builtin/collection" // arrays, maps, structs, lambdas, generators
	_ "github.com/gosql-engine/gosql/internal/builtin/text"       // strings, patterns, URLs, AES
)
