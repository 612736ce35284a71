package library

import (
	_ "github.com/gosql-engine/gosql/internal/builtin/logic"   // comparisons, connectives, conditionals
	_ "github.com/gosql-engine/gosql/internal/builtin/numeric" // arithmetic, math, bits, hashes, conversions
)
