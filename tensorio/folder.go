package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

func folderFormat() *format {
	return &format{
		name:       "folder",
		noun:       "a folder of matrices",
		extensions: []string{folderExtension},
		read:       readFolder,
		readFlags: []flag{
			flagHeader,
			flagRowLabels,
			flagTotals,
			flagSeparator,
			flagSheet,
			flagEncoding,
			flagDecimal,
			flagVar,
			flagIgnore,
			flagMissingText,
		},
		modelFiles: modelFiles,
	}
}

// readFolder stacks a matrix from each file. The files are the first mode.
func readFolder(s *source, o Options) (*contents, error) {
	if c, err := readModelFolder(s.path); c != nil || err != nil {
		return c, err
	}
	names, skipped, err := sampleFiles(s.path)
	if err != nil {
		return nil, err
	}
	c := &contents{notes: []string{"a matrix from each of " + spell.Count(len(names), "file")}}
	if len(skipped) > 0 {
		c.warnings = append(c.warnings, "left out "+table.List(skipped))
	}
	unequal := o.takesUnequalLengths()
	o.Like, o.SameLabels = nil, nil
	readSample := func(s *source) (*tensor.Dense, error) { return s.matrix(o) }
	var first *tensor.Dense
	var runs []*tensor.Dense
	var mismatches []string
	for i, name := range names {
		x, err := withSource(filepath.Join(s.path, name), o, readSample)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
		first = cmp.Or(first, x)
		if i == 0 && !unequal {
			c.dense, err = tensor.NewDense(append([]int{len(names)}, x.Shape()...), nil)
			if err != nil {
				return nil, err
			}
		}
		switch difference := differs(x, first, unequal); {
		case difference != "":
			mismatches = append(mismatches, name+" has "+difference)
		case unequal:
			runs = append(runs, x)
		default:
			copy(c.dense.Values()[i*len(x.Values()):], x.Values())
		}
	}
	if n := len(mismatches); n > 0 {
		return nil, fmt.Errorf("%s did not match %s, which is %s: %s", spell.Count(n, "file"), names[0],
			tensor.FormatShape(first.Shape()), strings.Join(mismatches[:min(n, 5)], "; "))
	}
	samples := sampleAxis(names)
	if !unequal {
		return c, setAxes(c.dense, append([]tensor.Axis{samples}, first.Axes()...))
	}
	stacked, notes, err := stackRuns(runs)
	if err != nil {
		return nil, err
	}
	c.dense, c.notes = stacked, append(c.notes, notes...)
	return c, c.dense.SetAxis(0, samples)
}

// sampleAxis labels samples by the names of their files, without extensions unless that would make two the same.
func sampleAxis(names []string) tensor.Axis {
	samples := tensor.Axis{Name: "sample"}
	for _, name := range names {
		extension, packing := extensions(name)
		samples.Labels = append(samples.Labels, table.Canonical(name[:len(name)-len(extension+packing)]))
	}
	if !table.AllDistinct(samples.Labels) {
		samples.Labels = names
	}
	return samples
}

func (s *source) matrix(o Options) (*tensor.Dense, error) {
	_, c, err := s.contents(o)
	if err != nil {
		return nil, err
	}
	if c.dense == nil || len(c.dense.Shape()) != 2 {
		return nil, errors.New("it does not hold a full matrix")
	}
	return c.dense, nil
}

// sampleFiles lists the files of a known format, with s2 before s10, and what
// else is there apart from hidden files and Excel's locks.
func sampleFiles(folder string) (names, skipped []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		extension, _ := extensions(name)
		known := findFormat(func(f *format) bool { return f.read != nil && slices.Contains(f.extensions, extension) })
		switch {
		case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$"):
		case known == nil || entry.IsDir() || strings.HasPrefix(strings.ToLower(name), "readme"):
			skipped = append(skipped, name)
		default:
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, nil, errors.New("the folder holds no tables or arrays")
	}
	table.SortNames(names)
	return names, skipped, nil
}

// differs says how a matrix's shape or labels differ from another's, if they do. Its rows may be free to.
func differs(x, from *tensor.Dense, freeRows bool) string {
	modes := []int{0, 1}
	if freeRows {
		modes = modes[1:]
	}
	if slices.ContainsFunc(modes, func(mode int) bool { return x.Shape()[mode] != from.Shape()[mode] }) {
		return "shape " + tensor.FormatShape(x.Shape())
	}
	for _, mode := range modes {
		if difference := labelDifference(x.Axes()[mode], from.Axes()[mode], x.Shape()[mode]); difference != "" {
			return either(mode == 0, "row ", "column ") + difference
		}
	}
	return ""
}

// labelDifference names the first of an axis's labels that is not the other's, which may be longer.
func labelDifference(own, theirs tensor.Axis, size int) string {
	if len(own.Coords) > 0 && len(theirs.Coords) > 0 && slices.Equal(own.Coords, theirs.Coords[:size]) {
		return ""
	}
	for i := range size {
		if own.Label(i) != theirs.Label(i) {
			return fmt.Sprintf("%q in place of %q", own.Label(i), theirs.Label(i))
		}
	}
	return ""
}
