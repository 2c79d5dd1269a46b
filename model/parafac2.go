package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// The modes of a PARAFAC2 model.
const (
	SampleMode  = 0 // whose factor, times the weights, holds the amounts
	VaryingMode = 1 // in which each sample has profiles of its own
	ChannelMode = 2 // whose factor all samples share, as they do spectra
)

// NewPARAFAC2 returns the model Σᵣ weights[r] · amounts[i,r] · profiles[i,j,r] · loadings[k,r].
// It keeps its arguments. Nil weights are all 1. The factor of the varying mode is the
// samples' mean profile, weighted by their amounts and scaled to norm 1.
func NewPARAFAC2(weights []float64, amounts *mat.Dense, profiles *tensor.Dense, loadings *mat.Dense) (*Model, error) {
	if amounts == nil || profiles == nil || len(profiles.Shape()) != 3 {
		return nil, errors.New("a PARAFAC2 model needs amounts, and profiles of samples × length × rank")
	}
	samples, rank := amounts.Dims()
	mean := mat.NewDense(profiles.Shape()[VaryingMode], rank, nil)
	if weights == nil {
		weights = slices.Repeat([]float64{1}, rank)
	}
	m, err := validated(&Model{
		Kind:     PARAFAC2,
		Weights:  weights,
		Factors:  []*mat.Dense{amounts, mean, loadings},
		Profiles: profiles,
	})
	if err != nil {
		return nil, err
	}
	sizes := make([]float64, rank)
	for i := range samples {
		for r, amount := range amounts.RawRowView(i) {
			sizes[r] = math.Abs(amount)
		}
		linalg.Product(nil, linalg.Form{Add: true}, linalg.View(mean), 1,
			linalg.View(m.Profile(i)), linalg.Diagonal(sizes))
	}
	divideColumns(mean, columnNorms(mean))
	return m, nil
}

// Profile returns a sample's own factor for the varying mode, in the model's storage.
// It is zero where the sample had no data. Only a PARAFAC2 model has profiles.
func (m *Model) Profile(sample int) *mat.Dense {
	length, rank := m.Factors[VaryingMode].Dims()
	return mat.NewDense(length, rank, m.Profiles.Values()[sample*length*rank:][:length*rank])
}

// stackedProfiles returns the profiles of one sample after another, in the model's storage.
func (m *Model) stackedProfiles() *mat.Dense {
	values, rank := m.Profiles.Values(), m.Profiles.Shape()[2]
	return mat.NewDense(len(values)/rank, rank, values)
}

// scaledProfiles returns a copy of the stacked profiles, each times its sample's row of the first factor.
func (m *Model) scaledProfiles() *mat.Dense {
	shape := m.Profiles.Shape()
	samples, length, rank := shape[0], shape[1], shape[2]
	scaled := linalg.Wrap(samples*length, rank, memory.Make[float64](samples*length*rank))
	for i := range samples {
		linalg.ScaleColumns(nil, scaled.RowRange(i*length, (i+1)*length), linalg.View(m.Profile(i)),
			m.Factors[SampleMode].RawRowView(i))
	}
	return linalg.Gonum(scaled)
}

// unfolded returns a PARAFAC2 model as the two-way CP model of its samples, stacked one
// on another, which has the same components. It returns any other model as it is.
func (m *Model) unfolded() *Model {
	if m.Profiles == nil {
		return m
	}
	factors := []*mat.Dense{m.scaledProfiles(), m.Factors[ChannelMode]}
	return &Model{Kind: CP, Weights: m.Weights, Factors: factors}
}

// profileEnergies is sliceEnergies for a PARAFAC2 model.
func (m *Model) profileEnergies(mode int) []float64 {
	if mode == ChannelMode {
		return m.unfolded().sliceEnergies(1)
	}
	shape := m.Shape()
	index := make([]int, ChannelMode)
	energies := make([]float64, shape[mode])
	for row, energy := range m.unfolded().sliceEnergies(0) {
		energies[tensor.Unravel(index, shape[:ChannelMode], row)[mode]] += energy
	}
	return energies
}

