package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/tensor"
)

// matMetadata names the text variable that holds axes.
const matMetadata = "polyad_meta"

var matFormat = &format{
	name: "mat", noun: "a MATLAB file", extensions: []string{".mat"},
	signature: matfile.Recognise,
	read:      readMAT, readFlags: []flag{flagVar},
	variables: func(s *source, name string) ([]variable, error) {
		variables, _, err := openMAT(s, Options{Var: name})
		return variables, err
	},
	write: writeMAT, writeFlags: []flag{flagType, flagCompress, flagMATVersion, flagVar}, holds: matHolds,
	writeModel: writeMATModel, holdsModel: matHoldsModel,
}

func readMAT(s *source, o Options) (*contents, error) {
	variables, meta, err := openMAT(s, o)
	if err != nil {
		return nil, err
	}
	return readVariable(variables, o.Var, meta)
}

// A matValue is a variable or, under a name such as "s.data", a field of one.
type matValue struct {
	matfile.Header
	read func() (*matfile.Array, error)
}

// openMAT lists the variables. It looks into a struct or object only if o.Var
// names a field of it, or if the file has no matrix or tensor outside them.
func openMAT(s *source, o Options) (variables []variable, meta *metadata, err error) {
	file, err := s.sections()
	if err != nil {
		return nil, nil, err
	}
	stored, err := matfile.Open(file, o.Threads)
	if err != nil {
		return nil, nil, err
	}
	var values []matValue
	for _, v := range stored {
		if v.Name != matMetadata {
			values = append(values, matValue{v.Header, sync.OnceValues(v.Read)})
			continue
		}
		text, err := v.Read()
		if err == nil {
			meta, err = native.Decode([]byte(text.Text()))
		}
		if err != nil {
			return nil, nil, err
		}
	}
	bare := o.Var == "" && !slices.ContainsFunc(values, matValue.isData)
	for i := 0; i < len(values); i++ {
		v, err := values[i].variable(o.Var == "")
		if err != nil {
			return nil, nil, err
		}
		variables = append(variables, v)
		if bare && values[i].Class == matfile.Struct || strings.HasPrefix(o.Var, v.name+".") {
			fields, err := values[i].fields()
			if err != nil {
				return nil, nil, err
			}
			values = append(values, fields...)
		}
	}
	return variables, meta, nil
}

func (v matValue) isArray() bool { return v.Class == matfile.Numeric || v.Class == matfile.Sparse }

func (v matValue) isKnownObject() bool {
	return v.Class == matfile.Object && objectReader(v.ClassName) != nil
}

func (v matValue) isData() bool { return v.isKnownObject() || v.isArray() && longModes(v.Shape) > 1 }

func (v matValue) fields() ([]matValue, error) {
	a, err := v.read()
	if err != nil || a.Len() != 1 {
		return nil, err
	}
	fields := make([]matValue, len(a.Fields))
	for i, name := range a.Fields {
		fields[i] = matValue{a.Elements[i].Header, func() (*matfile.Array, error) { return a.Elements[i], nil }}
		fields[i].Name = v.Name + "." + name
	}
	return fields, nil
}

// variable describes v. To learn the shape of an object, it must read it.
func (v matValue) variable(needShape bool) (variable, error) {
	described := variable{name: v.Name, about: cmp.Or(v.ClassName, string(v.Class)), read: v.contents, axis: v.axis}
	switch {
	case v.isArray():
		described.shape, described.about = v.Shape, ""
	case v.isKnownObject() && needShape:
		a, err := v.read()
		if err != nil {
			return variable{}, err
		}
		described.shape = objectShape(a)
		described.about = tensor.FormatShape(described.shape) + " " + v.ClassName
	}
	return described, nil
}

func (v matValue) contents() (*contents, error) {
	a, err := v.read()
	if err != nil {
		return nil, err
	}
	c, err := matContents(a)
	if err != nil {
		return nil, fmt.Errorf("variable %q: %w", v.Name, err)
	}
	return c, nil
}

func matContents(a *matfile.Array) (*contents, error) {
	switch {
	case a == nil:
		return nil, errors.New("it lacks its data")
	case a.Complex:
		return nil, errors.New("it holds complex numbers, not real ones")
	case a.Class == matfile.Numeric:
		return storedContents(a.Shape, a.Cells(), string(a.Type))
	case a.Class == matfile.Sparse:
		cells := tensor.Cells{Index: a.Index[:], Values: a.Values}
		return &contents{list: &cellList{Cells: cells, shape: a.Shape, absent: AbsentZero}}, tensor.CheckShape(a.Shape)
	case a.Class == matfile.Object && objectReader(a.ClassName) != nil && a.Len() == 1:
		c, err := objectReader(a.ClassName)(a)
		if err != nil {
			return nil, err
		}
		c.notes = slices.Insert(c.notes, 0, a.ClassName)
		return c, nil
	case len(a.Fields) > 0 && a.Len() == 1:
		fields := printable(alternatives(a.Fields))
		return nil, errors.New("it has fields; choose one with `var=NAME.FIELD`, from " + fields)
	}
	return nil, fmt.Errorf("it is of class %s, not an array of numbers",
		printable(cmp.Or(a.ClassName, string(a.Class))))
}

func (v matValue) axis() (tensor.Axis, error) {
	a, err := v.read()
	if err != nil {
		return tensor.Axis{}, err
	}
	if labels := a.Strings(); len(labels) > 0 {
		return tensor.Axis{Labels: labels}, nil
	}
	if a.Class == matfile.Opaque {
		return tensor.Axis{}, fmt.Errorf("variable %q is in a form that only MATLAB reads; save cellstr(%s) instead",
			v.Name, printable(v.Name))
	}
	return coordinateAxis(v.Name, a.Shape, a.Numbers())
}
