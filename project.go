package polyad

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

// Project scores new samples against a model. The result's model is that of the new
// samples, and its table "output" holds their scores. Model may be a library of references,
// whose amounts are then the scores, and a model that [EEM] made gives Fmax.
type Project struct {
	Model, Data Source
	// Mode is the one along which the samples are new.
	Mode    Mode
	Weights Source
	Threads int
	// Loss and Seed, like Refitting, are for a library.
	Loss string
	Seed *uint64
	Refitting
	Reading
	Output string
	// Checkpoint and Resume are for a library, as in [Saving].
	Checkpoint *time.Duration
	Resume     bool
	Drawing
}

var projectCommand = Command{
	Name:    "project",
	Purpose: "Score new samples against a model, or fit the amounts of references",
	Description: "Find the scores of new samples along one mode, with the model's other factors and its weights " +
		"or core held fixed, so that they compare with that mode's own factor. DATA is preprocessed as the " +
		"model's data was, and may lack the mode if it is one sample. A model of the command eem " +
		"gives Fmax.\n\n" +
		"MODEL may be a library: a table of named profiles, or an OpenFluor file. The scores are then the " +
		"references' amounts, and the labels show which mode holds the samples.",
	New: func() Request { return new(Project) },
}

func (r *Project) declare(set *optionSet) {
	declareModel(set, &r.Model)
	set.argument(&r.Data, "data", "the new samples").required()
	set.group = GroupFitting
	set.add(&r.Mode, "mode",
		"the `MODE` along which the samples are new; a library, or a model of eem or parafac2, needs none")
	declareWeights(set, &r.Weights)
	declareThreads(set, &r.Threads)
	addChoice(set, &r.Loss, "loss", "the loss for a library (default poisson for counts)", "gaussian", "poisson", "kl")
	declareSeed(set, &r.Seed)
	r.Refitting.declare(set)
	r.Reading.declare(set)
	set.withhold("exclude", "min-cells", "symmetric")
	set.output(&r.Output, "output",
		"save the scores in `FILE`: .csv, .tsv or .parquet for a table, or else a model of the new samples").
		SavesModel = true
	declareCheckpoint(set, &r.Checkpoint)
	set.add(&r.Resume, "resume", "go on from NAME.partial.npz, which a fit of free components left")
	r.Drawing.declare(set)
}

func (r *Project) run(ctx context.Context, s *session) error {
	k, err := s.loadKnown(r.Model)
	if err != nil {
		return err
	}
	if err := k.validate(); err != nil {
		return err
	}
	if k.isLibrary() || reference.Fitted(k.Model) && !isFluorescence(k.Model) {
		return r.refit(ctx, s, k)
	}
	m := k.Model
	err = s.options.refuse("a library of references",
		"loss", "seed", "all-references", "free", "amounts", "checkpoint", "resume")
	if err != nil {
		return err
	}
	if r.Mode == "" && !isFluorescence(m) && m.Kind != model.PARAFAC2 { // whose samples are the first mode
		return usagef("`mode` is required")
	}
	mode, err := cmp.Or(r.Mode, ModeAt(eem.SampleMode)).find("mode", m.Axes)
	if err != nil {
		return err
	}
	if isFluorescence(m) && mode == eem.SampleMode {
		return r.projectFluorescence(ctx, s, m)
	}
	return r.score(ctx, s, m, mode)
}

// score projects the samples on a model.
func (r *Project) score(ctx context.Context, s *session, m *model.Model, mode int) error {
	if err := cmp.Or(r.checkOutput(s, m), s.checkDrawing(r.Drawing)); err != nil {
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
	if !r.draws() {
		return nil
	}
	return s.drawModel(ctx, r.Drawing, f.model, report.Options{Title: pageTitle(r.Data)})
}

func (r *Project) project(ctx context.Context, s *session, m *model.Model, mode int) (*fitted, error) {
	if m.Kind == model.PARAFAC2 {
		return r.projectPARAFAC2(ctx, s, m, mode)
	}
	samples := reader{Reading: r.Reading, like: m, freeModes: []int{mode}, threads: r.Threads}
	if lacksRareLabels(m) { // the samples may have them all
		samples.freeModes = numbers.Below(len(m.Factors))
	}
	data, err := s.loadTensor(r.Data, samples)
	if err != nil {
		return nil, err
	}
	if lacksRareLabels(m) {
		if err := s.dropRareLike(data, m, []int{mode}); err != nil {
			return nil, err
		}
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
	s.result.Model = m
	err := r.saveScores(s, scoreColumns(m, mode, componentHeadings(m.Ranks()[mode])))
	if err != nil || r.savesTable() {
		return err
	}
	return s.saveModel(r.Output, m)
}

// saveScores keeps their table, and saves it if the output is one.
func (r *Project) saveScores(s *session, columns []tensorio.Column) error {
	if r.savesTable() {
		return s.saveTable("output", "the scores", columns)
	}
	s.keepTable("output", columns)
	return nil
}

func componentHeadings(rank int) []string {
	headings := make([]string, rank)
	for k := range headings {
		headings[k] = "component" + strconv.Itoa(k+1)
	}
	return headings
}

// scoreColumns returns a mode's labels, and then its factor under those headings.
func scoreColumns(m *model.Model, mode int, headings []string) []tensorio.Column {
	samples := m.Shape()[mode]
	columns := tensorio.LabelColumns(cmp.Or(m.Axes[mode].Name, "sample"), m.Axes[mode], samples)
	for i := range samples {
		columns[0].Text[i] = m.IndexBase.Label(m.Axes[mode], i)
	}
	for k, heading := range headings {
		columns = append(columns, tensorio.Column{Name: heading, Numbers: mat.Col(nil, k, m.Factors[mode])})
	}
	return columns
}

func scoreRows(m *model.Model, mode int) [][]float64 {
	scores := make([][]float64, m.Shape()[mode])
	for i := range scores {
		scores[i] = m.Factors[mode].RawRowView(i)
	}
	return scores
}

func scoreFactsOf(m *model.Model, mode int) object {
	return object{"mode": mode + 1, "scores": scoreRows(m, mode)}
}

// shownSamples is how many a summary lists.
const shownSamples = 20

func summariseScores(s *session, m *model.Model, mode int) {
	samples, rank := m.Factors[mode].Dims()
	scores := scoreRows(m, mode)
	facts := modelFacts(m)
	maps.Copy(facts, scoreFactsOf(m, mode))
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
			cells := []any{shorten(m.IndexBase.Title(m.Axes[mode], i))}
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
