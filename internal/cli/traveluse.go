package cli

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

const exampleCity = examplePrefix + "city"

func isTripFile(path string) bool {
	return path != "" && !isNPZ(path) && !strings.HasPrefix(path, examplePrefix)
}

// loadTrips reads a file, or takes the example's history or else its next day.
func (j *travelJob) loadTrips(path string, history bool) (trips *travel.Trips, err error) {
	origin := ""
	switch {
	case path == "":
		return nil, nil
	case strings.EqualFold(path, exampleCity):
		days, nextDay, links := travel.ExampleCity()
		trips, origin = nextDay, " (simulated)"
		if history {
			trips, j.options.Links = days, links
		}
	case strings.HasPrefix(path, examplePrefix):
		return nil, usagef("%s has no trips; %s does", path, exampleCity)
	default:
		j.inputs = append(j.inputs, path)
		trips, err = travel.ReadTrips(path, j.columns, j.input.Options)
		if err != nil {
			return nil, err
		}
	}
	j.notef("%s: %s%s", path, trips, origin)
	return trips, nil
}

func (j *travelJob) loadHistory(path string) (*travel.Trips, error) {
	trips, err := j.loadTrips(path, true)
	if err != nil || j.linksFile == "" {
		return trips, err
	}
	j.inputs = append(j.inputs, j.linksFile)
	written := j.input.Options
	written.Header, written.Sheet = "", "" // those describe the trips
	j.options.Links, err = travel.ReadLinks(j.linksFile, j.columns, written)
	if err == nil {
		j.notef("%s: %s", j.linksFile, j.options.Links)
	}
	return trips, err
}

// requested reports whether there is work for an estimator.
func (j *travelJob) requested() bool {
	return j.recentFile != "" || j.testFile != "" || len(j.query.Path) > 0
}

// loadRequests reads --depart, --recent and --test.
func (j *travelJob) loadRequests() (err error) {
	if j.departure != "" {
		j.query.Depart, err = travel.ParseTime(j.departure, j.input.Options)
		if err != nil {
			return usagef("--depart: %w", err)
		}
	}
	j.recent, err = j.loadTrips(j.recentFile, false)
	if err == nil {
		j.tested, err = j.loadTrips(j.testFile, false)
	}
	return err
}

func (j *travelJob) checkUse() error {
	training := append(groupFitting.changed(j.cmd, "threads"), "links", "checkpoint", "resume", "replay")
	switch err := refuse(j.cmd, "fitting, not a saved model", training...); {
	case err != nil:
		return err
	case j.output != "" && j.recentFile == "":
		return usagef("-o is for fitting, or for a model that takes in --recent trips")
	case j.output == "" && j.testFile == "" && len(j.query.Path) == 0:
		return usagef("with a model, give --path, --test, or --recent and -o")
	}
	return nil
}

// use works with a saved model.
func (j *travelJob) use(path string) error {
	in, err := j.load(path, new(inputFlags))
	if err != nil {
		return err
	}
	if _, err := travel.Replay(in.Model); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if j.output != "" {
		if err := j.checkModelOutput(j.output, model.Tucker); err != nil {
			return err
		}
	}
	axes := in.Model.Axes
	j.input.Zone, j.input.Threads = cmp.Or(j.input.Zone, axes[len(axes)-1].Zone), j.options.Threads
	f := fitted{model: in.Model, extra: object{}}
	if err := j.loadRequests(); err != nil {
		return err
	}
	if err := j.serve(j.cmd.Context(), &f); err != nil {
		return err
	}
	if j.output != "" {
		if err := j.saveModel(j.output, f.model); err != nil {
			return err
		}
	}
	return j.print(f.extra, f.describe)
}

// serve folds the recent trips into f, and adds the test's and the query's results.
func (j *travelJob) serve(ctx context.Context, f *fitted) error {
	e, err := travel.Open(f.model)
	if err != nil {
		return err
	}
	if j.recent != nil {
		var unknown []string
		e, unknown, err = e.Fold(j.recent)
		if err != nil {
			return fmt.Errorf("%s: %w", j.recentFile, err)
		}
		j.warnLinks(j.recentFile, unknown, "left out")
		if j.output != "" {
			f.model = e.Model()
		}
	}
	if j.tested != nil {
		if err := j.score(ctx, e, f); err != nil {
			return fmt.Errorf("%s: %w", j.testFile, err)
		}
	}
	if len(j.query.Path) == 0 {
		return nil
	}
	return j.estimate(e, f)
}

func (j *travelJob) warnLinks(path string, unknown []string, outcome string) {
	if len(unknown) > 0 {
		j.warn(
			fmt.Sprintf("%s: the model lacks %s, %s: %s",
				path, spell.Count(len(unknown), "link"), outcome, table.List(unknown)),
		)
	}
}

func (j *travelJob) score(ctx context.Context, e *travel.Estimator, f *fitted) error {
	v, err := e.Evaluate(ctx, j.tested, j.options.Threads)
	if err != nil {
		return err
	}
	j.warnLinks(j.testFile, v.Unknown, "taken as average")
	if v.Early > 0 {
		j.warn(
			fmt.Sprintf("%s: left out of the score: %s that began before the model's history ended",
				j.testFile, spell.Count(v.Early, "trip")),
		)
	}
	baselines := object{"link_means": scoreObject(v.LinkMeans), "path_hour_means": scoreObject(v.PathMeans)}
	f.add(object{"test": scoreObject(v.Score), "baselines": baselines}, func(p *page) {
		p.row()
		p.linef("Test on %s, %d by unknown drivers:", spell.Count(v.Score.Count, "trip"), v.Score.Unseen)
		p.row("", "MAE (s)", "RMSE (s)", "MAPE")
		names := []string{"This model", "Summed link means", "Path-by-hour means"}
		for k, s := range []model.Score{v.Score, v.LinkMeans, v.PathMeans} {
			p.row(names[k], fmt.Sprintf("%.2f", s.MAE), fmt.Sprintf("%.2f", s.RMSE), fmt.Sprintf("%.1f%%", 100*s.MAPE))
		}
	}, nil)
	return nil
}

func (j *travelJob) estimate(e *travel.Estimator, f *fitted) error {
	q := j.query
	for k, link := range q.Path {
		q.Path[k] = strings.TrimSpace(link)
	}
	if j.departure == "" {
		q.Depart = e.End() + 1
	}
	estimate, err := e.Estimate(q)
	if err != nil {
		return err
	}
	driver, when := q.Driver, strings.TrimPrefix(travel.FormatTime(q.Depart), "1970-01-01 ")
	if !estimate.KnownDriver {
		driver = "an average driver"
		if q.Driver != "" {
			j.warn(fmt.Sprintf("the model does not know the driver %.40q, and takes an average one", q.Driver))
		}
	}
	f.add(object{"estimate": estimate, "depart": when}, func(p *page) {
		p.row()
		p.linef("%.1f s for %s, leaving at %s:", estimate.Seconds, driver, when)
		p.row("Seconds", "From", "Trips", "Recent", "Links")
		for _, piece := range estimate.Pieces {
			source := "completed"
			if piece.Observed {
				source = "observed"
			}
			p.row(
				fmt.Sprintf("%.1f", piece.Seconds), source, piece.Trips, piece.Recent, strings.Join(piece.Links, ", "),
			)
		}
	}, nil)
	return nil
}
