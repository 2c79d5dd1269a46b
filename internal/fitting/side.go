package fitting

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Coupling is a tensor with side matrices and graphs in the order of its modes.
type Coupling struct {
	// Tensor has gained a slice for each label that only a side matrix has, if
	// its unlisted cells are missing.
	Tensor tensor.Tensor
	// Sides have their default weights filled in, and their features standardised.
	Sides []tensor.Side
	// Graphs holds each mode's similarities, or nil.
	Graphs   []*normal.Graph
	Warnings []string

	units         []featureUnits // of each side
	defaultWeight float64
}

// Covers reports whether a side matrix or a graph speaks of a mode.
func (c *Coupling) Covers(mode int) bool {
	return c.Graphs[mode] != nil ||
		slices.ContainsFunc(c.Sides, func(s tensor.Side) bool { return slices.Contains(s.Modes, mode) })
}

// Couple matches side matrices, and square matrices of similarities, to x. Those
// with no weight get the default, which depends on what a weight means to the fit.
func Couple(x tensor.Tensor, sides, similar []tensor.Side, defaultWeight float64) (*Coupling, error) {
	c := &Coupling{Tensor: x, Graphs: make([]*normal.Graph, len(x.Shape())), defaultWeight: defaultWeight}
	sides, similar = withWeight(sides), withWeight(similar)
	for _, side := range sides {
		if err := c.check(side, 2); err != nil {
			return nil, BlameSide("side", side, err)
		}
		for edge, mode := range side.Modes {
			if err := c.admit(side.Data.Axes()[edge], mode); err != nil {
				return nil, err
			}
		}
	}
	for _, side := range sides {
		matched, err := c.match(side, side.Modes)
		if err != nil {
			return nil, BlameSide("side", side, err)
		}
		var units featureUnits
		if len(side.Modes) == 1 {
			if isSymmetric(matched.Data) {
				c.Warnings = append(c.Warnings, cmp.Or(side.Name, "a side matrix")+
					" is symmetric, but its columns are taken as features: "+
					"if it says which labels are alike, give it by `similar`")
			}
			units = standardise(matched.Data)
		}
		c.Sides = append(c.Sides, matched)
		c.units = append(c.units, units)
	}
	for _, side := range similar {
		if err := c.addGraph(side); err != nil {
			return nil, BlameSide("similar", side, err)
		}
	}
	return c, nil
}

// withWeight returns the matrices whose weight is not [option.Zero].
func withWeight(sides []tensor.Side) []tensor.Side {
	return slices.DeleteFunc(slices.Clone(sides), func(side tensor.Side) bool { return side.Weight == option.Zero })
}

// BlameSide is Blame for an error in a matrix, which it names if it can.
func BlameSide(option string, side tensor.Side, err error) error {
	if side.Name != "" {
		err = fmt.Errorf("%s: %w", side.Name, err)
	}
	return Blame(option, err)
}

func (c *Coupling) check(side tensor.Side, mostModes int) error {
	switch {
	case side.Data == nil:
		return fmt.Errorf("its matrix must be given again, since a model does not keep it")
	case tensor.Check(side.Data) != nil:
		return tensor.Check(side.Data)
	case len(side.Data.Shape()) != 2:
		return fmt.Errorf("it must be a matrix, not %s", tensor.FormatShape(side.Data.Shape()))
	case len(side.Modes) < 1 || len(side.Modes) > mostModes:
		return fmt.Errorf("a matrix cannot stand for %d modes", len(side.Modes))
	case !(side.Weight >= 0) || math.IsInf(side.Weight, 1):
		return fmt.Errorf("its weight must be finite and above 0, not %v", side.Weight)
	}
	return tensor.CheckModes(side.Modes, len(c.Graphs))
}

// admit gives observed data a slice for each label that only the side has.
func (c *Coupling) admit(axis tensor.Axis, mode int) error {
	own, size := c.Tensor.Axes()[mode], c.Tensor.Shape()[mode]
	x, observed := c.Tensor.(*tensor.Observed)
	if !observed || own.Labels == nil || own.Coords != nil || own.Bin != "" {
		return nil
	}
	find := own.Indexer(size)
	own.Labels, own.Titles = slices.Clip(own.Labels), slices.Clip(own.Titles)
	for _, label := range axis.Labels {
		if find(label) == tensor.Unseen {
			own.Labels = append(own.Labels, label)
			if own.Titles != nil {
				own.Titles = append(own.Titles, label)
			}
		}
	}
	if len(own.Labels) == size {
		return nil
	}
	shape := slices.Clone(x.Shape())
	shape[mode] = len(own.Labels)
	grown, err := tensor.NewObserved(shape, x.Cells())
	if err != nil {
		return err
	}
	copy(grown.Axes(), x.Axes())
	c.Tensor = grown
	return grown.SetAxis(mode, own)
}

// match puts a side's rows, and its columns if there are two modes, in the order
// of those modes.
func (c *Coupling) match(side tensor.Side, modes []int) (tensor.Side, error) {
	side.Weight = cmp.Or(side.Weight, c.defaultWeight)
	shape := slices.Clone(side.Data.Shape())
	places := make([][]int, 2)
	for edge, mode := range modes {
		var err error
		places[edge], err = c.places(side, edge, mode)
		if err != nil {
			return side, err
		}
		shape[edge] = c.Tensor.Shape()[mode]
	}
	cells := tensor.Cells{Index: make([][]int32, 2)}
	for index, v := range side.Data.All() {
		at := [2]int(index)
		for edge := range modes {
			at[edge] = places[edge][at[edge]]
		}
		if min(at[0], at[1]) != tensor.Unseen {
			cells.Append(at[:], v)
		}
	}
	var matched tensor.Tensor
	var err error
	if _, sparse := side.Data.(*tensor.Sparse); sparse {
		matched, err = tensor.AdoptSparse(shape, cells)
	} else {
		matched, err = tensor.AdoptObserved(shape, cells)
		if err == nil && 4*matched.Missing() < tensor.Size(shape) {
			matched, err = tensor.ToDense(matched)
		}
	}
	if err == nil && len(modes) == 1 {
		err = matched.SetAxis(1, side.Data.Axes()[1])
	}
	side.Data = matched
	return side, err
}

// places returns the index in a mode of each row (edge 0) or column of a side.
func (c *Coupling) places(side tensor.Side, edge, mode int) ([]int, error) {
	axes, size := c.Tensor.Axes(), c.Tensor.Shape()[mode]
	axis, count := side.Data.Axes()[edge], side.Data.Shape()[edge]
	what := []string{"row", "column"}[edge]
	name := ModeName(axes, mode)
	a, err := tensor.Align(axis, count, axes[mode], size)
	if err != nil {
		return nil, fmt.Errorf("among the matrix's %ss, %w", what, err)
	}
	_, dense := side.Data.(*tensor.Dense)
	lacking, unused := a.Lacking(), a.Unused()
	switch {
	case a.By == tensor.ByPosition && (count > size || dense && count < size):
		return nil, fmt.Errorf("the matrix has %d %ss, but %s has size %d", count, what, name, size)
	case a.Interpolated() > 0:
		return nil, fmt.Errorf("the matrix's %ss are on another grid than %s", what, name)
	case len(lacking) == size || dense && len(lacking) > 0:
		return nil, fmt.Errorf("the matrix has no %s for %s of %s", what, Labels(axes[mode], lacking), name)
	case len(unused) > 0:
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s has %ss that %s lacks, which are not used: %s",
			cmp.Or(side.Name, "a side matrix"), what, name, Labels(axis, unused)))
	}
	return a.Places, nil
}
