package rowsolve

import (
	"errors"
	"fmt"
	"math"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// A Shape is a set to which a factor must belong.
type Shape string

// The shapes.
const (
	Free       Shape = ""
	Unimodal   Shape = "unimodal"   // nonnegative, with one peak a column
	Orthogonal Shape = "orthogonal" // the columns are orthonormal
	Simplex    Shape = "simplex"    // each row is nonnegative and sums to one
)

// A Constraint is what a solver must honour. L1 and Smooth say that the blocks
// will carry L1 and Rough.
type Constraint struct {
	NonNegative, L1, Smooth bool
	Shape                   Shape
	// Scaled lets the columns of an Orthogonal factor have any length.
	Scaled bool
	// Free is how many trailing columns, the offsets, are exempt from NonNegative.
	Free int
}

// TiesRows reports whether the solver will be a WholeSolver.
func (c Constraint) TiesRows() bool {
	return c.Smooth || c.Shape == Unimodal || c.Shape == Orthogonal
}

// Project moves a to the nearest point that meets the constraint. Unless the
// constraint ties rows, a may be any rows of a factor.
func (c Constraint) Project(a linalg.Matrix) {
	switch {
	case a.Rows == 0:
	case c.Shape == Unimodal:
		projectUnimodal(a.ColRange(0, a.Cols-c.Free))
	case c.Shape == Orthogonal:
		procrustes{c.Scaled}.step(nil, a, a, a, nil)
	case c.Shape == Simplex:
		for i := range a.Rows {
			projectSimplex(a.Row(i))
		}
	case c.NonNegative:
		clip(a.ColRange(0, a.Cols-c.Free))
	}
}

func clip(a linalg.Matrix) {
	if a.Stride == a.Cols {
		a = linalg.Wrap(1, a.Rows*a.Cols, a.Data)
	}
	for i := range a.Rows {
		row := a.Row(i)
		kernel.Active.Extrapolate(row, row, row, 0, 0)
	}
}

// coordinate describes column r to a step of the given length: the sign and L1
// both come down to an interval that shrinks to zero.
func (c Constraint) coordinate(b *Block, r int, step float64) kernel.Coordinate {
	threshold := step * strength(b.L1, r)
	x := kernel.Coordinate{Scale: step, Low: -threshold, High: threshold, Weight: 1 / step}
	if c.NonNegative && r < b.A.Cols-c.Free {
		x.Low = math.Inf(-1)
	}
	return x
}

// A Method is a way to solve constrained problems.
type Method string

// The methods.
const (
	Auto              Method = ""
	HALS              Method = "hals"
	ActiveSet         Method = "active-set"
	ProjectedGradient Method = "pg"
	Multiplicative    Method = "mu"
)

// New returns a solver for one mode of one start. budget is the nanoseconds a
// row that building G and b cost; the iterative methods repeat while they are
// cheap beside that (Gillis and Glineur 2012).
func New(c Constraint, m Method, budget float64) (Solver, error) {
	if c == (Constraint{Free: c.Free}) {
		return new(LeastSquares), nil
	}
	if err := errors.Join(c.check(), m.check(c)); err != nil {
		return nil, err
	}
	var solver Solver
	switch c.Shape {
	case Unimodal:
		c.NonNegative = true
		solver = columnwise{c, budget}
	case Orthogonal:
		solver = procrustes{c.Scaled}
	case Simplex:
		solver = simplex{}
	default:
		if c.Smooth {
			return columnwise{c, budget}, nil
		}
		return descent{c, m, budget}, nil
	}
	if c.Smooth {
		return smoothed{solver}, nil
	}
	return solver, nil
}

func (c Constraint) check() error {
	switch {
	case c.Shape != Free && c.Shape != Unimodal && c.Shape != Orthogonal && c.Shape != Simplex:
		return fmt.Errorf("unknown constraint %q", c.Shape)
	case c.Shape == Orthogonal && c.NonNegative:
		return errors.New("a mode cannot be both orthogonal and nonnegative: each row could use only one component")
	case c.Shape == Orthogonal && c.L1:
		return errors.New("an orthogonal mode cannot have an L1 penalty")
	case c.Free > 0 && (c.Shape == Orthogonal || c.Shape == Simplex):
		return fmt.Errorf("a mode that is %s cannot have offsets", c.Shape)
	}
	return nil
}

func (m Method) check(c Constraint) error {
	kind := string(c.Shape)
	if c.Shape == Free && c.Smooth {
		kind = "smooth"
	}
	switch {
	case m == Auto || m == HALS:
	case m != ActiveSet && m != ProjectedGradient && m != Multiplicative:
		return fmt.Errorf("unknown method %q", m)
	case kind != "":
		return fmt.Errorf("method %s bounds each value by itself, so it cannot keep a mode %s: use auto or hals",
			m, kind)
	case m == Multiplicative && (!c.NonNegative || c.Free > 0):
		return errors.New(
			"method mu cannot change a value's sign, so it needs a nonnegative mode with no offsets: use auto or hals",
		)
	}
	return nil
}
