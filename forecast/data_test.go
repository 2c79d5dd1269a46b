package forecast_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/forecast"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

var (
	accuracy = flag.Bool("accuracy", false, "measure forecasts of the real data sets")
	earlier  = flag.Int("earlier", 0, "go back this many periods, which leaves the last one unseen")
)

// heldOut returns a data set, the first slice that is held out, and the forecast from there.
func heldOut(t *testing.T, name string, mode, ahead int) (x *tensor.Dense, origin int, r *forecast.Result) {
	if !*accuracy {
		t.Skip("needs -accuracy")
	}
	data := testkit.Must(tensorio.Read(testkit.Data(t, name), tensorio.Options{}))
	origin = data.Shape()[mode] - (1+*earlier)*ahead
	past := testkit.Must(tensor.Select(data, mode, numbers.Below(origin)))
	r = testkit.Must(forecast.Fit(t.Context(), past, forecast.Options{Time: mode, Ahead: ahead}))
	t.Logf("rank %d, half-life %g, period %d, back-test %+v", r.Model.Rank(), r.HalfLife, r.Period, r.Backtest)
	return testkit.Must(tensor.ToDense(data)), origin, r
}

func TestForecastsOfTrafficBeatRepeatedDays(t *testing.T) {
	for name, ahead := range map[string]int{"hangzhou-metro": 5, "birmingham-parking": 7, "los-loop-speed": 1} {
		t.Run(name, func(t *testing.T) {
			x, origin, r := heldOut(t, name+"/tensor.npy", 1, ahead)
			predicted := testkit.Must(r.Model.Dense())
			compare := func(name string, baseline func(day func(int) float64, step int) float64) {
				var own, other, cells float64
				for index, p := range predicted.All() {
					day := func(d int) float64 { return x.At(index[0], d, index[2]) }
					if v, b := day(origin+index[1]), baseline(day, index[1]); !math.IsNaN(v + b) {
						own += (v - p) * (v - p)
						other += (v - b) * (v - b)
						cells++
					}
				}
				t.Logf("RMSE %.4g; %s %.4g; on %g cells", math.Sqrt(own/cells), name, math.Sqrt(other/cells), cells)
				if !(own < other) {
					t.Errorf("%s is better", name)
				}
			}
			compare("the last day", func(day func(int) float64, _ int) float64 { return day(origin - 1) })
			if origin >= 7 {
				compare("a week ago", func(day func(int) float64, step int) float64 { return day(origin + step - 7) })
				return
			}
			compare("the mean day", func(day func(int) float64, _ int) (mean float64) {
				for d := range origin {
					mean += day(d) / float64(origin)
				}
				return mean
			})
		})
	}
}

func TestNewLinksRankAboveRecentActivity(t *testing.T) {
	files := map[string]string{"enron-email": "emails", "primary-school": "contacts", "high-school": "contacts"}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			x, origin, r := heldOut(t, name+"/"+file+".tns.gz", 2, 4)
			predicted := testkit.Must(r.Model.Dense())
			n := x.Shape()[0]
			activity := make([]float64, n)
			for index, count := range x.All() {
				if age := origin - 1 - index[2]; age >= 0 {
					activity[index[0]] += count * math.Exp(-float64(age))
					activity[index[1]] += count * math.Exp(-float64(age))
				}
			}
			var own, baseline []float64
			var linked []bool
			for pair := range n * n {
				i, j := pair/n, pair%n
				sum := func(x *tensor.Dense, from, to int) (s float64) {
					for k := from; k < to; k++ {
						s += x.At(i, j, k)
					}
					return s
				}
				if i != j && sum(x, 0, origin) == 0 {
					own = append(own, sum(predicted, 0, 4))
					baseline = append(baseline, activity[i]*activity[j])
					linked = append(linked, sum(x, origin, origin+4) > 0)
				}
			}
			got, want := auc(own, linked), auc(baseline, linked)
			t.Logf("AUC %.3f; by recent activity %.3f", got, want)
			if !(got >= want) {
				t.Error("the baseline is better")
			}
			logLikelyLinks(t, x, origin, r)
		})
	}
}

// logLikelyLinks says how many of the likeliest links occur, beside the links with the largest decayed counts.
func logLikelyLinks(t *testing.T, x *tensor.Dense, origin int, r *forecast.Result) {
	const listed = 200
	n := x.Shape()[0]
	decayed := mat.NewDense(n*n, 1, nil)
	occurs := make([]int, n*n)
	for index, count := range x.All() {
		pair, age := index[0]*n+index[1], origin-1-index[2]
		switch {
		case count == 0 || index[0] == index[1]:
		case age >= 0:
			decayed.Set(pair, 0, decayed.At(pair, 0)+count*math.Exp(-float64(age)))
		case age >= -r.Model.Shape()[2]:
			occurs[pair] = 1
		}
	}
	var own, baseline int
	likely, _ := r.Links(0, 1, listed, false)
	for k, pair := range numbers.Leading(decayed, 1, listed)[0] {
		own += occurs[likely[k].From*n+likely[k].To]
		baseline += occurs[pair]
	}
	t.Logf("%d of the %d likeliest links occur; by decayed counts %d", own, listed, baseline)
}

func auc(scores []float64, positive []bool) float64 {
	positive = slices.Clone(positive)
	stat.SortWeightedLabeled(scores, positive, nil)
	hits, falseAlarms, _ := stat.ROC(nil, scores, positive, nil)
	return integrate.Trapezoidal(falseAlarms, hits)
}
