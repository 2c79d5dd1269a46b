package kg

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
)

func addScaled(dst []float32, alpha float32, x []float32) {
	gonum.Implementation{}.Saxpy(len(x), alpha, x, 1, dst, 1)
}

func dot(x, y []float32) float64 { return float64(gonum.Implementation{}.Sdot(len(x), x, 1, y, 1)) }

// A learner takes steps of Adagrad on batches of questions. The loss is the sum
// over their answers of
//
//	log Σₑ exp score(head, relation, e) − score(head, relation, answer) + n3·Σ|·|³,
//
// where the last sum is over the triple's three rows. The first term is nearly
// all of the work, and is the same for all answers to a question.
//
// With times, the head and the answer count twice in that sum, once for each of the
// relation's two terms, and a timeLearner adds the rest.
type learner struct {
	embedding
	// squares holds Adagrad's sum of squared gradients for each number of the table.
	squares  matrix
	n3, step float32

	softmax         softmax
	candidates      candidates
	named           rowGradients
	asked, gradient matrix // a row for each question
	counts          []float32
	// relation and inRelation hold a question's relation vector and the gradient in it.
	relation, inRelation []float32

	// time is nil for a graph without times.
	time *timeLearner
}

func newLearner(p *pool.Pool, e embedding, squares matrix, o Options, frequent []int32) *learner {
	l := &learner{
		embedding:  e,
		squares:    squares,
		step:       float32(o.Step),
		softmax:    softmax{pool: p},
		candidates: newCandidates(e, o.Negatives, frequent),
		named:      rowGradients{width: e.width, slots: make([]int32, e.rows())},
		relation:   make([]float32, e.width),
		inRelation: make([]float32, e.width),
	}
	if e.times.dated() {
		l.time = newTimeLearner(e, o)
	}
	l.setN3(o.N3)
	return l
}

func (l *learner) setN3(weight float64) {
	l.n3 = float32(max(weight, 0))
	if l.time != nil {
		l.time.n3 = l.n3
	}
}

// learn takes one step, and returns the batch's loss before it.
func (l *learner) learn(batch []question, rng *rand.Rand) float64 {
	defer l.averageTimes()
	return l.differentiate(batch, rng, func(row int, gradient []float32) {
		at := row * l.width
		kernel.Active.Adagrad(l.table.Data[at:], l.squares.Data[at:], gradient, l.step)
	})
}

// differentiate returns the loss, and gives use its gradient in runs of rows,
// each row at most once. By then it has done with the table.
func (l *learner) differentiate(batch []question, rng *rand.Rand, use func(row int, gradient []float32)) float64 {
	l.asked.Reshape(len(batch), l.width)
	l.gradient.Reshape(len(batch), l.width)
	l.counts = l.counts[:0]
	for j, q := range batch {
		l.ask(l.asked.Row(j), q.prompt)
		l.counts = append(l.counts, float32(len(q.answers)))
	}
	c := &l.candidates
	c.draw(l.tails(), batch, rng)
	l.softmax.forward(l.asked, c.rows, c.blocks)
	l.softmax.questionGradients(l.gradient, l.counts)

	loss := 0.0
	for j, q := range batch {
		loss += float64(l.counts[j])*l.softmax.logSum(j) - l.reward(q, l.asked.Row(j), l.gradient.Row(j))
		loss += l.passOn(q, l.gradient.Row(j))
	}
	if l.time != nil {
		loss += l.time.finish(batch, use)
	}
	for slot, row := range l.named.rows {
		loss += float64(l.addN3(l.named.at(slot), l.table.Row(row), l.n3*l.named.uses[slot]))
	}

	l.softmax.backward(func(first int, gradient matrix) {
		for i := range gradient.Rows {
			row := c.entity(first + i)
			if extra := l.named.take(row); extra != nil {
				addScaled(gradient.Row(i), 1, extra)
			}
			if c.sampled() {
				use(row, gradient.Row(i))
			}
		}
		if !c.sampled() {
			use(first, gradient.Data)
		}
	})
	l.named.drain(use)
	return loss
}

// reward returns the sum of the answers' scores. It subtracts their gradients
// from that in the question's vector.
func (l *learner) reward(q question, asked, gradient []float32) (scores float64) {
	for _, answer := range q.answers {
		tail := l.table.Row(int(answer))
		scores += dot(asked, tail)
		addScaled(gradient, -1, tail)
		addScaled(l.named.of(int(answer), l.entityUses()), -1, asked)
	}
	return scores
}

// passOn takes the gradient in a question's vector to the rows that made it. It
// returns any penalty that is not on single rows.
func (l *learner) passOn(q question, gradient []float32) float64 {
	head, answers := l.headRow(q.head), len(q.answers)
	l.addAdjoint(l.named.of(head, answers*l.entityUses()), gradient, l.relationAt(l.relation, q.relation, q.time))
	clear(l.inRelation)
	l.addAdjoint(l.inRelation, gradient, l.table.Row(head))
	addScaled(l.named.of(l.relationRow(q.relation), answers), 1, l.inRelation)
	if l.time == nil {
		return 0
	}
	return l.time.addQuestion(q, l.inRelation, &l.named)
}

// entityUses is the number of a score's products in which an entity's row takes part.
func (l *learner) entityUses() int {
	if l.time == nil {
		return 1
	}
	return 2
}

// rowGradients sums gradients for the few rows that a batch names.
type rowGradients struct {
	width int
	slots []int32 // for each row of the table: its place in rows from 1, or 0
	rows  []int
	uses  []float32 // how many triples name each
	sums  []float32
}

func (g *rowGradients) at(slot int) []float32 { return g.sums[slot*g.width:][:g.width] }

// of returns a row's sum, which is valid until the next call, and counts its uses.
func (g *rowGradients) of(row, uses int) []float32 {
	if g.slots[row] == 0 {
		g.rows, g.uses = append(g.rows, row), append(g.uses, 0)
		g.sums = slices.Grow(g.sums, g.width)[:len(g.sums)+g.width]
		g.slots[row] = int32(len(g.rows))
		clear(g.at(len(g.rows) - 1))
	}
	slot := int(g.slots[row]) - 1
	g.uses[slot] += float32(uses)
	return g.at(slot)
}

// take removes a row's sum and returns it, or nil. Threads may take different rows.
func (g *rowGradients) take(row int) []float32 {
	slot := int(g.slots[row]) - 1
	if slot < 0 {
		return nil
	}
	g.slots[row] = 0
	return g.at(slot)
}

// drain takes all the sums that remain.
func (g *rowGradients) drain(use func(row int, sum []float32)) {
	for _, row := range g.rows {
		if sum := g.take(row); sum != nil {
			use(row, sum)
		}
	}
	g.rows, g.uses, g.sums = g.rows[:0], g.uses[:0], g.sums[:0]
}
