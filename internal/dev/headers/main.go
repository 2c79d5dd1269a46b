// Headers lists the if and switch statements whose header hides an assignment,
// in the Go files under the working folder. A header may only declare what the
// statement goes on to test.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
)

func main() {
	files := token.NewFileSet()
	found := false
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, setup := range hiddenIn(file) {
			fmt.Printf("%s: move this statement out of the header\n", files.Position(setup.Pos()))
			found = true
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	if found {
		os.Exit(1)
	}
}

// hiddenIn returns the statements that a file's headers hide.
func hiddenIn(file *ast.File) (hidden []ast.Stmt) {
	for node := range ast.Preorder(file) {
		setup, tests := header(node)
		if setup != nil && !declaresWhatIsTested(setup, tests) {
			hidden = append(hidden, setup)
		}
	}
	return hidden
}

// header returns the statement that opens an if or a switch, and what that tests.
func header(node ast.Node) (setup ast.Stmt, tests []ast.Node) {
	switch s := node.(type) {
	case *ast.IfStmt:
		return s.Init, []ast.Node{s.Cond}
	case *ast.TypeSwitchStmt:
		return s.Init, []ast.Node{s.Assign}
	case *ast.SwitchStmt:
		if s.Tag != nil {
			tests = append(tests, s.Tag)
		}
		for _, clause := range s.Body.List {
			for _, test := range clause.(*ast.CaseClause).List {
				tests = append(tests, test)
			}
		}
		return s.Init, tests
	}
	return nil, nil
}

func declaresWhatIsTested(setup ast.Stmt, tests []ast.Node) bool {
	assignment, ok := setup.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE {
		return false
	}
	return slices.ContainsFunc(assignment.Lhs, func(declared ast.Expr) bool {
		return mentions(tests, declared.(*ast.Ident).Name)
	})
}

func mentions(tests []ast.Node, name string) bool {
	for _, test := range tests {
		for node := range ast.Preorder(test) {
			if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
				return true
			}
		}
	}
	return false
}
