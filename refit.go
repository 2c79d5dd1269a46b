package polyad

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/reference"
)

// Refitting holds the choices for a fit of the amounts of known profiles, whose details are
// a *reference.Result. It gives the table "amounts".
type Refitting struct {
	AllReferences bool
	Free          *int
	Amounts       string
}

func (r *Refitting) declare(set *optionSet) {
	set.group = GroupFitting
	set.add(&r.AllReferences, "all-references", fmt.Sprintf("give each sample every reference, though the "+
		"library has more than %d, and not only those that held-out data supports", reference.SmallLibrary))
	set.add(&r.Free, "free", "fit `N` further components beside the known ones").atLeast(0)
	set.output(&r.Amounts, "amounts", "save each sample's amounts of the references in the table `FILE`")
}

// A refit is one fit of a library to the data that a job has read.
type refit struct {
	Refitting
	library *reference.Library
	samples int
	options reference.Options
	// kind is that of the model, and further, if not nil, saves more of the result.
	kind    model.Kind
	further func(*reference.Result) error
}

// refitOptions lists the options of a fit that a refit takes.
var refitOptions = []string{
	"rank", "init", "fix", "free", "all-references", "loss", "nonneg", "weights", "starts", "seed", "tol", "max-iter",
	"threads",
}

// run completes f and runs it, if `init` and `fix` ask for a refit. If they do not, it is not done.
// An ordinary fit of references then has a refit's defaults in o.
func (r Refitting) run(ctx context.Context, j *fitJob, f refit, rank Rank, o *cp.Options) (done bool, err error) {
	f.Refitting = r
	asked, err := f.prepare(j, rank, o)
	if err == nil && !asked && j.resumesRefit() {
		err = usagef("`resume`: %s is a fit of references, so give the same options again", j.partial.path)
	}
	if err != nil || !asked {
		return err != nil, err
	}
	return true, f.run(ctx, j)
}

// resumesRefit reports whether the job goes on from a refit, whose model holds no options to replay.
func (j *fitJob) resumesRefit() bool { return j.Resume && reference.Unfinished(j.replayed) }

// prepare takes the library and the options from those of an ordinary fit, unless the request is for one.
func (f *refit) prepare(j *fitJob, rank Rank, o *cp.Options) (asked bool, err error) {
	library := o.Start != nil && reference.Fitted(o.Start)
	if o.Start == nil || len(o.Fix) == 0 || !library && f.Free == nil {
		const purpose = "references that `init` gives and `fix` holds"
		return false, j.options.refuse(purpose, "free", "all-references", "amounts")
	}
	if rank == Auto {
		return false, usagef("the references give the rank; `free` adds components to them")
	}
	f.options = refitOptionsOf(*o, j)
	f.library, err = reference.FromModel(o.Start, reference.Target{
		Axes:  j.data.Tensor.Axes(),
		Shape: j.data.Tensor.Shape(),
		Skip:  numbers.BelowExcept(len(j.data.Tensor.Shape()), o.Fix...),
	})
	if err != nil {
		return false, fmt.Errorf("`init`: %w", err)
	}
	if err := f.settleFree(int(rank)); err != nil {
		return false, err
	}
	if f.kind == model.NMF {
		f.options.NonNegative = new(bool)
		*f.options.NonNegative = true
	}
	obstacle := f.obstacle(j, *o)
	large := len(f.library.Names) > reference.SmallLibrary
	switch {
	case obstacle == "":
		f.samples = f.library.Target().Skip[0]
		return true, nil
	case *f.Free > 0:
		return false, usagef("free components beside the references cannot be combined with %s", obstacle)
	case f.Amounts != "":
		return false, usagef("`amounts` cannot be combined with %s; `output` saves the model", obstacle)
	case large && !f.AllReferences:
		return false, usagef("with %s, no references are chosen for each sample: pass `all-references`", obstacle)
	}
	return false, f.keepDefaults(j, o)
}

// keepDefaults gives an ordinary fit the loss and the signs that a refit of the same data would have.
func (f *refit) keepDefaults(j *fitJob, o *cp.Options) error {
	switch {
	case j.replays() || !o.Preprocess.IsZero() || !f.library.NonNegative():
		return nil
	case o.Loss == nil && j.host.Processes != nil: // each sees only its own cells
		return usagef("with several processes, a fit of references needs `loss`")
	case o.Loss == nil && reference.AreCounts(j.data.Tensor) && valueOr(f.options.NonNegative, true):
		j.notef("The data is counts, so the references are fitted with `loss=poisson`, and not `loss=gaussian`.")
		o.Loss = cp.Poisson
	case (o.Loss == nil || o.Loss == cp.Gaussian) && !j.options.given("nonneg") && !j.options.given("constraint"):
		o.NonNegative = true
	}
	return nil
}

func refitOptionsOf(o cp.Options, j *fitJob) reference.Options {
	options := reference.Options{
		Loss:    o.Loss,
		Weights: o.Weights,
		Starts:  o.Starts,
		MaxIter: o.MaxIter,
		Tol:     o.Tol,
		Seed:    o.Seed,
		Threads: o.Threads,
	}
	if j.options.given("nonneg") {
		nonnegative := o.ConstraintOf(0).Has(cp.NonNegative)
		options.NonNegative = &nonnegative
	}
	return options
}

