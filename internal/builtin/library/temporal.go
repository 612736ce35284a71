package library

import _ "github.com/gosql-engine/gosql/internal/builtin/temporal" // dates, times and intervals
