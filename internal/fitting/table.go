package fitting

//go:generate go test -run TestManualPageIsCurrent -update

// This file is the table of what combines: method × loss × constraint × data ×
// processes. A method takes only what its row lists, so a new feature is refused
// until a row has it. The manual's page docs/combinations.md is written from here.

// auto names the default method, and the default start.
const auto = "auto"

// Groups of features.
const (
	// anyFit is the condition that always holds.
	anyFit Features = 0

	lossTraits = linkedLoss | boundedLoss | unitLoss
	anyLoss    = poissonLoss | otherLoss | lossTraits
	sparse     = sparseData | largeSparseData
	incomplete = missingCells | observedData | weights
	// ofTheProblem is what a user would not give up to suit a method.
	ofTheProblem = processes | anyLoss | symmetric | sparse | incomplete

	coupled      = sides | similar
	preprocessed = normalising | centred | scaling
	centred      = logRatios | centring
	l1           = l1Penalty | l1Modes
	// shaped constraints do not bound each element by itself.
	shaped        = unimodal | orthogonal | simplex | smooth | smoothness
	anyConstraint = nonNegative | l1 | shaped
	// penalisedAmounts are l1 and smooth under a loss that needs nonnegative factors.
	penalisedAmounts = sparseAmounts | smoothAmounts

	targets    = targetError | targetObjective
	converging = tolerance | ownTest | targets
	starting   = svdStart | chosenStart | manyStarts
	running    = everySweep | sweepCap | resuming | checkpoints
	iterating  = starting | fixedModes | running | converging
)

// What groups of CP's methods take.
const (
	everyCP = iterating | preprocessed | noPenalty | EveryStart
	// knownCells is for the methods that visit each known cell, and anyCells for the rest.
	knownCells = everyCP | incomplete | l2Penalty
	anyCells   = knownCells | sparse | zeroWeight
	byRows     = anyCells | anyConstraint | coupled | offsets | processes
	byGradient = anyCells | anyLoss | nonNegative | processes
	bySample   = byGradient | step | batch | offsets
)

const (
	needsConstraint   = "solves constrained modes: add `nonneg`"
	singleProcessOnly = "runs on a single process only"
)

// CP is the table of package cp.
var CP = &Table{
	family: "CP",
	methods: []methodRow{
		{name: auto, takes: byRows | anyLoss | penalisedAmounts | symmetric},
		{name: "als", takes: byRows},
		{name: "line-search", takes: byRows &^ (offsets | processes)},
		{name: "gauss-newton", takes: everyCP | sparse | processes, blamed: anyConstraint | l2Penalty | coupled},
		{name: "hals", takes: byRows, needs: anyConstraint, without: needsConstraint},
		{
			name: "active-set", takes: byRows &^ shaped, needs: nonNegative | l1, without: needsConstraint,
			blamed: shaped,
		},
		{name: "pg", takes: byRows &^ shaped, needs: nonNegative | l1, without: needsConstraint, blamed: shaped},
		{
			name: "mu", takes: byRows&^(shaped|offsets) | poissonLoss | boundedLoss,
			needs: nonNegative, without: needsConstraint, blamed: shaped | offsets,
		},
		{
			name: "newton", takes: anyCells&^l2Penalty | poissonLoss | boundedLoss | nonNegative,
			needs: poissonLoss, without: "is only for the loss poisson", blamed: l2Penalty,
		},
		{name: "lbfgs", takes: byGradient | penalisedAmounts | coupled | symmetric},
		{name: "ncg", takes: byGradient | penalisedAmounts | coupled | symmetric},
		{name: "sgd", takes: bySample},
		{name: "adam", takes: bySample},
		{name: "ccd", takes: knownCells | nonNegative | offsets},
		{name: "em", takes: knownCells | anyConstraint | coupled | offsets},
		{name: "gibbs", takes: knownCells&^(l2Penalty|noPenalty|converging|fixedModes) | smooth | offsets | draws},
		{
			name: "cvb", takes: everyCP&^(fixedModes|centred) | sparse | poissonLoss | boundedLoss | nonNegative,
			needs: poissonLoss, without: "is only for the loss poisson",
		},
	},
	conditions: []condition{
		{
			when: processes,
			takes: processes | anyLoss | anyCells&^(normalising|logRatios) |
				anyConstraint | penalisedAmounts | offsets | step | batch,
			reason: singleProcessOnly,
		},
		{
			when: poissonLoss | otherLoss, takes: everything &^ (l1 | shaped | coupled | offsets),
			reason: "the loss {loss} does not take {feature}",
		},
		{
			when: poissonLoss, method: "mu", takes: everything &^ l2Penalty, blame: "method",
			reason: "mu takes no penalty under the loss poisson: use lbfgs",
		},
		{
			when: boundedLoss, takes: everything &^ centred,
			reason: "centred data has negative values, which the loss {loss} does not take",
		},
		{
			when: unitLoss, takes: everything &^ (normalising | scaling),
			reason: "the loss {loss} needs values from 0 to 1, which scaled data does not have",
		},
		{
			when: symmetric, takes: everything &^ (l1 | shaped | penalisedAmounts),
			reason: "a `symmetric` fit takes no constraint but nonneg, and no penalty but `l2`",
		},
		{
			when:   symmetric,
			takes:  everything &^ (coupled | offsets),
			reason: "a `symmetric` fit does not take {feature}",
		},
		{when: logRatios, takes: everything &^ zeroWeight, reason: "`clr` leaves no zeros to weigh"},
		{when: weights, takes: everything &^ zeroWeight, reason: "cannot be combined with weights"},
		{
			when:   observedData,
			takes:  everything &^ zeroWeight,
			reason: "the data's unlisted cells are missing, not zero",
		},
		{when: EveryStart, takes: everything &^ targets, reason: "a target would end some starts before they are done"},
		{
			when: EveryStart, takes: everything &^ (resuming | checkpoints), blame: "resume",
			reason: "only a single fit can be saved and continued",
		},
	},
}

