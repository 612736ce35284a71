// Package session is where a program starts: a [Session] runs SQL, and makes
// the DataFrames that package dataframe works on.
//
//	spark, err := session.Builder().Master("local[2]").GetOrCreate()
//	if err != nil { ... }
//	defer spark.Stop()
package session

import (
	"context"
	"database/sql"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// Session holds settings, views and tables, and the workers that run queries.
// Get one from [Builder]. It is safe for many goroutines.
type Session engine.Engine

func (s *Session) engine() *engine.Engine { return (*engine.Engine)(s) }

// NewSession returns a Session that shares s's workers, memory and tables, and
// has its own settings and temporary views. It ends when s does.
func (s *Session) NewSession() *Session { return (*Session)(s.engine().NewSession()) }

// Stop cancels the running queries, waits for its streams to end, and frees what the Session holds.
// Later calls on it, or on its DataFrames, fail. Stopping again does nothing.
func (s *Session) Stop() error { return s.engine().Close() }

// SQL runs a command at once, or analyzes a query and leaves it to run at an
// action. Arguments are Go values or Columns that read no table. They bind to the
// markers ? in order or, as made by [sql.Named], to :name. One that has no marker is an error.
func (s *Session) SQL(ctx context.Context, text string, args ...any) (dataframe.DataFrame, error) {
	b, bound := dsl.NewBuilder(s.engine()), engine.Args{}
	for _, arg := range args {
		named, ok := arg.(sql.NamedArg)
		if !ok {
			bound.Positional = append(bound.Positional, b.Expr(dsl.Operand(arg)))
			continue
		}
		if bound.Named == nil {
			bound.Named = map[string]syntax.Expr{}
		}
		if bound.Named[named.Name] != nil {
			b.Fail(types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "two arguments are named %s", named.Name))
		}
		bound.Named[named.Name] = b.Expr(dsl.Operand(named.Value))
	}
	if b.Err != nil {
		return dataframe.DataFrame(s.engine().Frame(nil).Fail(b.Err)), b.Err
	}
	frame, err := s.engine().SQL(ctx, text, bound)
	return dataframe.DataFrame(frame), err
}

// Table returns a table or view as a DataFrame.
func (s *Session) Table(name string) dataframe.DataFrame { return s.Read().Table(name) }

// Of returns the Session that a DataFrame belongs to, or nil for the zero DataFrame.
func Of(df dataframe.DataFrame) *Session { return (*Session)(engine.Frame(df).Engine()) }

// Register lets the Session's SQL call a Go function by a name, in place of any temporary or built-in function of that name.
func (s *Session) Register(name string, fn udf.Function) error {
	declared, err := dsl.Function(fn).Named(name).Declaration()
	if err == nil {
		err = s.engine().Register(declared)
	}
	return dsl.Caller().Locate(err)
}

// TableFunction returns the rows of a function that stands in SQL's FROM, such as
// explode or a registered one. Each argument is a Column or a literal. As the other
// side of a LateralJoin it may take the first side's columns.
func (s *Session) TableFunction(name string, args ...any) dataframe.DataFrame {
	return dataframe.DataFrame(dsl.Start(s.engine(), func(b *dsl.Builder) syntax.Relation {
		n := &syntax.TableFunction{At: b.At, Name: b.ObjectName(name)}
		for _, arg := range args {
			n.Args = append(n.Args, b.Expr(dsl.Operand(arg)))
		}
		return n
	}))
}

// Read returns a reader of files, tables and other sources.
func (s *Session) Read() dataframe.Reader { return dataframe.Reader(dsl.NewReader(s.engine())) }

// ReadStream returns a reader of rows that keep arriving.
func (s *Session) ReadStream() dataframe.StreamReader {
	return dataframe.StreamReader(dsl.NewStreamReader(s.engine()))
}

// Streams returns the streaming queries that the Session has started.
func (s *Session) Streams() *streaming.Manager { return (*streaming.Manager)(s.engine().Streams()) }

// Range returns a column "id" of bigints, as SQL's range does: Range(end),
// Range(start, end), Range(start, end, step) or Range(start, end, step, partitions).
func (s *Session) Range(first int64, rest ...int64) dataframe.DataFrame {
	return dataframe.DataFrame(dsl.Start(s.engine(), func(b *dsl.Builder) syntax.Relation {
		if len(rest) > 3 {
			b.Fail(types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "Range takes 1 to 4 numbers, but got %d", 1+len(rest)))
		}
		return &syntax.TableFunction{At: b.At, Name: syntax.NameOf("range"), Args: b.Exprs(dsl.Operands([]any{first, rest}))}
	}))
}

// Conf is a Session's settings, which SQL's SET changes too.
type Conf struct{ live *conf.Live }

// Conf returns the Session's settings.
func (s *Session) Conf() Conf { return Conf{s.engine().Settings()} }

// Get returns a setting's value or its default, and whether it has either.
func (c Conf) Get(key string) (string, bool) { return c.live.Current().Lookup(key) }

// Set changes a setting for the queries that start afterwards.
func (c Conf) Set(key, value string) error { return c.live.Set(key, value) }

// Unset gives a setting the value that the Session started with.
func (c Conf) Unset(key string) { c.live.Reset(key) }
