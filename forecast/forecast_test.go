package forecast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyad-go/polyad/anomaly"
	"github.com/polyad-go/polyad/forecast"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
)

// tabulate returns the tensor of a function.
func tabulate(shape []int, f func(index []int) float64) *tensor.Dense {
	x := testkit.Must(tensor.NewDense(shape, nil))
	index := make([]int, len(shape))
	for e := range x.Values() {
		x.Values()[e] = f(tensor.Unravel(index, shape, e))
	}
	return x
}

// planted has a component that grows, and one with a period of 7.
func planted(i, t, k int) float64 {
	week := []float64{4, 5, 5, 6, 4, 1, 0}
	return (1+float64(i%3))*(2+0.1*float64(t))*(1+float64(k%2)) + float64(i%4)*week[t%7]*float64(k)
}

func TestContinuesTrendAndPeriodThroughHoles(t *testing.T) {
	const past, ahead = 35, 7
	for name, missing := range map[string]float64{"complete": 0, "a third missing": 0.33} {
		random := rand.New(rand.NewPCG(1, 2))
		x := tabulate([]int{10, past, 6}, func(index []int) float64 {
			if random.Float64() < missing || missing > 0 && index[1] == past-3 {
				return math.NaN()
			}
			return planted(index[0], index[1], index[2]) + 0.5*random.NormFloat64()
		})
		r := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 1, Ahead: ahead}))
		truth := tabulate([]int{10, ahead, 6}, func(index []int) float64 {
			return planted(index[0], past+index[1], index[2])
		})
		predicted := testkit.Must(r.Model.Dense())
		miss := floats.Distance(predicted.Values(), truth.Values(), 2) / math.Sqrt(float64(truth.Len()))
		if miss > 0.25 || r.Period != 7 || r.Backtest.RMSE > r.Backtest.PeriodAgo {
			t.Errorf("%s: RMSE %g, period %d, %+v", name, miss, r.Period, r.Backtest)
		}
	}
}

func TestBaselinesRepeatEarlierSlices(t *testing.T) {
	ramp := tabulate([]int{3, 20}, func(index []int) float64 { return float64(index[1]) })
	kinds := []tensor.Tensor{ramp, testkit.Must(tensor.ToSparse(ramp)), testkit.Must(tensor.ToObserved(ramp))}
	for _, x := range kinds {
		test := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 1, Ahead: 2, Period: 4})).Backtest
		testkit.Near(t, "the last slice", test.LastSlice, math.Sqrt((1+4)/2.0), 1e-12)
		testkit.Near(t, "one period ago", test.PeriodAgo, 4, 1e-12)
		testkit.Near(t, "the forecast", test.RMSE, 0, 0.1)
	}
}

// timetable returns counts in which a tenth of the cells have a week of their own, with a few cancellations.
func timetable(days int) *tensor.Dense {
	random := rand.New(rand.NewPCG(9, 10))
	week := tabulate([]int{40, 30, 7}, func(index []int) float64 {
		if rand.New(rand.NewPCG(uint64(index[0]), uint64(index[1]))).Float64() > 0.1 {
			return 0
		}
		return float64(2 + random.IntN(6) + 6*min(1, index[2]))
	})
	return tabulate([]int{40, 30, days}, func(index []int) float64 {
		return max(0, week.At(index[0], index[1], index[2]%7)-float64(random.IntN(10)/9))
	})
}

func TestCellsWithLevelsOfTheirOwnBeatRepeatedSlices(t *testing.T) {
	const past, ahead = 35, 7
	all := timetable(past + ahead)
	x := timetable(past + ahead)
	x.Values()[past-3] = math.NaN()
	known := testkit.Must(tensor.Select(x, 2, numbers.Below(past)))
	kinds := []tensor.Tensor{known, testkit.Must(tensor.ToSparse(known)), testkit.Must(tensor.ToObserved(known))}
	for _, x := range kinds {
		r := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 2, Ahead: ahead, Rank: 3}))
		var own, weekAgo float64
		for index, p := range testkit.Must(r.Model.Dense()).All() {
			v := all.At(index[0], index[1], past+index[2])
			own += (v - p) * (v - p)
			weekAgo += math.Pow(v-all.At(index[0], index[1], past+index[2]-7), 2)
		}
		if !(own < weekAgo) || r.Backtest.RMSE > r.Backtest.PeriodAgo || len(r.Warnings) > 0 {
			t.Errorf("%T: squared error %g, and %g a week ago; %+v, %v", x, own, weekAgo, r.Backtest, r.Warnings)
		}
		rmse := math.Sqrt(own / (40 * 30 * ahead))
		testkit.Near(t, "the back-test's RMSE", r.Backtest.RMSE, rmse, 0.2*rmse)
	}
}

func TestBurstsLeaveARateToCellsThatHaveHadNoEvent(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	x := testkit.Must(tensor.ToSparse(tabulate([]int{80, 70, 12}, func(index []int) float64 {
		switch {
		case index[0] == index[1] && index[0] < 5:
			return 40
		case random.IntN(30) == 0:
			return 1
		}
		return 0
	})))
	r := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 2, Rank: 1}))
	testkit.Near(t, "the weight, beside the busy cells' share of the events", r.OwnPastWeight, 0.5, 0.15)
}

