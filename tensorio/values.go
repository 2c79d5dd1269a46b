package tensorio

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/tensor"
)

// finishDense applies the options to a full array.
func finishDense(x *tensor.Dense, o Options) (*tensor.Dense, error) {
	if err := (flags{"`repeats`": o.Repeats != ""}).refuse("a full array, which lists each cell once"); err != nil {
		return nil, err
	}
	if err := agreeOnShape(x.Shape(), o); err != nil {
		return nil, err
	}
	if tensor.IsStreamed(x) {
		return denseLike(screenStream(x, o), o)
	}
	if o.Absent == AbsentZero {
		zeroMissing(x.Storage().Float64)
		zeroMissing(x.Storage().Float32)
	}
	if e := screenDense(x, o); e >= 0 {
		return nil, infinite(tensor.Unravel(make([]int, len(x.Shape())), x.Shape(), e))
	}
	return denseLike(x, o)
}

func agreeOnShape(shape []int, o Options) error {
	if len(o.Shape) > 0 && !slices.Equal(shape, o.Shape) {
		return fmt.Errorf("`shape` is %s, but the file's is %s", tensor.FormatShape(o.Shape), tensor.FormatShape(shape))
	}
	return nil
}

func zeroMissing[T kernel.Float](values []T) {
	for e, v := range values {
		if math.IsNaN(float64(v)) {
			values[e] = 0
		}
	}
}

// screenStream has the options change each block of a stream as it is read. To spare a pass, it
// leaves infinite values for the fit to refuse.
func screenStream(x *tensor.Dense, o Options) *tensor.Dense {
	codes := missingCodes(o)
	if len(codes) == 0 && o.Absent != AbsentZero {
		return x
	}
	return x.Changed(func(block []float64, _ int) {
		if o.Absent == AbsentZero {
			zeroMissing(block)
		}
		markMissing(block, codes)
	})
}

// missingCodes returns the values that mean "missing".
func missingCodes(o Options) []float64 {
	codes := slices.Clone(o.Missing)
	for _, code := range o.Missing {
		// A file of float32 holds -999.9 rounded.
		if single := float64(float32(code)); single != code && single != 0 && !math.IsInf(single, 0) {
			codes = append(codes, single)
		}
	}
	return codes
}

func markMissing[T kernel.Float](values []T, codes []float64) {
	for _, code := range codes {
		for e, v := range values {
			if float64(v) == code {
				values[e] = T(math.NaN())
			}
		}
	}
}

// screenDense is screen for a tensor, with the place in row-major order.
func screenDense(x *tensor.Dense, o Options) int {
	if screen(x.Storage().Float64, o) < 0 && screen(x.Storage().Float32, o) < 0 {
		return -1
	}
	e, _ := tensor.FirstWhere(x, func(v float64) bool { return math.IsInf(v, 0) })
	return e
}

// screen turns the codes for "missing" into NaN. It returns the place of the
// first infinite value that remains, or -1.
func screen[T kernel.Float](values []T, o Options) int {
	codes := missingCodes(o)
	p := pool.New(o.Threads)
	defer p.Close()
	first := slices.Repeat([]int{len(values)}, p.Threads())
	p.Split(len(values), 1, func(part, lo, hi int) {
		block := values[lo:hi]
		markMissing(block, codes)
		for e, v := range block {
			if math.Abs(float64(v)) > math.MaxFloat64 {
				first[part] = lo + e
				return
			}
		}
	})
	if e := slices.Min(first); e < len(values) {
		return e
	}
	return -1
}

func infinite(index []int) error {
	return fmt.Errorf("cell %s is infinite; to treat such cells as missing, add `missing=inf,-inf`",
		tensor.FormatIndex(index))
}
