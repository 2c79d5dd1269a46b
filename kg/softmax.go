package kg

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// blockRows is how many candidates are taken at once. Their rows and scores then
// stay in cache from one product to the next. It is a multiple of every tile's height.
const blockRows = 72

// A block is a range of candidates, each of which stands for weight entities.
type block struct {
	lo, hi int
	weight float32
}

func appendBlocks(blocks []block, lo, hi int, weight float32) []block {
	for ; lo < hi; lo += blockRows {
		blocks = append(blocks, block{lo, min(lo+blockRows, hi), weight})
	}
	return blocks
}

// A softmax differentiates log Σₑ exp⟨qⱼ, cₑ⟩ for a batch of questions qⱼ and
// candidates cₑ, in two passes over blocks of candidates. The first needs no
// normaliser, since it rescales its sums whenever it meets a higher score
// (Milakov and Gimelshein, 2018), and so takes two of the three products.
type softmax struct {
	pool   *pool.Pool
	blocks []block

	asked, askedT matrix
	// exps holds exp(score − peak) for each candidate and question, where peak is
	// the block's row of peaks.
	exps, peaks matrix
	// shares holds what each thread found, and after forward the whole in the first.
	shares []share
}

// A share holds sums over some candidates, with a column for each question and
// relative to exp(peak): total is Σₑ exp(score), and moment is Σₑ exp(score)·cₑ.
type share struct {
	moment      matrix
	peak, total []float32

	vectors, probabilities, gradient matrix // scratch
	factor, sum                      []float32
}

func (h *share) reset(width, n int) {
	h.moment.Reshape(width, n)
	h.moment.Zero()
	h.vectors.Reshape(4, n)
	h.vectors.Zero()
	h.peak = h.vectors.Row(0)
	h.total = h.vectors.Row(1)
	h.factor = h.vectors.Row(2)
	h.sum = h.vectors.Row(3)
	for j := range h.peak {
		h.peak[j] = -math.MaxFloat32
	}
}

// rebase makes the sums relative to peak, which is no lower than the old one.
func (h *share) rebase(peak []float32) {
	k := kernel.Active
	k.ExpColumns(h.peak, peak, h.factor, len(peak))
	k.ScaleColumns(h.total, h.total, h.factor)
	k.ScaleColumns(h.moment.Data, h.moment.Data, h.factor)
	copy(h.peak, peak)
}

// cost is about how many nanoseconds a pass spends on a block.
func (s *softmax) cost() float64 {
	return blockRows * float64(s.asked.Cols) * linalg.ElementCost(s.asked.Rows)
}

// forward scores the candidates for the questions in the rows of asked.
func (s *softmax) forward(asked, candidates matrix, blocks []block) {
	n, width := asked.Rows, asked.Cols
	s.asked, s.blocks = asked, blocks
	s.askedT.Reshape(width, n)
	s.askedT.TransposeFrom(asked)
	s.exps.Reshape(candidates.Rows, n)
	s.peaks.Reshape(len(blocks), n)
	parts := s.pool.Parts(len(blocks), s.cost())
	s.shares = append(s.shares, make([]share, max(0, parts-len(s.shares)))...)
	s.pool.Split(len(blocks), s.cost(), func(part, lo, hi int) {
		s.shares[part].reset(width, n)
		for i := lo; i < hi; i++ {
			s.score(&s.shares[part], candidates, i)
		}
	})
	for i := 1; i < parts; i++ {
		s.shares[0].absorb(&s.shares[i])
	}
}

// score adds block i to a share.
func (s *softmax) score(h *share, candidates matrix, i int) {
	b, n := s.blocks[i], s.asked.Rows
	rows := candidates.RowRange(b.lo, b.hi)
	exps := s.exps.RowRange(b.lo, b.hi)
	peak := s.peaks.Row(i)
	linalg.Mul(nil, exps, rows, s.askedT)
	copy(peak, h.peak)
	kernel.Active.ExpColumns(exps.Data[:exps.Rows*n], peak, h.sum, n)
	h.rebase(peak)
	addScaled(h.total, b.weight, h.sum)
	linalg.Product(nil, linalg.Form{TransA: true, Add: true}, h.moment, b.weight, rows, exps)
}

func (h *share) absorb(other *share) {
	for j := range h.sum {
		h.sum[j] = max(h.peak[j], other.peak[j])
	}
	h.rebase(h.sum)
	other.rebase(h.sum)
	addScaled(h.total, 1, other.total)
	addScaled(h.moment.Data, 1, other.moment.Data)
}

// logSum returns log Σₑ exp⟨qⱼ, cₑ⟩.
func (s *softmax) logSum(j int) float64 {
	return float64(s.shares[0].peak[j]) + math.Log(float64(s.shares[0].total[j]))
}

// questionGradients sets row j of dst to the gradient of counts[j]·logSum(j) in qⱼ.
func (s *softmax) questionGradients(dst matrix, counts []float32) {
	whole := &s.shares[0]
	for j, count := range counts {
		whole.factor[j] = count / whole.total[j]
	}
	kernel.Active.ScaleColumns(whole.moment.Data, whole.moment.Data, whole.factor)
	dst.TransposeFrom(whole.moment)
}

// backward gives use the gradient of Σⱼ counts[j]·logSum(j) in the candidates,
// block by block and from several threads. It follows questionGradients.
func (s *softmax) backward(use func(first int, gradient matrix)) {
	k := kernel.Active
	whole := &s.shares[0]
	n := s.asked.Rows
	k.ExpColumns(s.peaks.Data, whole.peak, whole.sum, n)
	k.ScaleColumns(s.peaks.Data, s.peaks.Data, whole.factor)
	s.pool.Split(len(s.blocks), s.cost(), func(part, lo, hi int) {
		h := &s.shares[part]
		for i, b := range s.blocks[lo:hi] {
			h.probabilities.Reshape(b.hi-b.lo, n)
			h.gradient.Reshape(b.hi-b.lo, s.asked.Cols)
			k.ScaleColumns(h.probabilities.Data, s.exps.Data[b.lo*n:b.hi*n], s.peaks.Row(lo+i))
			linalg.Product(nil, linalg.Form{}, h.gradient, b.weight, h.probabilities, s.asked)
			use(b.lo, h.gradient)
		}
	})
}
