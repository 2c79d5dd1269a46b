package polyad

import (
	"context"
	"fmt"
	"strings"

	"github.com/polyad-go/polyad/bootstrap"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
)

// Resampling asks for bands on the loadings, which the model then has as [model.Model.Bands].
type Resampling struct {
	// Bootstrap counts the resamples.
	Bootstrap *int
	Samples   Mode
}

// declare takes words for the mode that holds the samples by default.
func (r *Resampling) declare(set *optionSet, usualSamples string) {
	set.group = GroupOutput
	set.add(&r.Bootstrap, "bootstrap", "put 95% bands on the loadings, from `N` resamples of `samples`, such as 200").
		atLeast(2)
	set.add(&r.Samples, "samples",
		"the `MODE` that `bootstrap` resamples, and `rank=auto` splits in halves (default "+usualSamples+")")
}

// plan returns the mode of the samples, and has the job resample it if that is asked for.
// It refuses what cannot be resampled. The rank may be yet to be chosen.
func (r Resampling) plan(j *fitJob, samples, rank int, o cp.Options) (_ int, err error) {
	x := j.data.Tensor
	if r.Samples != "" {
		samples, err = r.Samples.find("samples", x.Axes())
	}
	switch {
	case err != nil:
		return 0, err
	case r.Bootstrap == nil && r.Samples != "" && rank > 0:
		return 0, usagef("`samples` is for `bootstrap` and `rank=auto`")
	case r.Bootstrap == nil:
		return samples, nil
	}
	if extension := extensionOf(j.Output); extension == ".mat" || extension == ".txt" {
		j.warnf("%s has no place for the bands; .npz, .xlsx and a folder of CSV have", j.Output)
	}
	j.resampling = &bootstrap.Options{Samples: samples, Resamples: *r.Bootstrap, Fit: o}
	if err := bootstrap.Check(x, *j.resampling); err != nil {
		return 0, err
	}
	return samples, bootstrap.CheckRank(x, rank, *j.resampling)
}

// addBands gives the model its bands, if the job resamples.
func (j *fitJob) addBands(ctx context.Context, f *fitted) error {
	if j.resampling == nil {
		return nil
	}
	if err := j.checkpoint(f.model); err != nil { // the refits may outlast a job's time limit
		return err
	}
	j.notef("Fitted the model; now refitting it to %d resamples.", j.resampling.Resamples)
	result, err := bootstrap.Run(ctx, j.data.Tensor, f.model, *j.resampling)
	if err != nil {
		return fmt.Errorf("the model has no bands: %w", err)
	}
	f.model.Bands = result.Bands
	f.warnings = append(f.warnings, result.Warnings...)
	return nil
}

func bandFacts(b *model.Bands) object {
	return object{"samples": b.Samples + 1, "resamples": b.Resamples, "level": b.Level, "congruence": b.Congruence}
}

// bands says where a model's bands come from, if it has any.
func (p *page) bands(m *model.Model) {
	b := m.Bands
	if b == nil {
		return
	}
	var congruences []string
	for _, congruence := range b.Congruence[:min(len(b.Congruence), shownComponents)] {
		congruences = append(congruences, fmt.Sprintf("%.3f", congruence))
	}
	p.linef("The loadings have %.0f%% bands, from %d resamples of %s.",
		100*b.Level, b.Resamples, modeName(m.Axes, b.Samples))
	p.linef("Mean congruence of each component with its refits: %s.", strings.Join(congruences, ", "))
}
