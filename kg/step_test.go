package kg

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
)

func randomBatch(l layout, size int, rng *rand.Rand) []question {
	batch := make([]question, size)
	for j := range batch {
		batch[j] = question{prompt: prompt{
			head:     rng.Int32N(int32(l.entities)),
			relation: rng.Int32N(int32(2 * l.relations)),
			time:     l.times.timeOf(rng.IntN(len(l.times.Places) + 1)),
		}}
		for range 1 + rng.IntN(5) {
			batch[j].answers = append(batch[j].answers, rng.Int32N(int32(l.entities)))
		}
	}
	return batch
}

const testN3, testSmoothness = 0.125, 0.5

// naiveLoss is the loss of a batch in complex128, straight from its definition.
func naiveLoss(l layout, table []float64, batch []question) (loss float64) {
	number := func(row, r int) complex128 {
		at := row*l.width + r*l.parts
		if l.parts == 2 {
			return complex(table[at], table[at+1])
		}
		return complex(table[at], 0)
	}
	cube := func(z complex128) float64 { return math.Pow(cmplx.Abs(z), 3) }
	times := l.times.Places
	for _, q := range batch {
		scores := make([]float64, l.entities)
		for r := range l.width / l.parts {
			head, static := number(l.headRow(q.head), r), number(l.relationRow(q.relation), r)
			var timed complex128
			var roughness float64
			for i, time := range times {
				row := l.firstTimeRow() + i
				product := number(l.timedRow(q.relation), r) * number(row, r)
				switch q.time {
				case time:
					timed = product
				case anyTime:
					timed += product / complex(float64(len(times)), 0)
				}
				if i > 0 {
					gap := time - times[i-1]
					roughness += cube(number(row, r)-number(row-1, r)) / (gap * gap) / float64(len(times)-1)
				}
			}
			for tail := range scores {
				scores[tail] += real(head * (static + timed) * cmplx.Conj(number(tail, r)))
			}
			for _, answer := range q.answers {
				entities := cube(head) + cube(number(int(answer), r))
				if times != nil {
					entities *= 2
				}
				loss += testN3*(entities+cube(static)+cube(timed)) + testSmoothness*roughness
			}
		}
		for _, answer := range q.answers {
			loss += floats.LogSumExp(scores) - scores[answer]
		}
	}
	return loss
}

func randomEmbedding(l layout, deviation float64, rng *rand.Rand) embedding {
	e, _ := newState(l).unpack(l)
	for i := range e.table.Data {
		e.table.Data[i] = float32(deviation * rng.NormFloat64())
	}
	e.averageTimes()
	return e
}

func gradientOf(l *learner, batch []question, rng *rand.Rand) (loss float64, gradient []float64) {
	gradient = make([]float64, len(l.table.Data))
	loss = l.differentiate(batch, rng, func(row int, g []float32) { convert(gradient[row*l.width:][:len(g)], g) })
	return loss, gradient
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	p := pool.New(3)
	defer p.Close()
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		kind := rapid.SampledFrom([]model.Kind{model.CP, model.ComplEx, model.TNTComplEx}).Draw(t, "kind")
		a := algebras[kind]
		l := layout{a, 1 + rng.IntN(4*blockRows), 1 + rng.IntN(3), a.parts * (1 + rng.IntN(9)), timeline{}}
		if kind == model.TNTComplEx {
			l.times.Places = []float64{1, 2, 3, 6, 7}[:1+rng.IntN(5)]
		}
		// At the larger deviation, exp of a score overflows float32.
		e := randomEmbedding(l, rapid.SampledFrom([]float64{0.5, 3}).Draw(t, "deviation"), rng)
		// A sample of all but one takes every entity that is not an answer.
		negatives := rapid.SampledFrom([]int{AllEntities, l.entities - 1}).Draw(t, "negatives")
		o := Options{N3: testN3, Smoothness: testSmoothness, Negatives: negatives}
		learner := newLearner(p, e, matrix{}, o, nil)
		table := make([]float64, len(e.table.Data))
		convert(table, e.table.Data)
		for range 2 { // the second batch finds what the first left behind
			batch := randomBatch(l, 1+rng.IntN(70), rng)
			loss, gradient := gradientOf(learner, batch, rng)
			if want := naiveLoss(l, table, batch); math.Abs(loss-want) > 1e-5*want {
				t.Fatalf("the loss is %v, want %v", loss, want)
			}
			direction := make([]float64, len(table))
			for i := range direction {
				direction[i] = rng.NormFloat64()
			}
			slope := fd.Derivative(func(h float64) float64 {
				return naiveLoss(l, floats.AddScaledTo(make([]float64, len(table)), table, h, direction), batch)
			}, 0, &fd.Settings{Formula: fd.Central})
			if got := floats.Dot(gradient, direction); math.Abs(got-slope) > 2e-4*floats.Norm(gradient, 2) {
				t.Fatalf("the slope is %v, want %v", got, slope)
			}
		}
	})
}

func TestSampledNormaliserIsUnbiased(t *testing.T) {
	const draws = 4000
	rng := rand.New(rand.NewPCG(1, 1))
	l := layout{algebras[model.ComplEx], 300, 1, 4, timeline{}}
	e, batch := randomEmbedding(l, 0.8, rng), randomBatch(l, 1, rng)
	full := newLearner(nil, e, matrix{}, Options{}, nil)
	sampled := newLearner(nil, e, matrix{}, Options{Negatives: 25}, []int32{7, 3, 250, 11, 90})
	gradientOf(full, batch, rng)
	mean := 0.0
	for range draws {
		gradientOf(sampled, batch, rng)
		mean += math.Exp(sampled.softmax.logSum(0)-full.softmax.logSum(0)) / draws
	}
	if math.Abs(mean-1) > 0.02 {
		t.Errorf("on average the normaliser is %v times the true one", mean)
	}
}

// BenchmarkStep takes steps on a graph of the size of FB15k-237.
func BenchmarkStep(b *testing.B) {
	for _, rank := range []int{25, 200} {
		b.Run(fmt.Sprint("rank=", rank), func(b *testing.B) {
			p, rng := pool.New(0), rand.New(rand.NewPCG(1, 1))
			defer p.Close()
			l := layout{algebras[model.ComplEx], 14541, 237, 2 * rank, timeline{}}
			e, squares := randomState(l, rng).unpack(l)
			learner := newLearner(p, e, squares, Options{N3: 0.05, Step: DefaultStep}, nil)
			for b.Loop() {
				learner.learn(randomBatch(l, DefaultBatch, rng), rng)
			}
			b.ReportMetric(6e-9*float64(b.N*DefaultBatch*l.entities*l.width)/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
}
