package warehouse_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

func TestOnlyItsOwnerReadsACatalogWithAPassword(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	folder := tabletest.Folder(t, map[string]string{"catalog.json": `{"version": 1, "databases": {"default": {"tables": {"t": {"format": "jdbc", "options": {"password": "x"}}}}}}`})
	require.NoError(t, os.Chmod(filepath.Join(folder, "catalog.json"), 0o644))
	open(t, folder, "db.password=hunter2").Do("CREATE VIEW v AS SELECT 1 AS n")
	info, err := os.Stat(filepath.Join(folder, "catalog.json"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	catalog, err := os.ReadFile(filepath.Join(folder, "catalog.json"))
	require.NoError(t, err)
	require.NotContains(t, string(catalog), "hunter2")
}

// holders returns the files of a warehouse that hold the password hunter2, and requires them to be private.
func holders(t *testing.T, folder string) (names []string) {
	for name, content := range contents(t, folder) {
		if !strings.Contains(content, "hunter2") {
			continue
		}
		info, err := os.Stat(filepath.Join(folder, name))
		require.NoError(t, err)
		if runtime.GOOS != "windows" {
			require.Equal(t, os.FileMode(0o600), info.Mode(), name)
		}
		names = append(names, name)
	}
	return names
}

func onServer(options map[string]string) []warehouse.Edit {
	t := &warehouse.Table{Format: "jdbc", Options: options}
	return []warehouse.Edit{{Kind: warehouse.TableEdit, Database: "default", Name: "t", Table: t}}
}

func TestAPasswordIsPrivateAndLeavesWithItsDefinition(t *testing.T) {
	password := map[string]string{"password": "hunter2"}
	text := warehouse.Definition{Text: "aes_decrypt(x, 'hunter2')"}
	inD := warehouse.Edit{Kind: warehouse.TableEdit, Database: "d", Name: "t", Table: &warehouse.Table{Options: password}}
	for _, edits := range [][]warehouse.Edit{
		onServer(password),
		onServer(map[string]string{"PWD": "hunter2"}),
		onServer(map[string]string{"url": "jdbc:mysql://me:hunter2@db/d"}),
		onServer(map[string]string{"url": "jdbc:mysql://db/d?user=me&password=hunter2"}),
		{{Kind: warehouse.TableEdit, Database: "default", Name: "t", Table: &warehouse.Table{Properties: password}}},
		{{Kind: warehouse.TableEdit, Database: "default", Name: "v", Table: &warehouse.Table{View: &warehouse.View{Definition: text}}}},
		{{Kind: warehouse.FunctionEdit, Database: "default", Name: "f", Function: &warehouse.Function{Definition: text}}},
		{{Kind: warehouse.DatabaseEdit, Database: "d", Description: &warehouse.Database{Properties: password}}},
		{database("d", ""), inD},
	} {
		for _, padding := range []int{0, large} {
			folder := t.TempDir()
			c := connect(t, folder)
			c.do(database("padding", strings.Repeat(".", padding)))
			for _, e := range edits {
				c.do(e)
			}
			require.Len(t, holders(t, folder), 1, edits)
			c.do(warehouse.Edit{Kind: edits[0].Kind, Database: edits[0].Database, Name: edits[0].Name})
			require.Empty(t, holders(t, folder), edits)
		}
	}
}

func TestAPasswordLeavesAtTheNextChangeIfItsDropIsStopped(t *testing.T) {
	for _, fault := range []error{storagetest.ErrInjected, storagetest.ErrDied} {
		for step, reached := 1, true; reached; step++ {
			folder := t.TempDir()
			c := connect(t, folder)
			c.do(database("padding", strings.Repeat(".", large)))
			c.do(onServer(map[string]string{"password": "hunter2"})...)
			c.SetHook(storagetest.FailAt(step, fault))
			err := c.try(warehouse.Edit{Kind: warehouse.TableEdit, Database: "default", Name: "t"})
			reached = c.Calls() >= step
			holders(t, folder)
			connect(t, folder).do(database("next", ""))
			require.Equal(t, took(err), holders(t, folder) == nil, "step %d: %v", step, err)
		}
	}
}

func TestTheModeFollowsTheParsedDefinition(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	plain := t.TempDir()
	open(t, plain).Do("CREATE VIEW v AS SELECT 1 AS n")
	usual, err := os.Stat(filepath.Join(plain, "catalog.json"))
	require.NoError(t, err)
	for statement, isPrivate := range map[string]bool{
		"CREATE VIEW v AS SELECT aes_encrypt('a', /* c */ r'0123456789abcdef') AS s":    true,
		"CREATE VIEW v (password) AS SELECT 86753091":                                   true,
		"CREATE FUNCTION f(password STRING) RETURN password IN ('x')":                   true,
		"CREATE TABLE t (n INT, api_key STRING DEFAULT 'x')":                            true,
		"CREATE TABLE t (n INT) TBLPROPERTIES (home 'jdbc:mysql://u:a b@h/d')":          true,
		"CREATE TABLE t (password STRING) TBLPROPERTIES (period 'hourly')":              false,
		"CREATE VIEW v AS SELECT token FROM (SELECT string(id) AS token FROM range(9))": false,
		"CREATE FUNCTION f(token STRING) RETURNS TABLE RETURN SELECT token, 'a' AS a":   false,
	} {
		folder := t.TempDir()
		open(t, folder).Do(statement)
		info, err := os.Stat(filepath.Join(folder, "catalog.json"))
		require.NoError(t, err)
		want := usual.Mode()
		if isPrivate {
			want = 0o600
		}
		require.Equal(t, want, info.Mode(), statement)
	}
}
