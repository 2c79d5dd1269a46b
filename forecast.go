package polyad

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/forecast"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// Forecast predicts the next slices of a time mode. Its details are a *forecast.Result.
type Forecast struct {
	Data Source
	// Time is the mode that is continued, for Ahead slices.
	Time     Mode
	Ahead    *int
	Period   *int
	HalfLife *float64
	Rank     Rank
	// Top is the length of each list of a network's links.
	Top *int
	Fitting
	Reading
	Saving
}

var forecastCommand = Command{
	Name:    "forecast",
	Purpose: "Predict the next slices of a time mode",
	Description: "Fit a CP model in which recent slices weigh more, and continue its time factor with a level, " +
		"a trend and any period that the data shows. The last slices are forecast from those before them, to " +
		"choose the rank and the half-life, and to compare the forecast with repeating an earlier slice.\n\n" +
		"The saved model's time mode is the slices to come, for predict, recommend and report. For a network, " +
		"the summary lists the likely links.",
	New: func() Request { return new(Forecast) },
}

func (r *Forecast) declare(set *optionSet) {
	declareData(set, &r.Data)
	set.group = GroupFitting
	set.add(&r.Time, "time", "the `MODE` that is time").required()
	set.add(&r.Ahead, "ahead", "forecast `N` slices").byDefault(1).atLeast(1)
	set.add(&r.Period, "period", "the data repeats every `N` slices, or with 1 never (default found)").atLeast(1)
	set.add(&r.HalfLife, "half-life", "a slice counts half at this `AGE`, in slices (default chosen)").positive()
	r.Rank.declare(set)
	set.borrow(r.Fitting.declare, "loss", "nonneg", "seed", "threads")
	r.Reading.declare(set)
	set.borrow(r.Saving.declare, "output", "report", "figures", "figure-format")
	set.add(&r.Top, "top", "for a network, list `N` likely links, and as many new ones").
		byDefault(shownLinks).atLeast(1)
	set.reword("rank", "fit `R` components (default chosen)")
	set.reword("loss", "the `LOSS`: gaussian or poisson (default poisson for sparse counts)")
}

func (r *Forecast) run(ctx context.Context, s *session) error {
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	if err := j.readTensor(model.CP); err != nil {
		return err
	}
	o, err := r.options(j)
	if err != nil {
		return err
	}
	x := j.data.Tensor
	return j.fit(ctx, outlineOfFit(model.CP, x, nil, o.Fit), func() (*fitted, error) {
		result, err := forecast.Fit(ctx, x, o)
		if err != nil {
			return nil, err
		}
		s.result.Details = result
		f, _ := fittedCP(result.Result, nil)
		f.ofOtherSlices = true
		f.ownComponents = true
		addForecast(f, result, o.Time)
		ends := result.Ends
		if len(j.data.united) == 2 {
			ends = j.data.united
		}
		switch {
		case len(ends) == 2:
			addLinks(j, f, result, ends, valueOr(r.Top, shownLinks))
		case r.Top != nil:
			s.warnf("`top` has no effect, since the data is no network; name the ends of its links with `same-labels`")
		}
		return f, nil
	})
}

func (r *Forecast) options(j *fitJob) (o forecast.Options, err error) {
	o.Time, err = r.Time.find("time", j.data.Tensor.Axes())
	if err != nil {
		return o, err
	}
	if slices.Contains(j.data.united, o.Time) {
		return o, usagef("`time` cannot be one of the ends of a link")
	}
	o.Ahead = valueOr(r.Ahead, 1)
	o.Rank = max(int(r.Rank), 0)
	override(&o.Period, r.Period)
	override(&o.HalfLife, r.HalfLife)
	err = r.applyFitting(&o.Fit, j)
	o.Fit.Checkpoint = nil // a model of the past is no part of a forecast
	return o, err
}

func addForecast(f *fitted, r *forecast.Result, time int) {
	test := r.Backtest
	facts := object{"forecast": object{
		"time":            time + 1,
		"ahead":           r.Model.Shape()[time],
		"period":          r.Period,
		"half_life":       defined(r.HalfLife),
		"own_past_weight": r.OwnPastWeight,
		"backtest": object{
			"origins":    test.Origins,
			"ahead":      test.Ahead,
			"rmse":       defined(test.RMSE),
			"last_slice": defined(test.LastSlice),
			"period_ago": defined(test.PeriodAgo),
		},
	}}
	caption := fmt.Sprintf("Back-test: %s of %s from the data before them.",
		spell.Count(test.Origins, "forecast"), spell.Count(test.Ahead, "slice"))
	rows := [][]any{{"Forecast by", "RMSE"}, {"this model", test.RMSE}, {"the last slice", test.LastSlice}}
	if r.Period > 0 {
		rows = append(rows, []any{"one period ago", test.PeriodAgo})
	}
	sentence := forecastSentence(r, time)
	f.add(facts, func(p *page) {
		p.row(sentence)
		p.gap()
		p.row(caption)
		p.table(rows)
	}, func() []report.Section {
		blocks := []report.Block{report.Text(sentence), tableOf(caption, rows), forecastFigure(r, time)}
		return []report.Section{{Title: "Forecast", Blocks: blocks}}
	})
}

func forecastSentence(r *forecast.Result, time int) string {
	m := r.Model
	ahead := m.Shape()[time]
	sentence := fmt.Sprintf("Forecast %s of %s", spell.Count(ahead, "slice"), modeName(m.Axes, time))
	if axis := m.Axes[time]; axis.Keyed() {
		sentence += ", up to " + axis.Label(ahead-1) + ","
	}
	sentence += " with " + spell.Count(m.Rank(), "component")
	if r.Period > 0 {
		sentence += fmt.Sprintf(", a period of %d", r.Period)
	}
	if math.IsInf(r.HalfLife, 1) {
		sentence += " and no half-life."
	} else {
		sentence += fmt.Sprintf(" and a half-life of %g.", r.HalfLife)
	}
	if r.OwnPastWeight > 0 {
		sentence += fmt.Sprintf(" Each cell's own past has %.0f%% of the weight.", 100*r.OwnPastWeight)
	}
	return sentence
}

// forecastFigure draws the mean cell of each slice, past and to come.
func forecastFigure(r *forecast.Result, time int) report.Figure {
	pastMeans, futureMeans := r.Means(time)
	past := report.Series{Name: "past", Y: pastMeans, Color: report.Grey}
	future := report.Series{Name: "forecast", Y: futureMeans, Style: report.Points}
	for step := range future.Y {
		future.X = append(future.X, float64(len(past.Y)+step+1))
	}
	panel := report.Lines{
		X:      report.Axis{Title: "slice of " + modeName(r.Model.Axes, time)},
		Y:      report.Axis{Title: "mean cell"},
		Series: []report.Series{past, future},
	}
	return report.Figure{
		Name:    "forecast",
		Caption: "The model's mean cell in each slice.",
		Columns: 1,
		Panels:  []report.Panel{panel},
	}
}
