package eem

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/foreign"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// NoBlank is the ReadOptions.Blank that leaves blanks out and gives the samples none.
const NoBlank = "none"

// A Study is what a folder holds.
type Study struct {
	// Samples point to their blanks.
	Samples, Blanks []*Matrix
	// Files lists the files of both, and Others the tables that hold no matrix,
	// by their path within the folder.
	Files, Others []string
	// Warnings names the files that were left out, and says if there is no blank.
	Warnings []string
}

// String describes the study in one line.
func (s *Study) String() string {
	var formats []string
	for _, m := range s.Samples {
		if !slices.Contains(formats, m.Format) {
			formats = append(formats, m.Format)
		}
	}
	text := fmt.Sprintf("%s (%s), %s",
		spell.Count(len(s.Samples), "sample"), strings.Join(formats, ", "), s.Samples[0].grid())
	if len(s.Blanks) > 0 {
		text += "; blanks " + table.List(names(s.Blanks))
	}
	return text
}

// ReadFile is [Read] for a file, which may also be an Excel workbook.
func ReadFile(path string, o ReadOptions) (_ *Matrix, err error) {
	defer pool.Recover(&err)
	m, err := withFile(path, func(r io.Reader, format table.Format) (*Matrix, error) { return read(r, format, o) })
	if err != nil {
		return nil, err
	}
	m.Name = stem(filepath.Base(path))
	// An Aqualog names a processed graph after its steps, as in "Processed Graph_ RM_IFE_NRM".
	// Its code PEM is also that of a kind of wetland, so that counts only in its own kind of file.
	sample, role := splitRole(m.Name)
	steps := strings.TrimPrefix(m.Name, sample)
	onlyCode := strings.HasSuffix(strings.ToUpper(steps), "PEM")
	if role == processedSample && (!onlyCode || strings.EqualFold(filepath.Ext(path), ".dat")) {
		m.BlankSubtracted = true
		m.InnerFilterCorrected = strings.Contains(steps, "IFE")
		m.Normalised = m.Normalised || strings.Contains(steps, "NRM")
	}
	return m, nil
}

// ReadFolder reads the matrices in a folder and those within it. Each sample gets
// the blank that bears its name, as lake1_blank or S1BEM do, or else the other
// blanks of its folder. A matrix is named after its file, without an Aqualog's
// ending, or after its path if two share a name. One file is a study of one sample.
func ReadFolder(folder string, o ReadOptions) (_ *Study, err error) {
	defer pool.Recover(&err)
	if info, err := os.Stat(folder); err == nil && info.IsDir() && isAmong(o.Blank, []string{folder}) {
		o.Blank = ""
	}
	s := &Study{}
	samples, blanks, err := s.readAndPair(folder, o)
	if err != nil {
		return nil, err
	}
	samples, spare, err := oneExportEach(samples)
	if err != nil {
		return nil, err
	}
	nameFiles(samples, blanks)
	s.Samples, s.Blanks = matrices(samples), matrices(blanks)
	lacksExcitation := func(m *Matrix) bool { return m.Format == shimadzu }
	switch {
	case len(s.Samples) == 0:
		return nil, fmt.Errorf("%s holds no excitation-emission matrix of a sample", folder)
	case len(s.Blanks) == 0 && o.Blank != "" && o.Blank != NoBlank:
		return nil, fmt.Errorf("`blank` %s is neither a file, a folder of matrices, nor in the name of a file in %s",
			o.Blank, folder)
	case o.Excitation != nil && !slices.ContainsFunc(slices.Concat(s.Samples, s.Blanks), lacksExcitation):
		return nil, errors.New("`excitation` is for files that lack those wavelengths, and these have them")
	}
	s.warn(paths(spare), o.Blank)
	return s, nil
}

// readAndPair finds the blanks where o.Blank says.
func (s *Study) readAndPair(folder string, o ReadOptions) (samples, blanks []*matrixFile, err error) {
	blankPath, statErr := os.Stat(o.Blank)
	elsewhere := statErr == nil && o.Blank != NoBlank
	if elsewhere {
		blanks, err = s.readBlanks(o, folder)
		if err != nil {
			return nil, nil, err
		}
		o.Skip = append(slices.Clone(o.Skip), o.Blank)
	}
	files, err := s.readAll(folder, o)
	if err != nil {
		return nil, nil, err
	}
	if !elsewhere && o.Blank != NoBlank {
		samples, blanks = separate(files, o.Blank)
		return samples, blanks, newPairing(samples, blanks, o.Blank).byNameOrFolder()
	}
	samples, _ = separate(files, "")
	if !elsewhere {
		return samples, nil, nil
	}
	if !blankPath.IsDir() {
		for _, sample := range samples {
			sample.Blanks = matrices(blanks)
		}
		return samples, blanks, nil
	}
	err = newPairing(samples, blanks, "").byName()
	paired := slices.ContainsFunc(samples, func(f *matrixFile) bool { return len(f.Blanks) > 0 })
	if err == nil && samples != nil && blanks != nil && !paired {
		err = fmt.Errorf("no blank in %s bears the name of a sample, such as %q; "+
			"`blank=FILE` gives all samples one blank", o.Blank, samples[0].sample)
	}
	return samples, blanks, err
}

