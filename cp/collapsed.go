package cp

import (
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/method/gcp"
)

// collapsed is the engine of the method CVB.
type collapsed struct {
	*generalised
	counts layout.Entries
}

func (j *job) newCollapsed() (*collapsed, error) {
	base, err := j.newGeneralised()
	if err != nil {
		return nil, err
	}
	counts, err := base.cells.counts(true)
	if err != nil {
		return nil, err
	}
	bytes := 8 * float64(len(counts.Values)) * float64(j.rank())
	return &collapsed{base, counts}, memory.Check("the events' shares", 2*bytes) // of this start and the best
}

func (e *collapsed) sweepCost(rank int) float64 {
	const elementCost = 3
	return e.generalised.sweepCost(rank) + elementCost*float64(len(e.counts.Values)*len(e.counts.Index)*rank)
}

func (e *collapsed) begin(_ int, factors []linalg.Matrix) driver.Method {
	const movedForGain = 10 // the objective is flat, so events move more than it does
	return gcp.NewCollapsed(&e.Problem, e.counts, e.dataScale, movedForGain*e.tol, factors)
}
