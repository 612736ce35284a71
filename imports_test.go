package gosql_test

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/gosql-engine/gosql/"

// layers lists folders from the top down. A package imports only from its own
// layer or a lower one, and never from another folder of its own layer. Folders
// that are not listed lie below all of these.
var layers = [][]string{
	{"cmd", "examples", "internal/tools"},
	{"internal/shell", "sqldriver", "arrowv17", "rdd", "cluster"},
	{"source", "internal/connect", "connectors"},
	{"session"},
	{"dataframe"},
	{"internal/engine/dsl", "streaming"},
	{"internal/engine"},
	{"internal/catalog"},
	{"planner", "exec"},
	{"shuffle"},
	{"physical"},
	{"internal/table"},
	{"internal/builtin"},
	{"internal/format"},
	{"internal/storage"},
}

var offered = []string{
	"session", "dataframe", "rdd", "types", "source", "arrowv17", "sqldriver", "cluster", "event", "streaming", "connectors",
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

func isOffered(path string) bool {
	return !strings.Contains(path, "/internal") && slices.ContainsFunc(offered, func(folder string) bool { return within(path, folder) })
}

func layerOf(path string) (layer int, folder string) {
	for i, folders := range layers {
		if k := slices.IndexFunc(folders, func(folder string) bool { return within(path, folder) }); k >= 0 {
			return i, folders[k]
		}
	}
	return len(layers), ""
}

// list returns, by package, what `go list` prints for the template.
func list(t *testing.T, template string, args ...string) map[string]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", "{{.ImportPath}} " + template}, args...)...).Output()
	require.NoError(t, err)
	packages := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		packages[strings.TrimPrefix(path, module)] = rest
	}
	return packages
}

func TestImportsRunOneWay(t *testing.T) {
	packages := list(t, `{{join .Imports " "}}`, "./...")
	require.Contains(t, packages, "exec")
	for path, imports := range packages {
		layer, folder := layerOf(path)
		for imported := range strings.FieldsSeq(imports) {
			assert.NotEqual(t, "C", imported, "%s uses cgo", path)
			if ours, ok := strings.CutPrefix(imported, module); ok {
				below, other := layerOf(ours)
				assert.True(t, below > layer || other == folder, "%s imports %s", path, ours)
			}
		}
	}
}

// Whatever reached a file by another way than a storage would get around gosql.files.root, and would be local only.
func TestFilesAreReachedOnlyThroughAStorage(t *testing.T) {
	for path, imports := range list(t, `{{join .Imports " "}}`, "./internal/...") {
		isHeld := func(folder string) bool { return within(path, "internal/"+folder) }
		if !slices.ContainsFunc([]string{"table", "format", "catalog", "engine/command"}, isHeld) || strings.HasSuffix(path, "test") {
			continue
		}
		for _, direct := range []string{"os", "io/ioutil", "syscall", "golang.org/x/sys/unix"} {
			assert.NotContains(t, strings.Fields(imports), direct, path)
		}
	}
}

func TestAProgramLinksOnlyTheConnectorsThatItImports(t *testing.T) {
	clients := []string{"connectors/", "github.com/aws/", "github.com/jackc/", "github.com/twmb/franz-go/"}
	linked := func(program string) string {
		return strings.Join(slices.Collect(maps.Keys(list(t, "", "-deps", program))), " ")
	}
	library, shell := linked("./session"), linked("./cmd/gosql-shell")
	for _, client := range clients {
		assert.NotContains(t, library, client)
		assert.Contains(t, shell, client)
	}
}

func TestInnerPackagesSayThatTheyMayChange(t *testing.T) {
	for path, dir := range list(t, "{{if ne .Name `main`}}{{.Dir}}{{end}}", "./...") {
		if dir == "" || isOffered(path) || path+"/" == module {
			continue
		}
		assert.Contains(t, packageComment(t, dir), "not offered to users and may change", path)
	}
}

func TestOfferedPackagesNameOnlyOfferedTypes(t *testing.T) {
	var roots []string
	for path := range list(t, "", "./...") {
		if isOffered(path) {
			roots = append(roots, module+path)
		}
	}
	t.Setenv("CGO_ENABLED", "0")
	load := declarations{list(t, `{{.Dir}}|{{join .GoFiles "|"}}`, append([]string{"-deps"}, roots...)...), map[string]*types.Package{"unsafe": types.Unsafe}}
	for _, root := range roots {
		pkg, err := load.Import(root)
		require.NoError(t, err)
		for name, typ := range surface(pkg) {
			types.TypeString(typ, func(from *types.Package) string {
				path, ours := strings.CutPrefix(from.Path(), module)
				assert.False(t, ours && !isOffered(path), "%s.%s names a type of %s", pkg.Name(), name, path)
				assert.False(t, strings.Contains(path, "apache/arrow") && pkg.Name() != "arrowv17", "%s.%s names a type of Arrow", pkg.Name(), name)
				return ""
			})
		}
	}
}

// declarations imports packages from source, without their function bodies, which is far quicker than compiling them.
type declarations struct {
	files  map[string]string // by package: its folder and its files, with | between
	loaded map[string]*types.Package
}

func (d declarations) Import(path string) (*types.Package, error) {
	if pkg, ok := d.loaded[path]; ok {
		return pkg, nil
	}
	names := strings.Split(cmp.Or(d.files[strings.TrimPrefix(path, module)], d.files["vendor/"+path]), "|")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names[1:] {
		file, err := parser.ParseFile(positions, filepath.Join(names[0], name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	pkg, err := (&types.Config{Importer: d, IgnoreFuncBodies: true}).Check(path, positions, files, nil)
	d.loaded[path] = pkg
	return pkg, err
}

// surface returns the type of everything that a user of pkg can name.
func surface(pkg *types.Package) map[string]types.Type {
	all := map[string]types.Type{}
	for _, name := range slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !ast.IsExported(name) }) {
		object := pkg.Scope().Lookup(name)
		all[name] = types.Unalias(object.Type())
		if _, ok := object.(*types.TypeName); !ok {
			continue
		}
		for _, receiver := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
			for method := range types.NewMethodSet(receiver).Methods() {
				if method.Obj().Exported() {
					all[name+"."+method.Obj().Name()] = method.Type()
				}
			}
		}
		if fields, ok := object.Type().Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				if field.Exported() {
					all[name+"."+field.Name()] = field.Type()
				}
			}
		}
	}
	return all
}

func packageComment(t *testing.T, dir string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	var words []string
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
		require.NoError(t, err)
		words = append(words, strings.Fields(file.Doc.Text())...)
	}
	return strings.Join(words, " ")
}
