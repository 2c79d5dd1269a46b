package polyad

import (
	"path/filepath"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Source is where data or a model comes from: a file, or one of the values in
// memory. Those are borrowed, and never changed.
type Source struct {
	// Path is a file or folder, - for standard input, or example:NAME for simulated
	// data. For a value in memory it is what messages call it, and may be empty.
	Path   string
	Tensor tensor.Tensor
	Model  *model.Model
}

// File returns the source at a path.
func File(path string) Source { return Source{Path: path} }

// String returns the path, or a word for a value that has none.
func (s Source) String() string {
	switch {
	case s.Path != "":
		return s.Path
	case s.Model != nil:
		return "the model"
	case s.inMemory():
		return "the data"
	}
	return ""
}

// UnmarshalText reads a path.
func (s *Source) UnmarshalText(text []byte) error {
	*s = File(string(text))
	return nil
}

const examplePrefix = "example:"

func (s Source) given() bool    { return s.Path != "" || s.inMemory() }
func (s Source) inMemory() bool { return s.Tensor != nil || s.Model != nil }

func (s Source) isExample() bool { return !s.inMemory() && strings.HasPrefix(s.Path, examplePrefix) }
func (s Source) isFile() bool    { return s.given() && !s.inMemory() && !s.isExample() }

// isModel tells a model from data, for the commands whose data is never a .npz file.
func (s Source) isModel() bool { return s.Model != nil || s.extension() == ".npz" }

// extension returns that of a file's format, and "" for any other source.
func (s Source) extension() string {
	if !s.isFile() {
		return ""
	}
	return extensionOf(s.Path)
}

// bind replaces a path by the value in memory that has it.
func (s *Source) bind(inMemory []Source) {
	for _, value := range inMemory {
		if s.Path != "" && s.Path == value.Path {
			*s = value
		}
	}
}

// splitExtension returns a path's stem, and in lower case the extension that
// names its format.
func splitExtension(path string) (stem, extension string) {
	path = filepath.Clean(path)
	stem = strings.TrimSuffix(path, filepath.Ext(path))
	extension = strings.ToLower(filepath.Ext(path))
	if extension == ".gz" || extension == ".zst" {
		return splitExtension(stem)
	}
	return stem, extension
}

func extensionOf(path string) string {
	_, extension := splitExtension(path)
	return extension
}
