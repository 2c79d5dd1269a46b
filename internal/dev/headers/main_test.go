package main

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestHiddenStatements(t *testing.T) {
	for statement, want := range map[string]int{
		"if err := f(); err != nil {}":     0,
		"if v, ok := m[k]; ok { use(v) }":  0,
		"switch n := f(); { case n > 0: }": 0,
		"if err = f(); err != nil {}":      1,
		"if n++; n > 3 {}":                 1,
		"if n := f(); other { use(n) }":    1,
		"switch a.b = f(); c {}":           1,
		"if a {} else if f(); b {}":        1,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() { "+statement+" }", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(hiddenIn(file)); got != want {
			t.Errorf("%s hides %d statements, want %d", statement, got, want)
		}
	}
}
