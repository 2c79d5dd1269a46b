package gcp

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Listed is the sum of a Func over listed entries, which it reads where they lie and
// in any order. One pass finds each entry's slope, and one for each mode adds the
// slopes' shares to the gradient. Where that pays, it groups them into runs
// and makes one pass for all modes. It serves one call at a time.
type Listed struct {
	pool *pool.Pool
	cells
	f Func
	// For each mode, copies holds private gradients one above the other, and
	// padded a copy of the factor.
	copies, padded []linalg.Matrix
	// long says that some mode has too few entries for each row to make a copy of its factor pay.
	long bool
	// grouped returns nil if runs do not pay.
	grouped func() *grouped
}

// NewListed returns the term of some entries, whose weights may be nil.
func NewListed(p *pool.Pool, e layout.Entries, weights []float64, f Func) *Listed {
	c := cells{index: renumbered(e), x: e.Values, w: weights, slopes: make([]float64, len(e.Values))}
	long := len(e.Shape)*leastForRow*slices.Max(e.Shape) > len(e.Values)
	return &Listed{
		long:   long,
		pool:   p,
		cells:  c,
		f:      f,
		copies: make([]linalg.Matrix, len(e.Shape)),
		padded: make([]linalg.Matrix, len(e.Shape)),
		grouped: sync.OnceValue(func() *grouped {
			if long {
				return nil
			}
			inner := chooseInner(p, c.index)
			if inner == nil {
				return nil
			}
			return newGrouped(p, c, e.Shape, inner)
		}),
	}
}

// renumbered returns the entries' indices as their shape counts them.
func renumbered(e layout.Entries) [][]int32 {
	index := slices.Clone(e.Index)
	for mode, places := range e.Renumber {
		if places != nil {
			index[mode] = numbers.Pick(places, e.Index[mode])
		}
	}
	return index
}

// EntryCost is about how many nanoseconds an entry of a Listed takes in one pass.
func EntryCost(rank int) float64 { return kernel.Active.CellCost.At(rank) }

// Cost implements Term.
func (t *Listed) Cost(rank int) float64 { return float64(len(t.x)) * EntryCost(rank) }

// Add implements Term.
func (t *Listed) Add(grads, factors []linalg.Matrix, value bool) float64 {
	if len(t.x) == 0 {
		return 0
	}
	factors = t.aligned(factors)
	var sum float64
	if t.runsPay(grads) {
		sum = t.byRuns(factors, value)
	} else {
		sum = t.byModes(grads, factors, value)
	}
	for mode, g := range grads {
		if wanted(g) {
			addStacked(t.pool, g, t.copies[mode])
		}
	}
	return sum
}

// runsPay reports whether the whole gradient by runs costs less than the parts that are wanted.
func (t *Listed) runsPay(grads []linalg.Matrix) bool {
	passes := 1.0
	for _, g := range grads {
		if wanted(g) {
			passes++
		}
	}
	if passes == 1 || t.grouped() == nil {
		return false
	}
	g, entries := t.grouped(), float64(len(t.x))
	return groupedCost(len(grads), len(g.inner), entries, float64(len(g.runs))) < passes*entries
}

// byRuns returns the sum, and leaves every mode's gradient in the copies.
func (t *Listed) byRuns(factors []linalg.Matrix, value bool) float64 {
	g, rank := t.grouped(), factors[0].Cols
	parts := min(t.pool.Parts(len(t.x), 2*EntryCost(rank)), g.chunks())
	for _, f := range factors {
		parts = min(parts, len(t.x)/f.Rows) // or the copies would outweigh the entries
	}
	for mode, f := range factors {
		t.copies[mode].Reshape(parts*f.Rows, rank)
	}
	sums := make([]float64, parts)
	t.pool.Run(parts, func(k int) {
		own := make([]linalg.Matrix, len(factors))
		for mode, f := range factors {
			own[mode] = t.copies[mode].RowRange(k*f.Rows, (k+1)*f.Rows)
			own[mode].Zero()
		}
		sums[k] = g.add(t.f, own, factors, g.cut(k, parts), g.cut(k+1, parts), value)
	})
	return floats.Sum(sums)
}

