package cp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
	"github.com/polyad-go/polyad/internal/method/cpsolve"
	"github.com/polyad-go/polyad/model"
)

// A posterior is a set of draws, in the engine's units.
type posterior []cpsolve.Draw

// joined returns the draws' factors side by side.
func (p posterior) joined() []linalg.Matrix {
	wide := make([]linalg.Matrix, len(p[0].Factors))
	for mode, first := range p[0].Factors {
		wide[mode] = linalg.New(first.Rows, len(p)*first.Cols)
		for k, draw := range p {
			wide[mode].ColRange(k*first.Cols, (k+1)*first.Cols).CopyFrom(draw.Factors[mode])
		}
	}
	return wide
}

// mean returns factors whose model is the draws' mean.
func (p posterior) mean() []linalg.Matrix {
	wide := p.joined()
	linalg.Scale(wide[0], 1/float64(len(p)))
	return wide
}

// addDraws gives m the posterior's draws, and turns the factors of one of them
// into those of the model that is nearest to their mean.
func (j *job) addDraws(m *model.Model, p posterior, factors []linalg.Matrix) {
	wide := p.joined()
	rank := factors[0].Cols - j.width(0)
	if j.Offsets {
		moveMainEffects(factors, wide)
	}
	m.Draws = &model.Draws{Weights: slices.Repeat([]float64{1 / j.engine.scale()}, wide[0].Cols)}
	components := make([]linalg.Matrix, len(factors))
	for mode, f := range wide {
		for k, v := range f.Data {
			f.Data[k] = float64(float32(v)) // as the model file will hold it
		}
		m.Draws.Factors = append(m.Draws.Factors, linalg.Gonum(f))
		components[mode] = factors[mode].ColRange(0, rank)
	}
	for _, draw := range p {
		m.Draws.Noise = append(m.Draws.Noise, j.noise(draw))
	}
	j.approximate(components, wide, 1/float64(len(p)))
}

// moveMainEffects makes the offsets in factors the main effects of the draws'
// mean, which then predict for an unseen label as for an average one. It takes
// them out of each draw in wide.
func moveMainEffects(factors, wide []linalg.Matrix) {
	width := factors[0].Cols
	rank := factors[0].Cols - len(factors)
	draws := float64(wide[0].Cols / width)
	means := make([][]float64, len(wide))
	for mode, f := range wide {
		means[mode] = make([]float64, f.Cols)
		for i := range f.Rows {
			floats.AddScaled(means[mode], 1/float64(f.Rows), f.Row(i))
		}
	}
	for mode, f := range wide {
		others := slices.Repeat([]float64{1}, f.Cols)
		effects := make([]float64, f.Rows)
		for _, mean := range slices.Delete(slices.Clone(means), mode, mode+1) {
			floats.Mul(others, mean)
		}
		for i := range effects {
			effects[i] = floats.Dot(f.Row(i), others) / draws / others[rank+mode]
		}
		if mode > 0 { // the first mode's hold the mean
			floats.AddConst(-stat.Mean(effects, nil), effects)
		}
		for i, effect := range effects {
			factors[mode].Row(i)[rank+mode] = effect
			for c := rank + mode; c < f.Cols; c += width {
				f.Row(i)[c] -= effect
			}
		}
	}
}

// approximate moves factors, by ALS, toward scale times the model of wide.
func (j *job) approximate(factors, wide []linalg.Matrix, scale float64) {
	const sweeps = 8
	rank, across := factors[0].Cols, linalg.Form{TransA: true}
	grams, crosses := make([]linalg.Matrix, len(wide)), make([]linalg.Matrix, len(wide))
	refresh := func(mode int) {
		grams[mode] = linalg.NewProduct(across, factors[mode], factors[mode])
		crosses[mode] = linalg.New(wide[mode].Cols, rank)
		linalg.MulTransA(j.Pool, crosses[mode], wide[mode], factors[mode])
	}
	for mode := range wide {
		refresh(mode)
	}
	for step := range sweeps * len(wide) {
		mode := step % len(wide)
		g := linalg.New(rank, rank)
		cross := linalg.New(wide[0].Cols, rank)
		g.Fill(1)
		cross.Fill(scale)
		for other := range wide {
			if other != mode {
				floats.Mul(g.Data, grams[other].Data)
				floats.Mul(cross.Data, crosses[other].Data)
			}
		}
		a, b := linalg.New(wide[mode].Rows, rank), linalg.New(wide[mode].Rows, rank)
		linalg.Mul(j.Pool, b, wide[mode], cross)
		new(rowsolve.LeastSquares).Solve(j.Pool, rowsolve.Block{A: a, B: b, G: g})
		factors[mode].CopyFrom(a)
		refresh(mode)
	}
}
