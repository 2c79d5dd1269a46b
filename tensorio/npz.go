package tensorio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/tensor"
)

const defaultVariable = "X"

var npzFormat = &format{
	name: "npz", noun: "a NumPy archive", extensions: []string{".npz"},
	signature: isNPZ,
	read:      readNPZ, readFlags: []flag{flagVar},
	variables: func(s *source, _ string) ([]variable, error) {
		archive, err := openNPZ(s)
		return npzVariables(archive), err
	},
	write: writeNPZ, writeFlags: []flag{flagType, flagFortran, flagCompress, flagVar}, holds: npzHolds,
	writeModel: native.WriteModel,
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
	meta, err := native.ReadMetadata(archive)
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
		return c, c.annotate(meta, "")
	case native.HoldsModel(archive, meta):
		m, err := native.ReadModel(archive, meta)
		if err != nil {
			return nil, err
		}
		return withRecords(m, s.path, o), nil
	case meta != nil:
		return readVariable(npzVariables(archive), meta.Variable, meta)
	}
	return readVariable(npzVariables(archive), "", nil)
}

func npzVariables(archive npy.Archive) []variable {
	variables := make([]variable, len(archive))
	for i, m := range archive {
		variables[i] = variable{
			name: m.Name, shape: arrayShape(m.Shape),
			read: func() (*contents, error) {
				cells, err := m.Cells()
				if err != nil {
					return nil, err
				}
				return storedContents(m.Shape, cells, string(m.Type))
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
	if o.Var == native.MetadataKey || native.FactorNumber(o.Var) > 0 {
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
		archive.Tensor(name, o.layout(x.Shape()), x.(*tensor.Dense))
	}
	return native.Close(archive, tensorMetadata(x, name))
}

// A listedTensor is a sparse or an observed one.
type listedTensor interface {
	tensor.Tensor
	Cells() tensor.Cells
}
