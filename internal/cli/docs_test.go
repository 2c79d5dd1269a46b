package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\r?\n(.*?)^```")
	polyadLine = regexp.MustCompile(`(?m)^(?:go run \./cmd/)?(polyad .*)$`)
)

// TestDocumentedCommands runs the polyad commands in each page's sh blocks, in
// order and in one folder. A command that needs the reader's own files belongs
// in a text block.
func TestDocumentedCommands(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	scripts := t.TempDir()
	for _, path := range append(pages, "../../README.md") {
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var script strings.Builder
		for _, block := range shellBlock.FindAllStringSubmatch(string(page), -1) {
			for _, line := range polyadLine.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", " "), -1) {
				fmt.Fprintln(&script, "exec", line[1])
			}
		}
		if script.Len() == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(scripts, filepath.Base(path)+".txtar"), []byte(script.String()),
			0o600); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, scripts)
}
