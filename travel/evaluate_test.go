package travel_test

import (
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/travel"
)

func evaluate(t *testing.T, e *travel.Estimator, test *travel.Trips) *travel.Evaluation {
	t.Helper()
	v, err := e.Evaluate(t.Context(), test, 0)
	testkit.NoError(t, err)
	return v
}

// slowed returns a copy in which the trips that had not ended before a time take
// three times as long.
func slowed(trips *travel.Trips, when int64) *travel.Trips {
	changed := *trips
	changed.List = slices.Clone(trips.List)
	for k, trip := range trips.List {
		if trip.End() >= when {
			changed.List[k].Passes = slices.Clone(trip.Passes)
			for i := range trip.Passes {
				changed.List[k].Passes[i].Seconds *= 3
			}
		}
	}
	return &changed
}

func TestLaterTripsCannotChangeAnEstimate(t *testing.T) {
	_, test, _ := travel.ExampleCity()
	e := open(t, exampleModel(t))
	want := evaluate(t, e, test).Estimates
	for _, k := range []int{0, 100, 400} {
		// This changes trip k itself, those under way when it began, and all later ones.
		got := evaluate(t, e, slowed(test, test.List[k].Start())).Estimates
		if !slices.Equal(got[:k+1], want[:k+1]) {
			t.Errorf("an estimate up to trip %d depends on later trips", k)
		}
		if got[k+20] == want[k+20] {
			t.Errorf("trip %d ignores the test trips before it", k+20)
		}
	}
}

func TestTrainingTripsCannotTellOfTheFuture(t *testing.T) {
	training, test := junction(), new(travel.Trips)
	const start = 500*600 + 30 // while a training trip is under way
	add(test, "A", start, "a b c", 20, 30, 10)
	o := travel.Options{Test: test}
	want, got := evaluate(t, fit(t, training, o), test), evaluate(t, fit(t, slowed(training, start), o), test)
	if got.Estimates[0] != want.Estimates[0] || got.LinkMeans != want.LinkMeans {
		t.Errorf("got %+v, want %+v", got, want)
	}

	whole := fit(t, training, travel.Options{})
	_, err := whole.Evaluate(t.Context(), test, 0)
	fail(t, err, "before the model's history ended")
	add(test, "A", 9*day, "a b c", 20, 30, 10)
	if v := evaluate(t, whole, test); v.Early != 1 || v.Score.Count != 1 {
		t.Errorf("got %+v, want one trip left out", v)
	}
	_, err = travel.Fit(t.Context(), training, travel.Options{Test: training})
	fail(t, err, "split the trips by time")
}

func TestBaselines(t *testing.T) {
	history, test := new(travel.Trips), new(travel.Trips)
	add(history, "A", 8*hour, "a b", 10, 20)
	add(history, "B", 8*hour+900, "a b", 20, 40)
	add(history, "A", 12*hour, "a", 30)
	add(test, "A", day+8*hour, "a b", 20, 24)   // 50 by links, and 45 by path
	add(test, "C", day+9*hour, "a new", 20, 20) // 20 + 24 by both
	v := evaluate(t, fit(t, history, travel.Options{}), test)
	if v.LinkMeans.MAE != 5 || v.PathMeans.MAE != 2.5 || v.Score.Unseen != 1 ||
		!slices.Equal(v.Unknown, []string{"new"}) {
		t.Errorf("got %+v", v)
	}
}

func TestTheExampleBeatsItsBaselines(t *testing.T) {
	_, test, _ := travel.ExampleCity()
	v := evaluate(t, open(t, exampleModel(t)), test)
	if best := min(v.LinkMeans.MAE, v.PathMeans.MAE); v.Score.MAE > 0.65*best {
		t.Errorf("the error is %v s, and a baseline's %v s", v.Score.MAE, best)
	}
}
