package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// route is how the rows of a write reach its table: by COPY, or by COPY into a temporary table and an INSERT from there.
type route struct {
	sent    []int           // the places of the fields that are sent
	unsent  []int           // those of the fields for generated columns
	columns []pgcopy.Column // one for each field that is sent
	copy    string          // the statement
	header  []byte
	move    []string // the statements that empty the temporary table into the real one
}

func (w *write) chooseRoute(ctx context.Context) error {
	l := w.layout
	var names []string
	for i, f := range w.schema {
		at := sqldb.IndexOf(l.names(), f.Name)
		switch {
		case at < 0:
			return w.NoColumn(l.names(), f.Name)
		case slices.Contains(l.Generated, l.columns[at].Name):
			w.unsent = append(w.unsent, i)
		default:
			w.sent, w.columns, names = append(w.sent, i), append(w.columns, l.columns[at]), append(names, l.columns[at].Name)
		}
	}
	if names == nil {
		return sqldb.ErrOnlyGenerated
	}
	encoder, err := w.newEncoder()
	if err != nil {
		return err
	}
	into, options := w.From, "FORMAT "+encoder.Format()
	switch {
	case w.Upsert || l.HasRules || l.HasPolicies || w.alterations != nil:
		if into, err = w.stage(ctx, names); err != nil {
			return err
		}
	case w.isNew && l.Kind == "r": // The first reader then need not mark each row as committed.
		options += ", FREEZE"
	}
	w.copy = fmt.Sprintf("COPY %s (%s) FROM STDIN (%s)", into, dialect.QuoteAll(names), options)
	w.header = encoder.Header()
	return nil
}

func (w *write) newEncoder() (*pgcopy.Encoder, error) {
	from := make([]types.DataType, len(w.sent))
	for i, field := range w.sent {
		from[i] = w.schema[field].Type
	}
	return pgcopy.NewEncoder(from, w.columns, w.settings)
}

// stage makes the temporary table for some columns, and returns its name.
func (w *write) stage(ctx context.Context, names []string) (string, error) {
	staging, list := fmt.Sprintf("pg_temp._gosql_rows_%d", len(w.in.writes)), dialect.QuoteAll(names)
	var definitions []string
	for _, c := range w.columns {
		definitions = append(definitions, pgcopy.Quote(c.Name)+" "+c.Declared)
	}
	rows := fmt.Sprintf("SELECT %s FROM %s", list, staging)
	if w.Upsert {
		if err := dialect.CheckUpsert(w.layout.Key, names); err != nil {
			return "", err
		}
		// The server refuses to change a row twice in one statement, so only the last row with each key goes in.
		definitions = append(definitions, "_gosql_place bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000)")
		key := dialect.QuoteAll(w.layout.Key)
		rows = fmt.Sprintf("SELECT DISTINCT ON (%[1]s) %s FROM %s ORDER BY %[1]s, _gosql_place DESC", key, list, staging)
		rows += " ON CONFLICT (" + key + ") " + onConflict(names, w.layout.Key)
	}
	w.move = []string{fmt.Sprintf("INSERT INTO %s (%s) %s", w.From, list, rows), "TRUNCATE " + staging}
	return staging, w.in.run(ctx, fmt.Sprintf("CREATE TABLE %s (%s) ON COMMIT DROP", staging, strings.Join(definitions, ", ")))
}

func onConflict(columns, key []string) string {
	var sets []string
	for _, name := range columns {
		if !slices.Contains(key, name) {
			sets = append(sets, fmt.Sprintf("%[1]s = excluded.%[1]s", pgcopy.Quote(name)))
		}
	}
	if sets == nil {
		return "DO NOTHING"
	}
	return "DO UPDATE SET " + strings.Join(sets, ", ")
}