// readBlanks reads the file or folder o.Blank. In a folder where the instrument
// has marked the blanks, only those count.
func (s *Study) readBlanks(o ReadOptions, samples string) ([]*matrixFile, error) {
	o.Skip = append(slices.Clone(o.Skip), samples)
	blanks, err := s.readAll(o.Blank, o)
	if marked := filter(blanks, func(f *matrixFile) bool { return f.role == ownBlank }); marked != nil {
		blanks = marked
	}
	return blanks, err
}

// readAll returns the matrices of a folder, or that of one file.
func (s *Study) readAll(folder string, o ReadOptions) (files []*matrixFile, err error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		m, err := ReadFile(folder, o)
		if err != nil {
			return nil, err
		}
		s.Files = append(s.Files, folder)
		return []*matrixFile{newMatrixFile(m, filepath.Base(folder))}, nil
	}
	paths, err := tables(folder, o.Skip)
	if err != nil {
		return nil, err
	}
	read, errs := make([]*Matrix, len(paths)), make([]error, len(paths))
	const nanosecondsAFile = 1e6
	pool.For(len(paths), nanosecondsAFile, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			read[k], errs[k] = ReadFile(filepath.Join(folder, paths[k]), o)
		}
	})
	// A folder that an option also names holds the samples' absorbance too.
	shared := isAmong(folder, o.Skip)
	isSpectrum := func(path string) bool {
		_, err := readSpectra(filepath.Join(folder, path), o)
		return err == nil
	}
	for k, path := range paths {
		switch {
		case errs[k] == nil:
			files = append(files, newMatrixFile(read[k], path))
			s.Files = append(s.Files, filepath.Join(folder, path))
		case !errors.Is(errs[k], errNoMatrix):
			return nil, errs[k]
		case !shared || !isSpectrum(path):
			s.Others = append(s.Others, path)
		}
	}
	return files, nil
}

// nameFiles gives each matrix a name that no other of its kind has.
func nameFiles(samples, blanks []*matrixFile) {
	var list []string
	for _, f := range samples {
		list = append(list, strings.TrimSuffix(f.path, filepath.Base(f.path))+f.sample+filepath.Ext(f.path))
	}
	if !table.AllDistinct(list) {
		list = paths(samples)
	}
	for k, name := range distinctNames(list) {
		samples[k].Name = name
	}
	for k, name := range distinctNames(paths(blanks)) {
		blanks[k].Name = name
	}
}

func (s *Study) warn(spare []string, blank string) {
	if s.Others != nil {
		s.Warnings = append(s.Warnings,
			"left out these files, which hold no matrix and which no option names: "+table.List(s.Others))
	}
	if spare != nil {
		s.Warnings = append(s.Warnings,
			"left out these files, which repeat a sample in another form: "+table.List(spare))
	}
	blanked := slices.ContainsFunc(s.Samples, func(m *Matrix) bool { return len(m.Blanks) > 0 || m.BlankSubtracted })
	if !blanked && blank != NoBlank {
		s.Warnings = append(s.Warnings, "found no blank for the samples, so none is subtracted and the units are "+
			"the instrument's; `blank` names one, and `blank=none` says that there is none")
	}
}

// tables lists the files under a folder that may hold numbers, by their paths
// within it, with s2 before s10.
func tables(folder string, skip []string) (paths []string, err error) {
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := strings.ToLower(entry.Name())
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__macosx"
		switch skipped := hidden || isAmong(filepath.Join(folder, path), skip); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && !entry.IsDir() && IsTable(name):
			paths = append(paths, path)
		}
		return nil
	})
	table.SortNames(paths)
	return paths, err
}

// IsTable reports whether a file's extension is one that a matrix may have.
func IsTable(name string) bool {
	extensions := []string{".csv", ".tsv", ".txt", ".dat", ".asc", ".xlsx"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func isAmong(path string, paths []string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(paths, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}

// distinctNames calls each file by the shortest of its name, its path and its
// path with the extension that no other has.
func distinctNames(paths []string) []string {
	names := slices.Clone(paths)
	baseStem := func(path string) string { return stem(filepath.Base(path)) }
	for _, shorten := range []func(string) string{stem, baseStem} {
		uses := map[string]int{}
		for _, path := range paths {
			uses[key(shorten(path))]++
		}
		for k, path := range paths {
			if uses[key(shorten(path))] == 1 {
				names[k] = shorten(path)
			}
		}
	}
	return names
}

func stem(path string) string { return table.Canonical(strings.TrimSuffix(path, filepath.Ext(path))) }

// withFile opens a table for read, and puts its path before any error.
func withFile[T any](path string, read func(io.Reader, table.Format) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	format := table.CSV
	if strings.EqualFold(filepath.Ext(path), ".xlsx") {
		format = table.Excel
	}
	err = foreign.RefuseFile(file)
	if err == nil {
		result, err = read(file, format)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

func names(matrices []*Matrix) []string {
	names := make([]string, len(matrices))
	for k, m := range matrices {
		names[k] = m.Name
	}
	return names
}
