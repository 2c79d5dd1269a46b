package recommend

import (
	"cmp"
	"sync"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
)

// populations holds what folding in any user needs of a model.
type populations struct {
	// summary is of the model's own components, and draws has one for each draw.
	summary, draws []population
	// zeros is the weight of each item that a user has not rated.
	zeros float64
	// nonNegative says that no row has a negative entry, and counts that the loss is Poisson's.
	nonNegative, counts bool
}

// A population is the users and the items in a run of a model's components.
type population struct {
	model        *model.Model
	item         int
	first, width int
	prior        prior
	// sums returns Σ zzᵀ over the items, where z is an item's row, a 1 and its offset.
	sums func() linalg.Matrix
}

func (r *Recommender) newPopulations() populations {
	m := r.model
	_, o, _ := cp.Replay(m) // a model with no record has the default options
	p := populations{
		summary:     []population{r.newPopulation(m, 0, len(m.Weights))},
		nonNegative: m.Kind == model.NMF || o.ConstraintOf(r.user).Has(cp.NonNegative|cp.Simplex|cp.Unimodal),
		counts:      m.ZerosKnown && m.Run != nil && m.Run.Loss == "poisson",
	}
	if m.ZerosKnown {
		p.zeros = cmp.Or(o.ZeroWeight, 1)
	}
	for draw := range m.Draws.Count() {
		width := len(r.expected.Weights) / m.Draws.Count()
		p.draws = append(p.draws, r.newPopulation(r.expected, draw*width, width))
	}
	return p
}

func (r *Recommender) newPopulation(m *model.Model, first, width int) population {
	p := population{model: m, item: r.item, first: first, width: width}
	p.prior = newPrior(p.rows(r.user, 1))
	p.sums = sync.OnceValue(func() linalg.Matrix {
		rows := p.rows(r.item, 2)
		rows.ColRange(width, width+1).Fill(1)
		return linalg.NewProduct(linalg.Form{TransA: true}, rows, rows)
	})
	return p
}

// part returns the population's run of the components.
func (p population) part(all []float64) []float64 { return all[p.first:][:p.width] }

// rows returns the run of a mode's factor, and some more columns, of which the last
// holds the offsets.
func (p population) rows(mode, more int) linalg.Matrix {
	rows := linalg.New(p.model.Shape()[mode], p.width+more)
	for i := range rows.Rows {
		own := rowOf(p.model, mode, i)
		copy(rows.Row(i), p.part(own.weights))
		rows.Row(i)[rows.Cols-1] = own.level
	}
	return rows
}
