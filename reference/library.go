// Package reference works with known profiles, such as mutational signatures or the spectra
// of pure compounds.
//
// A [Library] comes from a labelled table or from a model. [Nearest] names a model's
// components by it, and [Fit] finds how much of each reference is in each sample.
package reference

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Library is a set of named references, for data with certain modes.
type Library struct {
	Names []string
	// Profiles has a matrix, with a column for each reference, for each mode that the library
	// describes, and nil for the others. Axes says what the rows stand for.
	Profiles []*mat.Dense
	Axes     []tensor.Axis
}

// A Target is the data or model that a library is to meet.
type Target struct {
	Axes  []tensor.Axis
	Shape []int
	// Skip lists the modes that the library is not to describe, such as the samples.
	Skip []int
}

func (t Target) modes() []int { return numbers.BelowExcept(len(t.Shape), t.Skip...) }

func newLibrary(names []string, order int) *Library {
	return &Library{Names: names, Profiles: make([]*mat.Dense, order), Axes: make([]tensor.Axis, order)}
}

// FromTable returns the library in a matrix. One of its sides shares labels or coordinates with
// a mode of the target, and the other names the references. Without labels, the sizes decide.
func FromTable(table tensor.Tensor, to Target) (*Library, error) {
	if err := tensor.Check(table); err != nil {
		return nil, err
	}
	if order := len(table.Shape()); order != 2 {
		return nil, fmt.Errorf("it has %s, so it is neither a model nor a table of references",
			spell.Count(order, "mode"))
	}
	side, mode, err := locate(table, to)
	if err != nil {
		return nil, err
	}
	dense, err := tensor.ToDense(table)
	if err != nil {
		return nil, err
	}
	profiles := mat.NewDense(table.Shape()[0], table.Shape()[1], dense.Values())
	if side == 1 {
		profiles = mat.DenseCopyOf(profiles.T())
	}
	l := newLibrary(make([]string, table.Shape()[1-side]), len(to.Shape))
	for r := range l.Names {
		l.Names[r] = table.Axes()[1-side].Label(r)
	}
	l.Profiles[mode] = profiles
	l.Axes[mode] = table.Axes()[side]
	return l, cmp.Or(l.check(), l.refuseCoordinates(mode, to))
}

// refuseCoordinates looks for a mode's own coordinates among references that are matched by position.
func (l *Library) refuseCoordinates(mode int, to Target) error {
	if l.Axes[mode].Keyed() {
		return nil
	}
	coords := slices.Sorted(slices.Values(to.Axes[mode].Coords))
	for r, name := range l.Names {
		if slices.Equal(coords, slices.Sorted(slices.Values(mat.Col(nil, r, l.Profiles[mode])))) {
			return fmt.Errorf("%q holds the coordinates of %s, and is no reference: put it before the references",
				name, fitting.ModeName(to.Axes, mode))
		}
	}
	return nil
}

// locate returns the side of a table and the mode of the target that agree best.
func locate(table tensor.Tensor, to Target) (side, mode int, err error) {
	best, rival := 0.0, -1
	for s, axis := range table.Axes() {
		for _, n := range to.modes() {
			switch score := agreement(axis, table.Shape()[s], to.Axes[n], to.Shape[n]); {
			case score > best:
				best, rival = score, -1
				side, mode = s, n
			case score == best && n != mode:
				rival = n
			}
		}
	}
	switch {
	case best == 0:
		return 0, 0, fmt.Errorf("neither its %d rows (%s) nor its %d columns (%s) match a mode, such as %s",
			table.Shape()[0], span(table.Axes()[0], table.Shape()[0]),
			table.Shape()[1], span(table.Axes()[1], table.Shape()[1]), to.describe())
	case rival >= 0:
		return 0, 0, fmt.Errorf("it suits both %s and %s, so say which holds the samples",
			fitting.ModeName(to.Axes, mode), fitting.ModeName(to.Axes, rival))
	}
	return side, mode, nil
}

// describe spells the target's longest mode for a message.
func (t Target) describe() string {
	modes := t.modes()
	if len(modes) == 0 {
		return "one that is skipped"
	}
	mode := slices.MaxFunc(modes, func(a, b int) int { return t.Shape[a] - t.Shape[b] })
	return fmt.Sprintf("the %d of %s (%s)", t.Shape[mode], fitting.ModeName(t.Axes, mode),
		span(t.Axes[mode], t.Shape[mode]))
}

func span(axis tensor.Axis, size int) string { return axis.Label(0) + " to " + axis.Label(size-1) }

// agreement is the number of the target's indices to which an axis gives values. Sizes
// that merely agree count for less than one label.
func agreement(own tensor.Axis, ownSize int, target tensor.Axis, size int) float64 {
	a, err := align(own, ownSize, target, size)
	switch {
	case err != nil: // such as a label that is there twice, which the fit will name
		return 0.75
	case a.By != tensor.ByPosition:
		return float64(size - len(a.Lacking()))
	case ownSize == size:
		return 0.5
	}
	return 0
}

