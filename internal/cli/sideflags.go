package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// sideFlags are the fitFlags that bring more than the data to a fit: weights and
// side matrices.
type sideFlags struct {
	weights        string
	zeroWeight     float64
	sides, similar []string
}

func (f *sideFlags) define(set *pflag.FlagSet) {
	weightsVar(set, &f.weights)
	set.Float64Var(
		&f.zeroWeight, "zero-weight", 1, "the `WEIGHT` of the cells that are zero, such as items never clicked",
	)
	set.StringArrayVar(
		&f.sides,
		"side",
		nil,
		"share a mode's factor with a matrix of features, as `MODE=FILE[:WEIGHT]`, or two modes' as MODE,MODE=FILE; repeatable",
	)
	set.StringArrayVar(
		&f.similar,
		"similar",
		nil,
		"draw together the labels that a square matrix calls alike, as `MODE=FILE[:WEIGHT]`; repeatable",
	)
}

func weightsVar(set *pflag.FlagSet, spec *string) {
	set.StringVar(
		spec,
		"weights",
		"",
		"weight each cell's loss by `FILE`, laid out as the data is, or by a long table's FILE:COLUMN",
	)
}

// apply reads the files whose flags were given.
func (f *sideFlags) apply(set *pflag.FlagSet, o *cp.Options, j *fitJob) (err error) {
	given(set, "zero-weight", &o.ZeroWeight, f.zeroWeight)
	if !(f.zeroWeight > 0) && set.Changed("zero-weight") {
		return usagef("--zero-weight must be above 0; --missing 0 leaves the zeros out")
	}
	if err := cmp.Or(
		j.loadSides("side", f.sides, &o.Sides),
		j.loadSides("similar", f.similar, &o.Similar),
	); err != nil {
		return err
	}
	if err := j.admitLabels(o.Sides); err != nil {
		return err
	}
	if f.weights != "" {
		o.Weights, err = j.loadWeights(f.weights, j.cmd.Flags().Arg(0), cmp.Or(j.input.whole, j.data), &j.input)
		if err == nil {
			o.Weights, err = j.input.slice(o.Weights)
		}
	}
	return err
}

// admitLabels gives data whose unlisted cells are missing the labels that only a
// side matrix has. The fit would, but test cells and weights must have them too.
func (j *fitJob) admitLabels(sides []tensor.Side) (err error) {
	x := j.data.Tensor
	if len(sides) == 0 {
		return nil
	}
	if len(j.input.Modes) > 0 && j.input.Absent == tensorio.AbsentMissing { // a table with every cell is dense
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
	return j.readTest(j.cmd.Flags().Arg(0))
}

// loadWeights reads a tensor in the shape and order of data, which was read from
// dataPath. The cells that it does not list have weight 0.
func (s *session) loadWeights(spec, dataPath string, data *tensorio.Input, f *inputFlags) (tensor.Tensor, error) {
	path, column := tensorio.SplitPath(spec)
	o, err := f.optionsFor(path, dataPath, data)
	if err != nil {
		return nil, err
	}
	o.Missing, o.Var, o.Value, o.DefaultAbsent = nil, "", cmp.Or(column, o.Value), tensorio.AbsentZero
	in, err := s.loadTensor(path, &inputFlags{Options: o, shared: f.shared})
	if err != nil {
		return nil, fmt.Errorf("--weights: %w", err)
	}
	return in.Tensor, nil
}

// loadSides reads a flag's values, of the form MODES=FILE[:WEIGHT], if it has any.
func (j *fitJob) loadSides(flag string, specs []string, sides *[]tensor.Side) error {
	if specs == nil {
		return nil
	}
	_, zeros := j.data.Tensor.(*tensor.Sparse)
	if zeros && j.data.IndexBase != "" && j.input.Absent == "" {
		return usagef(
			"--%s on a coordinate file needs --absent zero or --absent missing, to say what its unlisted cells are",
			flag,
		)
	}
	*sides = nil
	for _, spec := range specs {
		side, err := j.loadSide(flag, spec)
		if err != nil {
			return err
		}
		*sides = append(*sides, side)
	}
	return nil
}

func (j *fitJob) loadSide(flag, spec string) (side tensor.Side, err error) {
	names, source, _ := strings.Cut(spec, "=")
	if source == "" {
		return side, usagef("--%s takes MODE=FILE or MODE=FILE:WEIGHT, not %q", flag, spec)
	}
	side.Modes, err = findModes(flag, strings.Split(names, ","), j.data.Tensor.Axes())
	if err != nil {
		return side, err
	}
	if slices.ContainsFunc(side.Modes, j.input.renumbers) {
		return side, usagef("--%s is matched by position, which --exclude changes", flag)
	}
	path, weight := tensorio.SplitPath(source)
	if weight != "" {
		side.Weight, err = strconv.ParseFloat(weight, 64)
		if err != nil || !(side.Weight > 0) {
			return side, usagef("--%s: the weight %q is not a positive number", flag, weight)
		}
	}
	edges := side.Modes
	if flag == "similar" {
		edges = []int{edges[0], edges[0]}
	}
	in, err := tensorio.ReadSide(path, j.data.Tensor, edges...)
	if err != nil {
		return side, fmt.Errorf("--%s: %w", flag, err)
	}
	j.inputs = append(j.inputs, path)
	j.announce(path, in)
	side.Data, side.Name = in.Tensor, path
	return side, j.checkReach(path, in.Tensor, edges)
}

// checkReach says how to make room for a matrix that goes beyond the last index
// of a coordinate file.
func (j *fitJob) checkReach(path string, matrix tensor.Tensor, modes []int) error {
	shape := sizes(slices.Clone(j.data.Tensor.Shape()))
	for edge, mode := range modes {
		if len(j.data.Tensor.Axes()[mode].Labels) == 0 {
			shape[mode] = max(shape[mode], matrix.Shape()[edge])
		}
	}
	if j.data.IndexBase == "" || j.input.Shape != nil || slices.Equal(shape, j.data.Tensor.Shape()) {
		return nil
	}
	return fmt.Errorf("%s goes beyond the data's last index: if the data leaves slices out, pass --shape %v",
		path, &shape)
}
