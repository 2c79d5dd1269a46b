package cp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A starter makes starting factors for an engine. It holds none of the data.
type starter struct {
	shape       []int
	split       *group.Split
	compaction  fitting.Compaction
	constraints []Constraint
	key         fitting.Key
	scale       float64
	// given holds the user's factors, and leading the singular vectors, if any.
	given   *model.Model
	leading []linalg.Matrix
	// first holds the first start, if a rehearsal has found it.
	first []linalg.Matrix
	// redrawn lists the modes in which a given column of zeros is drawn afresh.
	redrawn []int
	// carrier is the mode whose columns take the components' sizes.
	carrier      int
	fixedCarrier bool
	// size is about the norm of a good model, from which a given start may be a
	// factor leeway off. If positive is set, no random start is centred.
	size, leeway float64
	positive     bool
	// constant, if there are offsets, gives the element of their constant columns,
	// and mean is the data's.
	constant func(factor linalg.Matrix, mode int) float64
	mean     float64
}

func (j *job) newStarter() *starter {
	s := &starter{
		shape:       j.Data.WholeShape(),
		split:       j.Data.Split,
		compaction:  j.Compaction,
		constraints: j.constraints,
		key:         fitting.Key(j.Seed),
		scale:       j.engine.scale(),
		given:       j.Given(),
		leading:     j.leading,
		size:        1,
		leeway:      1e6,
	}
	if j.Resume == nil {
		s.redrawn = j.FreeModes
	}
	s.carrier = carrier(j.constraints, j.FreeModes)
	if s.carrier < 0 {
		s.carrier, s.fixedCarrier = j.Fix[0], true
	}
	j.engine.shapeStarts(s)
	if j.Offsets {
		mean, spread := j.level()
		s.mean = mean
		s.size *= math.Sqrt(spread)
		s.constant = s.unitColumn
		if stochastic(j.Method) {
			s.constant = s.typicalElement
		}
	}
	return s
}

// singularVectors returns the leading ones of each mode that is neither fixed nor given.
func (j *job) singularVectors() []linalg.Matrix {
	leading := make([]linalg.Matrix, len(j.constraints))
	effort := spectral.Effort{Tolerance: 1e-4, Products: 30}
	for _, mode := range j.FreeModes {
		if j.Gives(mode) {
			continue
		}
		leading[mode] = j.Data.Leading(j.Pool, j.Compaction, mode, j.rank(), effort)
		if j.Data.Split != nil { // their signs depend on all rows
			leading[mode] = j.Compaction.Expand(mode, leading[mode])
		}
	}
	return leading
}

func (s *starter) gives(mode int) bool { return s.given != nil && s.given.Factors[mode] != nil }

func (s *starter) whole() bool { return s.given != nil && !slices.Contains(s.given.Factors, nil) }

// random reports whether the user has left the start to chance.
func (s *starter) random() bool { return s.given == nil && s.leading == nil }

// factors returns a start. Starts differ in the modes that the user left out.
func (s *starter) factors(p *pool.Pool, start, rank int) []linalg.Matrix {
	if start == 0 && s.first != nil {
		return linalg.CloneAll(s.first)
	}
	factors := make([]linalg.Matrix, len(s.shape))
	sizes := slices.Repeat([]float64{1}, rank)
	if (s.whole() || s.fixedCarrier) && s.given.Weights != nil {
		copy(sizes, s.given.Weights)
	}
	floats.Scale(s.scale, sizes)
	for mode, c := range s.constraints {
		if s.gives(mode) {
			factors[mode] = linalg.View(s.given.Factors[mode]).Clone()
			if !c.Has(Simplex) {
				norms := normalise(factors[mode])
				floats.Mul(sizes, norms)
				s.redrawZeroColumns(p, factors[mode], norms, start, mode)
			}
		} else {
			factors[mode] = s.draw(p, start, mode, rank)
		}
		forSolver(c).Project(factors[mode])
	}
	// A start far from the data's size keeps only its proportions.
	switch norm := floats.Norm(sizes, 2) / math.Abs(s.size); {
	case s.fixedCarrier:
	case !s.whole() || norm == 0 || math.IsInf(norm, 0):
		sizes = slices.Repeat([]float64{s.size / float64(rank)}, rank)
	case norm < 1/s.leeway || norm > s.leeway:
		floats.Scale(1/norm, sizes)
	}
	linalg.ScaleColumns(p, factors[s.carrier], factors[s.carrier], sizes)
	forCarrier(s.constraints[s.carrier]).Project(factors[s.carrier])
	for mode := range s.shape {
		if s.madeWhole(mode) {
			factors[mode] = s.compaction.Select(mode, factors[mode])
		}
	}
	if s.constant != nil {
		return s.addOffsets(factors)
	}
	return factors
}

