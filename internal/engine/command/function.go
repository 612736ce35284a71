package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) functionName(n syntax.ObjectName, temporary bool) (catalog.Name, error) {
	if !temporary {
		name, err := x.qualify(n)
		name.Object = strings.ToLower(name.Object)
		return name, err
	}
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return catalog.Name{}, err
	}
	if len(parts) > 1 {
		return catalog.Name{}, types.Errorf("INVALID_SQL_SYNTAX.MULTI_PART_NAME",
			"a temporary function belongs to no database, so %s cannot name one", syntax.Quote(parts...))
	}
	return catalog.Name{Object: strings.ToLower(parts[0])}, nil
}

func (x *execution) createFunction(s *syntax.CreateFunction) error {
	name, err := x.functionName(s.Name, s.Temporary)
	if err != nil {
		return err
	}
	if err := x.checkSignature(name, s); err != nil {
		return err
	}
	f := &analyzer.Function{Name: name.Parts(), Temporary: s.Temporary, SQL: s, Settings: x.q.Settings, Database: x.q.Database}
	names := x.names.Fresh()
	returns, err := names.Analyzer(x.q, x.args).CheckFunction(f)
	if err != nil {
		return err
	}
	f.SQL = withReturns(s, returns)
	if err := checkUses(name, s, names.Used); err != nil {
		return err
	}
	return x.Catalog.UpdateFunction(name, func(old *analyzer.Function) (*analyzer.Function, error) {
		switch {
		case s.Replace || old == nil && (!s.Temporary || builtin.Lookup(name.Object) == nil):
			return f, nil
		case s.IfNotExists:
			return old, nil
		}
		return nil, types.Errorf("ROUTINE_ALREADY_EXISTS", "a function named %s exists already", name)
	})
}

// withReturns declares what was inferred, so that a function keeps its type when what it reads changes.
func withReturns(s *syntax.CreateFunction, returns types.Schema) *syntax.CreateFunction {
	declared := *s
	switch {
	case s.Query == nil && !s.HasReturns:
		declared.Returns, declared.HasReturns = returns[0].Type, true
	case s.Query != nil && s.ReturnColumns == nil:
		for _, f := range returns {
			declared.ReturnColumns = append(declared.ReturnColumns, syntax.ColumnDef{Name: f.Name, Type: f.Type})
		}
	}
	return &declared
}

func (x *execution) checkSignature(name catalog.Name, s *syntax.CreateFunction) error {
	namesOf := func(columns []syntax.ColumnDef) (names []string) {
		for _, c := range columns {
			names = append(names, c.Name)
		}
		return names
	}
	if twice, ok := x.repeated(namesOf(s.Params)); ok {
		return types.Errorf("DUPLICATE_ROUTINE_PARAMETER_NAMES",
			"%s has two parameters named %s", name, syntax.Quote(twice))
	}
	if twice, ok := x.repeated(namesOf(s.ReturnColumns)); ok {
		return types.Errorf("DUPLICATE_ROUTINE_RETURNS_COLUMNS",
			"%s returns two columns named %s", name, syntax.Quote(twice))
	}
	if slices.ContainsFunc(slices.Concat(s.Params, s.ReturnColumns), func(c syntax.ColumnDef) bool { return c.NotNull }) {
		return types.Errorf("USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS",
			"the parameters and results of %s cannot be NOT NULL", name)
	}
	for i, p := range s.Params {
		if p.Default != nil && hasSubquery(p.Default) {
			return types.Errorf("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_EXPRESSION",
				"the DEFAULT of %s cannot hold a subquery", syntax.Quote(p.Name))
		}
		if i > 0 && p.Default == nil && s.Params[i-1].Default != nil {
			return types.Errorf("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION",
				"%s needs a DEFAULT, since the parameter before it has one", syntax.Quote(p.Name))
		}
	}
	return nil
}

func checkUses(name catalog.Name, s *syntax.CreateFunction, used catalog.Uses) error {
	if used.Calls(name) {
		return types.Errorf("CYCLIC_FUNCTION_REFERENCE", "the function %s would be defined in terms of itself", name)
	}
	readsData := func(f *analyzer.Function) bool { return f.SQL != nil && f.SQL.DataAccess == "reads sql data" }
	if s.DataAccess == "contains sql" && (used.Tables != nil || slices.ContainsFunc(used.Functions, readsData)) {
		return types.Errorf("INVALID_SQL_FUNCTION_DATA_ACCESS",
			"%s reads a table or a view, so declare it READS SQL DATA", name)
	}
	if s.Temporary {
		return nil
	}
	return checkLasting(name, used)
}

