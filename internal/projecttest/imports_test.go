// Package projecttest holds the rules that span the whole project.
package projecttest

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/adaflow/adaflow/"
	root   = "../.."
)

type goPackage struct {
	ImportPath, Name, Dir   string
	Standard                bool
	GoFiles, CgoFiles, Deps []string
}

// under reports whether an import path is one of our folders, or below one.
func under(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") })
}

func wrapped(path string) bool {
	return strings.HasPrefix(path, "gocv.io/") || strings.HasPrefix(path, "github.com/pion/")
}

func listPackages(t *testing.T) map[string]goPackage {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,Name,Dir,Standard,GoFiles,CgoFiles,Deps", "./...")
	list.Dir, list.Stderr = root, os.Stderr
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

func TestImportRules(t *testing.T) {
	pure, apart := []string{"flow", "adaptive", "motion", "viz"}, []string{"capture", "viz", "stream"}
	packages := listPackages(t)
	for _, folder := range slices.Concat(pure, apart) {
		if _, ok := packages[module+folder]; !ok {
			t.Errorf("there is no package %s", folder)
		}
	}
	for path, p := range packages {
		for _, dependency := range append(p.Deps, path) {
			if loads := strings.HasPrefix(dependency, "github.com/ebitengine/purego"); loads && under(path, pure...) {
				if !under(path, "flow/gpu") {
					t.Errorf("%s must load no library, but needs %s", path, dependency)
				}
			} else if d := packages[dependency]; under(path, pure...) && (wrapped(dependency) || !d.Standard && len(d.CgoFiles) > 0) {
				t.Errorf("%s must be pure Go, without gocv or pion, but needs %s", path, dependency)
			}
			for _, folder := range apart {
				if under(path, folder) && under(dependency, apart...) && !under(dependency, folder) {
					t.Errorf("%s must not need %s", path, dependency)
				}
			}
		}
		if strings.HasPrefix(path, module) && p.Name != "main" && !strings.Contains(path+"/", "/internal/") {
			for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
				checkSignatures(t, filepath.Join(p.Dir, name), packages)
			}
		}
	}
}

// checkSignatures fails if what a file exports names a type of gocv's or pion's.
func checkSignatures(t *testing.T, path string, packages map[string]goPackage) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	forbidden := map[string]bool{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		name := packages[imported].Name
		if spec.Name != nil {
			name = spec.Name.Name
		}
		forbidden[name] = wrapped(imported)
	}
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			node.Body = nil
			return node.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"))
		case *ast.SelectorExpr:
			if from, ok := node.X.(*ast.Ident); ok && forbidden[from.Name] {
				t.Errorf("%s: %s.%s is in a public signature", positions.Position(node.Pos()), from.Name, node.Sel.Name)
			}
		}
		return true
	})
}
