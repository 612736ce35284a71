package stream

import (
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// FinishOptions is [format.Options.Finish] for a source that has columns of its own, and no path.
func FinishOptions(spec table.Spec, options *format.Options) error {
	if spec.Schema != nil || len(spec.Paths) > 0 {
		return types.Errorf("UNSUPPORTED_FEATURE", "the source %s takes neither a schema nor a path", spec.Format)
	}
	return options.Finish("the source " + spec.Format)
}
