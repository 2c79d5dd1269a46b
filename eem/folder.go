package eem

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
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
	return m, nil
}

// ReadFolder reads the matrices in a folder and those within it, and gives each
// sample the blanks of its own folder. A matrix is named after its file or, if
// two files share a name, after its path. One file is a study of one sample.
func ReadFolder(folder string, o ReadOptions) (_ *Study, err error) {
	defer pool.Recover(&err)
	s := &Study{}
	if info, err := os.Stat(o.Blank); err == nil && !info.IsDir() {
		blank, err := ReadFile(o.Blank, o)
		if err != nil {
			return nil, err
		}
		s.Blanks, s.Files, o.Skip = []*Matrix{blank}, []string{o.Blank}, append(slices.Clone(o.Skip), o.Blank)
	}
	matrices, paths, err := s.readAll(folder, o)
	if err != nil {
		return nil, err
	}
	s.pair(matrices, paths, o.Blank)
	switch {
	case len(s.Samples) == 0:
		return nil, fmt.Errorf("%s holds no excitation-emission matrix of a sample", folder)
	case len(s.Blanks) == 0 && o.Blank != "" && o.Blank != NoBlank:
		return nil, fmt.Errorf("`blank` %s is neither a file nor in the name of one in %s", o.Blank, folder)
	case o.Excitation != nil && !slices.ContainsFunc(matrices, func(m *Matrix) bool { return m.Format == shimadzu }):
		return nil, errors.New("`excitation` is for files that lack those wavelengths, and these have them")
	}
	return s, nil
}

// readAll returns the folder's matrices with their paths within it.
func (s *Study) readAll(folder string, o ReadOptions) (matrices []*Matrix, paths []string, err error) {
	var files []string
	if info, statErr := os.Stat(folder); statErr == nil && !info.IsDir() {
		folder, files = filepath.Dir(folder), []string{filepath.Base(folder)}
	} else {
		files, err = tables(folder, o.Skip)
		if err != nil {
			return nil, nil, err
		}
	}
	read, errs := make([]*Matrix, len(files)), make([]error, len(files))
	const nanosecondsAFile = 1e6
	pool.For(len(files), nanosecondsAFile, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			read[k], errs[k] = ReadFile(filepath.Join(folder, files[k]), o)
		}
	})
	for k, file := range files {
		switch {
		case errors.Is(errs[k], errNoMatrix):
			s.Others = append(s.Others, file)
		case errs[k] != nil:
			return nil, nil, errs[k]
		default:
			matrices, paths = append(matrices, read[k]), append(paths, file)
			s.Files = append(s.Files, filepath.Join(folder, file))
		}
	}
	for k, name := range distinctNames(paths) {
		matrices[k].Name = name
	}
	return matrices, paths, nil
}

// pair sorts matrices into samples and blanks. A blank that the study has
// already serves all samples.
func (s *Study) pair(matrices []*Matrix, paths []string, pattern string) {
	common, byFolder := s.Blanks, map[string][]*Matrix{}
	pairing := common == nil && pattern != NoBlank
	if !pairing {
		pattern = ""
	}
	for k, m := range matrices {
		folder := filepath.Dir(paths[k])
		if pairing && isBlank(paths[k], pattern) {
			s.Blanks, byFolder[folder] = append(s.Blanks, m), append(byFolder[folder], m)
		}
	}
	for k, m := range matrices {
		if !isBlank(paths[k], pattern) {
			m.Blanks = slices.Concat(common, byFolder[filepath.Dir(paths[k])])
			s.Samples = append(s.Samples, m)
		}
	}
}

// blankName holds eemR's words for a blank. The short ones must stand alone, so
// that "nanotubes" is a sample.
var blankName = regexp.MustCompile(`blank|mill?i-?q|(^|\PL)(mq|nano(pure)?)(\PL|$)`)

func isBlank(path, pattern string) bool {
	name := strings.ToLower(filepath.Base(path))
	if pattern == "" {
		return blankName.MatchString(name)
	}
	pattern = strings.ToLower(pattern)
	matches, _ := filepath.Match(pattern, name) // a bad pattern may still be text
	return matches || strings.Contains(name, pattern)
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
	return slices.Contains(
		[]string{".csv", ".tsv", ".txt", ".dat", ".asc", ".xlsx"}, strings.ToLower(filepath.Ext(name)),
	)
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
	for _, shorten := range []func(string) string{stem, func(path string) string { return stem(filepath.Base(path)) }} {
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
	result, err = read(file, format)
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