// FromModel returns the components of a CP model as references. A model with fewer modes than
// the target, as an OpenFluor file has, meets the modes of the same names or else the last ones.
// The weights are left out, so that amounts are in units of the factors' columns. A PARAFAC2 model
// gives its mean profiles.
func FromModel(m *model.Model, to Target) (*Library, error) {
	if m.Kind != model.CP && m.Kind != model.NMF && m.Kind != model.PARAFAC2 {
		return nil, fmt.Errorf("the components of a model of the kind %s cannot serve as references", m.Kind)
	}
	later := len(to.Shape) - len(m.Factors)
	if later < 0 {
		return nil, fmt.Errorf("it has %d modes, which is more than %d", len(m.Factors), len(to.Shape))
	}
	factors, err := m.UnscaledFactors()
	if err != nil {
		return nil, err
	}
	l := newLibrary(Names(m), len(to.Shape))
	for own, factor := range factors {
		axis := m.Axis(own)
		mode := slices.IndexFunc(to.Axes, func(a tensor.Axis) bool { return a.Name != "" && a.Name == axis.Name })
		if mode < 0 || later == 0 && to.Axes[own].Name == axis.Name {
			mode = own + later
		}
		if l.Profiles[mode] != nil {
			return nil, fmt.Errorf("two of its modes would both meet %s", fitting.ModeName(to.Axes, mode))
		}
		if !slices.Contains(to.Skip, mode) {
			l.Profiles[mode], l.Axes[mode] = factor, axis
		}
	}
	return l, l.check()
}

// Components returns a model's own components, without some modes, for [Nearest] to name. Their
// shapes need not be in the data's units, so only scaling is undone.
func Components(m *model.Model, skip ...int) (*Library, error) {
	shapes := *m
	shapes.Link = model.Identity
	if p := m.Preprocessing; p != nil {
		scaling := model.Steps{Scale: p.Scale}
		shapes.Preprocessing = &model.Preprocessing{Steps: scaling, Shape: p.Shape, Scales: p.Scales}
	}
	return FromModel(&shapes, Target{Axes: m.Axes, Shape: m.Shape(), Skip: skip})
}

// Names returns those of a model's components: their references' if they have any, or C1, C2, ….
func Names(m *model.Model) []string {
	if Fitted(m) {
		return m.Run.References
	}
	names := make([]string, m.Rank())
	for r := range names {
		names[r] = "C" + strconv.Itoa(r+1)
	}
	return names
}

// Fitted reports whether [Fit] made the model.
func Fitted(m *model.Model) bool { return m.Run != nil && len(m.Run.References) == m.Rank() }

// Modes lists the modes that the library describes.
func (l *Library) Modes() (modes []int) {
	for mode, profiles := range l.Profiles {
		if profiles != nil {
			modes = append(modes, mode)
		}
	}
	return modes
}

// Model returns the library as a start, which leaves out the modes that it does not describe.
func (l *Library) Model() *model.Model {
	return &model.Model{
		Kind:    model.CP,
		Weights: slices.Repeat([]float64{1}, len(l.Names)),
		Factors: slices.Clone(l.Profiles),
		Axes:    slices.Clone(l.Axes),
	}
}

func (l *Library) check() error {
	if l == nil || len(l.Modes()) == 0 || len(l.Axes) != len(l.Profiles) {
		return errors.New("the library describes no mode")
	}
	if len(l.Names) > model.MaxRank {
		return fmt.Errorf("it has %d references, and the limit is %d", len(l.Names), model.MaxRank)
	}
	sorted := slices.Sorted(slices.Values(l.Names))
	for k := 1; k < len(sorted); k++ {
		if sorted[k] == sorted[k-1] {
			return fmt.Errorf("two references are called %q", sorted[k])
		}
	}
	for _, mode := range l.Modes() {
		if err := cmp.Or(l.Axes[mode].Check(l.size(mode)), l.checkValues(mode)); err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) checkValues(mode int) error {
	if _, columns := l.Profiles[mode].Dims(); columns != len(l.Names) {
		return fmt.Errorf("there are %d names for %d references", len(l.Names), columns)
	}
	for i := range l.size(mode) {
		for r, v := range l.Profiles[mode].RawRowView(i) {
			if !numbers.Finite(v) {
				return fmt.Errorf("the reference %q has no finite value at %s", l.Names[r], l.Axes[mode].Label(i))
			}
		}
	}
	return nil
}

func (l *Library) size(mode int) int { return l.Profiles[mode].RawMatrix().Rows }

// NonNegative reports whether every reference is.
func (l *Library) NonNegative() bool {
	return !slices.ContainsFunc(l.Modes(), func(mode int) bool { return mat.Min(l.Profiles[mode]) < 0 })
}
