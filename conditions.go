package polyad

import (
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// A modeCondition is a condition of the slices of one mode.
type modeCondition struct {
	condition.Condition
	mode int
}

// readConditions reads the values of the option group, for data or a model.
func (s *session) readConditions(specs []string, d *dataset) ([]modeCondition, error) {
	axes, _ := axesAndShape(d.Input)
	var conditions []modeCondition
	for _, spec := range specs {
		name, source, _ := strings.Cut(spec, "=")
		if source == "" {
			return nil, usagef("`group` %s: write MODE=FILE:COLUMN, as in 1=subjects.csv:diagnosis", spec)
		}
		mode, err := Mode(name).find("group", axes)
		if err != nil {
			return nil, err
		}
		c, err := s.readCondition(source, d, mode, condition.Parse)
		if err != nil {
			return nil, fmt.Errorf("`group` of %s: %w", modeName(axes, mode), err)
		}
		if err := c.Check(); err != nil {
			return nil, fmt.Errorf("`group` of %s: %s: %w", modeName(axes, mode), source, err)
		}
		conditions = append(conditions, modeCondition{c, mode})
	}
	return conditions, nil
}

// readConditions adds those of the option group to the job's.
func (j *fitJob) readConditions() error {
	if j.Group == nil {
		return nil
	}
	conditions, err := j.session.readConditions(j.Group, j.data)
	j.conditions = append(j.conditions, conditions...)
	return err
}

// relate adds to a model's findings how its scores go with each condition. The
// permutations take the seed of its fit.
func (s *session) relate(ctx context.Context, f *fitted, conditions []modeCondition) error {
	if conditions == nil {
		return nil
	}
	fitOptions, _ := fitting.ReplayOptions(f.model) // a model with no record has the usual seed
	var facts []object
	for _, c := range conditions {
		scores, err := f.scoresOf(c)
		if err != nil {
			return err
		}
		relation, err := condition.Relate(ctx, scores, c.Condition, condition.Options{Seed: fitOptions.Seed})
		if err != nil {
			return fmt.Errorf("`group`: %w", err)
		}
		if err := s.warnOfTotals(ctx, f.model, c, relation); err != nil {
			return fmt.Errorf("`group`: %w", err)
		}
		s.result.Relations = append(s.result.Relations, relation)
		facts = append(facts, relationFacts(relation, c.mode)...)
		f.add(object{}, func(p *page) { p.relation(relation, f.model, c.mode) }, nil)
	}
	f.add(object{"groups": facts}, nil, nil)
	return nil
}

// warnOfTotals says when the samples' totals go with a condition. Scores under a loss for counts
// carry those totals, which may be a finding, as for spikes, or only the depth of sequencing.
func (s *session) warnOfTotals(ctx context.Context, m *model.Model, c modeCondition, scores *condition.Relation) error {
	const significant = 0.01
	isNormalised := m.Preprocessing != nil && len(m.Preprocessing.Normalise) > 0
	if !m.AddsAmounts() || m.Rank() == 1 || isNormalised {
		return nil
	}
	amounts, err := m.Amounts(c.mode)
	if err != nil {
		return err
	}
	totals := mat.NewDense(len(c.Values), 1, nil)
	for i := range c.Values {
		totals.Set(i, 0, floats.Sum(amounts.RawRowView(i)))
	}
	relation, err := condition.Relate(ctx, totals, c.Condition, condition.Options{Permutations: 999})
	if err != nil {
		return err
	}
	effect := relation.Effects[0]
	strongest := scores.Effects[scores.Strongest(1)[0]]
	if effect.P <= significant && math.Abs(effect.Size) > math.Abs(strongest.Size) {
		s.warnf("the totals of %s go with %s (%s %.2f) more than any component does, and every score carries them; "+
			"if they show only effort, such as the depth of sequencing, pass `normalise`",
			modeName(m.Axes, c.mode), shorten(c.Name), relation.Measure.Symbol(), effect.Size)
	}
	return nil
}

// scoresOf returns the scores of the slices that have a condition. Side matrices may have
// added others after them.
func (f *fitted) scoresOf(c modeCondition) (scores *mat.Dense, err error) {
	if own := f.scores[c.mode]; own != nil {
		return own, nil
	}
	scores, err = condition.Scores(f.model, c.mode)
	if err != nil {
		return nil, err
	}
	rows, components := scores.Dims()
	return scores.Slice(0, min(rows, len(c.Values)), 0, components).(*mat.Dense), nil
}

// relationSections returns the report's sections on the relations that were found.
func (s *session) relationSections() (sections []report.Section) {
	for _, relation := range s.result.Relations {
		sections = append(sections, relation.Section())
	}
	return sections
}

func relationFacts(r *condition.Relation, mode int) (facts []object) {
	for component, effect := range r.Effects {
		fact := object{
			"mode":      mode + 1,
			"condition": r.Condition.Name,
			"component": component + 1,
			"measure":   r.Measure,
			"effect":    effect.Size,
			"p":         effect.P,
		}
		if effect.Groups != nil {
			fact["highest"] = effect.Highest
			fact["levels"] = groupFacts(effect.Groups)
		}
		facts = append(facts, fact)
	}
	return facts
}

func groupFacts(groups []condition.Group) []object {
	facts := []object{}
	for _, g := range groups {
		fact := object{"name": g.Name, "count": len(g.Members), "mean": g.Mean, "standard_error": g.Error}
		facts = append(facts, fact)
	}
	return facts
}

func (p *page) relation(r *condition.Relation, m *model.Model, mode int) {
	table := r.Table(shownComponents)
	p.gap()
	p.linef("Scores of %s by %s:", modeName(m.Axes, mode), shorten(r.Condition.Name))
	p.lines = append(p.lines, table.Header)
	p.lines = append(p.lines, table.Rows...)
	p.row(table.Caption)
}
