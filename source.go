package polyad

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A Source is where data or a model comes from: a file, or one of the values in
// memory. Those are borrowed, and never changed.
type Source struct {
	// Path is a file or folder, - for standard input, or example:NAME for simulated
	// data. For a value in memory it is what messages call it, and may be empty.
	Path   string
	Tensor tensor.Tensor
	Model  *model.Model
	// Entries and Table are read as a coordinate file and a Parquet file would be.
	Entries *tensorio.Entries
	Table   *tensorio.Table
	// Array is a full array that lies in a file. A fit reads it as it would a .npy file. If Tensor
	// is that array mapped into memory, other requests use that.
	Array *tensorio.ArrayFile
	// Contents holds the bytes of a file whose first bytes show its format.
	Contents *io.SectionReader
	// Recording is for [EEG]. Other requests take its data as a tensor.
	Recording *eeg.Recording

	// IndexBase is the number of the first index in a mode of Tensor or Entries that has
	// no labels. The default is 1.
	IndexBase model.IndexBase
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
func (s Source) inMemory() bool { return s.isValue() || s.Table != nil || s.Contents != nil }

// isValue reports whether the source is in memory, and needs no reader.
func (s Source) isValue() bool {
	return s.Tensor != nil || s.Entries != nil || s.Recording != nil || s.Model != nil || s.Array != nil
}

// needsReader reports whether the source is one for [Source.locate].
func (s Source) needsReader() bool { return s.given() && !s.isValue() && !s.isExample() }

// locate returns the path and the options by which a reader finds the source.
func (s Source) locate(o tensorio.Options) (string, tensorio.Options) {
	if !s.inMemory() {
		return s.Path, o
	}
	o.Name = s.String()
	o.Table = s.Table
	if s.Contents != nil {
		o.Stdin = io.NewSectionReader(s.Contents, 0, s.Contents.Size())
	}
	return "-", o
}

// readValue is [tensorio.Load] for a source that needs no reader.
func (s Source) readValue(o tensorio.Options) (in *tensorio.Input, err error) {
	switch {
	case s.Array != nil && (o.InPlace || s.Tensor == nil):
		in, err = tensorio.FromArrayFile(*s.Array, o)
		if err != nil {
			return nil, err // which names the file
		}
	case s.Model != nil:
		in, err = tensorio.FromModel(s.Model, o)
	case s.Entries != nil:
		in, err = tensorio.FromEntries(s.Entries, o)
	default:
		in, err = tensorio.FromTensor(s.tensor(), o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	in.IndexBase = cmp.Or(s.IndexBase, in.IndexBase)
	return in, nil
}

// readCells is [tensorio.ReadCells] for any source but a model.
func (s Source) readCells(o tensorio.Options) (cells *tensorio.CellFile, err error) {
	switch {
	case !s.isValue():
		return tensorio.ReadCells(s.locate(o))
	case s.Entries != nil:
		cells, err = tensorio.CellsOfEntries(s.Entries, o)
	default:
		cells, err = tensorio.CellsOf(s.tensor(), o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s, err)
	}
	return cells, nil
}

func (s Source) tensor() tensor.Tensor {
	if s.Recording != nil {
		return s.Recording.Data
	}
	return s.Tensor
}

func (s Source) isExample() bool { return !s.inMemory() && strings.HasPrefix(s.Path, examplePrefix) }
func (s Source) isFile() bool    { return s.given() && !s.inMemory() && !s.isExample() }

// isModel tells a model from data, for the commands whose data is never a .npz file.
func (s Source) isModel() bool { return s.Model != nil || s.extension() == ".npz" }

// readAlike reports whether the options that describe one source can describe the other.
// A table in memory goes with a table of any format.
func (s Source) readAlike(other Source) bool {
	if s.Table != nil || other.Table != nil {
		return s.isTable() && other.isTable()
	}
	return !s.isValue() && s.extension() == other.extension()
}

// mayBeParquet reports whether the source is a Parquet file, or could be a folder of them.
func (s Source) mayBeParquet() bool {
	return s.isFile() && slices.Contains([]string{"", ".parquet", ".pq"}, s.extension())
}

func (s Source) isTable() bool {
	return s.Table != nil || slices.Contains([]string{".csv", ".tsv", ".xlsx", ".parquet"}, s.extension())
}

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
