package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var localLink = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)

// asAnchors spells the headings of a page as links to them do.
var asAnchors = strings.NewReplacer(" ", "-", ".", "", ",", "")

func TestManualIsLinked(t *testing.T) {
	t.Chdir("../../..")
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		}
		return string(text)
	}
	pages, _ := filepath.Glob("docs/*.md")
	const index = "docs/README.md"
	if !strings.Contains(read("README.md"), "("+index+")") {
		t.Errorf("README.md does not link to %s", index)
	}
	for _, page := range pages {
		if filepath.ToSlash(page) != index && !strings.Contains(read(index), "("+filepath.Base(page)+")") {
			t.Errorf("%s does not list %s", index, page)
		}
	}
	for _, page := range append(pages, "README.md") {
		for _, link := range localLink.FindAllStringSubmatch(read(page), -1) {
			target, heading := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			text := asAnchors.Replace(strings.ToLower(read(target)))
			if heading != "" && !strings.Contains(text, "#-"+heading) {
				t.Errorf("%s: %s has no heading %q", page, target, heading)
			}
		}
	}
}
