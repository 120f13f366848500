package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/cli"
	"github.com/rdfstream/rsp/internal/servertest"
)

var extend = flag.Bool("extend", false, "add what is new to api.txt")

func TestThePublicSurfaceOnlyGrows(t *testing.T) {
	t.Parallel()
	const path = repository + "/api.txt"
	promised := strings.FieldsFunc(contents(t, path), func(c rune) bool { return c == '\n' || c == '\r' })
	present := slices.Concat(goAPI(t), flags(), routes(t))
	if *extend {
		promised = slices.Compact(slices.Sorted(slices.Values(append(promised, present...))))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(promised, "\n")+"\n"), 0o644))
	}
	assert.Empty(t, without(promised, present), "users rely on these, so put them back")
	assert.Empty(t, without(present, promised), "unexport these, or promise them with -extend")
}

func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

func flags() (lines []string) {
	for _, c := range everyCommand(cli.Command()) {
		lines = append(lines, "command "+c.CommandPath())
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			prefix := "command " + c.CommandPath() + " --" + f.Name
			lines = append(lines, prefix+cmp.Or(map[string]string{"bool": " alone", "stringArray": " VALUE…"}[f.Value.Type()], " VALUE"))
			if !slices.Contains([]string{"", "[]", "false", "0"}, f.DefValue) {
				lines = append(lines, prefix+" by default "+f.DefValue)
			}
			if f.Shorthand != "" {
				lines = append(lines, prefix+" is -"+f.Shorthand)
			}
			if complete, ok := c.GetFlagCompletionFunc(f.Name); ok {
				words, _ := complete(c, nil, "")
				for _, word := range words {
					lines = append(lines, prefix+" "+word)
				}
			}
		})
	}
	return lines
}

func routes(t *testing.T) (lines []string) {
	t.Helper()
	type body struct{ Content map[string]any }
	var description struct {
		Paths map[string]map[string]struct {
			Parameters  []struct{ Name, In string }
			RequestBody body
			Responses   map[string]body
		}
	}
	server := servertest.Start(t, "rsp", "--dir", t.TempDir())
	require.NoError(t, json.Unmarshal([]byte(server.Expect(200, "GET /openapi.json", "")), &description))
	for path, methods := range description.Paths {
		for method, operation := range methods {
			route := "route " + path + " " + strings.ToUpper(method)
			lines = append(lines, route)
			for _, p := range operation.Parameters {
				if p.In != "path" {
					lines = append(lines, route+" "+p.In+" "+p.Name)
				}
			}
			for name := range maps.Keys(operation.RequestBody.Content) {
				lines = append(lines, route+" takes "+name)
			}
			for name := range maps.Keys(operation.Responses["2XX"].Content) {
				lines = append(lines, route+" gives "+name)
			}
		}
	}
	return lines
}

func goAPI(t *testing.T) (lines []string) {
	t.Helper()
	list := func(args ...string) []string {
		command := exec.Command("go", append([]string{"list"}, args...)...)
		command.Dir = repository
		printed, err := command.Output()
		require.NoError(t, err)
		return strings.Split(strings.TrimSpace(string(printed)), "\n")
	}
	public := slices.DeleteFunc(list("./..."), func(path string) bool { return strings.Contains(path, "/internal/") || strings.Contains(path, "/cmd/") })
	exports := list(append([]string{"-export", "-f", "{{.Export}}"}, public...)...)
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[slices.Index(public, path)]) })
	for _, path := range public {
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, fact := range describe(object) {
					fact = strings.ReplaceAll(fact, "internal/diag.Pos", "rdfstream.Pos")
					assert.NotContains(t, fact, "internal/", "%s.%s shows a type that users cannot name", pkg.Name(), name)
					lines = append(lines, "go "+pkg.Name()+"."+name+fact)
				}
			}
		}
	}
	return lines
}

// describe returns what a program may rely on. For an alias, that includes the fields and methods of the type behind it.
func describe(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{" const " + typeText(object.Type()) + " = " + object.Val().ExactString()}
	case *types.Var:
		return []string{" var " + typeText(object.Type())}
	case *types.Func:
		return []string{" " + typeText(object.Type())}
	}
	t := types.Unalias(object.Type())
	facts := []string{" type " + typeText(t.Underlying())}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		facts = append(fieldsOf(fields), " type struct")
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if name := method.Obj().Name(); method.Obj().Exported() {
			kind := " method "
			if types.NewMethodSet(t).Lookup(nil, name) == nil {
				kind = " pointer method "
			}
			facts = append(facts, "."+name+kind+typeText(method.Type()))
		}
	}
	return facts
}

func fieldsOf(t *types.Struct) (facts []string) {
	for field := range t.Fields() {
		if field.Exported() {
			facts = append(facts, "."+field.Name()+" field "+typeText(field.Type()))
		}
		if promoted, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			facts = append(facts, fieldsOf(promoted)...)
		}
	}
	return facts
}

// typeText leaves out the names of parameters, which may change.
func typeText(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(p *types.Package) string {
			if strings.Contains(p.Path(), "/internal/") {
				return "internal/" + p.Name()
			}
			return p.Name()
		})
	}
	tuple := func(variables *types.Tuple) (texts []string) {
		for v := range variables.Variables() {
			texts = append(texts, typeText(v.Type()))
		}
		return texts
	}
	parameters, generic := tuple(signature.Params()), ""
	if signature.Variadic() {
		parameters[len(parameters)-1] = strings.Replace(parameters[len(parameters)-1], "[]", "...", 1)
	}
	for p := range signature.TypeParams().TypeParams() {
		generic += fmt.Sprintf("[%s %s]", p, typeText(p.Constraint()))
	}
	return fmt.Sprintf("func%s(%s) (%s)", generic, strings.Join(parameters, ", "), strings.Join(tuple(signature.Results()), ", "))
}