// byModes returns the sum, and leaves the gradients that are wanted in the copies.
func (t *Listed) byModes(grads, factors []linalg.Matrix, value bool) float64 {
	want := Want{Value: value, Slope: slices.ContainsFunc(grads, wanted)}
	sum := t.pool.Sum(len(t.x), EntryCost(factors[0].Cols), func(lo, hi int) float64 {
		return t.differentiate(t.f, factors, lo, hi, want)
	})
	var tasks []func()
	for mode, g := range grads {
		if wanted(g) {
			tasks = append(tasks, t.scatterTasks(factors, mode)...)
		}
	}
	runAll(t.pool, len(tasks), float64(len(t.x))*EntryCost(factors[0].Cols), func(k int) { tasks[k]() })
	return sum
}

// runAll is Pool.Run, on one thread if the tasks' cost in all is too small to share.
func runAll(p *pool.Pool, tasks int, cost float64, body func(task int)) {
	if p.Parts(2, cost/2) == 1 {
		p = nil
	}
	p.Run(tasks, body)
}

// leastForRow is how many entries for each of its rows make a copy of a matrix pay.
const leastForRow = 4

// aligned returns the factors with columns of zeros that fill their last vector, if
// that pays: then no load straddles two cache lines.
func (t *Listed) aligned(factors []linalg.Matrix) []linalg.Matrix {
	rank := factors[0].Cols
	if kernel.Active.Padded(rank) == rank || t.long {
		return factors
	}
	for mode, f := range factors {
		t.padded[mode].Reshape(f.Rows, kernel.Active.Padded(rank))
		t.padded[mode].Zero()
		t.padded[mode].ColRange(0, rank).CopyFrom(f)
	}
	return t.padded
}

// scatterTasks shares the entries among copies of a mode's gradient: one for each
// thread, unless clearing and adding them would outweigh the entries.
func (t *Listed) scatterTasks(factors []linalg.Matrix, mode int) []func() {
	n := len(t.x)
	rows := factors[mode].Rows
	rank := factors[mode].Cols
	tasks := make([]func(), max(1, min(t.pool.Parts(n, EntryCost(rank)), n/(leastForRow*rows))))
	t.copies[mode].Reshape(len(tasks)*rows, kernel.Active.Padded(rank))
	for k := range tasks {
		tasks[k] = func() {
			own := t.copies[mode].RowRange(k*rows, (k+1)*rows)
			own.Zero()
			t.scatter(own, factors, mode, n*k/len(tasks), n*(k+1)/len(tasks))
		}
	}
	return tasks
}

// cells holds some cells' indices by mode, their values and weights, either of which
// may be nil as for a Func, and room for their slopes.
type cells struct {
	index        [][]int32
	x, w, slopes []float64
}

// lookups pairs the indices with the factors, but for one mode's.
func (c *cells) lookups(factors []linalg.Matrix, skip int) []kernel.Lookup {
	lookups := make([]kernel.Lookup, 0, len(factors))
	for mode := range factors {
		if mode != skip {
			lookups = append(lookups, kernel.Lookup{Rows: &factors[mode].Data[0], Index: &c.index[mode][0]})
		}
	}
	return lookups
}

// differentiate returns the sum of f over the cells lo to hi−1, and sets their slopes.
func (c *cells) differentiate(f Func, factors []linalg.Matrix, lo, hi int, want Want) (sum float64) {
	for lookups := c.lookups(factors, -1); lo < hi; lo += cellsInChunk {
		n := min(cellsInChunk, hi-lo)
		kernel.Active.Evaluate(c.slopes, lookups, lo, lo+n, factors[0].Cols)
		sum += f(part(c.x, lo, n), part(c.w, lo, n), c.slopes[lo:lo+n], want)
	}
	return sum
}

// scatter adds those cells' part of a mode's gradient to g, whose rows are padded.
func (c *cells) scatter(g linalg.Matrix, factors []linalg.Matrix, mode, lo, hi int) {
	kernel.Active.Scatter(g.Data, c.slopes, c.index[mode], c.lookups(factors, mode), lo, hi, factors[mode].Cols)
}
