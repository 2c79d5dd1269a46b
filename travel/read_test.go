package travel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

const tripHeader = "trip,vehicle_id,link_id,enter_time,seconds\n"

func TestReadTrips(t *testing.T) {
	const want = "[1 v [b 10 a 5] 1 v [a 7] 1 w [a 6]]"
	const usual = tripHeader + "1,v,b,2024-05-06 08:00:00,10\n1,v,a,2024-05-06 08:00:10,5\n" +
		"1,w,a,2024-05-06 08:00:03,6\n1,v,a,2024-05-07 08:00:00,7\n"
	const renamed = "T;Road;At;Car;Ride\n7;a;2024-05-07 08:00;v;1\n5,0;a;2024-05-06 08:00:10;v;1\n" +
		"6;a;2024-05-06 08:00:03;w;1\n10;b;2024-05-06 08:00;v;1\n"
	const bare = "1,v,b,100,10\n1,v,a,110,5\n1,w,a,103,6\n1,v,a,90000,7\n"
	for text, columns := range map[string]travel.Columns{
		usual:   {},
		renamed: {Trip: "ride", Vehicle: "car", Link: "road", Enter: "at", Seconds: "t"},
		bare:    {Trip: "1", Vehicle: "2", Link: "3", Enter: "4", Seconds: "5"},
	} {
		trips, err := travel.ReadTrips(file(t, text), columns, tensorio.Options{})
		testkit.NoError(t, err)
		var got []any
		for _, trip := range trips.List {
			var passes []any
			for _, p := range trip.Passes {
				passes = append(passes, trips.Links[p.Link], p.Seconds)
			}
			got = append(got, trip.ID, trips.Drivers[trip.Driver], passes)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestBadTrips(t *testing.T) {
	const good = tripHeader + "1,v,a,2024-05-06 08:00,5\n"
	for text, words := range map[string]string{
		tripHeader + "1,v,a,45418.333,200\n1,v,b,45418.336,5\n": "do not count seconds",
		"trip,car\n1,2\n":                    "`vehicle-column`",
		good + "2,v,a,2024-05-06 09:00,\n":   `in trip "2", has no seconds`,
		good + "2,v,,2024-05-06 09:00,5\n":   "no link",
		good + ",v,a,2024-05-06 09:00,5\n":   "no trip",
		good + "2,v,a,,5\n":                  "no time",
		good + "2,v,a,soon,5\n":              "line 3",
		good + "2,v,a,2024-05-06 09:00,-5\n": `trip "2" takes -5 seconds`,
		good + "1,v,a,2024-05-06 08:00,5\n":  "twice",
		tripHeader + "1,v,a,08:00,5\n":       "no date",
	} {
		_, err := travel.ReadTrips(file(t, text), travel.Columns{}, tensorio.Options{})
		fail(t, err, words)
	}
}

func TestReadLinks(t *testing.T) {
	path := file(t, `link_id,length,next,class,name,Region,node_id
100,58,"101,102",Main,High St,north,7
101,,102,side,Low St,north,8
102,131.5,100,main,Mill Rd,south,9
`)
	links, err := travel.ReadLinks(path, travel.Columns{}, tensorio.Options{})
	testkit.NoError(t, err)
	want := "{[100 101 102] [{length [58 NaN 131.5]} {class=main [1 0 1]} {class=side [0 1 0]}] " +
		"[north north south] [next name node_id]}"
	if got := fmt.Sprint(*links); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	links, err = travel.ReadLinks(
		path, travel.Columns{Features: []string{"node_id"}, Region: "class"}, tensorio.Options{},
	)
	testkit.NoError(t, err)
	if fmt.Sprint(links.Features, links.Regions) != "[{node_id [7 8 9]}] [Main side main]" {
		t.Errorf("got %v", *links)
	}
	for text, words := range map[string]string{
		"link_id,length\na,1\nb,2\nc,3o\n": "line 4",
		"link_id,length\na,1\na,2\n":       `"a" is listed twice`,
		"link_id,length\na,1\nTotal,1\n":   "totals",
		"road,length\na,1\n":               "`link-column`",
	} {
		_, err := travel.ReadLinks(file(t, text), travel.Columns{}, tensorio.Options{})
		fail(t, err, words)
	}
}

func FuzzTripsAndLinks(f *testing.F) {
	testkit.CapMemory(f)
	f.Add(tripHeader + "1,v,b,2024-05-06 08:00:00,10\n1,v,a,2024-05-06 08:00:10,5\n2,w,a,2024-05-07 08:00:03,6\n")
	f.Add("link_id,length,region\na,10,north\nb,2.5,\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = travel.ParseTime(text, tensorio.Options{})
		_, _ = travel.ReadLinks("-", travel.Columns{}, tensorio.Options{Stdin: strings.NewReader(text)})
		trips, err := travel.ReadTrips("-", travel.Columns{}, tensorio.Options{Stdin: strings.NewReader(text)})
		if err != nil {
			return
		}
		for _, trip := range trips.List {
			if trip.End() < trip.Start() {
				t.Errorf("trip %q ends before it starts", trip.ID)
			}
		}
	})
}

func FuzzPaths(f *testing.F) {
	testkit.CapMemory(f)
	const driven = tripHeader +
		"1,v,b,2024-05-06 08:00:00,10\n1,v,a,2024-05-06 08:00:10,5\n2,w,a,2024-05-07 08:00:03,6\n"
	e := fit(f, testkit.Must(travel.ReadTrips(file(f, driven), travel.Columns{}, tensorio.Options{})), travel.Options{})
	f.Add(driven)
	f.Add("trip_id,path\n1,b a\n2,\"['a', 'b']\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		input := tensorio.Options{Stdin: strings.NewReader(text)}
		queries, _ := e.ReadPaths("-", travel.Columns{}, input, travel.Query{})
		for _, query := range queries {
			if got, err := e.Estimate(query.Query); err == nil && !(got.Seconds >= 0) {
				t.Errorf("%v takes %g s", query, got.Seconds)
			}
		}
	})
}

func TestIDsMatchWithOrWithoutAZeroAfterThePoint(t *testing.T) {
	text := tripHeader + "1,7.0,110.0,2024-05-06 08:00:00,10\n1.0,7,110.5,2024-05-06 08:00:10,5\n" +
		"2,7,110,2024-05-06 09:00:00,12\n"
	trips := testkit.Must(travel.ReadTrips(file(t, text), travel.Columns{}, tensorio.Options{}))
	if got := fmt.Sprint(len(trips.List), trips.Links, trips.Drivers); got != "2 [110 110.5] [7]" {
		t.Errorf("got %s", got)
	}
	links := testkit.Must(
		travel.ReadLinks(file(t, "link_id,length\n110.00,80\n110.5,40\n"), travel.Columns{}, tensorio.Options{}),
	)
	e := fit(t, trips, travel.Options{Links: links})
	if got, want := estimate(
		t, e, "110.0", "7.0", 0,
	), estimate(
		t,
		e,
		"110",
		"7",
		0,
	); got.Seconds != want.Seconds ||
		!got.KnownDriver {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestIDsThatLookAlikeAreKeptApartWithAWarning(t *testing.T) {
	trips, _, _ := travel.ExampleCity()
	trips.Links = slices.Clone(trips.Links)
	trips.Links[0], trips.Links[1] = "Main", "main"
	trips.List = trips.List[:200]
	r, err := travel.Fit(t.Context(), trips, travel.Options{MaxIter: 1})
	testkit.NoError(t, err)
	if !slices.Contains(r.Warnings, `link: "Main" and "main" look alike, but are kept apart`) {
		t.Errorf("got the warnings %q", r.Warnings)
	}
}
