package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

// shownSamples is how many samples' scores a summary shows.
const shownSamples = 20

type projectFlags struct {
	*session
	input                 inputFlags
	mode, weights, output string
}

func projectCommand(s *session) *cobra.Command {
	f := projectFlags{session: s}
	cmd := &cobra.Command{
		Use:   "project MODEL DATA --mode M",
		Short: "Score new samples against a model",
		Long: `Find the scores of new samples along one mode, with the model's other factors and
its weights or core held fixed, so that they compare with that mode's own factor.
DATA is preprocessed as the model's data was, and may lack the mode if it is one
sample.`,
		Example: "  polyad project model.npz example:fluorescence --mode sample -o scores.csv",
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := require(cmd, "mode"); err != nil {
				return err
			}
			return f.run(cmd.Context(), args[0], args[1])
		},
	}
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&f.mode, "mode", "", "the `MODE` along which the samples are new")
		weightsVar(set, &f.weights)
		threadsVar(set, &f.input.Threads)
	})
	f.input.register(cmd, except("exclude", "symmetric"))
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(
			set,
			&f.output,
			"output",
			"save the scores in `FILE`: .csv, .tsv or .parquet for a table, or else a model of the new samples",
		)
	})
	s.printFlags(cmd)
	return cmd
}

func (f *projectFlags) run(ctx context.Context, modelPath, dataPath string) error {
	m, err := f.loadModel(modelPath)
	if err != nil {
		return err
	}
	mode, err := findMode("mode", f.mode, m.Axes)
	if err != nil {
		return err
	}
	f.inputs = append(f.inputs, dataPath)
	if err := f.checkOutput(m); err != nil {
		return err
	}
	f.input.Like, f.input.FreeModes = m, []int{mode}
	data, err := f.loadTensor(dataPath, &f.input)
	if err != nil {
		return err
	}
	o := cp.Options{Threads: f.input.Threads}
	if f.weights != "" {
		o.Weights, err = f.loadWeights(f.weights, dataPath, data, &f.input)
		if err != nil {
			return err
		}
	}
	var r fitted
	if m.Kind == model.Tucker {
		r, err = fittedTucker(
			tucker.Project(ctx, m, data.Tensor, mode, tucker.Options{Threads: o.Threads, Weights: o.Weights}),
		)
	} else {
		r, err = fittedCP(cp.Project(ctx, m, data.Tensor, mode, o))
	}
	if err != nil {
		return err
	}
	f.warn(r.warnings...)
	if err := f.save(r.model, mode); err != nil {
		return err
	}
	return f.report(r.model, mode)
}

func (f *projectFlags) savesTable() bool {
	_, extension := splitExtension(f.output)
	return slices.Contains([]string{".csv", ".tsv", ".parquet"}, extension)
}

func (f *projectFlags) checkOutput(m *model.Model) error {
	switch {
	case f.output == "":
		return nil
	case f.savesTable():
		return f.checkTableOutputs(1, 1, f.output)
	}
	return f.checkModelOutput(f.output, m.Kind)
}

func (f *projectFlags) save(m *model.Model, mode int) error {
	switch {
	case f.output == "":
		return nil
	case !f.savesTable():
		return f.saveModel(f.output, m)
	}
	samples, rank := m.Factors[mode].Dims()
	columns := tensorio.LabelColumns(cmp.Or(m.Axes[mode].Name, "sample"), m.Axes[mode], samples)
	for r := range rank {
		columns = append(
			columns,
			tensorio.Column{Name: "component" + strconv.Itoa(r+1), Numbers: mat.Col(nil, r, m.Factors[mode])},
		)
	}
	return f.saveTable(f.output, "the scores", columns...)
}

func (f *projectFlags) report(m *model.Model, mode int) error {
	samples, rank := m.Factors[mode].Dims()
	scores := make([][]float64, samples)
	for i := range scores {
		scores[i] = m.Factors[mode].RawRowView(i)
	}
	result := modelObject(m)
	result["mode"], result["scores"] = mode+1, scores
	return f.print(result, func(p *page) {
		p.fit(m.Run)
		p.row()
		head := []any{modeName(m.Axes, mode)}
		for r := range min(rank, shownComponents) {
			head = append(head, "Component "+strconv.Itoa(r+1))
		}
		p.row(head...)
		for i, row := range scores[:min(samples, shownSamples)] {
			cells := []any{shorten(title(m.Axes[mode], i, m.IndexBase))}
			for _, score := range row[:len(head)-1] {
				cells = append(cells, score)
			}
			p.row(cells...)
		}
		if samples > shownSamples || rank > shownComponents {
			p.linef("This is part of %d × %d scores; -o or --json gives them all.", samples, rank)
		}
	})
}