func TestAnomaliesAreJudgedByTheForecastsOfSingleCells(t *testing.T) {
	const past = 35
	all := testkit.Must(tensor.ToSparse(timetable(past + 7)))
	known := testkit.Must(tensor.Select(all, 2, numbers.Below(past)))
	m := testkit.Must(forecast.Fit(t.Context(), known, forecast.Options{Time: 2, Ahead: 7, Rank: 3})).Model
	m.Axes[2] = tensor.Axis{}
	next := testkit.Must(m.Dense())
	var expected float64
	for index, v := range next.All() {
		if index[0] == 5 && index[2] == 3 {
			expected += v
		}
	}
	burst := tabulate(next.Shape(), func(index []int) float64 {
		if index[0] == 5 && index[2] == 3 {
			return 40
		}
		return math.Round(next.At(index...))
	})
	r := testkit.Must(anomaly.Score(t.Context(), m, testkit.Must(tensor.ToSparse(burst)), anomaly.FindMode, 1))
	testkit.Near(t, "the events expected of the burst", r.Anomalies[0].Expected, expected, 1e-9)
}

func TestRecommendationsAverageThePredictionsOfAllSlicesToCome(t *testing.T) {
	const ahead = 7
	x := testkit.Must(tensor.ToSparse(timetable(35)))
	m := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 2, Ahead: ahead, Rank: 3})).Model
	components := m.Clone()
	components.Records = nil
	for _, m := range []*model.Model{m, components} {
		recommender := testkit.Must(recommend.New(m, recommend.Options{User: "1", Item: "2"}))
		list := testkit.Must(recommender.Recommend(recommend.Request{User: "5", Top: 1, IncludeSeen: true}))
		best := list.Suggestions[0]
		week := testkit.Must(testkit.Must(m.Part([][]int{{4}, {best.Index}})).Load())
		testkit.Near(t, "the score", best.Score, floats.Sum(week.Values())/ahead, 1e-9)
	}
}

func TestAHolidayIsNotRepeated(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	usual := func(i, t int) float64 { return float64(1+i%3) * []float64{9, 9, 9, 9, 9, 3, 3}[t%7] }
	x := tabulate([]int{30, 28}, func(index []int) float64 {
		if index[1] == 15 {
			return 0.1
		}
		return usual(index[0], index[1]) + 0.3*random.NormFloat64()
	})
	r := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 1, Ahead: 2}))
	testkit.Near(t, "two weeks after the holiday", testkit.Must(r.Model.Dense()).At(2, 1), usual(2, 29), 0.5)
}

func TestLikelyLinksAreInTheGroupThatMeetsNext(t *testing.T) {
	const people, past = 24, 18
	random := rand.New(rand.NewPCG(5, 6))
	x := tabulate([]int{people, people, past}, func(index []int) float64 {
		if group := index[2] % 3; index[0]/8 != group || index[1]/8 != group {
			return 0
		}
		return distuv.Poisson{Lambda: 0.3, Src: random}.Rand()
	})
	r := testkit.Must(forecast.Fit(t.Context(), testkit.Must(tensor.ToSparse(x)), forecast.Options{Time: 2}))
	likely, fresh := r.Links(0, 1, 3, false)
	if len(likely) != 3 || len(fresh) != 3 {
		t.Fatalf("links %v and %v", likely, fresh)
	}
	for _, link := range slices.Concat(likely, fresh) {
		if link.From >= 8 || link.To >= 8 || link.From == link.To {
			t.Errorf("%+v is not a pair in the first group", link)
		}
	}
	for k := range past {
		if x.At(fresh[0].From, fresh[0].To, k) > 0 {
			t.Errorf("%+v is not new", fresh[0])
		}
	}
	testkit.Near(t, "the events to come", testkit.Must(r.Model.Dense()).Sum(), 64*0.3, 6)
}

// sparseMessages returns a network in which a few of many people are busy at any time, each for
// some slices. They write to a friend, and to others who are busy. The last of them start in the last slice.
func sparseMessages(people, times int) (x tensor.Tensor, friend func(int) int, busy func(i, t int) bool) {
	const spell = 4
	friend = func(i int) int { return (7*i + 3) % people }
	busy = func(i, t int) bool { return i%times <= t && t < i%times+spell }
	random := rand.New(rand.NewPCG(7, 8))
	counts := tabulate([]int{people, people, times}, func(index []int) float64 {
		from, to, t := index[0], index[1], index[2]
		rate := 0.0002
		if busy(from, t) && to == friend(from) {
			rate = 2
		} else if busy(from, t) && busy(to, t) {
			rate = 0.02
		}
		return distuv.Poisson{Lambda: rate, Src: random}.Rand()
	})
	return testkit.Must(tensor.ToSparse(counts)), friend, busy
}