// draw returns a factor that the user left out: a random one or, in the first start,
// any singular vectors.
func (s *starter) draw(p *pool.Pool, start, mode, rank int) linalg.Matrix {
	size, nonnegative := s.shape[mode], s.constraints[mode].Has(signed)
	rows := s.compaction.Kept(mode)
	if s.madeWhole(mode) {
		rows = nil
	}
	// Positive starts suit most real data, and centred ones the rest.
	// Offsets take up what is positive, but for small modes such as contexts.
	positive := start%2 == 0
	if s.constant != nil {
		positive = !positive || size <= rank
	}
	positive = positive || s.positive || nonnegative
	factor := fitting.RandomFactor(p, s.key.With(start).With(mode), size, rank, rows, positive)
	if start == 0 && s.leading != nil {
		insertLeading(factor, s.leading[mode], nonnegative)
	}
	return factor
}

// redrawZeroColumns draws the columns of a given factor whose norms are zero, since no sweep
// could move them. Their components still start at size 0.
func (s *starter) redrawZeroColumns(p *pool.Pool, factor linalg.Matrix, norms []float64, start, mode int) {
	if !slices.Contains(norms, 0) || !slices.Contains(s.redrawn, mode) {
		return
	}
	random := fitting.RandomFactor(p, s.key.With(start).With(mode), factor.Rows, factor.Cols, nil, true)
	for r, norm := range norms {
		if norm == 0 {
			factor.ColRange(r, r+1).CopyFrom(random.ColRange(r, r+1))
		}
	}
}

// madeWhole reports whether a factor must be made with all its rows, even if the
// engine has only some.
func (s *starter) madeWhole(mode int) bool {
	wholeVectors := s.leading != nil && s.leading[mode].Rows == s.shape[mode]
	return s.gives(mode) || wholeVectors || forSolver(s.constraints[mode]).TiesRows()
}

// normalise scales each column that is not zero to unit norm, and returns the norms.
func normalise(factor linalg.Matrix) []float64 {
	norms := make([]float64, factor.Cols)
	m := model.Model{Kind: model.CP, Weights: norms, Factors: []*mat.Dense{linalg.Gonum(factor)}}
	floats.AddConst(1, norms)
	m.Normalize(nil)
	return norms
}

// insertLeading puts singular vectors in the place of a random factor's first
// columns. For a nonnegative factor it takes the larger of each one's positive
// and negative parts (Boutsidis and Gallopoulos 2008), and keeps a little of the
// random column, since multiplicative updates cannot leave zero.
func insertLeading(factor, vectors linalg.Matrix, nonnegative bool) {
	for r := range min(factor.Cols, vectors.Cols) {
		balance := 0.0
		for i := range factor.Rows {
			balance += vectors.At(i, r) * math.Abs(vectors.At(i, r))
		}
		for i := range factor.Rows {
			v := vectors.At(i, r)
			if nonnegative {
				v = max(v*math.Copysign(1, balance), 0.01*factor.At(i, r))
			}
			factor.Row(i)[r] = v
		}
	}
}

// model returns a start in the data's units.
func (s *starter) model(start, rank int, axes []tensor.Axis) *model.Model {
	m := &model.Model{Kind: model.CP, Weights: slices.Repeat([]float64{1 / s.scale}, rank), Axes: slices.Clone(axes)}
	for mode, factor := range s.factors(nil, start, rank) {
		m.Factors = append(m.Factors, linalg.Gonum(s.compaction.Expand(mode, factor.ColRange(0, rank).Clone())))
		if s.constant != nil {
			m.Offsets = append(m.Offsets, s.givenOffsets(mode))
		}
	}
	return m
}
