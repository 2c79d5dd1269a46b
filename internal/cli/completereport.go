package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/recommend"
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
		metrics, err := recommend.Evaluate(ctx, r.Model, *test, recommend.Query{Mode: item, User: &user})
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
			if rows[k+1] = append(rows[k+1], score.RMSE); k > 0 {
				baselines[b.Name].(object)["test_rmse"] = score.RMSE
			}
		}
	}
	done.ownComponents, done.describe = true, func(p *page) { p.tuning(r, rows, lists) }
	return nil
}

func (p *page) tuning(r *complete.Result, rows [][]any, tested *recommend.Metrics) {
	if len(r.Trials) > 0 {
		p.row()
		p.row(fmt.Sprintf("Tried, with %s hidden", counted(r.Hidden, "cell")), map[bool]string{true: "RMSE", false: "NDCG"}[r.Chosen.Lists == nil])
	}
	for _, trial := range r.Trials {
		if trial.Lists != nil {
			trial.RMSE = trial.Lists.NDCG
		}
		p.row("  "+trialFlags(trial), trial.RMSE)
	}
	p.row()
	p.linef("Chose %s, and fitted it to all of the data.", trialFlags(r.Chosen))
	if r.Chosen.Lists != nil {
		p.lists("Validation", *r.Chosen.Lists)
	} else if len(r.Trials) > 0 {
		p.row()
		for _, row := range rows {
			p.row(row...)
		}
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
	add(len(smoothModes(o)) > 0, "--constraint ", strings.ReplaceAll(strings.Trim(fmt.Sprint(smoothModes(o)), "[]"), " ", ","), "=smooth")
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
	result := object{"rank": trial.Rank, "method": o.Method, "l2": o.L2, "offsets": o.Offsets, "transform": o.Preprocess.Transform, "smooth": smoothModes(o)}
	if trial.Lists != nil {
		result["zero_weight"], result["lists"] = o.ZeroWeight, trial.Lists
	} else {
		result["rmse"] = defined(trial.RMSE)
	}
	return result
}
