package eem

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/polyad-go/polyad/internal/codec/table"
)

// A matrixFile is a matrix with what its path says about it.
type matrixFile struct {
	*Matrix
	// path and folder are those within the folder that was read.
	path, folder string
	// sample is the file's name without any ending that gives its role, and key
	// is the form in which that is compared.
	sample, key string
	role        role
}

func newMatrixFile(m *Matrix, path string) *matrixFile {
	f := &matrixFile{Matrix: m, path: filepath.ToSlash(path), folder: filepath.ToSlash(filepath.Dir(path))}
	f.sample, f.role = splitRole(m.Name)
	isSpectrum := f.role == absorbanceSpectrum || f.role == transmittanceSpectrum
	if isSpectrum || f.role == processedSample && !m.BlankSubtracted { // the name ends so by chance, as LABS does
		f.sample, f.role = m.Name, unstated
	}
	f.key = key(f.sample)
	return f
}

// namedAsBlank goes by the user's pattern, if there is one.
func (f *matrixFile) namedAsBlank(pattern string) bool {
	switch {
	case pattern == "":
		return f.role == ownBlank || hasBlankWord(f.sample)
	case f.role == processedSample: // "Sample - Blank" is no blank
		return matchesPattern(f.sample, pattern)
	}
	return matchesPattern(f.path, pattern)
}

// separate sorts files by their names. What has lost its own blank cannot be one.
func separate(files []*matrixFile, pattern string) (samples, blanks []*matrixFile) {
	for _, f := range files {
		switch named := f.namedAsBlank(pattern); {
		case named && !f.BlankSubtracted:
			blanks = append(blanks, f)
		case !named && f.role != ownBlank:
			samples = append(samples, f)
		}
	}
	return samples, blanks
}

// A pairing finds the blanks that bear their samples' names.
type pairing struct {
	samples, blanks []*matrixFile
	// keys holds the pairingKey of each file.
	keys map[*matrixFile]string
}

func newPairing(samples, blanks []*matrixFile, pattern string) *pairing {
	p := &pairing{samples, blanks, map[*matrixFile]string{}}
	for _, f := range slices.Concat(samples, blanks) {
		p.keys[f] = pairingKey(f.sample, pattern)
	}
	return p
}

// namesakes returns the files that share a name with f. Where some have its very
// name, as an instrument's have, no others count.
func (p *pairing) namesakes(f *matrixFile, among []*matrixFile) []*matrixFile {
	if same := filter(among, func(other *matrixFile) bool { return other.key == f.key }); same != nil {
		return same
	}
	return filter(among, func(other *matrixFile) bool { return p.keys[f] != "" && p.keys[other] == p.keys[f] })
}

// own returns a sample's namesakes in the folder that is most like its own.
func (p *pairing) own(sample *matrixFile, blanks []*matrixFile) ([]*matrixFile, error) {
	var nearest []*matrixFile
	best := -1
	for _, blank := range p.namesakes(sample, blanks) {
		score := sharedFolders(sample.folder, blank.folder)
		if score > best {
			nearest, best = nil, score
		}
		if score == best {
			nearest = append(nearest, blank)
		}
	}
	if slices.ContainsFunc(nearest, func(f *matrixFile) bool { return f.folder != nearest[0].folder }) {
		return nil, fmt.Errorf("%s could have any of the blanks %s: put its own beside it",
			sample.path, table.List(paths(nearest)))
	}
	return nearest, nil
}

// sharedFolders counts the names that two paths share, and one more if they are equal.
func sharedFolders(a, b string) (n int) {
	for name := range strings.SplitSeq(a, "/") {
		if slices.Contains(strings.Split(b, "/"), name) {
			n++
		}
	}
	if a == b {
		n++
	}
	return n
}

// byName gives each sample its own blanks, from a folder of nothing else.
func (p *pairing) byName() error {
	for _, sample := range p.samples {
		own, err := p.own(sample, p.blanks)
		if err != nil {
			return err
		}
		sample.Blanks = matrices(own)
	}
	return nil
}

// byNameOrFolder gives each sample its own blanks or else those of its folder
// that are no other sample's.
func (p *pairing) byNameOrFolder() error {
	p.forgetSerialNumbers()
	// A blank that lies beside samples serves no other folder.
	apart := filter(p.blanks, func(blank *matrixFile) bool { return inFolder(p.samples, blank.folder) == nil })
	taken := map[*matrixFile]bool{}
	for _, sample := range p.samples {
		own, err := p.own(sample, slices.Concat(inFolder(p.blanks, sample.folder), apart))
		if err != nil {
			return err
		}
		sample.Blanks = matrices(own)
		for _, blank := range own {
			taken[blank] = true
		}
	}
	for _, sample := range p.samples {
		if len(sample.Blanks) == 0 {
			sample.Blanks = matrices(commonBlanks(inFolder(p.blanks, sample.folder), taken))
		}
	}
	return nil
}

// commonBlanks returns those of a folder's blanks that may serve any sample. Where
// the instrument measured one for each, none stands in for another that is lost.
func commonBlanks(blanks []*matrixFile, taken map[*matrixFile]bool) []*matrixFile {
	oneEach := slices.ContainsFunc(blanks, func(f *matrixFile) bool { return taken[f] && f.role == ownBlank })
	return filter(blanks, func(f *matrixFile) bool { return !taken[f] && (!oneEach || f.role != ownBlank) })
}

// forgetSerialNumbers keeps blank1 and blank2, which are repeats, from being the
// own blanks of sample1 and sample2 where there is a sample3.
func (p *pairing) forgetSerialNumbers() {
	for _, sample := range p.samples {
		if p.namesakes(sample, p.blanks) != nil {
			continue
		}
		for _, blank := range inFolder(p.blanks, sample.folder) {
			if !strings.ContainsFunc(p.keys[blank], unicode.IsLetter) {
				p.keys[blank] = ""
			}
		}
	}
}

// oneExportEach keeps one of the forms in which a sample was exported: the raw
// one if it has a blank, and otherwise the processed one.
func oneExportEach(samples []*matrixFile) (kept, spare []*matrixFile, err error) {
	for _, f := range samples {
		forms := filter(samples, func(other *matrixFile) bool {
			return other == f || f.role != unstated && other.role != unstated &&
				other.sample == f.sample && other.folder == f.folder
		})
		wanted := filter(forms, func(f *matrixFile) bool { return f.role == rawSample && len(f.Blanks) > 0 })
		if wanted == nil {
			wanted = filter(forms, func(f *matrixFile) bool { return f.role == processedSample })
		}
		switch {
		case len(wanted) > 1:
			return nil, nil, fmt.Errorf("%s are exports of one sample: keep one in the folder",
				table.List(paths(wanted)))
		case wanted == nil || wanted[0] == f:
			kept = append(kept, f)
		default:
			spare = append(spare, f)
		}
	}
	return kept, spare, nil
}

func inFolder(files []*matrixFile, folder string) []*matrixFile {
	return filter(files, func(f *matrixFile) bool { return f.folder == folder })
}

// filter returns nil if it keeps nothing.
func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func matrices(files []*matrixFile) (list []*Matrix) {
	for _, f := range files {
		list = append(list, f.Matrix)
	}
	return list
}

func paths(files []*matrixFile) (list []string) {
	for _, f := range files {
		list = append(list, f.path)
	}
	return list
}
