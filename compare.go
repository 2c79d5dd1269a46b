package polyad

import (
	"context"
	"fmt"

	"github.com/polyad-go/polyad/model"
)

// Compare scores how alike two models are. Its details are what [model.Compare] returns.
type Compare struct {
	First, Second Source
	IgnoreWeights bool
	Skip          []Mode
}

var compareCommand = Command{
	Name:    "compare",
	Purpose: "Score how alike two models are",
	Description: "Pair the components of two models and give their factor match score, from 0 to 1. A pair scores " +
		"the product of its absolute cosines in all modes, times the ratio of the smaller weight to the larger. " +
		"Rows are matched by label where there are labels.",
	New: func() Request { return new(Compare) },
}

func (r *Compare) declare(set *optionSet) {
	set.argument(&r.First, "first", "one model").required()
	set.argument(&r.Second, "second", "the other model").required()
	set.add(&r.IgnoreWeights, "ignore-weights", "compare the components' shapes only")
	set.add(&r.Skip, "skip", "leave out these `MODES`, and so the weights too")
}

func (r *Compare) run(_ context.Context, s *session) error {
	a, err := s.loadModel(r.First)
	if err != nil {
		return err
	}
	b, err := s.loadModel(r.Second)
	if err != nil {
		return err
	}
	skip, err := findModes("skip", r.Skip, a.Axes)
	if err != nil {
		return err
	}
	match, err := model.Compare(a, b, model.CompareOptions{IgnoreWeights: r.IgnoreWeights, Skip: skip})
	if err != nil {
		return fmt.Errorf("%s and %s: %w", r.First, r.Second, err)
	}
	s.result.Details = match
	pairs, scores := [][2]int{}, []float64{}
	for _, pair := range match.Pairs {
		pairs = append(pairs, [2]int{pair.A + 1, pair.B + 1})
		scores = append(scores, pair.Score)
	}
	s.summarise(object{"score": defined(match.Score), "pairs": pairs, "pair_scores": scores}, func(p *page) {
		p.linef("Factor match score %.6f", match.Score)
		if len(pairs) > 0 {
			p.gap()
			p.row("First", "Second", "Score")
		}
		for k, pair := range pairs {
			p.row(pair[0], pair[1], fmt.Sprintf("%.6f", scores[k]))
		}
	})
	return nil
}
