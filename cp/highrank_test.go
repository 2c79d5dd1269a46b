package cp_test

import (
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

// At this rank rows are improved by a few steps, which are summed over processes.
func TestProcessesGiveTheModelOfOneAtAHighRank(t *testing.T) {
	const rank = 40
	for name, c := range map[string]struct {
		x tensor.Tensor
		o cp.Options
	}{
		"ratings": {testkit.Must(tensor.ToObserved(roundedData(0.5, 300, 200))), cp.Options{L2: 0.1}},
		"clicks":  {testkit.Must(tensor.ToSparse(roundedData(0, 200, 20, 10))), cp.Options{ZeroWeight: 0.1}},
		"plays": {
			testkit.Must(tensor.ToSparse(roundedData(0, 150, 300))),
			cp.Options{ZeroWeight: 0.1, Constraint: cp.NonNegative},
		},
		"holes": {roundedData(0.05, 300, 200), cp.Options{Method: cp.ALS}},
	} {
		t.Run(name, func(t *testing.T) {
			c.o.Tol, c.o.MaxIter, c.o.Starts, c.o.Threads = cp.NoTol, 4, 1, 1
			want := fit(t, c.x, rank, c.o)
			got := testkit.Must(fitShared(t, 3, c.x, rank, c.o))
			testkit.Near(t, "objective", got.Objective/want.Objective, 1, 1e-7)
			sameValues(t, got.Model, want.Model, 1e-6)
		})
	}
}
