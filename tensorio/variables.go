package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// A variable is one of the named things in a .mat or .npz file.
type variable struct {
	name string
	// shape is nil unless the variable could be the data.
	shape []int
	about string // what it is, if it has no shape
	read  func() (*contents, error)
	axis  func() (tensor.Axis, error)
}

// order counts a row or column as a vector, since MATLAB has no other kind. It
// is -1 for what cannot be the data.
func (v variable) order() int {
	switch {
	case v.shape == nil || slices.Contains(v.shape, 0):
		return -1
	case len(v.shape) > 2:
		return len(v.shape)
	}
	return longModes(v.shape)
}

func longModes(shape []int) int { return len(withoutUnitModes(shape)) }

func listVariables(variables []variable) string {
	const most = 12
	var words []string
	for _, v := range variables[:min(len(variables), most)] {
		about := cmp.Or(v.about, tensor.FormatShape(v.shape))
		words = append(words, fmt.Sprintf("%s (%s)", printable(v.name), printable(about)))
	}
	if len(variables) > most {
		words = append(words, strconv.Itoa(len(variables)-most)+" more")
	}
	return cmp.Or(strings.Join(words, ", "), "nothing")
}

// printable keeps a file's control characters out of a message.
func printable(name string) string {
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

func variableNamed(variables []variable, name string) (variable, error) {
	i := slices.IndexFunc(variables, func(v variable) bool { return v.name == name })
	if i < 0 {
		return variable{}, fmt.Errorf("it has no variable %q; it holds %s", name, listVariables(variables))
	}
	return variables[i], nil
}

// highestOrder returns the variables that could be the data by default.
func highestOrder(variables []variable) []variable {
	highest := 0
	for _, v := range variables {
		highest = max(highest, v.order())
	}
	return slices.DeleteFunc(slices.Clone(variables), func(v variable) bool { return v.order() != highest })
}

// readVariable reads the variable of that name, or else the only array of
// highest order.
func readVariable(variables []variable, name string, meta *metadata) (*contents, error) {
	if name == "" {
		switch best := highestOrder(variables); len(best) {
		case 0:
			return nil, errors.New("it has no array of numbers; it holds " + listVariables(variables))
		case 1:
			name = best[0].name
		default:
			names := listVariables(best)
			return nil, errors.New("it holds several arrays of the same order; choose one with `var`: " + names)
		}
	}
	v, err := variableNamed(variables, name)
	if err != nil {
		return nil, err
	}
	c, err := v.read()
	if err != nil {
		return nil, err
	}
	c.notes = slices.Insert(c.notes, 0, "variable "+printable(name))
	return c, c.annotate(meta, name)
}

// ReadVariableAxis returns a variable of a .mat or .npz file as an axis: a
// vector of numbers gives its coordinates, and text gives its labels.
func ReadVariableAxis(path, name string) (tensor.Axis, error) {
	return withSource(path, Options{}, func(s *source) (tensor.Axis, error) {
		f, err := recognise(s)
		if err != nil {
			return tensor.Axis{}, err
		}
		if f.variables == nil {
			return tensor.Axis{}, fmt.Errorf("%s has no variables; var:%s needs a .mat or .npz file", f.noun, name)
		}
		variables, err := f.variables(s, name)
		if err != nil {
			return tensor.Axis{}, err
		}
		v, err := variableNamed(variables, name)
		if err != nil {
			return tensor.Axis{}, err
		}
		return v.axis()
	})
}

func coordinateAxis(name string, shape []int, values []float64) (tensor.Axis, error) {
	if len(values) == 0 || longModes(shape) > 1 || !numbers.AllFinite(values) {
		return tensor.Axis{}, fmt.Errorf("variable %q is not an axis: that is text, or a vector of finite numbers",
			name)
	}
	return tensor.Axis{Coords: values}, nil
}

// wholeNumbers converts the values at first, first+step, … and subtracts least.
// They must be whole numbers from least on that fit an index.
func wholeNumbers[T int | int32](what string, values []float64, first, step int, least float64) ([]T, error) {
	whole := make([]T, 0, len(values)/step)
	for e := first; e < len(values); e += step {
		v := values[e]
		if v < least || v > tensor.MaxSize || v != math.Trunc(v) {
			return nil, fmt.Errorf("%s holds %v, which is not a whole number from %v to %d",
				what, v, least, tensor.MaxSize)
		}
		whole = append(whole, T(v-least))
	}
	return whole, nil
}
