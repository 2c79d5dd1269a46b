package polyad

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A Side is a matrix that goes with one or two of the data's modes.
type Side struct {
	Modes  []Mode
	Matrix Source
	// Weight is the matrix's say beside the data's. Each kind of model has its default.
	Weight *float64
}

// String spells it as MODES=FILE[:WEIGHT].
func (s Side) String() string {
	var names []string
	for _, mode := range s.Modes {
		names = append(names, string(mode))
	}
	text := strings.Join(names, ",") + "=" + s.Matrix.String()
	if s.Weight != nil {
		text += fmt.Sprint(":", *s.Weight)
	}
	return text
}

// UnmarshalText reads MODES=FILE[:WEIGHT].
func (s *Side) UnmarshalText(text []byte) error {
	names, spec, _ := strings.Cut(string(text), "=")
	if spec == "" {
		return errors.New("the forms are MODE=FILE and MODE=FILE:WEIGHT")
	}
	path, weight := tensorio.SplitPath(spec)
	*s = Side{Matrix: File(path)}
	for name := range strings.SplitSeq(names, ",") {
		s.Modes = append(s.Modes, Mode(name))
	}
	if weight == "" {
		return nil
	}
	number, err := strconv.ParseFloat(weight, 64)
	if err != nil {
		return fmt.Errorf("the weight %q is not a number", weight)
	}
	s.Weight = &number
	return nil
}

func (f *Fitting) declareSides(set *optionSet) {
	declareWeights(set, &f.Weights)
	set.add(&f.ZeroWeight, "zero-weight", "the `WEIGHT` of the cells that are zero, such as items never clicked").
		byDefault(1)
	set.add(&f.Side, "side", "share a mode's factor with a matrix of features, as `MODE=FILE[:WEIGHT]`, "+
		"or two modes' as MODE,MODE=FILE").repeatable()
	set.add(&f.Similar, "similar",
		"draw together the labels that a square matrix calls alike, as `MODE=FILE[:WEIGHT]`").repeatable()
}

// applySides reads the side matrices and weights that the request gives.
func (f *Fitting) applySides(o *cp.Options, j *fitJob) error {
	if !(valueOr(f.ZeroWeight, 1) > 0) {
		return usagef("`zero-weight` must be above 0; `missing=0` leaves the zeros out")
	}
	if err := cmp.Or(j.loadSides("side", f.Side, &o.Sides), j.loadSides("similar", f.Similar, &o.Similar)); err != nil {
		return err
	}
	if err := j.admitLabels(o.Sides); err != nil || !f.Weights.given() {
		return err
	}
	weights, err := j.loadWeights(f.Weights, j.data, j.reader)
	if err != nil {
		return err
	}
	o.Weights, err = j.data.narrow(weights)
	return err
}

// admitLabels gives data whose unlisted cells are missing the labels that only a
// side matrix has. The fit would, but test cells and weights must have them too.
func (j *fitJob) admitLabels(sides []tensor.Side) (err error) {
	if len(sides) == 0 {
		return nil
	}
	x := j.data.Tensor
	if len(j.reader.Modes) > 0 && j.reader.Absent == tensorio.AbsentMissing { // a table with every cell is dense
		x, err = tensor.ToObserved(x)
		if err != nil {
			return err
		}
	}
	coupling, err := fitting.Couple(x, sides, nil, 1)
	if err != nil || slices.Equal(coupling.Tensor.Shape(), x.Shape()) {
		return err
	}
	j.data.Tensor = coupling.Tensor
	return j.readTest()
}

// loadSides replaces a replayed run's matrices by those of an option, if it is given.
func (j *fitJob) loadSides(option string, given []Side, sides *[]tensor.Side) error {
	if given == nil {
		return nil
	}
	_, sparse := j.data.Tensor.(*tensor.Sparse)
	if sparse && j.data.fromCoordinates() && j.reader.Absent == "" {
		return usagef("`%s` on a coordinate file needs `absent=zero` or `absent=missing`, "+
			"to say what its unlisted cells are", option)
	}
	*sides = nil
	for _, side := range given {
		loaded, err := j.loadSide(option, side)
		if err != nil {
			return err
		}
		*sides = append(*sides, loaded)
	}
	return nil
}

func (j *fitJob) loadSide(name string, given Side) (side tensor.Side, err error) {
	side = tensor.Side{Name: given.Matrix.String()}
	overrideZero(&side.Weight, given.Weight, option.Zero)
	side.Modes, err = findModes(name, given.Modes, j.data.Tensor.Axes())
	switch {
	case err != nil:
		return side, err
	case len(side.Modes) == 0:
		return side, usagef("`%s` needs a mode", name)
	case slices.ContainsFunc(side.Modes, j.data.renumbers):
		return side, usagef("`%s` is matched by position, which `exclude` changes", name)
	case !(valueOr(given.Weight, 0) >= 0):
		return side, usagef("`%s`: the weight must be 0 or more, not %v", name, *given.Weight)
	}
	edges := side.Modes
	if name == "similar" {
		edges = []int{edges[0], edges[0]}
	}
	side.Data, err = j.readSide(given.Matrix, edges)
	if err != nil {
		return side, fmt.Errorf("`%s`: %w", name, err)
	}
	return side, j.checkReach(side, edges)
}

func (j *fitJob) readSide(source Source, edges []int) (tensor.Tensor, error) {
	if source.isValue() {
		d, err := j.loadTensor(source, reader{threads: j.reader.threads})
		if err != nil {
			return nil, err
		}
		if shape := d.Tensor.Shape(); len(shape) != 2 {
			return nil, fmt.Errorf("%s is %s, not a matrix", source, tensor.FormatShape(shape))
		}
		return d.Tensor, nil
	}
	path, o := source.locate(tensorio.Options{})
	in, err := readOther(j.session, source.String(), o, func(o tensorio.Options) (*tensorio.Input, error) {
		return tensorio.LoadSide(path, o, j.data.Tensor, edges...)
	})
	if err != nil {
		return nil, err
	}
	j.announce(source.String(), in)
	return in.Tensor, nil
}

// checkReach says how to make room for a matrix that goes beyond the last index
// of a coordinate file.
func (j *fitJob) checkReach(side tensor.Side, edges []int) error {
	x := j.data.Tensor
	if !j.data.fromCoordinates() || j.reader.Shape != nil {
		return nil
	}
	needed := Sizes(slices.Clone(x.Shape()))
	for edge, mode := range edges {
		if len(x.Axes()[mode].Labels) == 0 {
			needed[mode] = max(needed[mode], side.Data.Shape()[edge])
		}
	}
	if slices.Equal(needed, x.Shape()) {
		return nil
	}
	return fmt.Errorf("%s goes beyond the data's last index: if the data leaves slices out, pass `shape=%v`",
		side.Name, needed)
}
