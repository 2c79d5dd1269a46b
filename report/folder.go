package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
)

// figureList is the hidden file that lists a folder's figures as sha256sum does.
// By it, the next figures saved there tell them from the user's own files.
const figureList = ".polyad-figures"

// figureName matches the name of any figure's file.
var figureName = regexp.MustCompile(`^\d{2,3}(-[^/\\]*)?\.(svg|png|pdf)$`)

// SaveFigures writes each figure into a folder, under its number on the page
// and its name, as in "01-loadings.pdf". Figures that were saved there before are
// removed, unless they are these in another format or have been changed since. No
// other file is replaced.
func (p *Page) SaveFigures(folder string, format Format) error {
	earlier := earlierFigures(folder)
	var files []atomicfile.File
	var list bytes.Buffer
	for k, figure := range p.Figures() {
		stem := slug(fmt.Sprintf("%02d %.40s", k+1, figure.Name)) + "."
		name := stem + string(format)
		files = append(files, atomicfile.File{Name: name, Fill: func(w io.Writer) error {
			digest, err := writeWithDigest(w, figure, format)
			fmt.Fprintf(&list, "%s  %s\n", digest, name)
			return err
		}})
		for _, other := range []Format{SVG, PNG, PDF} {
			sibling := stem + string(other)
			if other == format || earlier[sibling] == "" {
				continue
			}
			if digest, _ := writeWithDigest(io.Discard, figure, other); digest == earlier[sibling] {
				fmt.Fprintf(&list, "%s  %s\n", digest, sibling)
				delete(earlier, sibling)
			}
		}
	}
	files = append(files, atomicfile.File{Name: figureList, Fill: func(w io.Writer) error {
		_, err := list.WriteTo(w)
		return err
	}})
	return atomicfile.WriteFolder(folder, slices.Sorted(maps.Keys(earlier)), files...)
}

func writeWithDigest(w io.Writer, figure Figure, format Format) (digest string, err error) {
	hash := sha256.New()
	err = figure.Write(io.MultiWriter(w, hash), format)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// CheckFigures returns an error if [Page.SaveFigures] could not put about that many
// bytes in a folder, or might find a file of the user's own in its way. Call it
// before the work starts, when any numbered file of the format may be in the way.
func CheckFigures(folder string, format Format, bytes float64) error {
	if err := atomicfile.CheckFolder(folder, bytes); err != nil {
		return err
	}
	var names []string
	entries, _ := os.ReadDir(folder) // there may be no folder yet
	for _, entry := range entries {
		if figureName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) == "."+string(cmp.Or(format, SVG)) {
			names = append(names, entry.Name())
		}
	}
	return atomicfile.CheckNames(folder, slices.Sorted(maps.Keys(earlierFigures(folder))), names)
}

// earlierFigures returns the digests, by name, of the files in a folder that are as
// SaveFigures left them. That of the list itself is empty.
func earlierFigures(folder string) map[string]string {
	list, err := os.ReadFile(filepath.Join(folder, figureList))
	if err != nil {
		return nil
	}
	digests := map[string]string{figureList: ""}
	for line := range strings.Lines(string(list)) {
		digest, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !figureName.MatchString(name) {
			continue
		}
		figure, err := os.ReadFile(filepath.Join(folder, name))
		if err == nil && fmt.Sprintf("%x", sha256.Sum256(figure)) == digest {
			digests[name] = digest
		}
	}
	return digests
}