// NMF is the table of package nmf, whose fits must suit that of CP as well.
var NMF = &Table{
	family: "NMF",
	conditions: []condition{
		{when: anyFit, takes: everything &^ centred, reason: "centred data has negative values, which NMF cannot fit"},
		{
			when: anyFit, takes: everything &^ linkedLoss,
			reason: "W·H must stand for the data itself, not for its logarithm or odds: fit a CP model instead",
		},
		{
			when: Adaptive, takes: everything &^ (tolerance | everySweep | sweepCap),
			reason: "an adaptive fit decides for itself when to stop",
		},
	},
}

// PARAFAC2 is the table of package parafac2.
var PARAFAC2 = &Table{
	family: "PARAFAC2",
	methods: []methodRow{{
		name:  auto,
		takes: iterating&^svdStart | missingCells | observedData | sparse | nonNegative | preprocessed | noPenalty,
	}},
}

// What groups of Tucker's methods take.
const (
	byTruncation = preprocessed | observedData | sparse | errorBound | noPenalty | checkpoints | processes
	// oblique features rule out the methods whose factors are orthonormal throughout.
	oblique   = weights | missingCells | coupled | nonNegative | l2Penalty
	anyTucker = byTruncation | iterating | oblique
)

// Tucker is the table of package tucker.
var Tucker = &Table{
	family: "Tucker",
	methods: []methodRow{
		{name: auto, takes: anyTucker},
		{name: "hosvd", takes: byTruncation, blamed: oblique},
		{name: "st-hosvd", takes: byTruncation &^ largeSparseData, blamed: oblique},
		{name: "hooi", takes: byTruncation | iterating, blamed: oblique},
		{name: "als", takes: anyTucker},
		{name: "sgd", takes: anyTucker&^(sparse|errorBound|processes) | step},
	},
	conditions: []condition{
		{when: processes, takes: everything &^ (normalising | logRatios | coupled), reason: singleProcessOnly},
		{
			when: errorBound, takes: everything &^ oblique, blame: "error",
			reason: "it cannot be guaranteed with {feature}; give `rank`",
		},
		{
			when: errorBound, method: auto, takes: everything&^iterating | checkpoints,
			reason: "with `error`, the default method does not iterate; use hooi",
		},
		{
			when: errorBound, takes: everything &^ (starting | fixedModes),
			reason: "with `error`, the fit starts from the model that meets it",
		},
		{
			when: similar, takes: everything &^ noPenalty, blame: "similar",
			reason: "similarities shape the penalty, so `l2` cannot be 0",
		},
	},
}
