// Command docgen writes the reference pages that come from declarations:
// docs/functions.md and docs/settings.md. It is not offered to users and may change.
package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	_ "github.com/gosql-engine/gosql/internal/builtin/library"
	"github.com/gosql-engine/gosql/internal/conf"
)

//go:generate go run . ../../../docs

const notice = "<!-- Generated from the declarations by `go generate ./internal/tools/docgen`. Do not edit. -->\n\n"

// pages has the text of each page, by its file's name.
var pages = map[string]func() string{"functions.md": functions, "settings.md": settings}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: docgen FOLDER")
	}
	for name, text := range pages {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), []byte(text()), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func functions() string {
	families := map[string][]*builtin.Func{}
	for _, name := range builtin.Names() {
		if f := builtin.Lookup(name); f.Name == name {
			families[f.Family] = append(families[f.Family], f)
		}
	}
	var page strings.Builder
	page.WriteString(notice + `# Functions

The built-in functions and operators, with Spark's names and meanings. Arguments in brackets may be left out,
and one that ends in dots may be repeated. In SQL, ` + "`SHOW FUNCTIONS LIKE 'array*'` and `DESCRIBE FUNCTION name` give the same.\n\n")
	names := slices.Sorted(maps.Keys(families))
	links := make([]string, len(names))
	for i, family := range names {
		links[i] = fmt.Sprintf("[%s](#%s)", family, strings.NewReplacer(" ", "-", ",", "").Replace(strings.ToLower(family)))
	}
	page.WriteString(strings.Join(links, " · ") + "\n")
	for _, family := range names {
		fmt.Fprintf(&page, "\n## %s\n\n| Function | Meaning |\n|---|---|\n", family)
		for _, f := range families[family] {
			help := prose(f.Help)
			if len(f.Aliases) > 0 {
				help += " Also named " + code(strings.Join(f.Aliases, "`, `")) + "."
			}
			fmt.Fprintf(&page, "| %s | %s |\n", code(f.Name+"("+f.Params+")"), help)
		}
	}
	return page.String()
}

func settings() string {
	var page strings.Builder
	page.WriteString(notice + strings.ReplaceAll(`# Settings

Give a setting to the builder's ´Config´, to the shell's ´--conf KEY=VALUE´, or in SQL with ´SET key = value´.
´RESET key´ and ´RESET´ go back to the values that the session started with. A statement keeps the settings that it
started with, and a view or a SQL function those that it was created with. The memory limit is fixed once a session has started.

| Key | What happens |
|---|---|
| Listed under [Honoured](#honoured) | It takes effect |
| Listed under [Fixed](#fixed), or any other under ´spark.sql.legacy.´ | Any value but Spark's default is refused, since it would change answers or what is hidden |
| Any other under ´gosql.´ | It is refused as a misspelling |
| Nearly a key on this page: another letter case, up to three wrong characters, or one part left out | It is refused as a misspelling, unless Spark 4.1 has that very key |
| Any other | It is kept, for ´${key}´ and ´SET´, and has no effect: such keys of Spark's only tune or deploy it |

## Honoured

| Key | Default | Meaning |
|---|---|---|
`, "´", "`"))
	for _, d := range conf.Declarations() {
		value := code(d.Default)
		if d.Name == conf.TimeZone.Name {
			value = "the machine's"
		}
		fmt.Fprintf(&page, "| %s | %s | %s |\n", code(d.Name), cmp.Or(value, "not set"), prose(d.Help))
	}
	page.WriteString("\n## Fixed\n\n| Key | Its only value |\n|---|---|\n")
	for _, d := range conf.Fixed() {
		fmt.Fprintf(&page, "| %s | %s |\n", code(d.Name), cmp.Or(code(d.Default), "not set"))
	}
	return page.String()
}

// code and prose make text safe in a cell of a Markdown table.
func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
}

var prose = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`, "`", "\\`").Replace
