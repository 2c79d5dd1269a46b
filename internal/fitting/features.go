package fitting

import (
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Features is a set of the things that a fit may ask for and a method may lack.
type Features uint64

// The features. Of several that are refused, the first is named.
const (
	processes Features = 1 << iota
	poissonLoss
	otherLoss
	linkedLoss  // whose model is not the data's mean
	boundedLoss // which takes only some values
	unitLoss    // which takes values from 0 to 1
	symmetric
	weights
	missingCells
	observedData
	sparseData
	largeSparseData

	errorBound
	step
	batch
	draws
	offsets
	zeroWeight
	sides
	similar
	l1Penalty
	l1Modes
	nonNegative
	unimodal
	orthogonal
	simplex
	smooth
	smoothness
	sparseAmounts
	smoothAmounts
	l2Penalty
	noPenalty
	normalising
	logRatios
	centring
	scaling

	svdStart
	chosenStart
	fixedModes
	manyStarts
	tolerance
	everySweep
	ownTest
	sweepCap
	resuming
	checkpoints
	targetError
	targetObjective
	// EveryStart is a fit that returns the models of all its starts.
	EveryStart
	// Adaptive is a fit that searches for its number of sweeps.
	Adaptive

	everything = 1<<iota - 1
)

// A feature describes one of the Features.
type feature struct {
	bit Features
	// option is the one to blame, and phrase stands for the feature in a sentence.
	option, phrase string
	// asked tells from the options whether a fit has the feature. It is nil for
	// those that the data or the caller settles.
	asked func(o *Options) bool
}

var features = []feature{
	{processes, "method", "data that several processes share", nil},
	{poissonLoss, "loss", "the loss poisson", func(o *Options) bool { return LossName(o.Loss) == "poisson" }},
	{otherLoss, "loss", anotherLoss, asksOtherLoss},
	{linkedLoss, "loss", "a loss of logarithms or odds", asksLink},
	{boundedLoss, "loss", "a loss that takes only some values", asksBounds},
	{unitLoss, "loss", "a loss for values from 0 to 1", asksUnitRange},
	{symmetric, "symmetric", "symmetric modes", func(o *Options) bool { return len(o.Symmetric) > 0 }},
	{weights, "weights", "weighted cells", func(o *Options) bool { return o.Weights != nil }},
	{missingCells, "absent", "data with missing cells", nil},
	{observedData, "absent", "data whose unlisted cells are missing", nil},
	{sparseData, "absent", "sparse data", nil},
	{largeSparseData, "absent", "sparse data of over a million cells", nil},

	{errorBound, "error", "an error in place of ranks", func(o *Options) bool { return o.Error != 0 }},
	{step, "step", "a step length", func(o *Options) bool { return o.Step != 0 }},
	{batch, "batch", "a batch size", func(o *Options) bool { return o.Batch != 0 }},
	{draws, "draws", "posterior draws", func(o *Options) bool { return o.Draws != 0 }},
	{offsets, "offsets", "offsets", func(o *Options) bool { return o.Offsets }},
	{zeroWeight, "zero-weight", "a weight for zeros", asksZeroWeight},
	{sides, "side", "side matrices", func(o *Options) bool { return len(o.Sides) > 0 }},
	{similar, "similar", "similarities", func(o *Options) bool { return len(o.Similar) > 0 }},
	{l1Penalty, "l1", "an L1 penalty", unlessAmounts(func(o *Options) bool { return o.L1 > 0 })},
	{l1Modes, "constraint", "the constraint l1", unlessAmounts(asksConstraint(option.L1))},
	{nonNegative, "constraint", "nonnegativity", asksNonNegative},
	{unimodal, "constraint", "unimodal factors", asksConstraint(option.Unimodal)},
	{orthogonal, "constraint", "the constraint orthogonal", asksConstraint(option.Orthogonal)},
	{simplex, "constraint", "rows on a simplex", asksConstraint(option.Simplex)},
	{smooth, "constraint", "smooth factors", unlessAmounts(asksConstraint(option.Smooth))},
	{smoothness, "smoothness", "a given smoothness", unlessAmounts(func(o *Options) bool { return o.Smoothness > 0 })},
	{sparseAmounts, "l1", "an L1 penalty under a loss of amounts", asksSparseAmounts},
	{smoothAmounts, "constraint", "smooth factors under a loss of amounts", asksSmoothAmounts},
	{l2Penalty, "l2", "an L2 penalty", func(o *Options) bool { return o.L2 > 0 }},
	{noPenalty, "l2", "an L2 penalty of zero", func(o *Options) bool { return o.L2 == option.Zero }},
	{normalising, "normalise", "normalised data", func(o *Options) bool { return len(o.Preprocess.Normalise) > 0 }},
	{logRatios, "clr", "centred log-ratios", func(o *Options) bool { return len(o.Preprocess.CLR) > 0 }},
	{centring, "center", "centred data", func(o *Options) bool { return len(o.Preprocess.Center) > 0 }},
	{scaling, "scale", "scaled data", func(o *Options) bool { return len(o.Preprocess.Scale) > 0 }},

	{svdStart, "init", "the start svd", func(o *Options) bool { return o.Init == "svd" }},
	{chosenStart, "init", "a chosen start", asksStart},
	{fixedModes, "fix", "fixed modes", func(o *Options) bool { return len(o.Fix) > 0 }},
	{manyStarts, "starts", "several starts", func(o *Options) bool { return o.Starts > 1 }},
	{tolerance, "tol", "a tolerance", func(o *Options) bool { return o.Tol > 0 }},
	{everySweep, "tol", "a tolerance of zero", func(o *Options) bool { return o.Tol == NoTol }},
	{ownTest, "tol", "a caller's test of convergence", func(o *Options) bool { return o.Enough != nil }},
	{sweepCap, "max-iter", "a number of sweeps", func(o *Options) bool { return o.MaxIter != 0 }},
	{resuming, "resume", "a fit to resume", func(o *Options) bool { return o.Resume != nil }},
	{checkpoints, "checkpoint", "checkpoints", func(o *Options) bool { return o.Checkpoint != nil }},
	{targetError, "target-error", "a target error", func(o *Options) bool { return o.TargetError != 0 }},
	{targetObjective, "target-objective", "a target objective", asksTargetObjective},
	{EveryStart, "starts", "the model of every start", nil},
	{Adaptive, "adaptive", "a search for the number of sweeps", nil},
}

const anotherLoss = "a loss other than gaussian and poisson"

// spell returns the feature's phrase in a message about a fit.
func (f feature) spell(o *Options) string {
	return strings.Replace(f.phrase, anotherLoss, "the loss "+LossName(o.Loss), 1)
}

func featuresOf(o *Options) (set Features) {
	for _, f := range features {
		if f.asked != nil && f.asked(o) {
			set |= f.bit
		}
	}
	return set
}

// SmallSparse is the size up to which a dense copy of sparse data costs nothing.
const SmallSparse = 1 << 20

// features returns those that the data settles.
func (d *Data) features() (set Features) {
	if d.Missing() > 0 {
		set |= missingCells
	}
	switch d.Tensor.(type) {
	case *tensor.Observed:
		set |= observedData
	case *tensor.Sparse:
		set |= sparseData
		if tensor.Size(d.WholeShape()) > SmallSparse {
			set |= largeSparseData
		}
	}
	return set
}

// CustomLoss is the recorded name of a loss that the caller supplied.
const CustomLoss = "custom"

// LossName returns the name under which a loss, which may be nil, is recorded.
func LossName(loss option.Loss) string {
	if loss == nil {
		return "gaussian"
	}
	if builtIn, ok := loss.(interface{ RecordedName() string }); ok {
		return builtIn.RecordedName()
	}
	return CustomLoss
}

func domainOf(o *Options) option.Domain {
	if o.Loss == nil {
		return option.Domain{}
	}
	return o.Loss.Domain()
}

func asksOtherLoss(o *Options) bool {
	name := LossName(o.Loss)
	return name != "gaussian" && name != "poisson"
}

func asksLink(o *Options) bool            { return domainOf(o).Link != model.Identity }
func asksBounds(o *Options) bool          { return domainOf(o).Data != option.AnyValue }
func asksUnitRange(o *Options) bool       { return domainOf(o).Data == option.ZeroToOne }
func asksZeroWeight(o *Options) bool      { return o.ZeroWeight != 0 && o.ZeroWeight != 1 }
func asksStart(o *Options) bool           { return o.Start != nil || o.Init != "" && o.Init != auto }
func asksTargetObjective(o *Options) bool { return o.TargetObjective != nil }

func asksNonNegative(o *Options) bool {
	return domainOf(o).NonNegative || o.AnyConstraint().Has(option.NonNegative)
}

// unlessAmounts leaves out the losses of amounts, whose factors are nonnegative and whose
// penalties are features of their own.
func unlessAmounts(asked func(*Options) bool) func(*Options) bool {
	return func(o *Options) bool { return !domainOf(o).NonNegative && asked(o) }
}

func asksSparseAmounts(o *Options) bool {
	return domainOf(o).NonNegative && (o.L1 > 0 || o.AnyConstraint().Has(option.L1))
}

func asksSmoothAmounts(o *Options) bool {
	return domainOf(o).NonNegative && (o.Smoothness > 0 || o.AnyConstraint().Has(option.Smooth))
}

func asksConstraint(c option.Constraint) func(*Options) bool {
	return func(o *Options) bool { return o.AnyConstraint().Has(c) }
}
