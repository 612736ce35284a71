package library

import _ "github.com/gosql-engine/gosql/internal/builtin/statistic" // moments, percentiles, collections and sketches
