package polyad

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

// Travel learns travel times from map-matched trips or, if Data is a model, uses them.
// The details of a fit are a *travel.Result. Those of a file of paths are a
// []travel.Outcome, and its table is "output".
type Travel struct {
	Data Source
	// The query.
	Path           []string
	Driver, Depart string
	Recent         Source
	// Paths holds many queries, for a model.
	Paths    Source
	Interval *float64
	// Seen holds the trips of the fit, for a model that lacks its records.
	Seen Source

	Rank     Sizes
	Slots    *int
	HalfLife *time.Duration
	Control
	Links   Source
	Columns travel.Columns
	Reading
	Saving
}

var travelCommand = Command{
	Name:    "travel",
	Purpose: "Estimate the travel time of a path from map-matched trips",
	Description: "Complete the link × driver × time-slot tensor of some trips by a Tucker model that is coupled to " +
		"the links' features and to the traffic. Estimate a path by the best concatenation of sub-paths that " +
		"others drove and of completed links.\n\n" +
		"The trips are a table with a row for each link passed. Given the saved model instead, take in recent " +
		"trips, estimate a path or a file of them, or score test trips, with no new fit.\n\n" +
		"example:city is six simulated days with their links. As `recent` or `test` it is the seventh.",
	New: func() Request { return new(Travel) },
}

func (r *Travel) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the trips, or a model").required()
	set.add(&r.Path, "path", "estimate the path along these `LINKS`")
	set.add(&r.Paths, "paths", "estimate each path in `FILE` under MODEL, from its columns path, driver and depart")
	set.add(&r.Driver, "driver", "the `VEHICLE` that drives it (default an average one)")
	set.add(&r.Depart, "depart",
		"when it sets out: a date and `TIME`, or a time alone for a usual weekday (default when the last trip ended)")
	set.add(&r.Interval, "interval", "give bounds that hold a trip's time with this `PROBABILITY`").
		byDefault(travel.DefaultInterval).positive()
	set.add(&r.Recent, "recent", "fold in the recent `TRIPS` of this file")
	set.add(&r.Seen, "seen", "take the `TRIPS` of MODEL's fit from this file, not from the records beside it")
	set.group = GroupFitting
	set.add(&r.Rank, "rank", "the core's `SIZES` in links, drivers and slots, or one for all (default 5)")
	set.add(&r.Slots, "slots", "cut the day into `N` time slots").byDefault(travel.DefaultSlots).atLeast(1)
	set.add(&r.HalfLife, "half-life", "the `TIME` in which a recent trip loses half of its say").
		byDefault(travel.DefaultHalfLife).positive()
	r.declareWith(set, travel.DefaultTol, travel.DefaultMaxIter)
	r.declareColumns(set)
	set.borrow(r.Reading.declare,
		"header", "totals", "separator", "sheet", "encoding", "zone", "date-order", "decimal", "read-as")
	set.borrow(r.Saving.declare, "output", "test", "checkpoint", "resume", "replay")
	set.reword("output",
		"save the model in `FILE`, which ends in .npz, and its trips beside it; or the table of estimates of `paths`")
	set.reword("test", "score the whole `TRIPS` of this file, each from trips that had ended before it began")
}

func (r *Travel) declareColumns(set *optionSet) {
	c, usual := &r.Columns, travel.DefaultColumns()
	set.group = GroupInput
	set.add(&r.Links, "links", "a `FILE` with a row for each link: its id, features and perhaps region")
	set.add(&c.Features, "features",
		"the `COLUMNS` of `links` that are features (default those of numbers or a few kinds)")
	set.add(&c.Region, "region-column",
		"the `COLUMN` of `links` that holds regions (default region, or else each link is its own)")
	set.add(&c.Trip, "trip-column", "the `COLUMN` of trip ids, which are local to a file").byDefault(usual.Trip)
	set.add(&c.Vehicle, "vehicle-column", "the `COLUMN` of vehicles or drivers").byDefault(usual.Vehicle)
	set.add(&c.Link, "link-column", "the `COLUMN` of links").byDefault(usual.Link)
	set.add(&c.Enter, "enter-column", "the `COLUMN` of dates and times at which a link was entered").
		byDefault(usual.Enter)
	set.add(&c.Seconds, "seconds-column", "the `COLUMN` of seconds spent on a link").byDefault(usual.Seconds)
}

// tripFileOptions describe the files of trips and links.
var tripFileOptions = []string{
	"trip-column", "vehicle-column", "link-column", "enter-column", "seconds-column",
	"header", "totals", "separator", "sheet", "encoding", "decimal",
}

