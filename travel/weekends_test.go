package travel_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyad-go/polyad/travel"
)

// monday is 5 January 1970, and saturday is in the same week.
const monday, saturday = 4 * day, 9 * day

// fortnight has trips along a and b, whose times of 100 s are multiplied by what pace
// returns, by a day's weather, and by chance.
func fortnight(pace func(weekend bool, hours int64) (a, b float64)) *travel.Trips {
	trips, rng := new(travel.Trips), rand.New(rand.NewPCG(1, 1))
	for date := range int64(14) {
		weather := 0.03 * rng.NormFloat64()
		for k := range int64(144) {
			about := func(share float64) float64 { return 100 * share * math.Exp(weather+0.1*rng.NormFloat64()) }
			a, b := pace(date%7 >= 5, k/6)
			add(trips, string(rune('A'+rng.IntN(9))), monday+date*day+k*600, "a b", about(a), about(b))
		}
	}
	return trips
}

func TestWeekendsHaveNoRushHour(t *testing.T) {
	e := fit(t, fortnight(func(weekend bool, hours int64) (a, b float64) {
		if hours == 8 && !weekend {
			return 2, 2
		}
		return 1, 1
	}), travel.Options{})
	const later = 21*day + 1200
	near(t, "Monday at 8", estimate(t, e, "a b", "", later+monday+8*hour).Seconds, 400, 0.08)
	near(t, "Saturday at 8", estimate(t, e, "a b", "", later+saturday+8*hour).Seconds, 200, 0.1)
	near(t, "Saturday at 13", estimate(t, e, "a b", "", later+saturday+13*hour).Seconds, 200, 0.08)
	near(t, "no date", estimate(t, e, "a b", "", 8*hour+1200).Seconds, 400, 0.08)
}

func TestWeekendsMayFillOneRoadAndEmptyAnother(t *testing.T) {
	e := fit(t, fortnight(func(weekend bool, _ int64) (a, b float64) {
		if weekend {
			return 1.5, 1 / 1.5
		}
		return 1, 1
	}), travel.Options{})
	const later = 21*day + 13*hour
	near(t, "a on Monday", estimate(t, e, "a", "", later+monday).Seconds, 100, 0.06)
	near(t, "a on Saturday", estimate(t, e, "a", "", later+saturday).Seconds, 150, 0.06)
	near(t, "b on Saturday", estimate(t, e, "b", "", later+saturday).Seconds, 67, 0.06)
}

func TestWeatherIsNotTakenForAWeekend(t *testing.T) {
	same := fit(t, fortnight(func(bool, int64) (a, b float64) { return 1, 1 }), travel.Options{})
	if same.DayMatters() || open(t, exampleModel(t)).DayMatters() {
		t.Error("weekends differ where they were simulated like weekdays")
	}
}
