package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var queryFlags = []string{"head", "tail", "relation", "top", "new"}

// use answers a query or ranks test triples with a saved model.
func (j *kgJob) use(path string) error {
	if err := j.checkUse(); err != nil {
		return err
	}
	in, err := j.load(path, new(inputFlags))
	switch {
	case err != nil:
		return err
	case j.testFile == "":
		return j.answer(path, in.Model)
	}
	valid, test, err := j.loadHeldOut()
	if err != nil {
		return err
	}
	tested, err := evaluate(j.cmd.Context(), in.Model, test, valid, j.options.Threads)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if valid == nil {
		j.notef("Without --valid, the validation triples compete as wrong answers, which lowers the figures.")
	}
	result := object{}
	return j.print(result, j.rankings(result, nil, tested))
}

func (j *kgJob) checkUse() error {
	training := append(groupFitting.changed(j.cmd, "threads"), "output", "checkpoint", "resume", "replay")
	if err := refuse(j.cmd, "training, not a saved model", training...); err != nil {
		return err
	}
	if j.testFile != "" {
		return refuse(j.cmd, "a query, not --test", queryFlags...)
	}
	if q := j.query; q.Relation == "" || (q.Head == "") == (q.Tail == "") {
		return usagef("with a model, give --relation and either --head or --tail, or else --test")
	}
	if j.query.Top < 0 {
		return usagef("--top cannot be negative")
	}
	return cmp.Or(refuse(j.cmd, "training or --test", "threads"), j.input.refuse("training or --test"))
}

func (j *kgJob) answer(path string, m *model.Model) error {
	answers, err := kg.Ask(m, j.query)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return j.print(object{"answers": answers}, func(p *page) {
		asked := "Tail"
		if j.query.Head == "" {
			asked = "Head"
		}
		p.row()
		p.row("", asked, "Score", "Probability", "Known")
		for i, a := range answers {
			known := "no"
			if a.Known {
				known = "yes"
			}
			p.row(i+1, a.Entity, fmt.Sprintf("%.3f", a.Score), fmt.Sprintf("%.4f", a.Probability), known)
		}
	})
}

// evaluate returns nil if there is no test.
func evaluate(ctx context.Context, m *model.Model, test, valid tensor.Tensor, threads int) (*kg.Metrics, error) {
	if test == nil {
		return nil, nil
	}
	metrics, err := kg.Evaluate(ctx, m, test, kg.EvaluateOptions{Known: valid, Threads: threads})
	return &metrics, err
}

// rankings adds the figures that are not nil to a result, warns of what
// flatters or lowers them, and returns their description.
func (j *kgJob) rankings(result object, valid, test *kg.Metrics) func(*page) {
	var rows [][]any
	for i, m := range []*kg.Metrics{valid, test} {
		if m == nil {
			continue
		}
		name, path := []string{"valid", "test"}[i], []string{j.validFile, j.testFile}[i]
		result[name] = m
		if m.Unseen > 0 {
			j.warn(
				fmt.Sprintf("%s: %d of %s name an entity or relation that training lacks, and count as misses",
					path, m.Unseen, spell.Count(m.Count, "triple")),
			)
		}
		if m.InTraining > 0 && path != "" {
			j.warn(
				fmt.Sprintf("%s: %d of %s are also in the training data, which flatters the figures",
					path, m.InTraining, spell.Count(m.Count, "triple")),
			)
		}
		if m.InValidation > 0 {
			j.warn(
				fmt.Sprintf("%s: %d of %s are also in --valid, which chose the model, and that flatters the figures",
					path, m.InValidation, spell.Count(m.Count, "triple")),
			)
		}
		row := []any{name, m.Count}
		for _, figure := range []float64{m.MRR, m.Hits1, m.Hits3, m.Hits10} {
			row = append(row, fmt.Sprintf("%.4f", figure))
		}
		rows = append(rows, row)
	}
	return func(p *page) {
		if rows != nil {
			p.row()
			p.row("Filtered", "Triples", "MRR", "Hits@1", "Hits@3", "Hits@10")
			p.table(rows)
		}
	}
}
