package text

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	const help = "Not supported: strings are always compared by their bytes."
	refuse := func(c *builtin.Call) (expr.Expr, error) {
		return nil, types.Errorf("UNSUPPORTED_FEATURE.COLLATION",
			"%s is not supported: there are no collations, and strings are compared by their bytes", c.Name)
	}
	builtin.Register("string",
		builtin.Func{Name: "collate", Params: "str, collation", Help: help, Bind: refuse},
		builtin.Func{Name: "collation", Params: "str", Help: help, Bind: refuse},
	)
}
