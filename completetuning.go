package polyad

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/complete"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
)

// A tuning is what a completion tried and chose, and how that did.
type tuning struct {
	*complete.Result
	spell func(string) string
	// testErrors holds the RMSE on the test cells of the model, and then of each baseline.
	testErrors []float64
	// testLists takes their place for clicks.
	testLists *recommend.Metrics
}

// addTuning tests a completion beside its baselines, and adds that to the findings.
func (j *fitJob) addTuning(ctx context.Context, f *fitted, r *complete.Result) error {
	t := &tuning{Result: r, spell: j.spell}
	switch {
	case j.test == nil:
	case r.Baselines != nil:
		if err := t.scoreCells(*j.test); err != nil {
			return err
		}
	case r.Model.Seen == nil && j.host.Processes != nil:
		f.warnings = append(f.warnings, fmt.Sprintf("the model keeps no clicks, since they are too many to gather, "+
			"so %s is not scored: use recommend with `seen`", j.Test))
		j.test = nil
	default:
		if err := t.scoreLists(ctx, recommend.Test{Cells: *j.test, Keys: j.testKeys}); err != nil {
			f.warnings = append(f.warnings, fmt.Sprintf("%s: %v", j.Test, err))
		} else {
			j.test = nil // an RMSE of clicks alone would mislead
		}
	}
	f.add(t.facts(), t.describe, t.sections)
	f.ownComponents = true
	return nil
}

func (t *tuning) scoreCells(test tensor.Cells) error {
	models := []*model.Model{t.Model}
	for _, baseline := range t.Baselines {
		models = append(models, baseline.Model)
	}
	for _, m := range models {
		score, err := m.Score(test)
		if err != nil {
			return err
		}
		t.testErrors = append(t.testErrors, score.RMSE)
	}
	return nil
}

func (t *tuning) scoreLists(ctx context.Context, test recommend.Test) error {
	user, item := recommend.Modes(t.Model.Axes)
	o := recommend.Options{User: string(ModeAt(user)), Item: string(ModeAt(item)), Threads: t.Options.Threads}
	recommender, err := recommend.New(t.Model, o)
	if err != nil {
		return err
	}
	metrics, err := recommender.Evaluate(ctx, test)
	if err == nil {
		t.testLists = &metrics
	}
	return err
}

func (t *tuning) facts() object {
	trials := []object{}
	for _, trial := range t.Trials {
		trials = append(trials, t.trialFacts(trial))
	}
	baselines := object{}
	for k, baseline := range t.Baselines {
		errors := object{"rmse": defined(baseline.RMSE)}
		if t.testErrors != nil {
			errors["test_rmse"] = t.testErrors[k+1]
		}
		baselines[baseline.Name] = errors
	}
	facts := object{"chosen": t.trialFacts(t.Chosen), "trials": trials, "hidden": t.Hidden, "baselines": baselines}
	if t.Baseline != "" {
		facts["chosen"] = object{"baseline": t.Baseline, "rank": t.Chosen.Rank, "rmse": t.Chosen.RMSE}
	}
	if t.testLists != nil {
		facts["test"] = t.testLists
	}
	return facts
}

func (t *tuning) trialFacts(trial complete.Trial) object {
	o := trial.Options
	facts := object{
		"rank":      trial.Rank,
		"method":    o.Method,
		"l2":        max(o.L2, 0),
		"offsets":   o.Offsets,
		"transform": o.Preprocess.Transform,
		"smooth":    smoothModes(o),
	}
	if trial.Lists == nil {
		facts["rmse"] = defined(trial.RMSE)
	} else {
		facts["lists"] = trial.Lists
	}
	if trial.InContext != nil {
		facts["in_context"] = trial.InContext
	}
	if t.Baselines == nil {
		facts["loss"] = fitting.LossName(cmp.Or(o.Loss, cp.Gaussian))
		facts["zero_weight"] = o.ZeroWeight
		facts["damping"] = trial.Clicks.Damping
		facts["by_cell"] = trial.Clicks.ByCell
		facts["contexts"] = t.contextsOf(trial)
	}
	return facts
}

func (t *tuning) describe(p *page) {
	if len(t.Trials) > 0 {
		p.gap()
		p.table(t.trialRows())
	}
	p.gap()
	p.row(t.choiceSentence())
	if t.Chosen.Lists != nil {
		p.lists("Validation", *t.Chosen.Lists)
	} else if len(t.Trials) > 0 {
		p.gap()
		p.table(t.baselineRows())
	}
	if t.testLists != nil {
		p.lists("Test", *t.testLists)
	}
}

