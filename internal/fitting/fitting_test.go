package fitting_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func square(t *testing.T, values ...float64) *tensor.Dense {
	t.Helper()
	x, err := tensor.NewDense([]int{2, 2}, values)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestPrepareMeasuresTheKnownCellsInAnyUnit(t *testing.T) {
	for _, unit := range []float64{1, 1e-200, 1e200} {
		x := square(t, 3*unit, math.NaN(), 8*unit, 99*unit)
		d, err := fitting.Prepare(nil, x, square(t, 4, 4, 1, 0), model.Steps{})
		if err != nil {
			t.Fatal(err)
		}
		if norm := d.Norm / unit * math.Sqrt(d.WeightUnit); math.Abs(norm-10) > 1e-12 || d.Missing() != 2 ||
			x.Values()[3] != 99*unit {
			t.Errorf("unit %g: norm %v, %v missing, data %v", unit, norm, d.Missing(), x.Values())
		}
		if empty := d.Coverage(nil).Unobserved(1, nil); !slices.Equal(empty, []int{1}) {
			t.Errorf("unit %g: the empty columns are %v", unit, empty)
		}
	}
}

func TestPrepareRefuses(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string][2]tensor.Tensor{
		"an infinite cell":  {square(t, 1, 2, 3, math.Inf(1))},
		"zeros":             {square(t, 0, 0, 0, 0)},
		"nothing known":     {square(t, nan, nan, nan, nan)},
		"a negative weight": {square(t, 1, 2, 3, 4), square(t, 1, 1, 1, -1)},
	} {
		if _, err := fitting.Prepare(nil, c[0], c[1], model.Steps{}); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestRefusalsNameTheOption(t *testing.T) {
	other := &model.Model{}
	for option, err := range map[string]error{
		"tol":      fitting.CheckControl(&fitting.Options{Tol: math.NaN()}),
		"max-iter": fitting.CheckControl(&fitting.Options{MaxIter: -1}),
		"starts":   fitting.CheckControl(&fitting.Options{Starts: 1e6}),
		"resume":   fitting.CheckResume(other, []int{2, 2}, []int{1, 1}, 1),
		"init":     fitting.CheckStart(other, []int{2, 2}, []int{1, 1}),
		"order":    fitting.CheckSweep([]int{1}, nil, nil, 2),
		"fix":      fitting.CheckSweep(nil, []int{0}, nil, 2),
	} {
		if e, ok := errors.AsType[*fitting.OptionError](err); !ok || e.Option != option {
			t.Errorf("%s: got %v", option, err)
		}
	}
}

func TestSweepOrderSkipsFixedModes(t *testing.T) {
	if got := fitting.SweepOrder([]int{2, 0, 1}, []int{0}, 3); !slices.Equal(got, []int{2, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestRandomRowsDependOnTheirIndexAlone(t *testing.T) {
	p := pool.New(3)
	defer p.Close()
	rows := []int{7, 19_999}
	whole, some := fitting.RandomFactor(p, 1, 20_000, 2, nil, true), fitting.RandomFactor(nil, 1, 20_000, 2, rows, true)
	for k, i := range rows {
		if !slices.Equal(some.Row(k), whole.Row(i)) {
			t.Errorf("row %d is %v or %v", i, some.Row(k), whole.Row(i))
		}
	}
	if squares := floats.Dot(whole.Data, whole.Data); math.Abs(squares-2) > 0.1 || floats.Min(whole.Data) <= 0 {
		t.Errorf("two positive unit columns have the squared norm %v, and the least value %v",
			squares, floats.Min(whole.Data))
	}
}
