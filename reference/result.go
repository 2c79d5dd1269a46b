package reference

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// result takes over the estimate.
func (e *estimate) result(stop model.Stop) (*Result, error) {
	e.moveSizesToAmounts()
	m := &model.Model{
		Kind:    model.CP,
		Weights: slices.Repeat([]float64{1}, e.rank()),
		Axes:    slices.Clone(e.data.Axes()),
		Run: &model.Run{
			References: e.names(),
			Loss:       e.lossName(),
			Method:     "newton",
			Sweeps:     max(len(e.history), 1),
			Stop:       stop,
			DataNorm:   e.data.Norm(),
		},
	}
	for mode, factor := range e.factors {
		m.Factors = append(m.Factors, linalg.Gonum(factor))
		if e.library.Profiles[mode] != nil {
			m.Axes[mode] = e.library.Axes[mode]
		}
	}
	r := &Result{Model: m, Amounts: m.Factors[e.samples], Samples: e.samples, Free: e.Free, Selected: e.selects()}
	r.unitSums = r.sumsOfUnitAmounts()
	r.Warnings = slices.Concat(e.warnings, fitting.CapWarning(m.Run, e.Tol))
	e.measure(r)
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return r, nil
}

// names returns those of the references, and then of the free components.
func (p *problem) names() []string {
	names := slices.Clone(p.library.Names)
	for range p.Free {
		names = append(names, freeName(names))
	}
	return names
}

func (p *problem) lossName() string {
	if p.poisson {
		return "poisson"
	}
	return "gaussian"
}

// moveSizesToAmounts scales each fitted profile to a sum or a peak of 1.
func (e *estimate) moveSizesToAmounts() {
	amounts := e.factors[e.samples]
	for _, mode := range e.openModes() {
		sizes := slices.Repeat([]float64{1}, e.rank())
		for _, r := range e.unknown(mode) {
			profile := mat.Col(nil, r, linalg.Gonum(e.factors[mode]))
			sizes[r] = floats.Norm(profile, math.Inf(1))
			if e.poisson {
				sizes[r] = floats.Sum(profile)
			}
		}
		linalg.ScaleColumns(nil, amounts, amounts, sizes)
		linalg.ScaleColumns(nil, e.factors[mode], e.factors[mode], linalg.Reciprocals(sizes, sizes))
	}
}

// sums are those over a sample's known cells, of which x is the value and m the model's.
type sums struct {
	loss, weight, x, xLogX float64
	xx, mm, xm, errors     float64
	// unexplained sums the counts whose mean is zero.
	unexplained float64
}

func sumCells(values, weights, means []float64) (s sums) {
	for i, x := range values {
		w, m := weightAt(weights, i), means[i]
		if math.IsNaN(x) || !(w > 0) {
			continue
		}
		s.weight += w
		s.x += w * x
		s.xx += w * x * x
		s.mm += w * m * m
		s.xm += w * x * m
		s.errors += w * (x - m) * (x - m)
		if x > 0 {
			s.xLogX += w * x * math.Log(x)
		}
		if x > 0 && m == 0 {
			s.unexplained += x
		}
	}
	return s
}

// measure says how well the samples are fitted, each and all.
func (e *estimate) measure(r *Result) {
	each := make([]sums, len(e.sets))
	e.allSlices(e.samples, func(i int, design linalg.Matrix, values, weights []float64) {
		amounts := e.factors[e.samples].Row(i)
		each[i] = sumCells(values, weights, combine(make([]float64, design.Cols), design, amounts))
		each[i].loss = e.regress(design, values, weights).loss(amounts)
	})
	var all sums
	var empty []int
	for i, s := range each {
		r.Cosines = append(r.Cosines, numbers.ZeroIfNaN(s.xm/math.Sqrt(s.xx)/math.Sqrt(s.mm)))
		all.loss += s.loss
		all.weight += s.weight
		all.x += s.x
		all.xLogX += s.xLogX
		all.xx += s.xx
		all.errors += s.errors
		all.unexplained += s.unexplained
		if s.weight == 0 {
			empty = append(empty, i)
		}
	}
	run := r.Model.Run
	run.Objective = max(all.loss, 0)
	run.Error = math.Sqrt(all.errors / cmp.Or(all.xx, 1))
	if ofMean := all.xLogX - all.x*math.Log(all.x/all.weight); e.poisson && ofMean > 0 {
		explained := 1 - run.Objective/ofMean
		run.Explained = &explained
	}
	if e.poisson && all.unexplained > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%g of the counts lie where every reference is zero, "+
			"so the amounts leave them out", all.unexplained))
	}
	if empty != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("every cell of %s is missing, so the amounts there are 0",
			fitting.Labels(e.data.Axes()[e.samples], empty)))
	}
}

// freeName is that of a free component, unless a reference has it.
func freeName(taken []string) string {
	for k := 1; ; k++ {
		if name := fmt.Sprint("free", k); !slices.Contains(taken, name) {
			return name
		}
	}
}
