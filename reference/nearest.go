package reference

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Match says how alike a component and a reference are.
type Match struct {
	// Reference is its place in the library.
	Reference int
	// Congruences holds Tucker's congruence, the cosine, in each of the library's modes,
	// without its sign. Congruence is their product.
	Congruences []float64
	Congruence  float64
}

// A Naming sets a model's components beside a library.
type Naming struct {
	// Components and References have the rows that both share.
	Components, References *Library
	// Matches holds, for each component, every reference with the nearest first.
	Matches  [][]Match
	Warnings []string
}

// Nearest compares components with references, over the labels or the range that they share.
// It refuses a library that has less than half of a mode.
func Nearest(components, references *Library) (*Naming, error) {
	if err := cmp.Or(components.check(), references.check()); err != nil {
		return nil, err
	}
	n := &Naming{}
	if err := n.share(components, references); err != nil {
		return nil, err
	}
	for c := range components.Names {
		matches := make([]Match, len(references.Names))
		for r := range matches {
			matches[r] = n.match(c, r)
		}
		slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Congruence, a.Congruence) })
		n.Matches = append(n.Matches, matches)
	}
	return n, nil
}

// Target returns the modes of a library, for another that is to meet it.
func (l *Library) Target() Target {
	t := Target{Axes: slices.Clone(l.Axes), Shape: l.Model().Shape()}
	for mode, profiles := range l.Profiles {
		if profiles == nil {
			t.Skip = append(t.Skip, mode)
		}
	}
	return t
}

func (n *Naming) share(components, references *Library) error {
	whole := components.Target()
	n.Components = newLibrary(components.Names, len(whole.Shape))
	for _, mode := range references.Modes() {
		if mode >= len(whole.Shape) || whole.Shape[mode] == 0 {
			return fmt.Errorf("only the references have mode %d", mode+1)
		}
		rows, err := references.shared(mode, whole)
		if err != nil {
			return err
		}
		name, size := fitting.ModeName(whole.Axes, mode), whole.Shape[mode]
		if 2*len(rows) < size {
			return fmt.Errorf("the references run from %s, and have only %d of the %s of %s",
				span(references.Axes[mode], references.size(mode)), len(rows), spell.Count(size, "point"), name)
		}
		if len(rows) < size {
			n.Warnings = append(n.Warnings, fmt.Sprintf("the references have only %d of the %d points of %s, "+
				"and are compared on those", len(rows), size, name))
		}
		profiles := mat.NewDense(len(rows), len(components.Names), nil)
		for k, i := range rows {
			profiles.SetRow(k, components.Profiles[mode].RawRowView(i))
		}
		n.Components.Profiles[mode] = profiles
		n.Components.Axes[mode] = whole.Axes[mode].Select(rows)
	}
	moved, warnings, err := references.On(n.Components.Target())
	n.References = moved
	n.Warnings = append(n.Warnings, warnings...)
	return err
}

func (n *Naming) match(component, reference int) Match {
	match := Match{Reference: reference, Congruence: 1}
	for _, mode := range n.References.Modes() {
		own, known := n.unitProfiles(mode, component, reference)
		congruence := min(1, math.Abs(floats.Dot(own, known)))
		match.Congruences = append(match.Congruences, congruence)
		match.Congruence *= congruence
	}
	return match
}

// unitProfiles returns those of a component and a reference, with norm 1 unless they are zero.
func (n *Naming) unitProfiles(mode, component, reference int) (own, known []float64) {
	own = mat.Col(nil, component, n.Components.Profiles[mode])
	known = mat.Col(nil, reference, n.References.Profiles[mode])
	for _, profile := range [][]float64{own, known} {
		floats.Scale(1/cmp.Or(floats.Norm(profile, 2), 1), profile)
	}
	return own, known
}

// Pairing returns the best pairing in which no reference serves two components.
func (n *Naming) Pairing() (model.Match, error) {
	return model.Compare(n.Components.ownModes(), n.References.ownModes(), model.CompareOptions{IgnoreWeights: true})
}

// ownModes returns the library as a model that has only the modes that it describes.
func (l *Library) ownModes() *model.Model {
	m := l.Model()
	m.Factors = slices.DeleteFunc(m.Factors, func(f *mat.Dense) bool { return f == nil })
	if len(m.Factors) == 1 { // a model has two modes or more
		m.Factors = append(m.Factors, mat.NewDense(1, len(m.Weights), slices.Clone(m.Weights)))
	}
	m.Axes = make([]tensor.Axis, len(m.Factors))
	return m
}
