package tucker

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/tuckersolve"
)

func (j *job) random(start, mode int, positive bool) linalg.Matrix {
	key := fitting.Key(j.Seed).With(start).With(mode)
	return fitting.RandomFactor(j.Pool, key, j.Data.Shape()[mode], j.ranks[mode], j.Compaction.Kept(mode), positive)
}

// leading returns a mode's leading singular vectors, roughly, with zeros for the
// missing cells.
func (j *job) leading(d *fitting.Data, c fitting.Compaction, mode, rank int) linalg.Matrix {
	return spectral.Basis(
		j.Pool, d.Leading(j.Pool, c, mode, rank, spectral.Effort{Tolerance: 1e-2, Products: 10}), rank,
	)
}

// unitRMS returns a copy of m, divided by the size that gives it unit RMS.
func unitRMS(m linalg.Matrix) (unit linalg.Matrix, size float64) {
	unit = m.Clone()
	size = linalg.Norm(nil, unit.Data) / math.Sqrt(float64(len(unit.Data)))
	if size == 0 {
		return unit, 1
	}
	linalg.Scale(unit, 1/size)
	return unit, size
}

// start returns a start for ALS or SGD. Only the first uses the SVD, or the given
// factors of modes that are not fixed.
func (e *general) start(start int) tuckersolve.Start {
	s := tuckersolve.Start{Cores: make([][]float64, len(e.problem.Terms))}
	whole, coreScale := e.Given() != nil && e.Given().Core != nil, e.scales[0]
	for mode, rank := range e.ranks {
		var rows linalg.Matrix
		switch given := e.Gives(mode) && (start == 0 || e.Fixes(mode)); {
		case given:
			rows = linalg.View(e.Given().Factors[mode])
		case start == 0 && (e.Init == SVD || e.Init == "" && e.centred()):
			rows, whole = e.leading(e.Data, e.Compaction, mode, rank), false
		default:
			// Positive starts suit positive data and centred ones the rest, so they take turns.
			rows, whole = e.random(start, mode, e.nonNegative(mode) || start%2 == 0), false
		}
		rows, size := unitRMS(rows)
		if e.scoring != nil && !e.Fixes(mode) {
			_, size = unitRMS(linalg.View(e.scoring.Factors[mode]))
		}
		if e.nonNegative(mode) && dropSigns(rows.Data) {
			whole = false
		}
		s.Factors, coreScale = append(s.Factors, rows), coreScale*size
	}
	if whole || e.scoring != nil {
		core := slices.Clone(e.Given().Core.Values())
		floats.Scale(coreScale, core)
		if e.scoring != nil || !e.nonNegativeCore() || !dropSigns(core) {
			s.Cores[0] = core
		}
	}
	for _, rows := range e.features {
		s.Factors = append(s.Factors, rows.Clone())
	}
	return s
}

// centred reports whether the data's mean is small beside its RMS. Then it does
// not hide the leading singular vectors of data with zeros for missing cells.
func (e *general) centred() bool {
	return e.scoring == nil && !e.NonNegative && math.Abs(e.Data.Sum())/e.problem.Terms[0].Count*e.scales[0] < 0.3
}

// dropSigns takes magnitudes, and reports whether that changed any value.
func dropSigns(values []float64) (changed bool) {
	for k, v := range values {
		values[k], changed = math.Abs(v), changed || v < 0
	}
	return changed
}