// check refuses options that would have no effect.
func (r *Travel) check(set *optionSet) error {
	switch {
	case r.Output != "" && !r.Paths.given() && extensionOf(r.Output) != ".npz":
		return usagef("only .npz holds a model with its trips; convert writes its factors in other forms")
	case r.Path != nil && len(r.Path) == 0:
		return usagef("`path` needs at least one link")
	case r.Path != nil && r.Paths.given():
		return usagef("give `path` or `paths`, not both")
	case valueOr(r.Interval, 0) >= 1:
		return usagef("`interval` is a probability below 1, such as 0.9")
	}
	var errs []error
	if r.Data.isModel() {
		errs = append(errs, r.checkUse(set))
	} else {
		errs = append(errs, set.refuse("a saved model", "seen", "paths"))
	}
	if !r.asks() {
		errs = append(errs, set.refuse("a query, which needs `path` or `paths`", "driver", "depart"))
	}
	if !r.asks() && !r.Test.given() {
		errs = append(errs, set.refuse("`path`, `paths` or `test`", "interval"))
	}
	if !r.Links.given() {
		errs = append(errs, set.refuse("`links`", "features", "region-column"))
	}
	isTable := func(source *Source) bool { return source.given() && !source.isExample() && !source.isModel() }
	if !slices.ContainsFunc(set.sources(), isTable) {
		errs = append(errs, set.refuse("files of trips", tripFileOptions...))
	}
	return cmp.Or(errs...)
}

func (r *Travel) asks() bool { return r.Path != nil || r.Paths.given() }

func (r *Travel) run(ctx context.Context, s *session) error {
	if err := r.check(s.options); err != nil {
		return err
	}
	files, err := (&reader{Reading: r.Reading, threads: r.Threads}).options()
	if err != nil {
		return err
	}
	t := &travelJob{session: s, request: r, files: files}
	if r.Data.isModel() {
		return t.use(ctx)
	}
	return t.train(ctx)
}

// A travelJob is one run of a Travel request.
type travelJob struct {
	*session
	request *Travel
	// files says how to read trips and times.
	files tensorio.Options

	links          *travel.Links
	recent, tested *travel.Trips
	depart         int64
}

func (t *travelJob) train(ctx context.Context) error {
	r := t.request
	j := t.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	var trips *travel.Trips
	err := j.readBy(model.Tucker, func() (_ *dataset, err error) {
		trips, err = t.loadHistory()
		if err == nil {
			err = t.loadRequests()
		}
		return &dataset{Input: new(tensorio.Input), source: r.Data}, err
	})
	if err != nil {
		return err
	}
	o, err := t.options(j)
	if err != nil {
		return err
	}
	return j.fit(ctx, anyModel(model.Tucker), func() (*fitted, error) {
		result, err := travel.Fit(ctx, trips, o)
		if result == nil {
			return nil, err
		}
		t.result.Details = result
		f := fittedTravel(result)
		if err == nil && (t.recent != nil || t.tested != nil || r.Path != nil) {
			e, foldErr := t.fold(f)
			f.afterSaving(func() error {
				if foldErr != nil {
					return foldErr
				}
				return t.answer(ctx, e, f)
			})
		}
		return f, err
	})
}

// options returns those of the run being replayed, as the request changes them.
func (t *travelJob) options(j *fitJob) (o travel.Options, err error) {
	r := t.request
	if j.replayed != nil {
		o, err = travel.Replay(j.replayed)
		if err != nil {
			return o, fmt.Errorf("%s: %w", j.replayedName(), err)
		}
	}
	if r.Rank != nil {
		o.Ranks = r.Rank
	}
	override(&o.Slots, r.Slots)
	override(&o.HalfLife, r.HalfLife)
	r.applyControl(&o.Seed, &o.Tol, &o.MaxIter, &o.Threads)
	o.Links = t.links
	o.Test = t.tested
	o.Progress = t.showFit
	o.Checkpoint, o.CheckpointEvery, o.Resume = j.checkpoints()
	return o, nil
}

func fittedTravel(r *travel.Result) *fitted {
	f := &fitted{model: r.Model, warnings: r.Warnings, setup: r.Setup, solve: r.Solve}
	shape := r.Model.Shape()
	facts := object{"observed": r.Observed, "missing": tensor.Size(shape) - float64(r.Observed), "undriven": r.Undriven}
	f.add(facts, func(p *page) {
		p.linef("Completed %s links × drivers × slots from %s, with a %s core.",
			tensor.FormatShape(shape), spell.Count(r.Observed, "cell"), tensor.FormatShape(r.Model.Ranks()))
		if r.Undriven > 0 {
			p.linef("Estimated %s that nobody drove.", spell.Count(r.Undriven, "link"))
		}
	}, nil)
	return f
}
