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
	return fitting.RandomFactor(j.Pool, key, j.Data.WholeShape()[mode], j.ranks[mode], j.gathered.Kept(mode), positive)
}

// leading returns a mode's leading singular vectors, roughly, with zeros for the
// missing cells.
func (j *job) leading(d *fitting.Data, c fitting.Compaction, mode, rank int) linalg.Matrix {
	vectors := d.Leading(j.Pool, c, mode, rank, spectral.Effort{Tolerance: 1e-2, Products: 10})
	if vectors.Cols > 0 {
		vectors = linalg.Whole(j.split, mode, vectors, 1)
	}
	return spectral.Basis(j.Pool, vectors, rank)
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

// start returns this process's part of a start for ALS or SGD. Only the first uses the
// SVD, or the given factors of modes that are not fixed.
func (e *general) start(start int) tuckersolve.Start {
	s := tuckersolve.Start{Cores: make([][]float64, len(e.problem.Terms))}
	keepsCore := e.Given() != nil && e.Given().Core != nil
	coreScale := e.scales[0]
	for mode, own := range e.Compaction.Shape(e.Data.Shape()) {
		var rows linalg.Matrix
		given := e.Gives(mode) && (start == 0 || e.Fixes(mode))
		switch {
		case given:
			rows = linalg.View(e.Given().Factors[mode])
		case start == 0 && e.startsFromSVD():
			rows = e.singularStart(mode)
		case e.meanShare() > levelAbove && !e.nonNegative(mode) && e.scoring == nil:
			rows = e.random(start, mode, false)
			rows.ColRange(0, 1).Fill(1)
		default:
			// Positive starts suit positive data and centred ones the rest, so they take turns.
			rows = e.random(start, mode, e.nonNegative(mode) || start%2 == 0)
		}
		rows, size := unitRMS(rows)
		if e.scoring != nil && !e.Fixes(mode) {
			_, size = unitRMS(linalg.View(e.scoring.Factors[mode]))
		}
		relaxed := start == 0 && e.relaxes()
		changed := e.nonNegative(mode) && !relaxed && dropSigns(rows.Data)
		keepsCore = keepsCore && given && !changed
		s.Factors = append(s.Factors, linalg.Part(e.split, mode, rows, own))
		coreScale *= size
	}
	if keepsCore || e.scoring != nil {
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

// Data is centred if its mean is below the first share of its RMS, and lies on a level
// if it is above the second.
const centredBelow, levelAbove = 0.3, 0.9

// meanShare returns the size of the known cells' mean, as a share of their RMS.
func (e *general) meanShare() float64 { return math.Sqrt(1 - e.spread) }

// startsFromSVD reports whether the first start does. By default it does not if the
// mean is neither negligible nor a level, as in counts, which positive starts suit.
func (e *general) startsFromSVD() bool {
	if e.Init != "" || e.scoring != nil {
		return e.Init == SVD
	}
	if e.NonNegative && !e.relaxes() {
		return false
	}
	return e.meanShare() < centredBelow || e.meanShare() > levelAbove || e.relaxes() && e.Data.Missing() == 0
}

// relaxes reports whether the first start is found without the nonnegativity.
func (e *general) relaxes() bool {
	return e.AnyConstraint() != 0 && e.method == ALS && e.Init == "" && e.Given() == nil
}

// singularStart returns about the leading singular vectors of a mode. Zeros for missing
// cells would drown a signal that lies on a level. There the first column is constant,
// and the others are from the data less its mean.
func (e *general) singularStart(mode int) linalg.Matrix {
	rank := e.ranks[mode]
	if e.meanShare() <= levelAbove {
		return e.leading(e.Data, e.Compaction, mode, rank)
	}
	vectors := e.leading(e.Data.Less(e.mean), e.Compaction, mode, rank)

	// The constant takes the place of the vector that is most like it, or else of the last.
	replaced := rank - 1
	for r, mean := range linalg.ColumnMeans(vectors) {
		if mean*mean*float64(vectors.Rows) > 0.5 {
			replaced = r
		}
	}
	vectors.ColRange(replaced, replaced+1).CopyFrom(vectors.ColRange(0, 1).Clone())
	vectors.ColRange(0, 1).Fill(1)
	return spectral.Basis(e.Pool, vectors, rank)
}

// dropSigns takes magnitudes, and reports whether that changed any value.
func dropSigns(values []float64) (changed bool) {
	for k, v := range values {
		values[k] = math.Abs(v)
		changed = changed || v < 0
	}
	return changed
}
