package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Write saves a tensor in the format that the path's extension names.
func Write(path string, x tensor.Tensor, o WriteOptions) (err error) {
	defer pool.Recover(&err)
	if err := tensor.Check(x); err != nil {
		return err
	}
	out, err := tensorOutput(path, Outline(x), o, nil)
	if err != nil {
		return err
	}
	return out.write(func(w io.Writer) error { return out.format.write(w, x, o) })
}

// WriteModel saves a model in the form that the path's extension names, or as
// a folder if it has none. Only .npz holds everything: there, the model's records
// of its data go to a second file, [RecordsPath], where [ReadModel] finds them.
func WriteModel(path string, m *model.Model) error {
	_, err := SaveModel(path, m, SaveOptions{})
	return err
}

// SaveOptions are the choices of [SaveModel].
type SaveOptions struct {
	// PermissionsOf names a model whose permissions a .npz model takes, if that
	// exists, as a checkpoint takes those of the output.
	PermissionsOf string
}

// SaveModel is [WriteModel]. It returns the path of the records, if it saved any.
func SaveModel(path string, m *model.Model, o SaveOptions) (records string, err error) {
	defer pool.Recover(&err)
	if m == nil || len(m.Factors) == 0 {
		return "", m.Validate()
	}
	if extension, _ := extensions(path); extension != ".npz" {
		m = m.Real()
	}
	out, err := modelOutput(path, outlineOfModel(m), nil)
	switch {
	case err != nil:
		return "", err
	case out.format == npzFormat:
		return out.writeNative(m, o)
	case out.folder:
		return "", atomicfile.WriteFolder(path, earlierModelFiles(path), out.format.modelFiles(m)...)
	}
	return "", out.write(func(w io.Writer) error { return out.format.writeModel(w, m) })
}

// CheckOutput returns an error if [Write] could not save such a tensor, or
// would replace one of the inputs, of which "-" is standard input. Call it before
// the work starts.
func CheckOutput(path string, x TensorOutline, o WriteOptions, inputs ...string) error {
	_, err := tensorOutput(path, x, o, inputs)
	return err
}

// CheckModelOutput is [CheckOutput] for [WriteModel].
func CheckModelOutput(path string, m ModelOutline, inputs ...string) error {
	_, err := modelOutput(path, m, inputs)
	return err
}

// An output is a path and the way to write it.
type output struct {
	path        string
	format      *format
	compression *compression
	folder      bool
}

func tensorOutput(path string, x TensorOutline, o WriteOptions, inputs []string) (output, error) {
	out, err := newOutput(path, "a tensor", func(f *format) bool { return f.write != nil })
	if err == nil {
		err = cmp.Or(o.flags().refuse(out.format.noun, out.format.writeFlags...),
			oneOf(flagType, o.elementType(), rawarray.Types...),
			oneOf(flagIndexBase, o.IndexBase, model.FromZero, model.FromOne))
	}
	if err == nil && out.format.holds != nil {
		err = out.format.holds(x, o)
	}
	if err != nil {
		return out, &atomicfile.Error{Path: path, Err: err}
	}
	x.Listed = x.Listed && !out.format.everyCell
	bytes := x.bytes(o.elementType().Size())
	if o.Compress {
		bytes = 0
	}
	return out, out.check(bytes, inputs)
}

func modelOutput(path string, m ModelOutline, inputs []string) (output, error) {
	out, err := newOutput(path, "a model", func(f *format) bool { return f.writeModel != nil || f.modelFiles != nil })
	if err == nil && m.Kind != "" {
		err = m.Kind.Check()
	}
	if err == nil && m.Draws && out.format != npzFormat {
		err = errors.New("this form has no place for the posterior draws of the method gibbs; use .npz")
	}
	if err == nil && out.format.holdsModel != nil {
		err = out.format.holdsModel(m)
	}
	if err != nil {
		return out, &atomicfile.Error{Path: path, Err: err}
	}
	err = out.check(m.bytes(), inputs)
	switch {
	case err != nil:
		return out, err
	case out.folder:
		return out, atomicfile.CheckNames(path, earlierModelFiles(path), modelFileNames(m))
	case out.format == npzFormat:
		return out, checkRecordsOutput(path, inputs)
	}
	return out, nil
}

func newOutput(path, what string, able func(*format) bool) (output, error) {
	if path == "" || path == "-" {
		return output{}, errors.New("the output needs a file name")
	}
	extension, packing := extensions(path)
	out := output{path: path, compression: compressionNamed(packing)}
	named := func(f *format) bool { return able(f) && slices.Contains(f.extensions, extension) }
	out.format = findFormat(named)
	if out.format != nil {
		return out, nil
	}
	if info, err := os.Stat(path); extension+packing == "" || err == nil && info.IsDir() {
		extension, out.folder = folderExtension, true
	}
	out.format = findFormat(named)
	if out.format == nil {
		return out, fmt.Errorf("%s is saved as %s", what, knownExtensions(able))
	}
	return out, nil
}

func (out output) check(bytes float64, inputs []string) error {
	if out.folder {
		return atomicfile.CheckFolder(out.path, bytes, inputs...)
	}
	if strings.Contains(out.path, ".records.npz") && recordsDigest(out.path) != "" {
		return &atomicfile.Error{Path: out.path, Err: errors.New("it holds a model's records; choose another name")}
	}
	if out.compression != nil {
		bytes = 0 // the size cannot be foreseen
	}
	return atomicfile.Check(out.path, bytes, inputs...)
}

func (out output) write(fill func(io.Writer) error) error {
	return atomicfile.Write(out.path, out.compression.around(fill))
}
