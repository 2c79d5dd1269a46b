//go:build unix

package fitting_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// readOnly returns a copy of values in memory where a write is a fault.
func readOnly[T int32 | float64](t *testing.T, values []T) []T {
	size := len(values) * int(unsafe.Sizeof(values[0]))
	bytes, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	testkit.NoError(t, err)
	t.Cleanup(func() { testkit.NoError(t, unix.Munmap(bytes)) })
	lent := unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), len(values))
	copy(lent, values)
	testkit.NoError(t, unix.Mprotect(bytes, unix.PROT_READ))
	return lent
}

// lend returns x, in each kind, over read-only memory. The listed kinds come both
// from cells that can be borrowed and from cells that must be sorted and merged.
func lend(t *testing.T, x *tensor.Dense) map[string]tensor.Tensor {
	holed := slices.Clone(x.Values())
	holed[1], holed[4] = math.NaN(), 0
	kinds := map[string]tensor.Tensor{
		"dense": testkit.Must(tensor.NewDense(x.Shape(), readOnly(t, x.Values()))),
		"holed": testkit.Must(tensor.NewDense(x.Shape(), readOnly(t, holed))),
	}
	for name, values := range map[string][]float64{"borrowed": x.Values(), "copied": holed} {
		cells, index := tensor.Cells{Index: make([][]int32, len(x.Shape()))}, make([]int, len(x.Shape()))
		for k, v := range values[:len(values)-2] {
			cells.Append(tensor.Unravel(index, x.Shape(), k), v)
		}
		if name == "copied" {
			cells.Append(tensor.Unravel(index, x.Shape(), 0), 1)
		}
		cells.Values = readOnly(t, cells.Values)
		for mode, indices := range cells.Index {
			cells.Index[mode] = readOnly(t, indices)
		}
		sparse := testkit.Must(tensor.NewSparse(x.Shape(), cells))
		if shares := &sparse.Values()[0] == &cells.Values[0]; shares != (name == "borrowed") {
			t.Errorf("cells that should be %s are not", name)
		}
		kinds["sparse "+name] = sparse
		kinds["observed "+name] = testkit.Must(tensor.NewObserved(x.Shape(), cells))
	}
	return kinds
}

func lendModel(t *testing.T, m *model.Model) *model.Model {
	lent := m.Clone()
	for mode, f := range m.Factors {
		rows, cols := f.Dims()
		lent.Factors[mode] = mat.NewDense(rows, cols, readOnly(t, f.RawMatrix().Data))
	}
	if m.Core != nil {
		lent.Core = testkit.Must(tensor.NewDense(m.Core.Shape(), readOnly(t, m.Core.Values())))
	} else {
		lent.Weights = readOnly(t, m.Weights)
	}
	return lent
}

func TestFitsNeverWriteToWhatTheyBorrow(t *testing.T) {
	methods := map[string][]option.Method{
		"cp": fitting.CP.Methods(), "nmf": {"auto"}, "tucker": fitting.Tucker.Methods(),
	}
	for name, f := range families {
		data := lend(t, labelled(0.1, f.shape...))
		sides, similar := lend(t, labelled(1, f.shape[0], 3)), lend(t, labelled(1, f.shape[0], f.shape[0]))
		for kind, x := range data {
			start := lendModel(t, f.mustFit(t, x, option.Set{NonNegative: true, MaxIter: 2, Starts: 1}).Model)
			_, err := f.project(t.Context(), start, x, option.Set{Weights: x})
			testkit.NoError(t, err)
			for _, method := range methods[name] {
				for k, o := range variations(f.shape, start, x, sides[kind], similar[kind]) {
					o.Method, o.Starts = method, 1
					if !strings.Contains(string(method), "hosvd") {
						o.MaxIter = 1
					}
					_, err := f.fit(t.Context(), x, o)
					if _, refused := errors.AsType[*cp.OptionError](err); err != nil && !refused {
						t.Errorf("%s %s on %s, case %d: %v", name, method, kind, k, err)
					}
				}
			}
		}
	}
}

func TestATensorOfAnotherTypeIsRefused(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(0.1, f.shape...)
		wrapped := struct{ *tensor.Sparse }{testkit.Must(tensor.ToSparse(x))}
		m := f.mustFit(t, x, option.Set{MaxIter: 1})
		for _, err := range []error{
			testkit.ErrorOf(f.fit(t.Context(), wrapped, option.Set{})),
			testkit.ErrorOf(f.fit(t.Context(), x, option.Set{Weights: wrapped})),
			testkit.ErrorOf(f.fit(t.Context(), x, option.Set{Sides: []tensor.Side{{Modes: []int{0}, Data: wrapped}}})),
			testkit.ErrorOf(f.project(t.Context(), m.Model, wrapped, option.Set{})),
			testkit.ErrorOf(m.SliceFits(t.Context(), wrapped)),
		} {
			testkit.WantError(t, err, "must be a *tensor.Dense")
		}
	})
}
