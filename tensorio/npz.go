package tensorio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/tensor"
)

const (
	npzMetadata     = "meta"
	defaultVariable = "X"
)

var npzFormat = &format{
	name: "npz", noun: "a NumPy archive", extensions: []string{".npz"},
	signature: isNPZ,
	read:      readNPZ, readFlags: []flag{flagVar},
	variables: func(s *source, _ string) ([]variable, error) {
		archive, err := openNPZ(s)
		return npzVariables(archive), err
	},
	write: writeNPZ, writeFlags: []flag{flagType, flagFortran, flagCompress, flagVar}, holds: npzHolds,
	writeModel: writeModelFile,
}

// isNPZ looks for a zip archive whose first member is an array.
func isNPZ(head []byte) bool {
	const nameLength, name = 26, 30 // offsets in a member's header
	if len(head) < name || !bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return false
	}
	end := name + int(head[nameLength]) + int(head[nameLength+1])<<8
	return end <= len(head) && bytes.HasSuffix(head[:end], []byte(".npy"))
}

func openNPZ(s *source) (npy.Archive, error) {
	file, err := s.sections()
	if err != nil {
		return nil, err
	}
	return npy.OpenArchive(file)
}

func readNPZ(s *source, o Options) (*contents, error) {
	archive, err := openNPZ(s)
	if err != nil {
		return nil, err
	}
	meta, err := readNPZMetadata(archive)
	switch {
	case err != nil:
		return nil, err
	case o.Var != "":
		return readVariable(npzVariables(archive), o.Var, meta)
	case isSciPySparse(archive):
		c, err := readSciPySparse(archive)
		if err != nil {
			return nil, err
		}
		return c, meta.describe(c, "")
	case meta != nil && meta.Kind == tensorKind:
		return readVariable(npzVariables(archive), meta.Variable, meta)
	case meta != nil || highestFactor(archive) > 0:
		m, err := readModelFile(archive, meta)
		return &contents{model: m}, err
	}
	return readVariable(npzVariables(archive), "", nil)
}

func readNPZMetadata(archive npy.Archive) (*metadata, error) {
	member := archive.Find(npzMetadata)
	if member == nil || member.Type.Size() != 1 && !member.IsText() {
		return nil, nil
	}
	text, err := member.Raw()
	if err != nil {
		return nil, err
	}
	// JSON has no zero bytes, but ASCII that NumPy stored as a string does.
	return decodeMetadata(slices.DeleteFunc(text, func(c byte) bool { return c == 0 }))
}

func npzVariables(archive npy.Archive) []variable {
	variables := make([]variable, len(archive))
	for i, m := range archive {
		variables[i] = variable{
			name: m.Name, shape: arrayShape(m.Shape),
			read: func() (*contents, error) {
				values, err := m.Values()
				if err != nil {
					return nil, err
				}
				return denseContents(m.Shape, values, string(m.Type))
			},
			axis: func() (tensor.Axis, error) { return npzAxis(m) },
		}
		if m.IsText() {
			variables[i].shape, variables[i].about = nil, "text"
		}
	}
	return variables
}

func npzAxis(m *npy.Member) (tensor.Axis, error) {
	if m.IsText() && longModes(m.Shape) <= 1 {
		labels, err := m.Strings()
		return tensor.Axis{Labels: labels}, err
	}
	values, err := m.Values()
	if err != nil {
		return tensor.Axis{}, err
	}
	return coordinateAxis(m.Name, m.Shape, values)
}

func npzHolds(x TensorOutline, o WriteOptions) error {
	if x.Listed {
		return o.flags().refuse("a sparse archive, whose arrays SciPy names", flagType, flagCompress)
	}
	if o.Var == npzMetadata || factorNumber(o.Var) > 0 {
		return fmt.Errorf("the name %q would mark the file as a model; choose another", o.Var)
	}
	if slices.ContainsFunc([]byte(o.Var), func(c byte) bool { return c == '/' || c == '\\' }) {
		return errors.New("an array's name cannot hold a slash")
	}
	return nil
}

func writeNPZ(w io.Writer, x tensor.Tensor, o WriteOptions) error {
	archive, name := npy.NewWriter(w, o.Compress), ""
	if sparse, ok := x.(listedTensor); ok {
		addSciPySparse(archive, sparse, o)
	} else {
		name = cmp.Or(o.Var, defaultVariable)
		archive.Array(name, o.layout(x.Shape()), x.Values())
	}
	return closeNPZ(archive, tensorMetadata(x, name))
}

// closeNPZ adds the metadata, unless it is nil, and ends the archive.
func closeNPZ(archive *npy.Writer, meta *metadata) error {
	if meta != nil {
		text, err := meta.encode()
		if err != nil {
			return err
		}
		archive.Bytes(npzMetadata, text)
	}
	return archive.Close()
}

// A listedTensor is a sparse or an observed one.
type listedTensor interface {
	tensor.Tensor
	Cells() tensor.Cells
}