// function finds what a name in a call would mean: the user's function, or else a built-in one.
func (x *execution) function(n syntax.ObjectName) (*analyzer.Function, *builtin.Func, error) {
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return nil, nil, err
	}
	last := strings.ToLower(parts[len(parts)-1])
	f, err := x.names.Function(x.q, parts)
	if b := builtin.Lookup(last); b != nil && len(parts) == 1 && (f == nil || !f.Temporary) {
		return nil, b, nil
	}
	if f == nil && err == nil {
		near := suggest.Near(last, slices.Concat(x.names.FunctionNames(x.q), builtin.Names()))
		err = types.Errorf("UNRESOLVED_ROUTINE",
			"there is no function named %s%s", syntax.Quote(parts...), suggest.Phrase(near))
	}
	return f, nil, err
}

// lastingFunction finds a function that is neither built in nor temporary.
func (x *execution) lastingFunction(n syntax.ObjectName) (catalog.Name, error) {
	f, _, err := x.function(n)
	if err != nil {
		return catalog.Name{}, err
	}
	if f == nil || f.Temporary {
		return catalog.Name{}, types.Errorf("FORBIDDEN_OPERATION",
			"%s is a built-in or temporary function; to mean one in a database, name the database too", n)
	}
	return x.functionName(n, false)
}

func (x *execution) dropFunction(s *syntax.Drop) (err error) {
	var name catalog.Name
	if s.Temporary {
		name, err = x.functionName(s.Name, true)
	} else if name, err = x.lastingFunction(s.Name); s.IfExists && types.HasClass(err, "UNRESOLVED_ROUTINE") {
		return nil
	}
	if err != nil {
		return err
	}
	return x.Catalog.UpdateFunction(name, func(old *analyzer.Function) (*analyzer.Function, error) {
		if old == nil && !s.IfExists {
			return nil, types.Errorf("ROUTINE_NOT_FOUND", "there is no temporary function named %s", name)
		}
		return nil, nil
	})
}

func (x *execution) showFunctions(s *syntax.Show) (Result, error) {
	database, err := x.existingDatabase(s.In)
	if err != nil {
		return Result{}, err
	}
	var names []string
	matches := matcher(s)
	if s.Scope != "user" {
		names = slices.DeleteFunc(builtin.Names(), func(name string) bool { return !matches(name) })
	}
	if s.Scope != "system" {
		for _, f := range slices.Concat(x.Catalog.Functions(""), x.Catalog.Functions(database)) {
			if matches(f.Name[len(f.Name)-1]) {
				names = append(names, strings.Join(f.Name, "."))
			}
		}
	}
	slices.Sort(names)
	return list("function", slices.Compact(names)), nil
}

func (x *execution) describeFunction(s *syntax.Describe) (Result, error) {
	f, declared, err := x.function(s.Name)
	if err != nil {
		return Result{}, err
	}
	if f != nil && f.SQL != nil {
		return list("function_desc", describeSQLFunction(f, s.Extended)), nil
	}
	if f != nil {
		declared = f.Go
	}
	lines := []string{"Function: " + declared.Name, "Usage: " + declared.Name + "(" + declared.Params + ") - " + declared.Help}
	if s.Extended && declared.Family != "" {
		lines = append(lines, "Family: "+declared.Family)
	}
	if s.Extended && declared.Aliases != nil {
		lines = append(lines, "Also named: "+strings.Join(declared.Aliases, ", "))
	}
	return list("function_desc", lines), nil
}

func describeSQLFunction(f *analyzer.Function, extended bool) []string {
	columns := func(definitions []syntax.ColumnDef) string {
		texts := make([]string, len(definitions))
		for i, d := range definitions {
			field := types.Field{Name: d.Name, Type: d.Type, Nullable: true, Comment: d.Comment}
			texts[i] = columnText(catalog.Column{Field: field, DefaultText: d.DefaultText}, true)
		}
		return "(" + strings.Join(texts, ", ") + ")"
	}
	s := f.SQL
	usage := f.Name[len(f.Name)-1] + columns(s.Params)
	if s.Query != nil {
		usage += " RETURNS TABLE " + columns(s.ReturnColumns)
	} else {
		usage += " RETURNS " + s.Returns.SQL()
	}
	if s.Comment != "" {
		usage += " - " + s.Comment
	}
	lines := []string{"Function: " + strings.Join(f.Name, "."), "Usage: " + usage}
	if extended {
		lines = append(lines, "Body: "+s.BodyText)
	}
	return lines
}
