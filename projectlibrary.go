package polyad

import (
	"cmp"
	"context"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/reference"
)

// refit fits the amounts of a library's references, or of those in a model that a refit made.
func (r *Project) refit(ctx context.Context, s *session, k known) error {
	j, err := r.newJob(s)
	if err != nil {
		return err
	}
	err = j.readBy(model.CP, func() (*dataset, error) { return s.loadTensor(r.Data, j.reader) })
	if err != nil {
		return err
	}
	f := &refit{Refitting: r.Refitting, kind: model.CP}
	f.options = reference.Options{Threads: r.Threads}
	overrideZero(&f.options.Seed, r.Seed, zeroSeed)
	f.options.Loss, err = r.lossFor(k)
	if err != nil {
		return err
	}
	if r.Weights.given() {
		f.options.Weights, err = s.loadWeights(r.Weights, j.data, j.reader)
		if err != nil {
			return err
		}
	}
	if err := r.meet(j, f, k); err != nil {
		return err
	}
	f.further = func(result *reference.Result) error {
		return r.saveScores(s, scoreColumns(s.result.Model, f.samples, result.Model.Run.References))
	}
	return f.run(ctx, j)
}

// newJob returns one that saves the model, unless the output is a table. A table has a partial file too.
func (r *Project) newJob(s *session) (*fitJob, error) {
	saving := Saving{Output: r.Output, Checkpoint: r.Checkpoint, Resume: r.Resume, Drawing: r.Drawing}
	j := s.newFitJob(r.Data, r.Reading, saving, r.Threads)
	if !r.savesTable() {
		return j, nil
	}
	j.outputIsTable = true
	return j, s.checkTableOutput(r.Output, 1, 1)
}

// lossFor returns the loss that is given, or else that of an earlier refit, or else nil.
func (r *Project) lossFor(k known) (cp.Loss, error) {
	name := r.Loss
	if !k.isLibrary() && k.Model.Run != nil {
		name = cmp.Or(name, k.Model.Run.Loss)
	}
	if name == "" {
		return nil, nil
	}
	return cp.ParseLoss(name)
}

// meet finds the modes of the references and of the samples, and gives the data the references' labels.
func (r *Project) meet(j *fitJob, f *refit, k known) (err error) {
	x := j.data.Tensor
	if len(x.Shape()) == 1 || k.isLibrary() && k.Model != nil && len(x.Shape()) == len(k.Model.Factors) {
		x, err = fitting.WithSampleMode(x, 0)
		if err != nil {
			return err
		}
	}
	to := reference.Target{Axes: x.Axes(), Shape: x.Shape()}
	if r.Mode != "" {
		to.Skip, err = findModes("mode", []Mode{r.Mode}, x.Axes())
		if err != nil {
			return err
		}
	}
	f.library, err = k.library(to)
	if err != nil {
		return err
	}
	if to.Skip == nil {
		to.Skip = f.library.Target().Skip
	}
	if len(to.Skip) != 1 {
		return usagef("`mode` is required, to say which mode holds the samples")
	}
	f.samples = to.Skip[0]
	x, warnings, err := f.library.Conform(x)
	if err != nil {
		return k.blame(err)
	}
	j.data.Tensor = x
	j.warn(warnings...)
	f.library, warnings, err = f.library.On(reference.Target{Axes: x.Axes(), Shape: x.Shape()})
	j.warn(warnings...)
	return k.blame(err)
}
