package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
)

func TestPagesListEveryDeclaration(t *testing.T) {
	page := functions()
	for _, name := range builtin.Names() {
		f := builtin.Lookup(name)
		assert.True(t, strings.Contains(page, "| "+code(f.Name+"("+f.Params+")")), name)
		assert.NotEmpty(t, f.Help, name)
	}
	page = settings()
	for _, d := range conf.Declarations() {
		assert.Equal(t, 1, strings.Count(page, "| `"+d.Name+"` |"), d.Name)
	}
}

func TestBarsInTextDoNotSplitCells(t *testing.T) {
	for line := range strings.Lines(functions()) {
		if strings.HasPrefix(line, "|") {
			assert.Equal(t, 3, strings.Count(line, "|")-strings.Count(line, `\|`), line)
		}
	}
}
