package anomaly

import (
	"context"
	"errors"
	"fmt"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tucker"
)

// FindMode has [Score] find the mode along which data is new.
const FindMode = -1

// Score lists what a given model does not explain of x.
//
// Slices are matched as [tensor.Align] does. Along newMode they are new samples, such as
// further days, and are first projected on the model. With [FindMode], that is the mode in
// which most slices have no counterpart, if there is one. Otherwise the model's own
// predictions are judged, as those of a forecast should be.
func Score(ctx context.Context, m *model.Model, x tensor.Tensor, newMode, threads int) (_ *Result, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(threads)()
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if m.Kind == model.PARAFAC2 {
		return nil, errors.New("anomalies are not scored against a PARAFAC2 model; its report names the outliers")
	}
	if err := tensor.Check(x); err != nil {
		return nil, err
	}
	if len(x.Shape()) != len(m.Factors) {
		return nil, fmt.Errorf("the data has %d modes, but the model has %d", len(x.Shape()), len(m.Factors))
	}
	if newMode == FindMode {
		newMode = findNewMode(m, x)
	} else if err := tensor.CheckMode(newMode, len(m.Factors)); err != nil {
		return nil, err
	}
	r := &Result{Result: &cp.Result{Model: m, Missing: x.Missing()}, Data: x}
	for mode := range m.Factors {
		if mode == newMode {
			continue
		}
		if err := r.align(mode); err != nil {
			return nil, fmt.Errorf("mode %d: %w", mode+1, err)
		}
	}
	r.Counts = holdsCounts(x) || m.Run != nil && m.Run.Loss == "poisson"
	if newMode != FindMode {
		err = r.project(ctx, newMode, threads)
	} else if m.Run != nil && isPlainCP(m) && fitsItsOwnData(m.Run, r.Data) {
		r.Model = ordinaryPart(m, r.Counts)
	}
	if err != nil {
		return nil, err
	}
	r.Anomalies, err = list(ctx, r.Model, r.Data, r.Counts, false)
	if err != nil {
		return nil, err
	}
	if err := r.addUnusualTimes(); err != nil {
		return nil, err
	}
	return r, nil
}

// fitsItsOwnData reports whether x is what was fitted, so that its outliers may have taken components.
func fitsItsOwnData(run *model.Run, x tensor.Tensor) bool {
	const rounding = 1e-6
	return x.Norm() > (1-rounding)*run.DataNorm && x.Norm() < (1+rounding)*run.DataNorm
}

func alignMode(m *model.Model, x tensor.Tensor, mode int) (tensor.Alignment, error) {
	a, err := tensor.Align(x.Axes()[mode], x.Shape()[mode], m.Axes[mode], m.Shape()[mode])
	if err == nil && a.By == tensor.ByPosition && x.Shape()[mode] != m.Shape()[mode] {
		_, dense := x.(*tensor.Dense)
		if dense || x.Shape()[mode] > m.Shape()[mode] { // a list of cells may just not name the last index
			err = fmt.Errorf("the data has %d slices, but the model has %d", x.Shape()[mode], m.Shape()[mode])
		}
	}
	return a, err
}

func findNewMode(m *model.Model, x tensor.Tensor) int {
	newMode, most := FindMode, 0.25
	for mode, size := range x.Shape() {
		a, err := alignMode(m, x, mode)
		if err != nil {
			return mode
		}
		unmatched := float64(len(a.Unused())) / float64(size)
		if a.By == tensor.ByPosition || m.Axes[mode].Bin != "" {
			unmatched = max(unmatched, float64(len(a.Lacking()))/float64(m.Shape()[mode]))
		}
		if unmatched > most {
			newMode, most = mode, unmatched
		}
	}
	return newMode
}

// align puts a mode of the data in the model's order.
func (r *Result) align(mode int) error {
	a, err := alignMode(r.Model, r.Data, mode)
	if err != nil || a.Same() {
		return err
	}
	if unused := a.Unused(); len(unused) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the model lacks %s of mode %d, such as %q, and cannot judge them",
			spell.Count(len(unused), "label"), mode+1, r.Data.Axes()[mode].Label(unused[0])))
	}
	r.Data, err = a.Move(r.Data, mode, r.Model.Axes[mode])
	return err
}

func (r *Result) project(ctx context.Context, mode, threads int) error {
	o := cp.Options{Threads: threads}
	if r.Model.Kind.HasCore() {
		projected, err := tucker.Project(ctx, r.Model, r.Data, mode, o)
		if err == nil {
			r.Model = projected.Model
		}
		return err
	}
	projected, err := cp.Project(ctx, r.Model, r.Data, mode, o)
	if err == nil {
		r.Model = projected.Model
	}
	return err
}
