package polyad

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/anomaly"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensorio"
)

// Anomalies lists the cells, fibres and slices that a model explains worst. Its details
// are an *anomaly.Result, and its table "output" holds the list.
type Anomalies struct {
	Data Source
	// Model, if given, judges the data. Mode is the one along which the data is new to it.
	Model Source
	Mode  Mode
	Top   *int
	Rank  Rank
	Fitting
	Reading
	Output string
	Drawing
}

var anomaliesCommand = Command{
	Name:    "anomalies",
	Purpose: "List the cells, fibres and slices that a model explains worst",
	Description: "List the cells, fibres and slices that are too far from what a CP model of the rest expects, " +
		"the most surprising first: bursts, silences, spikes, stuck sensors and slices that fit poorly. " +
		"A score of 3 means that about one data set in 1,000 would have such a place by chance.\n\n" +
		"With `model`, nothing is fitted. Slices that the model lacks, such as further days, are projected on it.",
	New: func() Request { return new(Anomalies) },
}

func (r *Anomalies) declare(set *optionSet) {
	declareData(set, &r.Data)
	set.add(&r.Model, "model", "judge the data by this `MODEL`")
	set.add(&r.Mode, "mode", "the `MODE` along which the data is new to the model (default found by the labels)")
	set.add(&r.Top, "top", "show at most `N` anomalies").byDefault(shownAnomalies).atLeast(1)
	r.Rank.declare(set)
	set.borrow(r.Fitting.declare, "loss", "seed", "threads")
	r.Reading.declare(set)
	set.group = GroupOutput
	set.output(&r.Output, "output", "save all of the anomalies in `FILE`: .csv, .tsv or .parquet")
	r.Drawing.declare(set)
	set.reword("rank", "fit `R` components (default chosen)")
	set.reword("loss", "the `LOSS`: gaussian or poisson (default poisson for sparse data)")
}

const shownAnomalies = 20

func (r *Anomalies) run(ctx context.Context, s *session) error {
	switch {
	case r.Model.given() && (r.Rank != 0 || r.Loss != ""):
		return usagef("with `model` nothing is fitted, so leave out `rank` and `loss`")
	case !r.Model.given() && r.Mode != "":
		return usagef("`mode` needs `model`")
	}
	if err := s.checkTableOutput(r.Output, 1, 1); err != nil {
		return err
	}
	j := s.newFitJob(r.Data, r.Reading, Saving{Drawing: r.Drawing}, r.Threads)
	find := r.fit
	if r.Model.given() {
		find = r.score
	}
	result, err := find(ctx, j)
	if err != nil {
		return err
	}
	m := *result.Model
	m.IndexBase = j.data.IndexBase
	s.result.Details = result
	s.result.Model = &m
	s.warn(result.Warnings...)
	list := anomalyList{result, m.IndexBase}
	if err := s.saveTable("output", "the anomalies", list.columns()); err != nil {
		return err
	}
	f := &fitted{model: &m}
	list.addTo(&f.findings, valueOr(r.Top, shownAnomalies))
	s.summarise(f.facts, f.describe)
	if !r.draws() && !s.host.Illustrate {
		return nil
	}
	j.data.Tensor = result.Data
	return j.draw(ctx, f)
}

func (r *Anomalies) fit(ctx context.Context, j *fitJob) (*anomaly.Result, error) {
	if err := j.readTensor(model.CP); err != nil {
		return nil, err
	}
	o := anomaly.Options{Rank: max(int(r.Rank), 0)}
	if err := r.applyFitting(&o.Fit, j); err != nil {
		return nil, err
	}
	o.Fit.Symmetric = nil // an anomaly is taken out of one end at a time
	j.beginWork()
	return anomaly.Find(ctx, j.data.Tensor, o)
}

