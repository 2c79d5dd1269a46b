package travel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
)

// An Estimator answers queries from a fitted model and the trips folded into it.
// It never changes, so several goroutines may use it at once.
type Estimator struct {
	completed
	findLink, findDriver func(string) int
	halfLife             float64
	// The trips are in the order of their ends. The last that was fitted ended
	// at historyEnd.
	trips      []Trip
	historyEnd int64

	// passes lists those of all the trips, and byLink their places.
	passes []timedPass
	byLink groups
	// noise is the variance of a pass's deviation, and skew how far the deviation of
	// a long path lies above that of a link, since delays add up.
	noise, skew float64
	recent      recentRows

	// interval is the probability of the bounds, and calibration is loaded when they are first needed.
	interval    float64
	calibration func() calibration
	spread      spread
}

// A timedPass is a pass beside what history expects of it.
type timedPass struct {
	link, trip        int32
	enter             int64
	seconds, expected float32
}

// Open returns the estimator of a model that Fit made.
func Open(m *model.Model) (*Estimator, error) {
	o, err := Replay(m)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(m.Validate(), o.settle()); err != nil {
		return nil, err
	}
	lacking := func(offsets []float64) bool { return len(offsets) == 0 }
	if m.Kind != model.Tucker || len(m.Factors) != modes || len(m.Offsets) != modes ||
		slices.ContainsFunc(m.Offsets, lacking) ||
		m.Shape()[slotMode] != 2*o.Slots {
		return nil, errNoTrips
	}
	trips, err := loadTrips(m)
	if err != nil {
		return nil, err
	}
	return newEstimator(m, trips, o), nil
}

func newEstimator(m *model.Model, trips []Trip, o Options) *Estimator {
	bare := *m
	bare.Forget()
	fitted := fittedOf(trips)
	e := &Estimator{
		completed:  newCompleted(&bare, fitted),
		findLink:   finder(m.Axes[linkMode].Labels),
		findDriver: finder(m.Axes[driverMode].Labels),
		halfLife:   o.HalfLife.Seconds(),
		trips:      trips,
		historyEnd: lastEnd(fitted),
		interval:   DefaultInterval,
	}
	e.indexPasses()
	e.days = e.findDayEffects()
	e.measureSpread()
	e.spread = e.newSpread()
	e.recent = e.newRecentRows()
	e.calibration = sync.OnceValue(func() calibration { return e.loadCalibration(o) })
	return e
}

// Fold returns an estimator that also has some recent trips, and the links of
// theirs that the model lacks, which teach it nothing. Trips that it has already
// count once.
func (e *Estimator) Fold(recent *Trips) (folded *Estimator, unknown []string, err error) {
	if err := cmp.Or(e.check(), recent.check()); err != nil {
		return nil, nil, err
	}
	trips, unknown := recent.renumbered(e.findLink, e.findDriver)
	if len(unknown) == len(recent.Links) {
		return nil, nil, fmt.Errorf("the model has none of the links %s", table.List(unknown))
	}
	f := *e
	f.trips = byEnd(slices.Concat(e.trips, trips))
	f.indexPasses()
	f.recent = f.newRecentRows()
	return &f, unknown, nil
}

func (e *Estimator) check() error {
	if e == nil || e.findLink == nil {
		return errors.New("there is no estimator: Open makes one")
	}
	return nil
}

// Model returns the model with every trip that has been folded in.
func (e *Estimator) Model() *model.Model {
	m := e.Clone()
	storeTrips(m, e.trips)
	return m
}

// End returns when the last trip that the estimator has ended.
func (e *Estimator) End() int64 { return e.trips[len(e.trips)-1].End() }

// indexPasses sets passes and byLink from the trips.
func (e *Estimator) indexPasses() {
	e.passes = make([]timedPass, 0, countPasses(e.trips))
	links := make([]int32, 0, cap(e.passes))
	d := e.newDriverSlice()
	for k, t := range e.trips {
		d.setDriver(t.Driver)
		for _, p := range t.Passes {
			e.passes = append(e.passes,
				timedPass{p.Link, int32(k), p.Enter, float32(p.Seconds), float32(d.seconds(p.Link, p.Enter))})
			links = append(links, p.Link)
		}
	}
	e.byLink = groupBy(e.Shape()[linkMode], links)
}

// fittedPasses yields the passes of each fitted trip.
func (e *Estimator) fittedPasses(yield func([]timedPass) bool) {
	rest := e.passes
	for _, t := range e.trips {
		if t.fitted && !yield(rest[:len(t.Passes)]) {
			return
		}
		rest = rest[len(t.Passes):]
	}
}

// leastNoise is the least variance that a deviation is taken to have.
const leastNoise = 1e-4

// measureSpread sets noise and skew from the fitted trips.
func (e *Estimator) measureSpread() {
	var squares, skews weighted
	for passes := range e.fittedPasses {
		var seconds, expected float64
		for _, p := range passes {
			seconds += float64(p.seconds)
			expected += float64(p.expected)
			squares.add(1, square(deviation(float64(p.seconds), float64(p.expected))))
		}
		if share := skewShare(len(passes)); share > 0 {
			skews.add(share*share, deviation(seconds, expected)/share)
		}
	}
	e.noise = max(squares.meanOr(0), leastNoise)
	e.skew = skews.mean(0, 1)
}

// skewShare is how much of the skew a path of that many links has. The median of a
// sum of n like times lies that share of the way from theirs to their mean.
func skewShare(links int) float64 { return 1 - 1/float64(links) }
