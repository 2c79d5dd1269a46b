package kernel

// Costs say how fast a table's routines are. Methods, layouts and the number of
// threads are chosen from these and never from the clock, so that runs repeat.
type Costs struct {
	// Balance is about the rank from which the arithmetic of a pass over a tensor
	// takes longer than reading it.
	Balance float64
	// SingleFrom is the rank above which a pass over float64s is faster for converting them to float32.
	SingleFrom float64
	// Cache is about how many bytes of second-level cache a core with these instructions has.
	Cache int
	// FetchFrom is the size, in bytes, of a matrix from which its rows are better fetched early.
	FetchFrom int

	ProductCost Cost // of Multiply, for an element of A
	RecordCost  Cost // of Accumulate, for one operand of a record
	CellCost    Cost // of Evaluate or Scatter, for a cell
	SolveCost   Cost // of Cholesky and its two solves, for an element of one matrix
}

// A Cost is about how many nanoseconds one thread spends on an item of work.
type Cost struct{ Fixed, PerColumn float64 }

// At returns the cost for so many columns.
func (c Cost) At(columns int) float64 { return c.Fixed + c.PerColumn*float64(columns) }