func (r *Anomalies) score(ctx context.Context, j *fitJob) (*anomaly.Result, error) {
	m, err := j.loadModel(r.Model)
	if err != nil {
		return nil, err
	}
	mode := anomaly.FindMode
	if r.Mode != "" {
		mode, err = r.Mode.find("mode", m.Axes)
		if err != nil {
			return nil, err
		}
	}
	j.reader.like = m
	for free := range m.Factors {
		j.reader.freeModes = append(j.reader.freeModes, free)
	}
	if err := j.readTensor(m.Kind); err != nil {
		return nil, err
	}
	return anomaly.Score(ctx, m, j.data.Tensor, mode, r.Threads)
}

// An anomalyList words anomalies for a summary, a table and a page.
type anomalyList struct {
	*anomaly.Result
	base model.IndexBase
}

// names returns a distinct name for each mode.
func (l anomalyList) names() (names []string) {
	for mode, axis := range l.Data.Axes() {
		name := axis.Name
		if name == "" || slices.Contains(names, name) {
			name = fmt.Sprintf("mode %d", mode+1)
		}
		names = append(names, name)
	}
	return names
}

// label is empty for a mode that the anomaly spans.
func (l anomalyList) label(a anomaly.Anomaly, mode int) string {
	if a.Where[mode] == anomaly.All {
		return ""
	}
	return l.base.Label(l.Data.Axes()[mode], a.Where[mode])
}

func (l anomalyList) columns() (columns []tensorio.Column) {
	for mode, name := range l.names() {
		label := func(a anomaly.Anomaly) string { return l.label(a, mode) }
		columns = append(columns, textColumn(name, l.Anomalies, label))
	}
	return append(columns,
		numberColumn("observed", l.Anomalies, func(a anomaly.Anomaly) float64 { return a.Observed }),
		numberColumn("expected", l.Anomalies, func(a anomaly.Anomaly) float64 { return a.Expected }),
		numberColumn("score", l.Anomalies, func(a anomaly.Anomaly) float64 { return a.Score }),
		textColumn("reason", l.Anomalies, func(a anomaly.Anomaly) string { return string(a.Reason) }),
	)
}

func (l anomalyList) addTo(f *findings, top int) {
	names := l.names()
	shown := l.Anomalies[:min(top, len(l.Anomalies))]
	facts := []object{}
	rows := [][]any{nil}
	for _, name := range names {
		rows[0] = append(rows[0], shorten(name))
	}
	rows[0] = append(rows[0], "Observed", "Expected", "Score", "Why")
	for _, a := range shown {
		where := object{}
		var row []any
		for mode, i := range a.Where {
			if i == anomaly.All {
				row = append(row, "(all)")
				continue
			}
			where[names[mode]] = l.label(a, mode)
			row = append(row, shorten(l.base.Title(l.Data.Axes()[mode], i)))
		}
		score := strings.Replace(fmt.Sprintf("%.1f", a.Score), "-0.0", "0.0", 1)
		rows = append(rows, append(row, a.Observed, a.Expected, score, a.Reason))
		facts = append(facts, object{
			"where":    where,
			"observed": defined(a.Observed),
			"expected": defined(a.Expected),
			"score":    defined(a.Score),
			"reason":   string(a.Reason),
		})
	}
	caption := l.caption(len(shown))
	f.add(object{"anomalies": facts, "found": len(l.Anomalies), "rank": l.Model.Rank()}, func(p *page) {
		p.row(caption)
		if len(shown) > 0 {
			p.table(rows)
		}
	}, func() []report.Section {
		var block report.Block = report.Text(caption)
		if len(shown) > 0 {
			block = tableOf(caption, rows)
		}
		return []report.Section{{Title: "Anomalies", Blocks: []report.Block{block}}}
	})
}

func (l anomalyList) caption(shown int) string {
	against := "against a model of " + spell.Count(l.Model.Rank(), "component")
	if shown == 0 {
		return "Nothing stands out " + against + "."
	}
	values := "means"
	if l.Counts {
		values = "totals"
	}
	caption := fmt.Sprintf("Anomalies %s: %d shown of %d. Values are %s over each place.",
		against, shown, len(l.Anomalies), values)
	if l.Anomalies[shown-1].Score < 1 {
		caption += " A score below 1 marks one of many like it."
	}
	return caption
}
