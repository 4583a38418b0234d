package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// source is a type-checked package of kernels, without its generated files.
type source struct {
	fset  *token.FileSet
	pkg   *types.Package
	info  *types.Info
	funcs map[types.Object]*ast.FuncDecl
}

// sizes serves both 64-bit targets, which lay structs out alike.
var sizes = types.SizesFor("gc", "amd64")

func loadSource(dir string) (*source, error) {
	s := &source{fset: token.NewFileSet(), funcs: map[types.Object]*ast.FuncDecl{}, info: &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(filepath.Base(name), "generated") {
			continue
		}
		file, err := parser.ParseFile(s.fset, name, nil, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{Importer: importer.ForCompiler(s.fset, "gc", exportData), Sizes: sizes}
	if s.pkg, err = config.Check(dir, s.fset, files, s.info); err != nil {
		return nil, err
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				s.funcs[s.info.Defs[f.Name]] = f
			}
		}
	}
	return s, nil
}

func exportData(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", path, err)
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// kernels traces every type that has a pixel method, in the order of their names.
func (s *source) kernels() (kernels []*kernel) {
	for _, name := range s.pkg.Scope().Names() {
		object, isType := s.pkg.Scope().Lookup(name).(*types.TypeName)
		if !isType {
			continue
		}
		if method, _, _ := types.LookupFieldOrMethod(object.Type(), true, s.pkg, "pixel"); s.funcs[method] != nil {
			t := &tracer{source: s, kernel: &kernel{name: name}, variables: map[types.Object]value{}}
			t.inline(s.funcs[method], place{typ: object.Type(), field: field{path: "k", pointer: -1}}, []value{nil})
			t.kernel.prune()
			kernels = append(kernels, t.kernel)
		}
	}
	return kernels
}