func validatePARAFAC2(m *Model) error {
	if len(m.Factors) != 3 {
		return fmt.Errorf("a PARAFAC2 model has 3 modes, not %d", len(m.Factors))
	}
	want := []int{m.Shape()[SampleMode], m.Shape()[VaryingMode], m.Rank()}
	if m.Profiles == nil || !slices.Equal(m.Profiles.Shape(), want) || !numbers.AllFinite(m.Profiles.Values()) {
		return fmt.Errorf("the PARAFAC2 model needs %s finite profiles", tensor.FormatShape(want))
	}
	return validateCP(m)
}

// parafac2Algebra is that of CP with a factor of the varying mode for each sample. The
// model's own factor for that mode stands in for a sample that it does not know.
type parafac2Algebra struct{ cpAlgebra }

func (parafac2Algebra) newFibres(m *Model) fibres {
	return &parafac2Fibres{m, m.Profiles.Shape(), m.Profiles.Values(), make([]float64, len(m.Weights))}
}

type parafac2Fibres struct {
	model            *Model
	shape            []int
	profiles, scores []float64
}

func (f *parafac2Fibres) at(index []int) []float64 {
	i, j := index[SampleMode], index[VaryingMode]
	profile := f.model.Factors[VaryingMode].RawRowView(j)
	if i < f.shape[SampleMode] && j < f.shape[VaryingMode] {
		profile = f.profiles[(i*f.shape[VaryingMode]+j)*len(profile):][:len(profile)]
	}
	floats.MulTo(f.scores, f.model.Weights, f.model.Factors[SampleMode].RawRowView(i))
	floats.Mul(f.scores, profile)
	return f.scores
}

func (a parafac2Algebra) applyGram(unit *Model) []float64 {
	return a.cpAlgebra.applyGram(unit.unfolded())
}

// absorb leaves the profiles as they are: the mean profile's size means nothing.
func (a parafac2Algebra) absorb(m *Model, divisors [][]float64, free []int) {
	free = slices.DeleteFunc(slices.Clone(free), func(mode int) bool { return mode == VaryingMode })
	a.cpAlgebra.absorb(m, [][]float64{divisors[SampleMode], divisors[ChannelMode]}, free)
}

// fixSigns leaves an odd negative in the profiles, if they are free.
func (a parafac2Algebra) fixSigns(m *Model, free []int) {
	if !slices.Contains(free, VaryingMode) {
		a.cpAlgebra.fixSigns(m, free)
		return
	}
	for _, mode := range free {
		if mode == VaryingMode {
			continue
		}
		signs := leadingSigns(m.Factors[mode])
		for _, f := range []*mat.Dense{m.Factors[mode], m.Factors[VaryingMode], m.stackedProfiles()} {
			divideColumns(f, signs)
		}
	}
}

// withOwnProfiles returns two PARAFAC2 models as CP models whose second factor holds every
// sample's profiles, times its amounts, in the first model's order. The second's factors
// are already in that order. If the samples are not compared, mean profiles have to do.
func withOwnProfiles(a, b, alignedB *Model, skip []int) (_, _ *Model, err error) {
	skipped := slices.Contains(skip, SampleMode) || slices.Contains(skip, VaryingMode)
	if a.Profiles == nil || b.Profiles == nil || skipped {
		return a, alignedB, nil
	}
	var profiles tensor.Tensor = b.Profiles
	for _, mode := range []int{SampleMode, VaryingMode} {
		alignment, err := tensor.Align(b.Axis(mode), b.Shape()[mode], a.Axis(mode), a.Shape()[mode])
		if err == nil && !alignment.Same() {
			profiles, err = alignment.Move(profiles, mode, a.Axis(mode))
		}
		if err != nil {
			return nil, nil, err
		}
	}
	second := *alignedB
	second.Profiles, err = tensor.ToDense(profiles)
	if err != nil {
		return nil, nil, err
	}
	return a.withStackedProfiles(), second.withStackedProfiles(), nil
}

func (m *Model) withStackedProfiles() *Model {
	stacked := m.scaledProfiles()
	divideColumns(stacked, columnNorms(stacked))
	factors := []*mat.Dense{m.Factors[SampleMode], stacked, m.Factors[ChannelMode]}
	return &Model{Kind: CP, Weights: m.Weights, Factors: factors}
}
