package library

import _ "github.com/gosql-engine/gosql/internal/builtin/document" // JSON, CSV, variants, XPath
