package travel_test

import (
	"cmp"
	"flag"
	"path/filepath"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

var cityFolder = flag.String("city", "", "keep the files of BenchmarkLargeCity in this `folder`")

// BenchmarkLargeCity reads and fits 5 million passes of 100,488 links by 30,000 drivers.
func BenchmarkLargeCity(b *testing.B) {
	folder := cmp.Or(*cityFolder, b.TempDir())
	tripsPath, linksPath := filepath.Join(folder, "trips.csv"), filepath.Join(folder, "links.csv")
	trips, links, err := travel.City{Side: 159, Drivers: 30_000, Trips: 254_000, Days: 7, Seed: 1}.Simulate()
	testkit.NoError(b, err)
	writeTrips(b, tripsPath, trips)
	columns := []tensorio.Column{{Name: "link_id", Text: links.IDs}, {Name: "region", Text: links.Regions}}
	for _, f := range links.Features {
		columns = append(columns, tensorio.Column{Name: f.Name, Numbers: f.Values})
	}
	testkit.NoError(b, tensorio.WriteTable(linksPath, columns...))
	for b.Loop() {
		trips, err := travel.ReadTrips(tripsPath, travel.Columns{}, tensorio.Options{})
		testkit.NoError(b, err)
		links, err := travel.ReadLinks(linksPath, travel.Columns{}, tensorio.Options{})
		testkit.NoError(b, err)
		_, err = travel.Fit(b.Context(), trips, travel.Options{Links: links, Slots: 8})
		testkit.NoError(b, err)
	}
}
