package polyad

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/travel"
)

func (r *Travel) checkUse(set *optionSet) error {
	training := append(set.givenIn(GroupFitting, "threads"), "links", "checkpoint", "resume", "replay")
	switch err := set.refuse("fitting, not a saved model", training...); {
	case err != nil:
		return err
	case r.Output != "" && !r.Recent.given() && !r.Paths.given():
		return usagef("`output` is for fitting, for `paths`, or for a model that takes in `recent` trips")
	case !r.Recent.given() && !r.Test.given() && !r.asks():
		return usagef("with a model, give `path`, `paths`, `test`, or `recent` and `output`")
	}
	return nil
}

// use works with a saved model.
func (t *travelJob) use(ctx context.Context) error {
	r := t.request
	m, err := t.loadStored(r.Data, reader{})
	if err != nil {
		return err
	}
	if _, err := travel.Replay(m); err != nil {
		return fmt.Errorf("%s: %w", r.Data, err)
	}
	modelOutput, tableOutput := r.Output, ""
	if r.Paths.given() {
		modelOutput, tableOutput = "", r.Output
	}
	err = cmp.Or(t.checkModelOutput(modelOutput, anyModel(model.Tucker)), t.checkTableOutput(tableOutput, 1, 1))
	if err != nil {
		return err
	}
	t.files.Zone = cmp.Or(t.files.Zone, m.Axes[len(m.Axes)-1].Zone)
	if err := t.readSeen(m); err != nil {
		return err
	}
	if err := t.loadRequests(); err != nil {
		return err
	}
	f := &fitted{model: m, findings: findings{facts: object{}}}
	e, err := t.fold(f)
	if err != nil {
		return err
	}
	if err := t.answer(ctx, e, f); err != nil {
		return err
	}
	if err := t.saveModel(modelOutput, f.model); err != nil {
		return err
	}
	t.summarise(f.facts, f.describe)
	return nil
}

// readSeen gives the model its trips, or returns an error if it has none.
func (t *travelJob) readSeen(m *model.Model) error {
	r := t.request
	if !r.Seen.given() {
		if err := m.CheckRecords(); err != nil {
			return fmt.Errorf("%s: %w", r.Data, err)
		}
		return nil
	}
	trips, err := t.loadTrips(r.Seen, true)
	if err != nil {
		return err
	}
	if err := travel.Remember(m, trips); err != nil {
		return fmt.Errorf("%s: %w", r.Seen, err)
	}
	return nil
}

// fold takes any recent trips into f's model, and returns its estimator.
func (t *travelJob) fold(f *fitted) (*travel.Estimator, error) {
	e, err := travel.Open(f.model)
	if err != nil || t.recent == nil {
		return e, err
	}
	e, unknown, err := e.Fold(t.recent)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.request.Recent, err)
	}
	t.warnOfLinks(t.request.Recent, unknown, "left out")
	f.model = e.Model()
	return e, nil
}

// answer adds the test's and the query's findings to f.
func (t *travelJob) answer(ctx context.Context, e *travel.Estimator, f *fitted) error {
	r := t.request
	e, err := e.WithInterval(t.interval())
	if err != nil {
		return err
	}
	f.add(object{"interval": t.interval(), "day_matters": e.DayMatters()}, func(p *page) {
		if e.DayMatters() {
			p.linef("Weekends differ from weekdays in these trips, so the day counts.")
		}
	}, nil)
	if t.tested != nil {
		if err := t.score(ctx, e, f); err != nil {
			return fmt.Errorf("%s: %w", r.Test, err)
		}
	}
	switch {
	case r.Paths.given():
		return t.estimateFile(ctx, e, f)
	case r.Path != nil:
		return t.estimate(e, f)
	}
	return nil
}

func (t *travelJob) interval() float64 { return valueOr(t.request.Interval, travel.DefaultInterval) }

func (t *travelJob) intervalName() string { return fmt.Sprintf("%.6g%%", 100*t.interval()) }

const noInterval = "the model has too few trips to give bounds for this `interval`"

