package travel_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/travel"
)

func TestTheModelHasBothHalvesAndBothSides(t *testing.T) {
	m := exampleModel(t)
	if !slices.Equal(m.Shape(), []int{168, 60, 48}) || !slices.Equal(m.Ranks(), []int{5, 5, 5}) {
		t.Errorf("got the shape %v and the core %v", m.Shape(), m.Ranks())
	}
	if slots := m.Axes[2].Labels; slots[8] != "history 08:00" || slots[32] != "recent 08:00" {
		t.Errorf("got the slots %q", slots)
	}
	if len(m.Sides) != 2 || !slices.Equal(m.Sides[0].Features.Labels, []string{"length", "lanes"}) ||
		len(m.Sides[1].Features.Labels) != 4 {
		t.Errorf("got the sides %+v", m.Sides)
	}
}

func TestWithoutRegionsEachLinkIsItsOwn(t *testing.T) {
	m := fit(t, junction(), travel.Options{}).Model()
	want := []string{"link a", "link b", "link c", "link d"}
	if !slices.Equal(slices.Sorted(slices.Values(m.Sides[0].Features.Labels)), want) {
		t.Errorf("got the sides %+v", m.Sides)
	}
}

func TestTinyAndConstantHistories(t *testing.T) {
	for _, seconds := range [][]float64{{10}, {10, 10}, {10, 30}} {
		for _, count := range []int64{1, 5} {
			trips, path := new(travel.Trips), "a b"[:2*len(seconds)-1]
			for k := range count {
				add(trips, "A", k*hour, path, seconds...)
			}
			sum := trips.List[0].Seconds()
			for _, driver := range []string{"A", ""} {
				near(t, path, estimate(t, fit(t, trips, travel.Options{}), path, driver, day).Seconds, sum, 0.05)
			}
		}
	}
}

func TestBadOptions(t *testing.T) {
	for words, o := range map[string]travel.Options{
		`"d"`:          {Links: &travel.Links{IDs: []string{"a", "b", "c"}}},
		"listed twice": {Links: &travel.Links{IDs: []string{"a", "a"}}},
		"slots":        {Slots: 1 << 30},
		"rank":         {Ranks: []int{2, 2}},
	} {
		_, err := travel.Fit(t.Context(), junction(), o)
		fail(t, err, words)
	}
	r, err := travel.Fit(t.Context(), junction(), travel.Options{Ranks: []int{1 << 30, 2, 2}})
	testkit.NoError(t, err)
	if len(r.Warnings) != 1 || r.Model.Ranks()[0] != 4 {
		t.Errorf("got the core %v, with the warnings %q", r.Model.Ranks(), r.Warnings)
	}
}

func TestAnInterruptedFitResumes(t *testing.T) {
	trips := junction()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := travel.Fit(ctx, trips, travel.Options{Progress: func(model.Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) || r == nil {
		t.Fatalf("got %v, %v", r, err)
	}
	near(t, "the path", estimate(t, fit(t, trips, travel.Options{Resume: r.Model}), "a b d", "A", 0).Seconds, 90, 0.06)
	if !reflect.DeepEqual(trips, junction()) {
		t.Error("the trips have changed")
	}
}
