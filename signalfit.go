package polyad

import (
	"context"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A signalFit is the part of a request that fits CP to a tensor which a field's
// command makes from an instrument's data.
type signalFit struct {
	rank *Rank
	*Fitting
	*Reading
	*Saving
	*Resampling
	// tensorOption names the option that saves the tensor in *tensorPath.
	tensorOption string
	tensorPath   *string
	noFit        *bool
}

// notForSignals lists the shared options that do not suit an instrument's data, or
// that would take its components out of their units.
var notForSignals = []string{
	"shape", "index-base", "zone", "date-order", "test", "replay", "center", "transform", "loss", "weights",
	"zero-weight", "side", "similar", "symmetric", "same-labels", "step", "batch", "offsets", "draws",
	"normalise", "clr", "min-cells",
}

func (f signalFit) declare(set *optionSet, usualSamples string) {
	f.rank.declare(set)
	set.find("rank").Help += " (default auto)"
	f.Fitting.declare(set)
	f.Reading.declare(set)
	f.Saving.declare(set)
	f.Resampling.declare(set, usualSamples)
	set.output(f.tensorPath, f.tensorOption, "save the tensor that is fitted in `FILE`; .npz keeps its axes")
	set.add(f.noFit, "no-fit", "stop before the fit")
	set.withhold(notForSignals...)
	set.find("exclude").Group = GroupPreparation
}

// read checks the request, and has load make the tensor. The reader that load is given
// excludes nothing, since each field has its own moment for that.
func (f signalFit) read(s *session, source Source, load func(reader) (*dataset, error)) (*fitJob, error) {
	ofFit := slices.Concat(
		s.options.givenIn(GroupFitting, "threads"),
		s.options.givenIn(GroupOutput, f.tensorOption, "no-fit", "indices"),
	)
	if *f.noFit && ofFit != nil {
		return nil, usagef("`%s` needs a fit, which `no-fit` leaves out", ofFit[0])
	}
	anyCube := tensorio.TensorOutline{Shape: []int{1, 1, 1}}
	if err := s.checkTensorOutput(*f.tensorPath, anyCube, usualStorage); err != nil {
		return nil, err
	}
	if *f.rank == 0 && !f.Resume && !f.Init.Model.given() {
		*f.rank = Auto
	}
	j := s.newFitJob(source, *f.Reading, *f.Saving, f.Threads)
	raw := j.reader
	raw.Exclude = nil
	return j, j.readBy(model.CP, func() (*dataset, error) { return load(raw) })
}

// announce says by which steps the tensor was made, and saves it.
func (f signalFit) announce(j *fitJob, steps []string) error {
	x := j.data.Tensor
	for _, step := range steps {
		j.notef("  %s", step)
	}
	var names []string
	for mode := range x.Axes() {
		names = append(names, modeName(x.Axes(), mode))
	}
	j.notef("Tensor: %s (%s).", tensor.FormatShape(x.Shape()), strings.Join(names, " × "))
	return j.saveTensor(*f.tensorPath, x, usualStorage)
}

// run announces the tensor, and fits it as the field does.
func (f signalFit) run(ctx context.Context, j *fitJob, steps []string, field cpFit) error {
	if err := f.announce(j, steps); err != nil {
		return err
	}
	if *f.noFit {
		x := j.data.Tensor
		facts := object{"shape": x.Shape(), "missing": x.Missing(), "norm": x.Norm(), "sum": x.Sum(), "steps": steps}
		j.summarise(facts, nil)
		return nil
	}
	field.rank = *f.rank
	field.given = *f.Fitting
	field.resampling = *f.Resampling
	return field.run(ctx, j)
}
