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
	case r.Output != "" && !r.Recent.given():
		return usagef("`output` is for fitting, or for a model that takes in `recent` trips")
	case !r.Recent.given() && !r.Test.given() && r.Path == nil:
		return usagef("with a model, give `path`, `test`, or `recent` and `output`")
	}
	return nil
}

// use works with a saved model.
func (t *travelJob) use(ctx context.Context) error {
	r := t.request
	m, err := t.loadStored(r.Data)
	if err != nil {
		return err
	}
	if _, err := travel.Replay(m); err != nil {
		return fmt.Errorf("%s: %w", r.Data, err)
	}
	if err := t.checkModelOutput(r.Output, anyModel(model.Tucker)); err != nil {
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
	if err := t.saveModel(r.Output, f.model); err != nil {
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
	if t.tested != nil {
		if err := t.score(ctx, e, f); err != nil {
			return fmt.Errorf("%s: %w", r.Test, err)
		}
	}
	if r.Path == nil {
		return nil
	}
	return t.estimate(e, f)
}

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
	baselines := object{"link_means": scoreFacts(v.LinkMeans), "path_hour_means": scoreFacts(v.PathMeans)}
	f.add(object{"test": scoreFacts(v.Score), "baselines": baselines}, func(p *page) {
		row := func(name string, s model.Score) {
			p.row(name, fmt.Sprintf("%.2f", s.MAE), fmt.Sprintf("%.2f", s.RMSE), fmt.Sprintf("%.1f%%", 100*s.MAPE))
		}
		p.gap()
		p.linef("Test on %s, %d by unknown drivers:", spell.Count(v.Score.Count, "trip"), v.Score.Unseen)
		p.row("", "MAE (s)", "RMSE (s)", "MAPE")
		row("This model", v.Score)
		row("Summed link means", v.LinkMeans)
		row("Path-by-hour means", v.PathMeans)
	}, nil)
	return nil
}

func (t *travelJob) estimate(e *travel.Estimator, f *fitted) error {
	r := t.request
	q := travel.Query{Driver: r.Driver, Depart: t.depart}
	for _, link := range r.Path {
		q.Path = append(q.Path, strings.TrimSpace(link))
	}
	if r.Depart == "" {
		q.Depart = e.End() + 1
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
	when := strings.TrimPrefix(travel.FormatTime(q.Depart), "1970-01-01 ") // a time of a usual day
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
	}, nil)
	return nil
}
