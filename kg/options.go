package kg

import (
	"cmp"
	"time"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Values of options whose zero means the default.
const (
	// NoN3, as Options.N3, turns the penalty off.
	NoN3 = -1
	// NoSmoothness, as Options.Smoothness, leaves neighbouring times unrelated.
	NoSmoothness = -1
	// AllEntities, as Options.Negatives, asks for the full cross-entropy.
	AllEntities = -1
	// NoTol, as Options.Tol, runs exactly MaxIter epochs.
	NoTol = fitting.NoTol
)

// Defaults of the options.
const (
	DefaultRank     = 100
	DefaultStep     = 0.1
	DefaultBatch    = 96 // whole panels of every kernel
	DefaultTol      = 1e-3
	DefaultPatience = 10
	DefaultMaxIter  = 200

	// For a graph with times, whose model has more to hold.
	DefaultDatedRank  = 256
	DefaultSmoothness = 0.01

	// Above sampleFrom entities, a batch meets only defaultNegatives of them.
	sampleFrom, defaultNegatives = 100_000, 4096
	// With times the frequent entities are in every batch, so a smaller sample does.
	sampleDatedFrom, datedNegatives = 2000, 768
)

// Options are the choices of a fit. The zero value of each is its default.
type Options struct {
	// Kind is model.ComplEx, the default, or model.CP. On a graph with times, ComplEx
	// becomes model.TNTComplEx.
	Kind model.Kind `json:"kind,omitempty"`
	// Rank counts the components, which for ComplEx are complex.
	Rank int `json:"rank,omitempty"`
	// N3 weighs the penalty, or is NoN3. The default follows from the number of
	// facts for each entity, and falls to a quarter whenever the validation MRR stalls.
	N3 float64 `json:"n3,omitempty"`
	// Smoothness weighs the penalty on change from one time to the next, or is
	// NoSmoothness. It is for a graph with times.
	Smoothness float64 `json:"smoothness,omitempty"`
	// Step is Adagrad's learning rate.
	Step float64 `json:"step,omitempty"`
	// Batch counts the questions of one step. A question is an entity and a
	// relation with up to 16 of their answers, or on a small graph with one.
	Batch int `json:"batch,omitempty"`
	// Negatives is how many entities each batch samples besides its answers, or
	// AllEntities. The default is all, up to 100,000 entities, and then 4,096. With
	// times it is 768 from 2,000 entities, and half are the most frequent ones.
	Negatives int `json:"negatives,omitempty"`
	// Seed keys every random choice. The default is 1.
	Seed uint64 `json:"seed,omitempty"`

	// Valid holds the triples whose MRR stops the fit and picks its best epoch. If
	// it is nil, a twentieth of the facts (at most 5,000) are set aside for that,
	// unless Tol is NoTol.
	Valid tensor.Tensor `json:"-"`
	// The MRR has stalled when Patience epochs have raised its best by less than the
	// share Tol. That ends the fit, unless N3 is the default and a weaker one may gain.
	Tol      float64 `json:"tol,omitempty"`
	Patience int     `json:"patience,omitempty"`
	// MaxIter caps the epochs.
	MaxIter int `json:"max_iter,omitempty"`
	// Threads is one for each CPU by default.
	Threads int `json:"threads,omitempty"`

	// Progress is called after every epoch.
	Progress func(Progress) `json:"-"`
	// Checkpoint is given the best model so far after an epoch, if CheckpointEvery
	// (a minute by default) has passed. An error from it ends the fit.
	Checkpoint      func(*model.Model) error `json:"-"`
	CheckpointEvery time.Duration            `json:"-"`
	// Resume continues from a checkpoint or an interrupted fit of the same graph.
	Resume *model.Model `json:"-"`
}

// Progress is the state of a running fit.
type Progress struct {
	Epoch, MaxIter int
	// MRR is the best on the validation triples so far, or NaN if there are none.
	MRR float64
}

// settle fills in the defaults, but for the penalties, and checks the options.
func (o *Options) settle(g *graph) error {
	o.Kind = cmp.Or(o.Kind, model.ComplEx)
	if g.times.dated() {
		o.settleDated(g)
	}
	o.Rank = cmp.Or(o.Rank, DefaultRank)
	o.Seed = cmp.Or(o.Seed, 1)
	o.Step = cmp.Or(o.Step, DefaultStep)
	o.Batch = cmp.Or(o.Batch, DefaultBatch)
	o.Tol = cmp.Or(o.Tol, DefaultTol)
	o.Patience = cmp.Or(o.Patience, DefaultPatience)
	o.MaxIter = cmp.Or(o.MaxIter, DefaultMaxIter)
	if len(g.entities) > sampleFrom {
		o.Negatives = cmp.Or(o.Negatives, defaultNegatives)
	}
	o.Negatives = cmp.Or(o.Negatives, AllEntities)
	return o.check(g.times.dated())
}

// settleDated fills in the defaults that differ for a graph with times.
func (o *Options) settleDated(g *graph) {
	if o.Kind == model.ComplEx {
		o.Kind = model.TNTComplEx
	}
	o.Rank = cmp.Or(o.Rank, DefaultDatedRank)
	if len(g.entities) > sampleDatedFrom && len(g.entities) <= sampleFrom {
		o.Negatives = cmp.Or(o.Negatives, datedNegatives)
	}
}

func (o *Options) check(dated bool) error {
	a := algebras[o.Kind]
	if a == nil {
		return fitting.Refuse("score", "must be %s or %s, not %q", model.ComplEx, model.CP, o.Kind)
	}
	mostRank := model.MaxRank / a.parts
	if dated {
		mostRank /= 2 // a relation has two vectors
	}
	switch {
	case dated && o.Kind != model.TNTComplEx:
		return fitting.Refuse("score", "%s takes no times: use %s, or leave them out with `modes`",
			o.Kind, model.ComplEx)
	case !dated && o.Kind == model.TNTComplEx:
		return fitting.Refuse("score", "%s is for facts with times", o.Kind)
	case !dated && o.Smoothness != 0:
		return fitting.Refuse("smoothness", "is for facts with times")
	case o.Smoothness != NoSmoothness && fitting.NotNegative("smoothness", o.Smoothness) != nil:
		return fitting.NotNegative("smoothness", o.Smoothness)
	case o.Rank < 1 || o.Rank > mostRank:
		return fitting.Refuse("rank", "must be from 1 to %d, not %d", mostRank, o.Rank)
	case o.N3 != NoN3 && fitting.NotNegative("n3", o.N3) != nil:
		return fitting.NotNegative("n3", o.N3)
	case o.Negatives < AllEntities:
		return fitting.NotNegative("negatives", o.Negatives)
	}
	return cmp.Or(
		fitting.CheckControl(o.control()),
		fitting.NotNegative("step", o.Step),
		fitting.NotNegative("batch", o.Batch),
		fitting.NotNegative("patience", o.Patience),
	)
}

// control returns the options that steer the driver.
func (o *Options) control() *fitting.Options {
	return &fitting.Options{
		MaxIter: o.MaxIter, Threads: o.Threads, Tol: o.Tol,
		Checkpoint: o.Checkpoint, CheckpointEvery: o.CheckpointEvery,
	}
}