func (t *travelJob) warnOfLinks(source Source, unknown []string, outcome string) {
	if len(unknown) > 0 {
		t.warnf("%s: the model lacks %s, %s: %s",
			source, spell.Count(len(unknown), "link"), outcome, table.List(unknown))
	}
}

func (t *travelJob) score(ctx context.Context, e *travel.Estimator, f *fitted) error {
	r := t.request
	v, err := e.Evaluate(ctx, t.tested, r.Threads)
	if err != nil {
		return err
	}
	t.warnOfLinks(r.Test, v.Unknown, "taken as average")
	if v.Early > 0 {
		t.warnf("%s: left out of the score: %s that began before the model's history ended",
			r.Test, spell.Count(v.Early, "trip"))
	}
	facts := object{
		"test": scoreFacts(v.Score),
		"baselines": object{
			"link_means":        scoreFacts(v.LinkMeans),
			"path_hour_means":   scoreFacts(v.PathMeans),
			"path_hour_medians": scoreFacts(v.PathMedians),
		},
	}
	if v.Width > 0 {
		facts["coverage"] = v.Coverage
		facts["interval_width"] = v.Width
	}
	f.add(facts, func(p *page) {
		row := func(name string, s model.Score) {
			p.row(name, fmt.Sprintf("%.2f", s.MAE), fmt.Sprintf("%.2f", s.RMSE), fmt.Sprintf("%.1f%%", 100*s.MAPE))
		}
		p.gap()
		p.linef("Test on %s, %d by unknown drivers:", spell.Count(v.Score.Count, "trip"), v.Score.Unseen)
		p.row("", "MAE (s)", "RMSE (s)", "MAPE")
		row("This model", v.Score)
		row("Summed link means", v.LinkMeans)
		row("Path-by-hour means", v.PathMeans)
		row("Path-by-hour medians", v.PathMedians)
		if v.Width > 0 {
			p.gap()
			p.linef("The %s intervals hold %.1f%% of these trips, and are %.1f s wide on average.",
				t.intervalName(), 100*v.Coverage, v.Width)
		}
	}, nil)
	return nil
}

// usualQuery returns the request's driver and time of departure.
func (t *travelJob) usualQuery(e *travel.Estimator) travel.Query {
	if t.request.Depart == "" {
		return travel.Query{Driver: t.request.Driver, Depart: e.End() + 1}
	}
	return travel.Query{Driver: t.request.Driver, Depart: t.depart}
}

// spellDeparture leaves the date out of a time of a usual day.
func spellDeparture(when int64) string {
	return strings.TrimPrefix(travel.FormatTime(when), "1970-01-01 ")
}

func (t *travelJob) estimate(e *travel.Estimator, f *fitted) error {
	q := t.usualQuery(e)
	for _, link := range t.request.Path {
		q.Path = append(q.Path, strings.TrimSpace(link))
	}
	estimate, err := e.Estimate(q)
	if err != nil {
		return err
	}
	driver := q.Driver
	if !estimate.KnownDriver {
		driver = "an average driver"
	}
	if !estimate.KnownDriver && q.Driver != "" {
		t.warnf("the model does not know the driver %.40q, and takes an average one", q.Driver)
	}
	for _, gap := range estimate.Gaps {
		t.warnf("the path's links may not join: %s", gap)
	}
	if estimate.High == 0 {
		t.warn(noInterval)
	}
	when := spellDeparture(q.Depart)
	f.add(object{"estimate": estimate, "depart": when}, func(p *page) {
		p.gap()
		p.linef("%.1f s for %s, leaving at %s:", estimate.Seconds, driver, when)
		p.row("Seconds", "From", "Trips", "Recent", "Links")
		for _, piece := range estimate.Pieces {
			source := "completed"
			if piece.Observed {
				source = "observed"
			}
			links := strings.Join(piece.Links, ", ")
			p.row(fmt.Sprintf("%.1f", piece.Seconds), source, piece.Trips, piece.Recent, links)
		}
		if estimate.High > 0 {
			p.gap()
			p.linef("The %s interval is %.1f to %.1f s.", t.intervalName(), estimate.Low, estimate.High)
		}
	}, nil)
	return nil
}
