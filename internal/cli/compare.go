package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
)

type compareFlags struct {
	ignoreWeights bool
	skip          []string
}

func compareCommand(s *session) *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare MODEL MODEL",
		Short: "Score how alike two models are",
		Long: `Pair the components of two models and give their factor match score, from 0 to 1.
A pair scores the product of its absolute cosines in all modes, times the ratio of
the smaller weight to the larger. Rows are matched by label where there are labels.`,
		Example: `  polyad compare model.npz second.npz
  polyad compare model.npz second.npz --skip sample --json`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error { return f.run(s, args[0], args[1]) },
	}
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		set.BoolVar(&f.ignoreWeights, "ignore-weights", false, "compare the components' shapes only")
		set.StringSliceVar(&f.skip, "skip", nil, "leave out these `MODES`, and so the weights too")
	})
	s.printFlags(cmd)
	return cmd
}

func (f *compareFlags) run(s *session, first, second string) error {
	a, err := s.loadModel(first)
	if err != nil {
		return err
	}
	b, err := s.loadModel(second)
	if err != nil {
		return err
	}
	skip, err := findModes("skip", f.skip, a.Axes)
	if err != nil {
		return err
	}
	match, err := model.Compare(a, b, model.CompareOptions{IgnoreWeights: f.ignoreWeights, Skip: skip})
	if err != nil {
		return fmt.Errorf("%s and %s: %w", first, second, err)
	}
	pairs, scores := [][2]int{}, []float64{}
	for _, pair := range match.Pairs {
		pairs, scores = append(pairs, [2]int{pair.A + 1, pair.B + 1}), append(scores, pair.Score)
	}
	return s.print(object{"score": defined(match.Score), "pairs": pairs, "pair_scores": scores}, func(p *page) {
		p.linef("Factor match score %.6f", match.Score)
		if len(pairs) > 0 {
			p.row()
			p.row("First", "Second", "Score")
		}
		for k, pair := range pairs {
			p.row(pair[0], pair[1], fmt.Sprintf("%.6f", scores[k]))
		}
	})
}
