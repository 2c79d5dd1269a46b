package tensorio

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/codec/foreign"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// formats lists every format. Where several share an extension, the first
// that can write is the one written.
func formats() []*format {
	return []*format{
		npyFormat,
		npzFormat,
		matFormat,
		frosttFormat,
		toolboxTextFormat,
		matrixMarketFormat,
		csvFormat(),
		tsvFormat(),
		excelFormat(),
		parquetFormat(),
		openFluorFormat,
		tenxFormat,
		parquetPartsFormat(),
		folderFormat(),
	}
}

// A format is one way to store tensors or models. It leaves nil what it cannot
// do.
type format struct {
	name string // for programs: "npy"
	noun string // for people: "a NumPy array"
	// extensions are in lower case, with the dot. A folder's is folderExtension.
	extensions []string
	// table is empty unless the format is one of rows and columns.
	table table.Format

	// signature reports whether head is how every file of this format begins.
	signature func(head []byte) bool
	// resembles stands in for a signature when no extension is known, as on
	// standard input.
	resembles func(head []byte) bool
	// recognisesFolder stands in for a signature in a format of several files.
	recognisesFolder func(path string) bool

	// read's errors do not name the file; Load adds that.
	read      func(*source, Options) (*contents, error)
	readFlags []flag
	// variables lists what a file of named arrays holds, as far as is needed to
	// find that name.
	variables func(s *source, name string) ([]variable, error)

	write      func(io.Writer, tensor.Tensor, WriteOptions) error
	writeFlags []flag
	// everyCell says that write spells out the cells that a tensor does not list.
	everyCell bool
	// holds returns an error if write could not store such a tensor.
	holds func(TensorOutline, WriteOptions) error

	writeModel func(io.Writer, *model.Model) error
	// modelFiles takes the place of writeModel in a format of several files.
	modelFiles func(*model.Model) []atomicfile.File
	// holdsModel returns an error if such a model could not be stored.
	holdsModel func(ModelOutline) error
}

const folderExtension = "/"

// extensions returns the extension that names a path's format and the one, if
// any, that names its compression.
func extensions(path string) (format, compression string) {
	path = strings.ToLower(path)
	if last := filepath.Ext(path); compressionNamed(last) != nil {
		return filepath.Ext(strings.TrimSuffix(path, last)), last
	}
	return filepath.Ext(path), ""
}

func findFormat(wanted func(*format) bool) *format {
	all := formats()
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i]
	}
	return nil
}

// knownExtensions spells the extensions of the formats that are able.
func knownExtensions(able func(*format) bool) string {
	var known []string
	for _, f := range formats() {
		for _, extension := range f.extensions {
			if extension == folderExtension {
				extension = "a folder"
			}
			if able(f) && !slices.Contains(known, extension) {
				known = append(known, extension)
			}
		}
	}
	return alternatives(known)
}

// recognise finds the format of a source by its first bytes and its extension,
// which must not contradict each other.
func recognise(s *source) (*format, error) {
	if s.held != nil {
		return memoryTableFormat(), nil
	}
	readable := func(f *format) bool { return f.read != nil }
	named := func(f *format) bool { return readable(f) && slices.Contains(f.extensions, s.extension) }
	signed := func(f *format) bool { return readable(f) && f.signature != nil && f.signature(s.head) }
	laidOut := func(f *format) bool {
		return s.extension == folderExtension && f.recognisesFolder != nil && f.recognisesFolder(s.path)
	}

	if f := findFormat(func(f *format) bool { return laidOut(f) || named(f) && signed(f) }); f != nil {
		return f, nil
	}
	byName, byContent := findFormat(named), findFormat(signed)
	switch {
	case byName != nil && byContent != nil:
		return nil, fmt.Errorf("its name ends in %s, but it is %s: rename it to end in %s",
			s.extension, byContent.noun, byContent.extensions[0])
	case byContent != nil:
		return byContent, nil
	case byName != nil:
		if f := findFormat(func(f *format) bool { return named(f) && f.signature == nil }); f != nil {
			return f, nil
		}
		return nil, fmt.Errorf("its name ends in %s, but it does not begin as %s does", s.extension, byName.noun)
	}
	if f := findFormat(func(f *format) bool { return f.resembles != nil && f.resembles(s.head) }); f != nil {
		return f, nil
	}
	if err := foreign.RefuseExtension(s.extension); err != nil {
		return nil, err
	}
	return nil, errors.New("its format is not known; the known ones are " + knownExtensions(readable))
}
