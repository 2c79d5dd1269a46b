package diagnose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/parafac2"
	"github.com/polyad-go/polyad/tensor"
)

// PARAFAC2Ranks is [Ranks] for PARAFAC2 models, as [parafac2.Fit] gives them, with any refit.
// With no ranks, it goes up from 1 until two more components have not changed the suggestion.
// The halves are the odd and the even samples, and only their channels are compared. No cells
// are hidden.
func PARAFAC2Ranks(ctx context.Context, x tensor.Tensor, ranks []int, o Options) (_ *Evidence, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := cmp.Or(tensor.Check(x), o.checkNoStart()); err != nil {
		return nil, err
	}
	if o.Samples != model.SampleMode {
		return nil, fitting.Refuse("samples", "those of a PARAFAC2 model are mode 1")
	}
	s := &parafac2Study{data: x}
	s.hidesNoCells = true
	s.Options = independent(o.Options)
	s.Starts = cmp.Or(s.Starts, defaultStarts)
	s.MaxIter = cmp.Or(s.MaxIter, surveySweeps)
	if err := s.search(ctx, slices.Compact(slices.Sorted(slices.Values(ranks)))); err != nil {
		return nil, err
	}
	s.Singular, err = singularValues(x, s.Options, s.Candidates[len(s.Candidates)-1].Rank+2)
	return &s.Evidence, err
}

// A parafac2Study gathers evidence on PARAFAC2 models of its data. A component has a profile in
// every sample, so it fits as much noise as one of the samples' rows, stacked in one matrix,
// would. That matrix is the data of the study that weighs the evidence.
type parafac2Study struct {
	study
	data tensor.Tensor
	// highest is the highest rank that the data allows.
	highest int
}

func (s *parafac2Study) search(ctx context.Context, ranks []int) error {
	const beyond = 2
	open := len(ranks) == 0
	if open {
		ranks = numbers.Below(mostRanks + 1)[1:]
	}
	for _, rank := range ranks {
		if err := s.add(ctx, rank); err != nil {
			return err
		}
		_, more := s.suggest()
		if open && (rank == s.highest || !more && rank >= s.Suggested+beyond) {
			break
		}
	}
	return nil
}

func (s *parafac2Study) add(ctx context.Context, rank int) error {
	r, err := parafac2.Fit(ctx, s.data, rank, s.Options)
	if err != nil {
		return err
	}
	if s.x == nil {
		s.highest = min(slices.Min(r.Lengths), s.data.Shape()[model.ChannelMode])
		if err := s.stackRows(); err != nil {
			return err
		}
	}
	c := newCandidate(r.Model)
	// Each rank's fit chooses its own constraints, so their errors compare only without them.
	c.constraintCost = c.residual() - math.Pow(max(r.LeastError, exact), 2)
	err = cmp.Or(
		s.note(s.addConsistency(ctx, &c)),
		s.note(s.addSimilarity(&c, r.Starts)),
		s.note(s.addSplitHalf(ctx, &c)),
	)
	s.Candidates = append(s.Candidates, c)
	return err
}

func (s *parafac2Study) stackRows() (err error) {
	shape := s.data.Shape()
	var known []int
	for i, rows := range parafac2.Rows(s.data) {
		for _, row := range rows {
			known = append(known, i*shape[model.VaryingMode]+row)
		}
	}
	all := shape[model.SampleMode] * shape[model.VaryingMode]
	s.x, err = tensor.Reshape(s.data, all, shape[model.ChannelMode])
	if err == nil && len(known) < all {
		s.x, err = tensor.Select(s.x, 0, known)
	}
	return err
}

func (s *parafac2Study) addConsistency(ctx context.Context, c *Candidate) error {
	if c.Rank > s.data.Shape()[model.SampleMode] {
		return notApplicable("core consistency at some ranks", "they have more components than there are samples")
	}
	unshifted, m, err := withoutShifts(s.data, c.Model)
	if err != nil {
		return err
	}
	consistency, err := CoreConsistency(ctx, unshifted, m)
	if err == nil {
		c.CoreConsistency = consistency
	}
	return err
}

