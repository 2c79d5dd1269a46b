package polyad

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyad-go/polyad/model"
)

// Compare scores how alike two models are, or names a model's components by a library. Its
// details are what [model.Compare] returns, or a *reference.Naming.
type Compare struct {
	First, Second Source
	IgnoreWeights bool
	Skip          []Mode
	// ReadAs says how to read a library, as in [Reading].
	ReadAs []string
	Drawing
}

var compareCommand = Command{
	Name:    "compare",
	Purpose: "Score how alike two models are, or name components by references",
	Description: "Pair the components of two models and give their factor match score, from 0 to 1. A pair scores " +
		"the product of its absolute cosines in all modes, times the ratio of the smaller weight to the larger. " +
		"Rows are matched by label where there are labels.\n\n" +
		"If the second is a library, which is a table of named profiles or an OpenFluor file, each component " +
		"gets its nearest references and their congruence.",
	New: func() Request { return new(Compare) },
}

func (r *Compare) declare(set *optionSet) {
	set.argument(&r.First, "first", "one model").required()
	set.argument(&r.Second, "second", "the other model, or a library").required()
	set.add(&r.IgnoreWeights, "ignore-weights", "compare the components' shapes only")
	set.add(&r.Skip, "skip", "leave out these `MODES`, and so the weights too")
	declareReadAs(set, &r.ReadAs)
	r.Drawing.declare(set)
}

func (r *Compare) run(_ context.Context, s *session) error {
	first, err := s.loadKnown(r.First)
	if err != nil {
		return err
	}
	second, err := s.loadKnown(r.Second)
	if err != nil {
		return err
	}
	if err := cmp.Or(first.validate(), second.validate(), s.checkDrawing(r.Drawing)); err != nil {
		return err
	}
	if first.isLibrary() || second.isLibrary() {
		return r.nameComponents(s, first, second)
	}
	if err := s.options.refuse("a comparison with a library", "report", "figures"); err != nil {
		return err
	}
	a, b := first.Model, second.Model
	skip, err := findModes("skip", r.Skip, a.Axes)
	if err != nil {
		return err
	}
	match, err := model.Compare(a, b, model.CompareOptions{IgnoreWeights: r.IgnoreWeights, Skip: skip})
	if err != nil {
		return fmt.Errorf("%s and %s: %w", r.First, r.Second, err)
	}
	s.result.Details = match
	s.summarise(matchFacts(match), func(p *page) {
		p.linef("Factor match score %.6f", match.Score)
		if len(match.Pairs) > 0 {
			p.gap()
			p.row("First", "Second", "Score")
		}
		for _, pair := range match.Pairs {
			p.row(pair.A+1, pair.B+1, fmt.Sprintf("%.6f", pair.Score))
		}
	})
	return nil
}

func matchFacts(match model.Match) object {
	pairs, scores := [][2]int{}, []float64{}
	for _, pair := range match.Pairs {
		pairs = append(pairs, [2]int{pair.A + 1, pair.B + 1})
		scores = append(scores, pair.Score)
	}
	return object{"score": defined(match.Score), "pairs": pairs, "pair_scores": scores}
}
