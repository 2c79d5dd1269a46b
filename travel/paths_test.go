package travel_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

func TestIntervalsHoldLaterTrips(t *testing.T) {
	_, test, _ := travel.ExampleCity()
	for _, want := range []float64{0.5, 0.9} {
		e := testkit.Must(open(t, exampleModel(t)).WithInterval(want))
		if got := evaluate(t, e, test).Coverage; math.Abs(got-want) > 0.06 {
			t.Errorf("the intervals hold %v of the trips, want %v", got, want)
		}
	}
}

func TestIntervalsHoldWhereTripsAreFew(t *testing.T) {
	all, links, err := travel.City{Side: 20, Drivers: 700, Trips: 1200, Days: 7, Seed: 3}.Simulate()
	testkit.NoError(t, err)
	history, test := all.Split(all.List[900].Start())
	if got := evaluate(t, fit(t, history, travel.Options{Links: links}), test).Coverage; math.Abs(got-0.9) > 0.07 {
		t.Errorf("the intervals hold %v of the trips", got)
	}
}

func TestAModelWithoutACalibrationMakesOne(t *testing.T) {
	e := fit(t, junction(), travel.Options{})
	m := e.Model()
	m.Run.Tuning = nil
	got, want := estimate(t, open(t, m), "a b", "A", 0), estimate(t, e, "a b", "A", 0)
	if got.Low == 0 || got.Low != want.Low || got.High != want.High {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestIntervalsWidenWithDoubt(t *testing.T) {
	e := open(t, exampleModel(t))
	width := func(path, driver string) float64 {
		got := estimate(t, e, path, driver, 13*hour)
		return got.High / got.Low
	}
	if sure := width("j1-j2", "driver7"); !(width("j1-j2", "") > sure && width("j48-j49", "driver7") > sure) {
		t.Error("an unknown driver, or a link that nobody drove, leaves the interval as it is")
	}
}

func TestAFewTripsGiveNoInterval(t *testing.T) {
	trips := junction()
	trips.List = trips.List[:10]
	if got := estimate(t, fit(t, trips, travel.Options{}), "a b", "", 0); got.Low != 0 || got.High != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestLinksThatDoNotJoinAreNamed(t *testing.T) {
	trips := junction()
	add(trips, "A", 5000, "a c", 20, 10) // its b was lost
	e := fit(t, trips, travel.Options{})
	for path, want := range map[string][]travel.Gap{
		"a b d":   nil,
		"a c":     {{From: "a", To: "c", Trips: 1}},
		"b a b b": {{From: "b", To: "a"}, {From: "b", To: "b"}},
		"c a":     {{From: "c", To: "a"}}, // one trip ends with c, and the next begins with a
	} {
		if got := estimate(t, e, path, "", 0).Gaps; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestPathsAsPeopleSaveThem(t *testing.T) {
	e := fit(t, junction(), travel.Options{})
	usual := travel.Query{Driver: "B", Depart: 7}
	for _, text := range []string{
		"id,path,driver,depart\nx,\"a,b,c\",A,1970-01-02 08:00\ny,b,,\n",
		"Path;Vehicle_ID;Departure;Trip\na b c;A;2 Jan 1970 8:00;x\nb;;;y\n",
		"trip\tpath\tdriver\tdepart\nx\t['a', 'b', 'c']\tA\t1970-01-02T08:00:00\ny\t['b']\t\t\n",
		"trip,link_id,vehicle_id,enter_time\nx,a,A,1970-01-02 08:00\ny,b,,\nx,b,A,\nx,c,A,\n",
	} {
		got, err := e.ReadPaths(file(t, text), travel.Columns{}, tensorio.Options{}, usual)
		if want := "[{x {[a b c] A 115200}} {y {[b] B 7}}]"; fmt.Sprint(got) != want {
			t.Errorf("%q: got %v and %v", text, got, err)
		}
	}
	_, err := e.ReadPaths(file(t, "a,b,c\na,b,d\n"), travel.Columns{}, tensorio.Options{}, travel.Query{})
	fail(t, err, "a column named path")
}

func TestDeparturesThatAreNotSecondsAreRefused(t *testing.T) {
	trips := junction()
	for _, trip := range trips.List {
		for k := range trip.Passes {
			trip.Passes[k].Enter += 1_700_000_000
		}
	}
	e := fit(t, trips, travel.Options{})
	read := func(depart string) error {
		_, err := e.ReadPaths(file(t, "path,depart\na b,"+depart+"\n"), travel.Columns{}, tensorio.Options{},
			travel.Query{})
		return err
	}
	for _, depart := range []string{"45730.354", "830", "20250314"} {
		fail(t, read(depart), "do not count seconds")
	}
	testkit.NoError(t, read("1700500000"))
	testkit.NoError(t, read("08:30"))
}

func TestOneBadPathLeavesTheRest(t *testing.T) {
	e := fit(t, junction(), travel.Options{})
	queries := []travel.Query{{Path: strings.Fields("a z")}, {Path: strings.Fields("a b")}}
	got := testkit.Must(e.EstimateAll(t.Context(), queries, 2))
	fail(t, got[0].Err, `"z"`)
	if want := estimate(t, e, "a b", "", 0); got[1].Seconds != want.Seconds || got[1].High != want.High {
		t.Errorf("got %+v, want %+v", got[1], want)
	}
}
