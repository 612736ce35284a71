package shell

import (
	"context"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/format/mysqldump"
	"github.com/gosql-engine/gosql/internal/storage"
	sources "github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// attach makes a file or a folder a temporary view named after it, or each table of a dump one named after the table.
func (s *shell) attach(ctx context.Context, path string) error {
	spec, settings := sources.Spec{Format: auto.Name, Paths: []string{path}}, s.engine.Settings().Current()
	full, err := storage.Resolve(path, settings)
	if err != nil {
		return err
	}
	name, _ := auto.SplitName(full.Name)
	options := []syntax.Option{{Key: "path", Value: path}}
	if found := tables.Detect(ctx, spec, settings); found.Format != auto.Name {
		return s.addView(ctx, name, &syntax.Read{Format: found.Format, Options: options})
	}
	found, list, err := folder.Detect(ctx, spec, settings)
	if err != nil {
		return err
	}
	if found.Format == "mysqldump" {
		dumped, err := mysqldump.Tables(ctx, list[0])
		for _, t := range dumped {
			if err == nil {
				err = s.addView(ctx, t.Name, &syntax.Read{Format: found.Format, Schema: t.Schema, Options: append(options[:1:1], syntax.Option{Key: "dbtable", Value: t.Name})})
			}
		}
		if err != nil || len(dumped) > 0 {
			return err
		}
	}
	for key, value := range found.Options {
		options = append(options, syntax.Option{Key: key, Value: value})
	}
	return s.addView(ctx, name, &syntax.Read{Format: found.Format, Options: options})
}

func (s *shell) addView(ctx context.Context, name string, source *syntax.Read) error {
	_, err := s.engine.Execute(ctx, &syntax.CreateViewUsing{Name: syntax.NameOf(viewName(name)), Scope: syntax.TemporaryView, Source: source})
	return err
}

// viewName turns "sales 2024-01" into sales_2024_01.
func viewName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
}
