package layout

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Slices holds listed entries grouped by slice, in each of some modes. It
// serves the methods that solve each row of a factor from that row's entries.
type Slices struct {
	shape []int
	modes []Rows
}

// Rows holds the entries of a tensor in the order of one mode's index. An entry
// is known by its place in that order.
type Rows struct {
	sorted
	// Weights holds each entry's weight, or is nil.
	Weights []float64
}

// NewSlices groups the entries, and their weights if there are any, for the
// given modes.
func NewSlices(p *pool.Pool, e Entries, weights []float64, modes []int) *Slices {
	x := &Slices{shape: e.Shape, modes: make([]Rows, len(e.Shape))}
	valueBits := significantBits(p, e.Values)
	var place []int
	if weights != nil {
		place = make([]int, len(weights))
	}
	for _, mode := range modes {
		rows := &x.modes[mode]
		rows.sorted = newSorted(p, e, mode, valueBits, place)
		if weights != nil {
			rows.Weights = make([]float64, len(weights))
			for e, at := range place {
				rows.Weights[at] = weights[e]
			}
		}
	}
	return x
}

// Shape returns the size of each mode.
func (x *Slices) Shape() []int { return x.shape }

// AnyMode returns a mode by which the entries are grouped.
func (x *Slices) AnyMode() int {
	return slices.IndexFunc(x.modes, func(r Rows) bool { return r.starts != nil })
}

// Mode returns the entries grouped by a mode.
func (x *Slices) Mode(mode int) *Rows { return &x.modes[mode] }

// Span returns the place of row i's first entry, and of the next row's.
func (r *Rows) Span(i int) (lo, hi int) { return r.starts[i], r.starts[i+1] }

// Before returns the number of entries in the rows before row i.
func (r *Rows) Before(i int) int { return r.starts[i] }

// Len returns the number of entries.
func (r *Rows) Len() int { return r.starts[len(r.starts)-1] }

// Values sets dst to the values of the entries from first on.
func (r *Rows) Values(dst []float64, first int) { r.records.Values(dst, first) }

// Index returns entry e's index in another mode.
func (r *Rows) Index(e, mode int) int {
	if mode > r.mode {
		mode--
	}
	return r.records.Index(e, r.fields[mode])
}

// A Gatherer sets each row of z to the elementwise product of the other modes'
// factor rows for one entry, from first on.
type Gatherer func(z linalg.Matrix, first int)

// Gatherer returns the Gatherer for some factors.
func (r *Rows) Gatherer(factors []linalg.Matrix) Gatherer { return gatherer(r, factors) }

func gatherer[T kernel.Float](r *Rows, factors []linalg.Mat[T]) func(z linalg.Mat[T], first int) {
	operands := operandsOf(&r.sorted, factors)
	records := r.records
	gathered := 0
	for k := range operands {
		gathered += len(factors[r.modeOf(k)].Data)
	}
	// A gather has no arithmetic to hide a miss behind, so fetching early pays sooner than in a pass.
	records.Ahead = ahead(gathered, kernel.Active.Cache/2)
	width := factors[r.modeOf(0)].Cols
	return func(z linalg.Mat[T], first int) {
		kernel.Gather(kernel.Active, z.Data, z.Stride, &records, first, z.Rows, operands, width)
	}
}

// Sum cuts the rows into ranges of about equal work, given the nanoseconds for
// an entry and for a row, and returns the sum of body over them.
func (r *Rows) Sum(p *pool.Pool, entryCost, rowCost float64, body func(lo, hi int) float64) float64 {
	return p.SumByWork(
		len(r.starts)-1, func(i int) float64 { return entryCost*float64(r.starts[i]) + rowCost*float64(i) }, body,
	)
}

// Runs appends the runs of the entries lo to hi−1, of which the first is in row
// or a later one. It also returns the last one's row.
func (r *Rows) Runs(runs []kernel.Run, row, lo, hi int) ([]kernel.Run, int) {
	for lo < hi {
		for r.starts[row+1] <= lo {
			row++
		}
		end := min(r.starts[row+1], hi)
		runs = append(runs, kernel.Run{Row: uint32(row), Count: uint32(end - lo)})
		lo = end
	}
	return runs, row
}
