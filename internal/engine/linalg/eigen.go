package linalg

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Eigen returns the eigenvalues of the symmetric matrix g, descending, and the
// eigenvectors as columns. Both are zero if g is not finite.
func Eigen(g Matrix) (values []float64, vectors Matrix) {
	s := NewSpectrum(g)
	return s.Values, s.Vectors(g.Rows)
}

// A Spectrum is the eigendecomposition of a symmetric matrix, by Householder
// reduction and the implicit QL iteration (Golub and Van Loan, section 8.3). It
// records its transformations instead of multiplying them out, which is most of
// the usual work, so that k vectors cost only n²k.
type Spectrum struct {
	Values []float64 // descending

	order      []int  // where each value stands on the final diagonal
	reflectors Matrix // row i holds v, right of the diagonal, for I − vvᵀ
	rotations  []rotation
}

// A rotation mixes rows row and row+1.
type rotation struct {
	row      int
	cos, sin float64
}

// NewSpectrum decomposes g. Values and vectors are zero if g is not finite.
func NewSpectrum(g Matrix) *Spectrum {
	s := &Spectrum{Values: make([]float64, g.Rows), reflectors: g.Clone()}
	norm := Norm(nil, s.reflectors.Data)
	if math.IsNaN(norm - norm) {
		return s
	}
	_, exponent := math.Frexp(norm)
	unit := math.Ldexp(1, min(max(exponent, -1000), 1000))
	Scale(s.reflectors, 1/unit)
	diagonal, off := s.reduce()
	s.diagonalise(diagonal, off)
	for i := range diagonal {
		s.order = append(s.order, i)
	}
	slices.SortStableFunc(s.order, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
	for k, i := range s.order {
		s.Values[k] = diagonal[i] * unit
	}
	return s
}

// negligible is an element that cannot matter to a matrix of norm 1, and whose
// square does not yet underflow.
const negligible = 1e-100

// reduce brings the matrix to tridiagonal form. off[i] joins rows i and i+1.
func (s *Spectrum) reduce() (diagonal, off []float64) {
	a, n := s.reflectors, s.reflectors.Rows
	diagonal, off = make([]float64, n), make([]float64, n)
	work := New(3, n)
	for i := range n {
		diagonal[i] = a.At(i, i)
		v := a.Row(i)[i+1:]
		norm := math.Sqrt(Dot(v, v))
		if norm < negligible {
			clear(v)
			continue
		}
		off[i] = -math.Copysign(norm, v[0])
		v[0] -= off[i]
		floats.Scale(1/math.Sqrt(norm*math.Abs(v[0])), v)

		// With w = Av − ½(vᵀAv)v, the rest of A becomes A − vwᵀ − wvᵀ.
		rest := a.block(i+1, i+1, len(v), len(v))
		vwv := work.ColRange(0, len(v))
		copy(vwv.Row(0), v)
		copy(vwv.Row(2), v)
		Mul(nil, vwv.RowRange(1, 2), vwv.RowRange(0, 1), rest)
		floats.AddScaled(vwv.Row(1), -Dot(v, vwv.Row(1))/2, v)
		Product(nil, Form{TransA: true, Add: true}, rest, -1, vwv.RowRange(0, 2), vwv.RowRange(1, 3))
	}
	return diagonal, off
}

// diagonalise leaves the eigenvalues of a tridiagonal matrix of norm about 1 in d.
func (s *Spectrum) diagonalise(d, off []float64) {
	const epsilon = 0x1p-53
	s.rotations = make([]rotation, 0, len(d)*len(d))
	for lo := 0; lo < len(d); {
		hi := lo
		for hi+1 < len(d) && math.Abs(off[hi]) > epsilon*(math.Abs(d[hi])+math.Abs(d[hi+1])+epsilon) {
			hi++
		}
		if hi == lo {
			lo++
		} else {
			s.chase(d, off, lo, hi)
		}
	}
}

// chase makes one QL step, with Wilkinson's shift, on rows lo to hi.
func (s *Spectrum) chase(d, off []float64, lo, hi int) {
	g := (d[lo+1] - d[lo]) / (2 * off[lo])
	g = d[hi] - d[lo] + off[lo]/(g+math.Copysign(math.Hypot(g, 1), g))
	sin, cos, carry := 1.0, 1.0, 0.0
	for i := hi - 1; i >= lo; i-- {
		f, b := sin*off[i], cos*off[i]
		r := math.Sqrt(f*f + g*g)
		off[i+1] = r
		if r < negligible { // the matrix has split
			d[i+1] -= carry
			off[hi] = 0
			return
		}
		sin, cos, g = f/r, g/r, d[i+1]-carry
		r = (d[i]-g)*sin + 2*cos*b
		carry = sin * r
		d[i+1], g = g+carry, cos*r-b
		s.rotations = append(s.rotations, rotation{i, cos, sin})
	}
	d[lo] -= carry
	off[lo], off[hi] = g, 0
}

// Vectors returns, as columns, the eigenvectors of the k largest values.
func (s *Spectrum) Vectors(k int) Matrix {
	n := len(s.Values)
	z := New(n, k)
	if s.order == nil || k == 0 {
		return z
	}
	for j, i := range s.order[:k] {
		z.Row(i)[j] = 1
	}
	for _, r := range slices.Backward(s.rotations) {
		upper, lower := z.Row(r.row), z.Row(r.row+1)
		for j, u := range upper {
			upper[j], lower[j] = r.cos*u+r.sin*lower[j], r.cos*lower[j]-r.sin*u
		}
	}
	w := New(1, k)
	for i := n - 2; i >= 0; i-- {
		v := s.reflectors.block(i, i+1, 1, n-i-1)
		rest := z.RowRange(i+1, n)
		Mul(nil, w, v, rest)
		Product(nil, Form{TransA: true, Add: true}, rest, -1, v, w)
	}
	return z
}