// settleFree takes a rank above the library's size to ask for free components.
func (f *refit) settleFree(rank int) error {
	references := len(f.library.Names)
	free := valueOr(f.Free, max(rank-references, 0))
	if rank != 0 && rank != references+free {
		return usagef("`rank` is %d, but there are %s and %d free; leave it out",
			rank, spell.Count(references, "reference"), free)
	}
	f.Free = &free
	return nil
}

// obstacle names what only an ordinary fit can do, if the request asks for any such thing.
func (f *refit) obstacle(j *fitJob, o cp.Options) string {
	others := j.options.givenIn(GroupFitting, refitOptions...)
	for _, name := range []string{"symmetric", "bootstrap", "samples"} {
		if j.options.given(name) {
			others = append(others, name)
		}
	}
	switch {
	case others != nil:
		return "`" + others[0] + "`"
	case j.replays() && !j.resumesRefit():
		return "`replay` or `resume`"
	case j.host.Processes != nil:
		return "several processes"
	case o.Loss != nil && o.Loss != cp.Gaussian && o.Loss != cp.Poisson:
		return "that `loss`"
	case len(o.Constraints) > 0 || len(o.NonNegativeModes) > 0:
		return "`nonneg` for only some modes"
	case len(f.library.Modes()) != len(o.Fix) || len(o.Fix) == len(f.library.Profiles):
		return "a `fix` of other modes than the references'"
	}
	return ""
}

// run fits, saves, summarises and draws.
func (f *refit) run(ctx context.Context, j *fitJob) error {
	x := j.data.Tensor
	f.options.All = f.AllReferences
	f.options.Free = valueOr(f.Free, 0)
	f.options.Progress = j.showFit
	f.options.Checkpoint, f.options.CheckpointEvery, f.options.Resume = j.checkpoints()
	rank := len(f.library.Names) + f.options.Free
	if err := j.checkTableOutput(f.Amounts, x.Shape()[f.samples], rank+1); err != nil {
		return err
	}
	return j.fit(ctx, outlineOfFit(f.kind, x, []int{rank}, cp.Options{}), func() (*fitted, error) {
		began := time.Now()
		result, stopped := reference.Fit(ctx, x, f.library, f.samples, f.options)
		if result == nil {
			return nil, stopped
		}
		result.Model.Kind = f.kind
		if err := result.Model.Validate(); err != nil {
			return nil, err
		}
		j.result.Details = result
		out := &fitted{
			model:         result.Model,
			missing:       x.Missing(),
			warnings:      result.Warnings,
			solve:         time.Since(began),
			ownComponents: true,
		}
		base := j.data.IndexBase
		out.add(refitFacts(result), func(p *page) { p.amounts(result, base) }, result.Sections)
		if stopped != nil {
			return out, stopped
		}
		out.afterSaving(func() error {
			return j.saveTable("amounts", "the amounts", scoreColumns(out.model, f.samples, reference.Names(out.model)))
		})
		if f.further != nil {
			out.afterSaving(func() error { return f.further(result) })
		}
		return out, nil
	})
}

func refitFacts(r *reference.Result) object {
	facts := scoreFactsOf(r.Model, r.Samples)
	facts["references"] = r.Model.Run.References
	facts["selected"] = r.Selected
	facts["cosines"] = r.Cosines
	if r.Model.Run.Loss == "poisson" {
		facts["divergence"] = r.Model.Run.Objective
	}
	return facts
}

// amounts describes a refit by its references, and then by its samples.
func (p *page) amounts(r *reference.Result, base model.IndexBase) {
	m, uses := r.Model, r.Uses()
	if m.Run.Loss == "poisson" {
		p.linef("Kullback-Leibler divergence %.10g.", m.Run.Objective)
	}
	if r.Selected {
		p.linef("Each sample keeps only the references that held-out data supports; `all-references` keeps all.")
	}
	p.gap()
	p.row("Reference", "Samples", "Amount", "Share")
	for _, use := range uses[:min(len(uses), shownComponents)] {
		p.row(shorten(use.Name), use.Samples, use.Amount, fmt.Sprintf("%.1f%%", 100*use.Share))
	}
	p.gap()
	p.row(cmp.Or(shorten(m.Axes[r.Samples].Name), "Sample"), "Cosine", "Leading references")
	for i, cosine := range r.Cosines[:min(len(r.Cosines), shownSamples)] {
		p.row(shorten(base.Title(m.Axes[r.Samples], i)), fmt.Sprintf("%.4f", cosine), r.Describe(i))
	}
	if len(r.Cosines) > shownSamples || len(uses) > shownComponents {
		p.linef("This is part of the amounts of %s in %s; `amounts` saves them all.",
			spell.Count(len(uses), "reference"), spell.Count(len(r.Cosines), "sample"))
	}
}

// refit returns one that saves W and H as it leaves them: the references, and their amounts.
func (r *NMF) refit(s *session) refit {
	return refit{kind: model.NMF, further: func(result *reference.Result) error {
		m := result.Model
		h := mat.DenseCopyOf(m.Factors[1].T())
		return r.saveFactors(s, &nmf.Result{Result: &cp.Result{Model: m}, W: m.Factors[0], H: h})
	}}
}
