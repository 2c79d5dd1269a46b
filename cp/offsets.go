package cp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// The engines take offsets as one more column for each mode, which is learnt in
// that mode and constant in the others.

// width returns the columns of the engine's factors for a rank.
func (j *job) width(rank int) int {
	if j.Offsets {
		return rank + len(j.constraints)
	}
	return rank
}

// offsetRidges returns the penalty on each mode's offsets, or nil if there are
// none. It is l2, that of a component, but no more than a few cells with no offset
// would be: about the ratio of noise to offsets' variance in ratings.
func (j *job) offsetRidges(l2 float64) (ridges []float64) {
	const mostCells = 4
	if !j.Offsets {
		return nil
	}
	cells := j.Data.Density() * tensor.Size(j.Data.WholeShape())
	for _, size := range j.Data.WholeShape() {
		ridges = append(ridges, min(l2, mostCells*float64(size)/cells))
	}
	return ridges
}

// level returns the mean of the known cells if there are offsets, and otherwise 0,
// with the share of the data's squared norm that it leaves.
func (j *job) level() (mean, spread float64) {
	if !j.Offsets {
		return 0, 1
	}
	const leastSpread = 1e-14
	mean, spread = j.Data.Level(j.Pool)
	return mean, max(spread, leastSpread)
}

// addOffsets returns a start with the columns of the offsets, and the given
// model's in them.
func (s *starter) addOffsets(factors []linalg.Matrix) []linalg.Matrix {
	rank := factors[0].Cols
	constants := make([]float64, len(factors))
	for mode, f := range factors {
		constants[mode] = s.constant(f, mode)
	}
	wide := make([]linalg.Matrix, len(factors))
	for mode, f := range factors {
		wide[mode] = linalg.New(f.Rows, rank+len(factors))
		wide[mode].Fill(constants[mode])
		wide[mode].ColRange(0, rank).CopyFrom(f)
		offsets := s.givenOffsets(mode)
		for i := range f.Rows {
			offset := offsets[s.compaction.Index(mode, i)]
			wide[mode].Row(i)[rank+mode] = offset * s.scale * constants[mode] / floats.Prod(constants)
		}
	}
	return wide
}

// givenOffsets returns a mode's starting offsets. The carrier's hold the mean.
func (s *starter) givenOffsets(mode int) []float64 {
	offsets := make([]float64, s.shape[mode])
	if s.gives(mode) && mode < len(s.given.Offsets) {
		copy(offsets, s.given.Offsets[mode])
	}
	if mode == s.carrier && s.whole() && (s.given.Offsets != nil || s.fixedCarrier) {
		floats.AddConst(s.given.Mean, offsets)
	} else if mode == s.carrier && !s.whole() {
		floats.AddConst(s.mean, offsets)
	}
	return offsets
}

// unitColumn returns the element of a constant column of norm 1.
func (s *starter) unitColumn(_ linalg.Matrix, mode int) float64 {
	return 1 / math.Sqrt(float64(s.shape[mode]))
}

// typicalElement returns the size of a factor's elements.
func (s *starter) typicalElement(f linalg.Matrix, mode int) float64 {
	norm := s.split.OverRows(mode).Norm(linalg.Norm(nil, f.Data))
	return max(norm/math.Sqrt(float64(s.shape[mode]*f.Cols)), 1e-6*s.unitColumn(f, mode))
}

// takeOffsets moves the offsets from the engine's factors to m, with a mean of
// zero in each free mode.
func (j *job) takeOffsets(m *model.Model, factors []linalg.Matrix) {
	rank := factors[0].Cols - len(factors)
	for mode, f := range factors {
		offsets := j.Compaction.Expand(mode, f.ColRange(rank+mode, rank+mode+1).Clone()).Data
		for other, g := range factors {
			if other != mode {
				floats.Scale(g.At(0, rank+mode), offsets)
			}
		}
		floats.Scale(1/j.engine.scale(), offsets)
		if !slices.Contains(j.Fix, mode) || mode == j.starts.carrier {
			mean := stat.Mean(offsets, nil)
			floats.AddConst(-mean, offsets)
			m.Mean += mean
		}
		m.Offsets = append(m.Offsets, offsets)
	}
	for mode := range m.Offsets {
		factors[mode] = factors[mode].ColRange(0, rank).Clone()
	}
}
