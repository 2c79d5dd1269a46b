package main

import (
	"os"
	"strings"
	"testing"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestPythonFunctionsAreCurrent(t *testing.T) {
	saved := strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\r\n", "\n")
	if saved != module(polyad.Commands()) {
		t.Error(`the Python functions are out of date: run "go generate ./internal/dev/pygen"`)
	}
}