// withoutShifts returns each sample's regression on its own profiles, and the CP model of those
// matrices. Its core consistency is that of the PARAFAC2 model (Kamstrup-Nielsen, Johnsen and
// Bro 2013). Missing cells take the model's values.
func withoutShifts(x tensor.Tensor, m *model.Model) (tensor.Tensor, *model.Model, error) {
	x, _, err := m.Preprocessing.Apply(x, model.SameSamples)
	if err != nil {
		return nil, nil, err
	}
	dense, err := tensor.ToDense(x)
	if err != nil {
		return nil, nil, notApplicable("core consistency", "%v", err)
	}
	shape, rank := m.Shape(), m.Rank()
	length, channels := shape[model.VaryingMode], shape[model.ChannelMode]
	amounts, loadings := m.Factors[model.SampleMode], m.Factors[model.ChannelMode]
	regressions := linalg.New(shape[model.SampleMode]*rank, channels)
	sample, root := linalg.New(length, channels), linalg.New(rank, rank)
	scores := make([]float64, rank)
	for i := range shape[model.SampleMode] {
		profiles := linalg.View(m.Profile(i))
		dense.CopyValues(sample.Data, i*len(sample.Data))
		for k, v := range sample.Data {
			if math.IsNaN(v) {
				floats.Mul(floats.MulTo(scores, m.Weights, amounts.RawRowView(i)), profiles.Row(k/channels))
				sample.Data[k] = floats.Dot(scores, loadings.RawRowView(k%channels))
			}
		}
		linalg.InverseRoot(root, linalg.NewProduct(linalg.Form{TransA: true}, profiles, profiles))
		inverse := linalg.NewProduct(linalg.Form{TransB: true}, root, root)
		linalg.MulTransA(nil, regressions.RowRange(i*rank, (i+1)*rank),
			linalg.NewProduct(linalg.Form{}, profiles, inverse), sample)
	}
	unshifted, err := tensor.NewDense([]int{shape[model.SampleMode], rank, channels}, regressions.Data)
	if err != nil {
		return nil, nil, err
	}
	identity := mat.DenseCopyOf(mat.NewDiagDense(rank, slices.Repeat([]float64{1}, rank)))
	cp, err := model.NewCP(m.Weights, amounts, identity, loadings)
	return unshifted, cp, err
}

func (s *parafac2Study) addSimilarity(c *Candidate, starts parafac2.Starts) error {
	switch {
	case c.Rank == 1:
		c.Similarity = 1 // there is one minimum
	case s.Starts < 2:
		return notApplicable("agreement between starts", "there is only one")
	case starts.Tried < 2:
		return notApplicable("agreement between starts at some ranks", "their spectra come from the peaks' overlaps")
	case len(starts.Scores) == 0:
		return notApplicable("agreement between starts at some ranks", "the others stopped far above the best")
	default:
		c.Similarity = slices.Sorted(slices.Values(starts.Scores))[len(starts.Scores)/2]
	}
	return nil
}

func (s *parafac2Study) addSplitHalf(ctx context.Context, c *Candidate) error {
	const what, fewestSamples = "split-half validation", 8 // so that each half has a unique model
	samples := s.data.Shape()[model.SampleMode]
	if samples < fewestSamples {
		return notApplicable(what, "there are %d samples, and it needs %d", samples, fewestSamples)
	}
	var halves [2]*model.Model
	for h := range halves {
		others := func(i int) bool { return i%2 != h }
		half, err := tensor.Select(s.data, model.SampleMode, slices.DeleteFunc(numbers.Below(samples), others))
		if err != nil {
			return err
		}
		if half.Norm() == 0 {
			return notApplicable(what, "one half holds only zeros")
		}
		r, err := parafac2.Fit(ctx, half, c.Rank, s.Options)
		if err != nil {
			return err
		}
		halves[h] = r.Model
	}
	match, err := model.Compare(halves[0], halves[1],
		model.CompareOptions{Skip: []int{model.SampleMode, model.VaryingMode}})
	c.SplitHalf = 1
	for _, pair := range match.Pairs {
		c.SplitHalf = min(c.SplitHalf, pair.Score)
	}
	return err
}
