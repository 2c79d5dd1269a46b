package travel_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/travel"
)

const hour, day = 3600, 24 * 3600

func fail(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

// example is the example city's model, which tests share.
var example = sync.OnceValues(func() (*travel.Result, error) {
	history, _, links := travel.ExampleCity()
	return travel.Fit(context.Background(), history, travel.Options{Links: links})
})

func exampleModel(t testing.TB) *model.Model {
	r, err := example()
	testkit.NoError(t, err)
	return r.Model
}

func open(t testing.TB, m *model.Model) *travel.Estimator {
	t.Helper()
	e, err := travel.Open(m)
	testkit.NoError(t, err)
	return e
}

func fit(t testing.TB, trips *travel.Trips, o travel.Options) *travel.Estimator {
	t.Helper()
	r, err := travel.Fit(t.Context(), trips, o)
	testkit.NoError(t, err)
	return open(t, r.Model)
}

func estimate(t testing.TB, e *travel.Estimator, path, driver string, depart int64) travel.Estimate {
	t.Helper()
	got, err := e.Estimate(travel.Query{Path: strings.Fields(path), Driver: driver, Depart: depart})
	testkit.NoError(t, err)
	return got
}

// add appends a trip along a path, with the seconds of each link.
func add(trips *travel.Trips, driver string, start int64, path string, seconds ...float64) {
	number := func(labels *[]string, label string) int32 {
		if !slices.Contains(*labels, label) {
			*labels = append(*labels, label)
		}
		return int32(slices.Index(*labels, label))
	}
	trip := travel.Trip{Driver: number(&trips.Drivers, driver)}
	for k, link := range strings.Fields(path) {
		pass := travel.Pass{Link: number(&trips.Links, link), Enter: start, Seconds: seconds[k]}
		trip.Passes = append(trip.Passes, pass)
		start += int64(seconds[k])
	}
	trips.List = append(trips.List, trip)
}

func writeTrips(t testing.TB, path string, trips *travel.Trips) {
	f, err := os.Create(path)
	testkit.NoError(t, err)
	w := bufio.NewWriter(f)
	fmt.Fprintln(w, "trip,vehicle_id,link_id,enter_time,seconds")
	for _, trip := range trips.List {
		for _, p := range trip.Passes {
			fmt.Fprintf(w, "%s,%s,%s,%s,%v\n",
				trip.ID, trips.Drivers[trip.Driver], trips.Links[p.Link], travel.FormatTime(p.Enter), p.Seconds)
		}
	}
	testkit.NoError(t, w.Flush())
	testkit.NoError(t, f.Close())
}

func file(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "table.csv")
	testkit.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
