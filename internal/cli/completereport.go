package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/report"
)

// evidence adds what was tried and chosen to a fit's results, beside the baselines.
func (f *completeFlags) evidence(ctx context.Context, r *complete.Result, done *fitted) (err error) {
	trials, baselines := []object{}, object{}
	for _, trial := range r.Trials {
		trials = append(trials, trialObject(trial))
	}
	done.extra = object{"chosen": trialObject(r.Chosen), "trials": trials, "hidden": r.Hidden, "baselines": baselines}
	rows := [][]any{{"", "RMSE, hidden cells"}, {"Chosen model", r.Chosen.RMSE}}
	for _, b := range r.Baselines {
		baselines[b.Name] = object{"rmse": defined(b.RMSE)}
		rows = append(rows, []any{"Only the " + b.Name, b.RMSE})
	}
	var lists *recommend.Metrics
	switch test := f.job.test; {
	case test != nil && r.Baselines == nil:
		user, item := recommend.Modes(r.Model.Axes)
		metrics, err := recommend.Evaluate(
			ctx, r.Model, *test, recommend.Query{Mode: item, User: &user, Threads: r.Options.Threads},
		)
		if err != nil {
			done.warnings = append(done.warnings, fmt.Sprintf("%s: %v", f.job.testPath, err))
			break
		}
		lists, done.extra["test"], f.job.test = &metrics, metrics, nil // an RMSE of clicks alone would mislead
	case test != nil:
		rows[0] = append(rows[0], "RMSE, test")
		for k, b := range slices.Insert(slices.Clone(r.Baselines), 0, complete.Baseline{Model: r.Model}) {
			score, err := b.Model.Score(*test)
			if err != nil {
				return err
			}
			rows[k+1] = append(rows[k+1], score.RMSE)
			if k > 0 {
				baselines[b.Name].(object)["test_rmse"] = score.RMSE
			}
		}
	}
	done.ownComponents, done.describe = true, func(p *page) { p.tuning(r, rows, lists) }
	done.sections = func() []report.Section { return []report.Section{tuningSection(r, rows, lists)} }
	return nil
}

// tuningSection is what tuning prints, for a report.
func tuningSection(r *complete.Result, rows [][]any, tested *recommend.Metrics) report.Section {
	blocks := []report.Block{report.Text(choiceSentence(r))}
	if r.Chosen.Lists != nil {
		blocks = append(blocks, tableOf(listsSentence("Validation", *r.Chosen.Lists), listsRows(*r.Chosen.Lists)))
	} else if len(r.Trials) > 0 {
		blocks = append(blocks, tableOf("The model beside simple baselines.", rows))
	}
	if tested != nil {
		blocks = append(blocks, tableOf(listsSentence("Test", *tested), listsRows(*tested)))
	}
	if len(r.Trials) > 0 {
		blocks = append(blocks, tableOf("", trialRows(r)))
	}
	return report.Section{Title: "Choice of model", Blocks: blocks}
}

// tableOf takes the first row for the header.
func tableOf(caption string, rows [][]any) report.Table {
	words := make([][]string, len(rows))
	for k, row := range rows {
		for _, cell := range row {
			if v, ok := cell.(float64); ok {
				cell = report.Number(v)
			}
			words[k] = append(words[k], fmt.Sprint(cell))
		}
	}
	return report.Table{Caption: caption, Header: words[0], Rows: words[1:]}
}

func choiceSentence(r *complete.Result) string {
	return fmt.Sprintf("Chose %s, and fitted it to all of the data.", trialFlags(r.Chosen))
}

func trialRows(r *complete.Result) [][]any {
	measure := "RMSE"
	if r.Chosen.Lists != nil {
		measure = "NDCG"
	}
	rows := [][]any{{fmt.Sprintf("Tried, with %s hidden", spell.Count(r.Hidden, "cell")), measure}}
	for _, trial := range r.Trials {
		if trial.Lists != nil {
			trial.RMSE = trial.Lists.NDCG
		}
		rows = append(rows, []any{"  " + trialFlags(trial), trial.RMSE})
	}
	return rows
}

func (p *page) tuning(r *complete.Result, rows [][]any, tested *recommend.Metrics) {
	if len(r.Trials) > 0 {
		p.row()
		p.table(trialRows(r))
	}
	p.row()
	p.linef("%s", choiceSentence(r))
	if r.Chosen.Lists != nil {
		p.lists("Validation", *r.Chosen.Lists)
	} else if len(r.Trials) > 0 {
		p.row()
		p.table(rows)
	}
	if tested != nil {
		p.lists("Test", *tested)
	}
}

// trialFlags spells a trial's choices as the flags of cp.
func trialFlags(trial complete.Trial) string {
	o, words := trial.Options, []string{fmt.Sprint("--rank ", trial.Rank)}
	add := func(wanted bool, word ...any) {
		if wanted {
			words = append(words, fmt.Sprint(word...))
		}
	}
	add(o.Method != cp.Auto, "--method "+o.Method)
	add(o.Offsets, "--offsets")
	add(o.L2 > 0, "--l2 ", o.L2)
	add(o.ZeroWeight > 0, "--zero-weight ", o.ZeroWeight)
	add(o.Preprocess.Transform != "", "--transform ", o.Preprocess.Transform)
	add(
		len(smoothModes(o)) > 0,
		"--constraint ",
		strings.ReplaceAll(strings.Trim(fmt.Sprint(smoothModes(o)), "[]"), " ", ","),
		"=smooth",
	)
	return strings.Join(words, " ")
}

// smoothModes lists them from 1.
func smoothModes(o cp.Options) []int {
	modes := []int{}
	for _, mode := range slices.Sorted(maps.Keys(o.Constraints)) {
		if o.Constraints[mode]&cp.Smooth != 0 {
			modes = append(modes, mode+1)
		}
	}
	return modes
}

func trialObject(trial complete.Trial) object {
	o := trial.Options
	result := object{
		"rank":      trial.Rank,
		"method":    o.Method,
		"l2":        o.L2,
		"offsets":   o.Offsets,
		"transform": o.Preprocess.Transform,
		"smooth":    smoothModes(o),
	}
	if trial.Lists != nil {
		result["zero_weight"], result["lists"] = o.ZeroWeight, trial.Lists
	} else {
		result["rmse"] = defined(trial.RMSE)
	}
	return result
}
