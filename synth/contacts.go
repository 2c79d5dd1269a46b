package synth

import (
	"math/rand/v2"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// contacts has pupils who mostly meet their classmates, each class at its own
// hours. A meeting is listed once, under whichever pupil comes first.
func contacts(rng *rand.Rand) (*Problem, error) {
	const pupils, classes, hours, meetings = 60, 4, 12, 1500
	members := matrix(pupils, classes, func(i, r int) float64 {
		if i%classes == r {
			return 0.3 + rng.ExpFloat64()
		}
		return 0.04 * rng.Float64()
	})
	clock := wavelengths("hour", 8, 7+hours, 1)
	clock.Unit = "h"
	truth, err := model.NewCP(nil, members, members, bands(clock, []float64{10, 12, 15, 17}, []float64{2, 3, 2, 3}))
	if err != nil {
		return nil, err
	}
	truth.Axes = []tensor.Axis{codes("pupil", "P", pupils), codes("other", "P", pupils), clock}
	p, err := Create(Options{Truth: truth, Events: meetings, Seed: rng.Uint64()})
	if err != nil {
		return nil, err
	}
	cells := tensor.Cells{Index: make([][]int32, 3)}
	for at, count := range p.Data.All() {
		if at[0] != at[1] {
			cells.Append([]int{min(at[0], at[1]), max(at[0], at[1]), at[2]}, count)
		}
	}
	p.Data, err = tensor.NewSparse(p.Data.Shape(), cells)
	if err != nil {
		return nil, err
	}
	copy(p.Data.Axes(), truth.Axes)
	return p, nil
}
