package travel_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/modelfile"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Errorf("%s: got %v, want %v to within %v of it", what, got, want, share)
	}
}

// junction has trips along a, b and then c or d. Turning into d makes b slow, and
// the driver "slow" takes half as long again over everything.
func junction() *travel.Trips {
	trips, rng := new(travel.Trips), rand.New(rand.NewPCG(1, 1))
	for k := range int64(600) {
		driver, pace := string(rune('A'+k%7)), 1.0
		if k%11 == 0 {
			driver, pace = "slow", 1.5
		}
		about := func(seconds float64) float64 { return pace * seconds * math.Exp(0.03*rng.NormFloat64()) }
		if rng.IntN(2) == 0 {
			add(trips, driver, k*600, "a b c", about(20), about(30), about(10))
		} else {
			add(trips, driver, k*600, "a b d", about(20), about(60), about(10))
		}
	}
	return trips
}

func TestSubPathsKeepTheDelayOfATurn(t *testing.T) {
	e := fit(t, junction(), travel.Options{})
	straight, turning := estimate(t, e, "a b c", "A", 9*hour), estimate(t, e, "a b d", "A", 9*hour)
	near(t, "straight on", straight.Seconds, 60, 0.06)
	near(t, "turning", turning.Seconds, 90, 0.06)
	var links []string
	sum := 0.0
	for _, piece := range turning.Pieces {
		links, sum = append(links, piece.Links...), sum+piece.Seconds
	}
	if !slices.Equal(links, []string{"a", "b", "d"}) || sum != turning.Seconds {
		t.Errorf("the pieces do not make up the path: %+v", turning)
	}
}

func TestDriversDiffer(t *testing.T) {
	e := fit(t, junction(), travel.Options{})
	near(t, "the slow driver", estimate(t, e, "a b c", "slow", 9*hour).Seconds, 90, 0.08)
	stranger := estimate(t, e, "a b c", "stranger", 9*hour)
	near(t, "an unknown driver", stranger.Seconds, 62, 0.08)
	if stranger.KnownDriver {
		t.Error("the stranger is known")
	}
}

func TestASingleTripIsNotAPiece(t *testing.T) {
	trips := junction()
	add(trips, "A", 5000, "c a", 100, 200)
	got := estimate(t, fit(t, trips, travel.Options{}), "c a", "B", 5000)
	near(t, "the path", got.Seconds, 30, 0.2)
	if len(got.Pieces) != 2 {
		t.Errorf("got the pieces %+v", got.Pieces)
	}
}

func TestUndrivenLinksFollowTheirFeatures(t *testing.T) {
	_, _, links := travel.ExampleCity()
	e := open(t, exampleModel(t))
	for _, id := range []string{"j48-j49", "j49-j48", "j42-j49", "j49-j42"} {
		got := estimate(t, e, id, "", 13*hour)
		const avenueSpeed = 15
		near(t, id, got.Seconds, links.Features[0].Values[slices.Index(links.IDs, id)]/avenueSpeed, 0.2)
		if got.Pieces[0].Observed || got.Pieces[0].Trips > 0 {
			t.Errorf("%s has been driven: %+v", id, got)
		}
	}
}

func TestUnknownLinksAreNamed(t *testing.T) {
	_, err := open(t, exampleModel(t)).Estimate(travel.Query{Path: []string{"j1-j2", "nowhere"}})
	fail(t, err, `"nowhere"`)
}

func TestRecentTripsCountUntilTheyFade(t *testing.T) {
	const now = 5*day + 9*hour
	e, jam := fit(t, junction(), travel.Options{}), new(travel.Trips)
	for k := range int64(30) {
		add(jam, "new", now-400+5*k, "a b c", 40, 60, 20)
	}
	folded, _, err := e.Fold(jam)
	testkit.NoError(t, err)
	near(t, "without the jam", estimate(t, e, "a b c", "A", now).Seconds, 60, 0.06)
	near(t, "in the jam", estimate(t, folded, "a b c", "A", now).Seconds, 115, 0.1)
	near(t, "hours later", estimate(t, folded, "a b c", "A", now+6*hour).Seconds, 60, 0.08)
	// Only the tensor's recent slot can tell of a link that the jam's trips missed.
	if got := estimate(t, folded, "d", "A", now).Seconds; got < 11 {
		t.Errorf("d takes %v s beside the jam, and 10 s without it", got)
	}
}

func TestASavedModelTakesRecentTripsOnce(t *testing.T) {
	_, today, _ := travel.ExampleCity()
	folded, _, err := open(t, exampleModel(t)).Fold(today)
	testkit.NoError(t, err)
	path := filepath.Join(t.TempDir(), "city.npz")
	testkit.NoError(t, tensorio.WriteModel(path, folded.Model()))
	m, err := tensorio.ReadModel(path)
	testkit.NoError(t, err)
	again, _, err := open(t, m).Fold(today)
	testkit.NoError(t, err)
	ask := func(e *travel.Estimator) travel.Estimate {
		return estimate(t, e, "j1-j2 j2-j3 j3-j10", "driver7", today.Start()+5*hour)
	}
	if want := ask(folded); !reflect.DeepEqual(ask(open(t, m)), want) || !reflect.DeepEqual(ask(again), want) {
		t.Errorf("got %+v and %+v, want %+v", ask(open(t, m)), ask(again), want)
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	for _, column := range []int{0, 1} {
		m := open(t, exampleModel(t)).Model()
		m.Records["trips"].Set(3, column, 1e6)
		_, err := travel.Open(m)
		fail(t, err, "damaged")
	}
}

func TestASharedModelAsksForItsTrips(t *testing.T) {
	var file bytes.Buffer
	testkit.NoError(t, modelfile.Write(&file, exampleModel(t)))
	m := testkit.Must(modelfile.Read(&file))
	fail(t, testkit.ErrorOf(travel.Open(m)), "`seen`")
	history, today, _ := travel.ExampleCity()
	testkit.NoError(t, travel.Remember(m, history))
	ask := func(m *model.Model) travel.Estimate {
		return estimate(t, open(t, m), "j1-j2 j2-j3 j3-j10", "driver7", today.Start())
	}
	if got, want := ask(m), ask(exampleModel(t)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
