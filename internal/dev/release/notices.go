package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The FreeType License asks for this credit.
const preamble = `polyad includes the Go standard library and the software and fonts below.

This software is based in part on the work of the FreeType Team (www.freetype.org).
It uses Freetype-Go under the FreeType License.
`

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_]\w+)?(\.txt|\.md)?$`)

// furtherNotices lists, by module, those that have another name or place.
var furtherNotices = map[string][]string{
	"github.com/golang/freetype": {"licenses/ftl.txt"},
	"golang.org/x/image":         {"font/gofont/ttfs/README"},
	"gonum.org/v1/gonum":         {"THIRD_PARTY_LICENSES/*"},
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

// A dependency is a package that is linked into the command.
type dependency struct {
	Dir, Root string
	Module    *module // nil in the standard library
}

// notices returns the licences of all that is linked into the platform's program.
func (p platform) notices() ([]byte, error) {
	listed, err := p.goTool("list", "-deps", "-json=Dir,Root,Module", command)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{} // by title
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var d dependency
		if err := decoder.Decode(&d); err != nil {
			return nil, err
		}
		if d.Module == nil {
			d.Module = &module{Path: "Go", Dir: d.Root}
		}
		if d.Module.Main {
			continue
		}
		found, err := d.licences()
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			name := strings.TrimSpace(d.Module.Path + " " + d.Module.Version)
			paths[name+": "+filepath.ToSlash(path[len(d.Module.Dir)+1:])] = path
		}
	}
	text := []byte(preamble)
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		licence, err := os.ReadFile(paths[title])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s\n%s\n\n%s", strings.Repeat("=", 80), title, licence)
	}
	return text, nil
}

// licences finds those in the package's folder and in each above it, up to the module's.
func (d dependency) licences() (paths []string, err error) {
	for dir := d.Dir; len(dir) >= len(d.Module.Dir); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if licenceName.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s has no licence", d.Module.Path)
	}
	for _, pattern := range furtherNotices[d.Module.Path] {
		matches, _ := filepath.Glob(filepath.Join(d.Module.Dir, pattern))
		if matches == nil {
			return nil, fmt.Errorf("%s no longer has %s", d.Module.Path, pattern)
		}
		paths = append(paths, matches...)
	}
	return paths, nil
}
