package polyad

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

// Project scores new samples against a model. The result's model is that of the new
// samples, and its table "output" holds their scores.
type Project struct {
	Model, Data Source
	// Mode is the one along which the samples are new.
	Mode    Mode
	Weights Source
	Threads int
	Reading
	Output string
}

var projectCommand = Command{
	Name:    "project",
	Purpose: "Score new samples against a model",
	Description: "Find the scores of new samples along one mode, with the model's other factors and its weights " +
		"or core held fixed, so that they compare with that mode's own factor. DATA is preprocessed as the " +
		"model's data was, and may lack the mode if it is one sample.",
	New: func() Request { return new(Project) },
}

func (r *Project) declare(set *optionSet) {
	declareModel(set, &r.Model)
	set.argument(&r.Data, "data", "the new samples").required()
	set.add(&r.Mode, "mode", "the `MODE` along which the samples are new").required()
	declareWeights(set, &r.Weights)
	declareThreads(set, &r.Threads)
	r.Reading.declare(set)
	set.withhold("exclude", "min-cells", "symmetric")
	set.output(&r.Output, "output",
		"save the scores in `FILE`: .csv, .tsv or .parquet for a table, or else a model of the new samples")
}

func (r *Project) run(ctx context.Context, s *session) error {
	m, err := s.loadModel(r.Model)
	if err != nil {
		return err
	}
	mode, err := r.Mode.find("mode", m.Axes)
	if err != nil {
		return err
	}
	if err := r.checkOutput(s, m); err != nil {
		return err
	}
	f, err := r.project(ctx, s, m, mode)
	if err != nil {
		return err
	}
	err = r.save(s, f.model, mode)
	s.warn(f.warnings...)
	if err != nil {
		return err
	}
	summariseScores(s, f.model, mode)
	return nil
}

func (r *Project) project(ctx context.Context, s *session, m *model.Model, mode int) (*fitted, error) {
	if m.Kind == model.PARAFAC2 {
		return r.projectPARAFAC2(ctx, s, m, mode)
	}
	samples := reader{Reading: r.Reading, like: m, freeModes: []int{mode}, threads: r.Threads}
	data, err := s.loadTensor(r.Data, samples)
	if err != nil {
		return nil, err
	}
	o := cp.Options{Threads: r.Threads}
	if r.Weights.given() {
		o.Weights, err = s.loadWeights(r.Weights, data, samples)
		if err != nil {
			return nil, err
		}
	}
	if m.Kind.HasCore() {
		return fittedTucker(tucker.Project(ctx, m, data.Tensor, mode, o))
	}
	return fittedCP(cp.Project(ctx, m, data.Tensor, mode, o))
}

func (r *Project) savesTable() bool {
	return slices.Contains([]string{".csv", ".tsv", ".parquet"}, extensionOf(r.Output))
}

func (r *Project) checkOutput(s *session, m *model.Model) error {
	if r.savesTable() {
		return s.checkTableOutput(r.Output, 1, 1)
	}
	outline := anyModel(m.Kind)
	outline.Axes = m.Axes
	return s.checkModelOutput(r.Output, outline)
}

func (r *Project) save(s *session, m *model.Model, mode int) error {
	samples, rank := m.Factors[mode].Dims()
	columns := tensorio.LabelColumns(cmp.Or(m.Axes[mode].Name, "sample"), m.Axes[mode], samples)
	for i := range samples {
		columns[0].Text[i] = key(m.Axes[mode], i, m.IndexBase)
	}
	for k := range rank {
		scores := mat.Col(nil, k, m.Factors[mode])
		columns = append(columns, tensorio.Column{Name: "component" + strconv.Itoa(k+1), Numbers: scores})
	}
	if r.savesTable() {
		s.result.Model = m
		return s.saveTable("output", "the scores", columns)
	}
	s.keepTable("output", columns)
	return s.saveModel(r.Output, m)
}

func summariseScores(s *session, m *model.Model, mode int) {
	const shownSamples = 20
	samples, rank := m.Factors[mode].Dims()
	scores := make([][]float64, samples)
	for i := range scores {
		scores[i] = m.Factors[mode].RawRowView(i)
	}
	facts := modelFacts(m)
	facts["mode"] = mode + 1
	facts["scores"] = scores
	s.summarise(facts, func(p *page) {
		p.fit(m.Run)
		p.gap()
		shown := min(rank, shownComponents)
		header := []any{modeName(m.Axes, mode)}
		for k := range shown {
			header = append(header, "Component "+strconv.Itoa(k+1))
		}
		p.row(header...)
		for i, row := range scores[:min(samples, shownSamples)] {
			cells := []any{shorten(title(m.Axes[mode], i, m.IndexBase))}
			for _, score := range row[:shown] {
				cells = append(cells, score)
			}
			p.row(cells...)
		}
		if samples > shownSamples || rank > shown {
			p.linef("This is part of %d × %d scores; `output` saves them all.", samples, rank)
		}
	})
}