func TestASparseNetworkRepeatsItsRecentTiesAndLinksItsBusyNodes(t *testing.T) {
	const people, past, listed = 240, 16, 20
	x, friend, busy := sparseMessages(people, past)
	r := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 2, Rank: 4}))
	likely, fresh := r.Links(0, 1, listed, false)
	for _, link := range likely {
		if link.To != friend(link.From) || !busy(link.From, past-1) {
			t.Errorf("%+v is not a recent tie", link)
		}
	}
	for _, link := range fresh {
		if !busy(link.From, past-1) && !busy(link.From, past-2) {
			t.Errorf("%+v is from a node that has long been quiet", link)
		}
	}
	all, _ := r.Links(0, 1, people*people, false)
	var events float64
	for _, link := range all {
		events += link.Expected
	}
	want := testkit.Must(r.Model.Dense()).Sum()
	testkit.Near(t, "the events of all links", events, want, 0.05*want)
}

func TestLabelsAreOrderedAndContinued(t *testing.T) {
	for _, c := range []struct {
		labels []string
		steps  []float64
		want   []string
	}{
		{[]string{"2024-02-28", "2024-02-24", "2024-02-25", "2024-02-27", "2024-02-23"}, []float64{5, 1, 2, 4, 0},
			[]string{"2024-02-29", "2024-03-01"}},
		{[]string{"2023-07-31", "2023-08-31", "2023-09-30", "2023-10-31", "2023-11-30", "2023-12-31"}, nil,
			[]string{"2024-01-31", "2024-02-29"}},
		{[]string{"202308", "202309", "202310", "202311", "202312"}, nil, []string{"202401", "202402"}},
		{[]string{"0.1", "0.2", "0.3", "0.4", "0.5"}, nil, []string{"0.6", "0.7"}},
	} {
		if c.steps == nil {
			c.steps = []float64{0, 1, 2, 3, 4, 5}[:len(c.labels)]
		}
		x := tabulate([]int{2, len(c.labels)}, func(index []int) float64 { return 1 + c.steps[index[1]] })
		testkit.NoError(t, x.SetAxis(1, tensor.Axis{Labels: c.labels}))
		m := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 1, Ahead: 2})).Model
		if got := m.Axes[1].Labels; !slices.Equal(got, c.want) {
			t.Errorf("%v goes on as %v", c.labels, got)
		}
		testkit.Near(t, "the next value", testkit.Must(m.Dense()).At(0, 0), slices.Max(c.steps)+2, 0.5)
	}
}

func TestRefusesWhatHasNoNextSlice(t *testing.T) {
	for words, axis := range map[string]tensor.Axis{
		"repeat":        {Bin: "weekday", Labels: []string{"Mon", "Tue", "Wed", "Thu"}},
		"evenly spaced": {Coords: []float64{0, 1, 2.4, 7}},
		"all zero":      {},
		"comes first":   {Labels: []string{"Apr", "Feb", "Jan", "Mar"}},
		"month first":   {Labels: []string{"01/02/2024", "02/02/2024", "03/02/2024", "04/02/2024"}},
	} {
		x := tabulate([]int{2, 4}, func([]int) float64 { return 0 })
		testkit.NoError(t, x.SetAxis(1, axis))
		testkit.WantError(t, testkit.ErrorOf(forecast.Fit(t.Context(), x, forecast.Options{Time: 1})), words)
	}
}

func TestSlicesThatATableSortedAsTextAreInTimesOrder(t *testing.T) {
	for _, inTime := range [][]string{
		{"12/29/11", "12/30/11", "12/31/11", "1/1/12", "1/2/12", "1/3/12"},
		{"Oct 2023", "Nov 2023", "Dec 2023", "Jan 2024", "Feb 2024", "Mar 2024"},
		{"week 7", "week 8", "week 9", "week 10", "week 11", "week 12"},
		{"Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024", "Q3 2024", "Q4 2024"},
	} {
		labels := slices.Sorted(slices.Values(append([]string{"NA"}, inTime...)))
		x := tabulate([]int{2, len(labels)}, func(index []int) float64 {
			return 10 + float64(slices.Index(inTime, labels[index[1]]))
		})
		testkit.NoError(t, x.SetAxis(1, tensor.Axis{Labels: labels}))
		m := testkit.Must(forecast.Fit(t.Context(), x, forecast.Options{Time: 1})).Model
		testkit.Near(t, "after "+inTime[5], testkit.Must(m.Dense()).At(0, 0), 16, 0.5)
	}
}

func TestCountsThatAreSeldomZeroGetLeastSquares(t *testing.T) {
	x := tabulate([]int{4, 12}, func(index []int) float64 { return float64(index[0] * (5 + index[1])) })
	r := testkit.Must(forecast.Fit(t.Context(), testkit.Must(tensor.ToSparse(x)), forecast.Options{Time: 1}))
	if r.Loss != "gaussian" || r.Model.Bounds == nil {
		t.Errorf("the loss %q, with the bounds %v", r.Loss, r.Model.Bounds)
	}
}
