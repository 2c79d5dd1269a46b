package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Data returns the path of a file or folder under ../shared/data.
func Data(t testing.TB, name string) string {
	t.Helper()
	return Shared(t, filepath.Join("data", name))
}

// Shared returns the path of a file or folder under ../shared.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(root, "../shared", name)
	_, err := os.Stat(path)
	require(t, "the sample data in ../shared", err)
	return path
}

// root is the module's folder. It is found before a test can leave its package's.
var root = findRoot()

func findRoot() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	require(t, name, err)
	return path
}

func require(t testing.TB, what string, err error) {
	t.Helper()
	if err == nil {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s: %v", what, err)
	}
	t.Skipf("needs %s: %v", what, err)
}
