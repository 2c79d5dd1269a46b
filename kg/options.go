package kg

import (
	"cmp"
	"math"
	"time"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Values of options whose zero means the default.
const (
	// NoN3, as Options.N3, turns the penalty off.
	NoN3 = -1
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

	// Above sampleFrom entities, a batch meets only defaultNegatives of them.
	sampleFrom, defaultNegatives = 100_000, 4096
)

// Options are the choices of a fit. The zero value of each is its default.
type Options struct {
	// Kind is model.ComplEx, the default, or model.CP.
	Kind model.Kind `json:"kind,omitempty"`
	// Rank counts the components, which for ComplEx are complex.
	Rank int `json:"rank,omitempty"`
	// N3 weighs the penalty, or is NoN3. The default follows from the number of
	// facts for each entity; on a small graph, validation chooses among several.
	N3 float64 `json:"n3,omitempty"`
	// Step is Adagrad's learning rate.
	Step float64 `json:"step,omitempty"`
	// Batch counts the questions of one step. A question is an entity and a
	// relation with up to 16 of their answers, or on a small graph with one.
	Batch int `json:"batch,omitempty"`
	// Negatives is how many entities each batch samples besides its answers, or
	// AllEntities. The default is all, up to 100,000 entities, and then 4,096.
	Negatives int `json:"negatives,omitempty"`
	// Seed keys every random choice. The default is 1.
	Seed uint64 `json:"seed,omitempty"`

	// Valid holds the triples whose MRR stops the fit and picks its best epoch. If
	// it is nil, a twentieth of the facts (at most 5,000) are set aside for that,
	// unless Tol is NoTol.
	Valid tensor.Tensor `json:"-"`
	// The fit stops when Patience epochs have raised the best MRR by less than the
	// share Tol.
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

// settle fills in the defaults, but for N3, and checks the options.
func (o *Options) settle(g *graph) error {
	o.Kind, o.Rank, o.Seed = cmp.Or(o.Kind, model.ComplEx), cmp.Or(o.Rank, DefaultRank), cmp.Or(o.Seed, 1)
	o.Step, o.Batch = cmp.Or(o.Step, DefaultStep), cmp.Or(o.Batch, DefaultBatch)
	o.Tol = cmp.Or(o.Tol, DefaultTol)
	o.Patience = cmp.Or(o.Patience, DefaultPatience)
	o.MaxIter = cmp.Or(o.MaxIter, DefaultMaxIter)
	if len(g.entities) > sampleFrom {
		o.Negatives = cmp.Or(o.Negatives, defaultNegatives)
	}
	o.Negatives = cmp.Or(o.Negatives, AllEntities)
	return o.check()
}

func (o *Options) check() error {
	switch a := algebras[o.Kind]; {
	case a == nil:
		return fitting.Refuse("score", "must be %s or %s, not %q", model.ComplEx, model.CP, o.Kind)
	case o.Rank < 1 || o.Rank > model.MaxRank/a.parts:
		return fitting.Refuse("rank", "must be from 1 to %d, not %d", model.MaxRank/a.parts, o.Rank)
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
		MaxIter: o.MaxIter, Threads: o.Threads, Tol: o.Tol, Enough: o.enough,
		Checkpoint: o.Checkpoint, CheckpointEvery: o.CheckpointEvery,
	}
}

// enough reports whether a history of the best 1 − MRR has settled.
func (o *Options) enough(history []float64) bool {
	now := len(history) - 1
	then := now - o.Patience
	return o.Tol != NoTol && then >= 0 && history[then]-history[now] <= o.Tol*(1-history[then])
}

// penalties returns the weights of N3 to try. A row that fewer facts pin down
// needs a stronger one: the rule gives about what Lacroix et al. found best on
// WN18RR (0.1 at two facts an entity) and on FB15k-237 (0.05 at nineteen).
func (o *Options) penalties(g *graph, validated bool) []float64 {
	if o.N3 != 0 {
		return []float64{o.N3}
	}
	facts, entities := float64(len(g.facts)), float64(len(g.entities))
	usual := max(0.001, math.Round(1000*min(0.1, 0.2*math.Sqrt(entities/facts)))/1000)
	if !validated || !g.small(o.Rank) {
		return []float64{usual}
	}
	return []float64{2 * usual, usual, usual / 2, usual / 4}
}
