package cp_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
)

func TestWhatIsExplainedFollowsTheLossAndTheLevel(t *testing.T) {
	squared := func(x, m float64) float64 { return (x - m) * (x - m) }
	for _, c := range []struct {
		loss     cp.Loss
		level    float64
		whole    string
		deviance func(x, m float64) float64
	}{
		{cp.Gaussian, 1, "sum of squares", squared},
		{cp.Gaussian, 288, "variation about the mean", squared},
		{cp.Huber(1e3), 288, "deviance", squared},
		{cp.Poisson, 1, "deviance", func(x, m float64) float64 { return x*math.Log(x/m) - x + m }},
		{cp.Gamma, 1, "deviance", func(x, m float64) float64 { return x/m - math.Log(x/m) - 1 }},
	} {
		x := planted.Tensor()
		floats.AddConst(c.level, x.Values())
		r := testkit.Must(cp.Fit(t.Context(), x, 1, cp.Options{Loss: c.loss, Starts: 1}))
		baseline := stat.Mean(x.Values(), nil)
		if c.whole == "sum of squares" {
			baseline = 0
		}
		var left, all float64
		for k, m := range testkit.Must(r.Model.Dense()).Values() {
			left += c.deviance(x.Values()[k], m)
			all += c.deviance(x.Values()[k], baseline)
		}
		if share, whole := r.Explains(); whole != c.whole || math.Abs(share-(1-left/all)) > 1e-7 {
			t.Errorf("%v on %v: %v of the %s, want %v of the %s", c.loss, c.level, share, whole, 1-left/all, c.whole)
		}
	}
}
