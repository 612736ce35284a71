package library

import _ "github.com/gosql-engine/gosql/internal/builtin/aggregate" // registers its functions
