package polyad

import (
	"strings"

	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

const exampleCity = examplePrefix + "city"

// loadTrips reads a file, or takes the example's history or else its next day.
// It returns nil if the source is not given.
func (t *travelJob) loadTrips(source Source, history bool) (trips *travel.Trips, err error) {
	switch {
	case !source.given():
		return nil, nil
	case strings.EqualFold(source.Path, exampleCity):
		days, trips, links := travel.ExampleCity()
		if history {
			trips = days
			t.links = links
		}
		t.notef("%s: %s (simulated)", source, trips)
		return trips, nil
	case !source.needsReader():
		return nil, usagef("%s has no trips; %s does", source, exampleCity)
	}
	path, o := source.locate(t.files)
	read := func(o tensorio.Options) (*travel.Trips, error) { return travel.ReadTrips(path, t.request.Columns, o) }
	if source == t.request.Data {
		trips, err = read(o)
	} else {
		trips, err = readOther(t.session, source.String(), o, read)
	}
	if err == nil {
		t.notef("%s: %s", source, trips)
	}
	return trips, err
}

// loadHistory reads the trips to fit, and their links.
func (t *travelJob) loadHistory() (*travel.Trips, error) {
	r := t.request
	trips, err := t.loadTrips(r.Data, true)
	if err != nil || !r.Links.given() {
		return trips, err
	}
	if r.Links.isValue() {
		return nil, usagef("`links` must be a table")
	}
	path, o := r.Links.locate(t.files)
	o.Header, o.Sheet, o.Separator = "", "", "" // those describe the trips
	t.links, err = readOther(t.session, r.Links.String(), o, func(o tensorio.Options) (*travel.Links, error) {
		return travel.ReadLinks(path, r.Columns, o)
	})
	if err == nil {
		t.notef("%s: %s", r.Links, t.links)
	}
	return trips, err
}

// loadRequests reads the time of departure, the recent trips and the test.
func (t *travelJob) loadRequests() (err error) {
	r := t.request
	if r.Depart != "" {
		t.depart, err = travel.ParseTime(r.Depart, t.files)
		if err != nil {
			return usagef("`depart`: %w", err)
		}
	}
	t.recent, err = t.loadTrips(r.Recent, false)
	if err == nil {
		t.tested, err = t.loadTrips(r.Test, false)
	}
	return err
}
