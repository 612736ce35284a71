package postgres

import (
	"context"
)

// overwrite deletes the rows of a table, in the transaction that will load the new ones. So the table stays, with all
// that hangs on it, and readers see the old rows until the commit. TRUNCATE would block them, this statement's too.
// Writers wait from now on, which is before the statement reads, so that none of their rows is lost.
func (w *write) overwrite(ctx context.Context, kind string) (err error) {
	refuse := func(format string, args ...any) error { return dialect.NotOverwritten(w.From, format, args...) }
	if kind != "r" && kind != "p" {
		return refuse("it is a view or a foreign table; overwrite the table behind it, or append")
	}
	if err := w.in.run(ctx, "LOCK TABLE "+w.From+" IN SHARE ROW EXCLUSIVE MODE"); err != nil {
		return err
	}
	if w.layout, err = w.in.layoutOf(ctx, w.From); err != nil {
		return err
	}
	switch l := w.layout; {
	case l.Child != "":
		return refuse("it is named by a foreign key of %s, whose rows depend on its own; append or upsert instead", l.Child)
	case l.Heir != "":
		return refuse("the table %s inherits from it, and would lose its rows too", l.Heir)
	case l.HasPolicies:
		return refuse("row security may hide some of its rows from this user")
	}
	if !w.Truncate {
		if err := w.fit(ctx); err != nil {
			return err
		}
	}
	if err := w.in.run(ctx, "DELETE FROM "+w.From); err != nil || !w.layout.HasTriggers && !w.layout.HasRules {
		return err
	}
	left, err := w.in.first(ctx, "SELECT 1 FROM "+w.From+" LIMIT 1")
	if left != "" {
		return refuse("a trigger or a rule keeps some of its rows from being deleted")
	}
	return err
}