func (t *tuning) sections() []report.Section {
	blocks := []report.Block{report.Text(t.choiceSentence())}
	if lists := t.Chosen.Lists; lists != nil {
		blocks = append(blocks, tableOf(listsSentence("Validation", *lists), listsRows(*lists)))
	} else if len(t.Trials) > 0 {
		blocks = append(blocks, tableOf("The model beside simple baselines.", t.baselineRows()))
	}
	if lists := t.testLists; lists != nil {
		blocks = append(blocks, tableOf(listsSentence("Test", *lists), listsRows(*lists)))
	}
	if len(t.Trials) > 0 {
		blocks = append(blocks, tableOf("", t.trialRows()))
	}
	return []report.Section{{Title: "Choice of model", Blocks: blocks}}
}

func (t *tuning) choiceSentence() string {
	switch {
	case t.Baseline != "":
		return fmt.Sprintf("No trial beat only the %s, so that is the model.", t.Baseline)
	case t.Updated:
		return fmt.Sprintf("Kept %s, and brought the model up to date.", t.spellTrial(t.Chosen))
	}
	return fmt.Sprintf("Chose %s, and fitted it to all of the data.", t.spellTrial(t.Chosen))
}

func (t *tuning) baselineRows() [][]any {
	rows := [][]any{{"", "RMSE, hidden cells"}, {"Chosen model", t.Chosen.RMSE}}
	for _, baseline := range t.Baselines {
		rows = append(rows, []any{"Only the " + baseline.Name, baseline.RMSE})
	}
	if t.testErrors != nil {
		rows[0] = append(rows[0], "RMSE, test")
	}
	for k, rmse := range t.testErrors {
		rows[k+1] = append(rows[k+1], rmse)
	}
	return rows
}

func (t *tuning) trialRows() [][]any {
	measure := "RMSE"
	if t.Chosen.Lists != nil {
		measure = "NDCG"
	}
	rows := [][]any{{fmt.Sprintf("Tried, with %s hidden", spell.Count(t.Hidden, "cell")), measure}}
	if t.Chosen.InContext != nil {
		rows[0] = append(rows[0], "In context")
	}
	for _, trial := range t.Trials {
		value := trial.RMSE
		if trial.Lists != nil {
			value = trial.Lists.NDCG
		}
		row := []any{"  " + t.spellTrial(trial), value}
		if trial.InContext != nil {
			row = append(row, trial.InContext.NDCG)
		}
		rows = append(rows, row)
	}
	return rows
}

// spellTrial gives a trial's choices as the options of CP.
func (t *tuning) spellTrial(trial complete.Trial) string {
	o := trial.Options
	words := []string{fmt.Sprintf("`rank=%d`", trial.Rank)}
	add := func(wanted bool, format string, args ...any) {
		if wanted {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(o.Loss != nil, "`loss=%s`", fitting.LossName(cmp.Or(o.Loss, cp.Gaussian)))
	add(o.Method != cp.Auto, "`method=%s`", o.Method)
	add(o.Offsets, "`offsets`")
	add(o.L2 > 0, "`l2=%v`", o.L2)
	add(o.ZeroWeight > 0, "`zero-weight=%v`", o.ZeroWeight)
	add(o.Preprocess.Transform != "", "`transform=%s`", o.Preprocess.Transform)
	add(len(smoothModes(o)) > 0, "`constraint=%v=smooth`", Sizes(smoothModes(o)))
	spelled := t.spell(strings.Join(words, " "))
	if d := trial.Clicks.Damping; d != [2]float64{} {
		spelled += fmt.Sprintf(", damping %v and %v", d[0], d[1])
	}
	if len(trial.Clicks.Ignored) == 0 {
		return spelled
	}
	if trial.Clicks.ByCell {
		spelled += " on each cell"
	}
	var names []string
	for _, mode := range t.contextsOf(trial) {
		names = append(names, modeName(t.Model.Axes, mode-1))
	}
	return spelled + ", by " + cmp.Or(strings.Join(names, " and "), "no context")
}

// contextsOf lists, from 1, the modes besides the users and the items that a trial has.
func (t *tuning) contextsOf(trial complete.Trial) []int {
	user, item := recommend.Modes(t.Model.Axes)
	modes := []int{}
	for mode := range t.Model.Axes {
		if mode != user && mode != item && !slices.Contains(trial.Clicks.Ignored, mode) {
			modes = append(modes, mode+1)
		}
	}
	return modes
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
