package tucker

import (
	"cmp"
	"slices"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// smallSparse is the size up to which a dense copy of sparse data costs nothing.
const smallSparse = 1 << 20

// chooseMethod settles the method, and the defaults that depend on it.
func (j *job) chooseMethod() (err error) {
	j.Method, j.Seed = cmp.Or(j.Method, Auto), cmp.Or(j.Seed, 1)
	_, sparse := j.data.Tensor.(*tensor.Sparse)
	large := sparse && tensor.Size(j.data.Shape()) > smallSparse
	if err := j.checkMethod(sparse, large); err != nil {
		return err
	}
	j.method = j.Method
	switch {
	case j.Method != Auto && j.Method != ALS:
	case j.needsGeneral() != "":
		j.method = ALS
	case j.Method == ALS || j.Error == 0:
		j.method = HOOI
	case large:
		j.method = HOSVD
	default:
		j.method = STHOSVD
	}
	// Only dense data can be truncated in sequence, or to a tiny error.
	truncates := !j.iterates() || j.Error != 0
	if sparse && !large && truncates || !sparse && j.data.Missing() == 0 {
		j.data.Tensor, err = tensor.ToDense(j.data.Tensor)
		if err != nil {
			return err
		}
	}
	return j.settleIteration()
}

func (j *job) checkMethod(sparse, large bool) error {
	switch need := j.needsGeneral(); {
	case j.Error != 0 && (need != "" || j.Method == SGD):
		return fitting.Refuse("error", "it cannot be guaranteed with %s; give `rank`", cmp.Or(need, "the method sgd"))
	case need != "" && !slices.Contains([]Method{Auto, ALS, SGD}, j.Method):
		return fitting.Refuse("method", "%s cannot fit with %s; use als", j.Method, need)
	case sparse && j.Method == SGD:
		return fitting.Refuse("method", "sgd would visit every zero of the sparse data; use als, or `absent=missing`")
	case large && j.Method == STHOSVD:
		return fitting.Refuse("method", "st-hosvd would make the sparse data dense; use hosvd or hooi")
	case large && j.Error != 0 && j.Error < 1e-6:
		return fitting.Refuse("error", "on large sparse data it must be at least 1e-6")
	}
	return nil
}

// needsGeneral names what rules out the methods with orthonormal factors, if
// anything does.
func (j *job) needsGeneral() string {
	switch {
	case j.Weights != nil:
		return "weights"
	case j.data.Missing() > 0:
		return "missing cells"
	case len(j.Sides)+len(j.Similar) > 0:
		return "side matrices"
	case j.NonNegative || len(j.NonNegativeModes) > 0:
		return "nonnegativity"
	case j.L2 > 0:
		return "a penalty"
	case j.scoring != nil:
		return "a fixed core"
	}
	return ""
}

func (j *job) iterates() bool { return j.method != HOSVD && j.method != STHOSVD }

// The defaults of SGD. Its steps are noisy, so they never gain as little as sweeps.
const defaultStep, defaultSGDL2, defaultSGDTol = 0.1, 1e-3, 1e-4

// settleIteration fills in the defaults of a method that iterates, and refuses
// options that would have no effect.
func (j *job) settleIteration() error {
	if j.method == SGD {
		j.Step, j.L2, j.Tol = cmp.Or(j.Step, defaultStep), cmp.Or(j.L2, defaultSGDL2), cmp.Or(j.Tol, defaultSGDTol)
	}
	for _, o := range []struct {
		name              string
		given, choosesRun bool
	}{
		{"init", j.Init != "" || j.Start != nil, true}, {"fix", len(j.Fix) > 0, true}, {"starts", j.Starts > 1, true},
		{"tol", j.Tol != 0 && j.Tol != driver.DefaultTol, false},
		{"max-iter", j.MaxIter != 0 && j.MaxIter != driver.DefaultMaxIter, false}, {"resume", j.Resume != nil, false},
		{"target-error", j.TargetError != 0, false}, {"target-objective", j.TargetObjective != nil, false},
	} {
		if o.given && !j.iterates() {
			return fitting.Refuse(o.name, "the method %s does not iterate; use hooi", j.method)
		} else if o.given && o.choosesRun && j.Error != 0 {
			return fitting.Refuse(o.name, "with `error`, the fit starts from the model that meets it")
		}
	}
	if j.iterates() {
		j.Tol, j.MaxIter = cmp.Or(j.Tol, driver.DefaultTol), cmp.Or(j.MaxIter, driver.DefaultMaxIter)
	}
	return nil
}
