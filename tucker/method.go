package tucker

import (
	"cmp"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/method/hooi"
	"github.com/polyad-go/polyad/tensor"
)

// chooseMethod settles the method, and the defaults that depend on it.
func (j *job) chooseMethod() (err error) {
	j.Method = cmp.Or(j.Method, Auto)
	_, sparse := j.Data.Tensor.(*tensor.Sparse)
	large := sparse && tensor.Size(j.Data.WholeShape()) > fitting.SmallSparse
	if large && j.Error != 0 && j.Error < 1e-6 {
		return fitting.Refuse("error", "on large sparse data it must be at least 1e-6")
	}
	j.method = j.Method
	switch {
	case j.Method != Auto && j.Method != ALS:
	case j.needsGeneral():
		j.method = ALS
	case j.Method == ALS || j.Error == 0:
		j.method = HOOI
	case large:
		j.method = HOSVD
	default:
		j.method = STHOSVD
	}
	j.adapts = j.Error >= hooi.LeastAdaptive && j.Method != HOSVD && j.Method != STHOSVD && j.Given() == nil
	// Only dense data can be truncated in sequence, or to a tiny error.
	truncates := !j.iterates() || j.Error != 0
	if sparse && !large && truncates || !sparse && j.Data.Missing() == 0 {
		j.Data.Tensor, err = tensor.ToDense(j.Data.Tensor)
		if err != nil {
			return err
		}
	}
	j.settleIteration()
	return nil
}

// needsGeneral reports whether anything rules out the methods with orthonormal factors.
func (j *job) needsGeneral() bool {
	return j.uncertain() || j.AnyConstraint() != 0 || j.L2 > 0 || j.scoring != nil
}

// uncertain reports whether cells are missing or weighted, or other matrices have a say.
func (j *job) uncertain() bool {
	return j.Data.Missing() > 0 || j.Weights != nil || len(j.Sides)+len(j.Similar) > 0
}

// methodName names the method for a model's record.
func (j *job) methodName() string {
	if j.adapts && !j.iterates() {
		return "adaptive hosvd"
	}
	return string(j.method)
}

func (j *job) iterates() bool { return j.method != HOSVD && j.method != STHOSVD }

// The defaults of SGD. Its steps are noisy, so they never gain as little as sweeps.
const defaultStep, defaultSGDL2, defaultSGDTol = 0.1, 1e-3, 1e-4

// settleIteration fills in the defaults of a method that iterates.
func (j *job) settleIteration() {
	if j.method == SGD {
		j.Step = cmp.Or(j.Step, defaultStep)
		j.L2 = cmp.Or(j.L2, defaultSGDL2)
		j.Tol = cmp.Or(j.Tol, defaultSGDTol)
	}
	if j.iterates() {
		j.Tol = cmp.Or(j.Tol, driver.DefaultTol)
		j.MaxIter = cmp.Or(j.MaxIter, driver.DefaultMaxIter)
	}
}
