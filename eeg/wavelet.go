package eeg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// Wavelets describes a Morlet transform. It gives amplitudes: a steady
// oscillation of 5 µV has the value 5 at its own frequency.
type Wavelets struct {
	// Frequencies rise. The default is 20, in equal ratios from 4 to 40 Hz, or
	// to a third of the sampling rate if that is lower.
	Frequencies []float64
	// Cycles holds the wavelet's width, 2π·frequency·σ, at the lowest and the
	// highest frequency: by default 3 and 7. More cycles tell frequencies apart
	// better, and times worse.
	Cycles [2]float64
	// Step is the time between results. The default is the σ of the shortest wavelet.
	Step float64
}

// A wavelet is followed for reach times its σ on either side, where it has
// fallen to 0.03% of its peak. A result is kept if the recording covers margin
// times σ, which holds all but 0.6% of the wavelet's area on that side.
const (
	reach  = 4
	margin = 2.5
)

// A bank is the wavelets for one recording. Its lengths count samples.
type bank struct {
	frequencies, sigmas []float64
	rate                float64
	// half is how far the longest wavelet reaches.
	half int
	// Results are at the samples first, first+step, …, of which there are count.
	first, step, count int
}

func newBank(w Wavelets, rate float64, samples int) (*bank, error) {
	b := &bank{frequencies: slices.Clone(w.Frequencies), rate: rate}
	if len(b.frequencies) == 0 {
		top := min(40, rate/3)
		b.frequencies = LogSpaced(min(4, top/2), top)
	}
	lowest, highest := b.frequencies[0], b.frequencies[len(b.frequencies)-1]
	few, many := cmp.Or(w.Cycles[0], 3), cmp.Or(w.Cycles[1], w.Cycles[0], 7)
	switch {
	case !(lowest > 0 && highest < rate/2) || !slices.IsSorted(b.frequencies):
		return nil, fmt.Errorf("`freqs` must rise, from above 0 to below %g Hz, which is half the sampling rate",
			rate/2)
	case !(min(few, many) >= 1) || !(w.Step >= 0):
		return nil, errors.New("`cycles` must be at least 1, and `time-step` above 0")
	}
	for _, f := range b.frequencies {
		cycles := few
		if highest > lowest {
			cycles *= math.Pow(many/few, math.Log(f/lowest)/math.Log(highest/lowest))
		}
		b.sigmas = append(b.sigmas, cycles/(2*math.Pi*f)*rate)
	}
	longest := floats.Max(b.sigmas)
	if edge := math.Ceil(margin * longest); !(2*edge+2 <= float64(samples)) {
		return nil, fmt.Errorf("the longest wavelet needs %.0f ms, but the data last %.0f ms: "+
			"raise the lowest of `freqs`, or lower `cycles`", 1000*(2*edge+2)/rate, 1000*float64(samples)/rate)
	}
	b.half, b.first = int(reach*longest), int(math.Ceil(margin*longest))
	b.step = int(min(max(1, math.Round(cmp.Or(w.Step*rate/1000, floats.Min(b.sigmas)))), float64(samples)))
	b.count = (samples-2*b.first-1)/b.step + 1
	return b, memory.Check("the wavelets", 16*float64(2*b.half+1)*float64(len(b.frequencies)))
}

// LogSpaced returns 20 frequencies in equal ratios, rounded to four digits.
func LogSpaced(lowest, highest float64) []float64 {
	frequencies := floats.LogSpan(make([]float64, 20), lowest, highest)
	for i, f := range frequencies {
		scale := math.Pow(10, 3-math.Floor(math.Log10(f)))
		frequencies[i] = math.Round(f*scale) / scale
	}
	return frequencies
}

// kernels returns the real and imaginary parts of each wavelet as two columns:
// g(t)·(exp(2πift) − κ)·2/Σg, where κ makes it blind to a constant.
func (b *bank) kernels() linalg.Matrix {
	k := linalg.New(2*b.half+1, 2*len(b.frequencies))
	envelope, waves := make([]float64, k.Rows), [2][]float64{make([]float64, k.Rows), make([]float64, k.Rows)}
	for j, f := range b.frequencies {
		for i := range envelope {
			t := float64(i - b.half)
			envelope[i] = 0
			if math.Abs(t) <= reach*b.sigmas[j] {
				envelope[i] = math.Exp(-t * t / (2 * b.sigmas[j] * b.sigmas[j]))
			}
			waves[1][i], waves[0][i] = math.Sincos(2 * math.Pi * f * t / b.rate)
		}
		area := floats.Sum(envelope)
		for part, wave := range waves {
			kappa := floats.Dot(envelope, wave) / area
			for i, g := range envelope {
				k.Row(i)[2*j+part] = 2 / area * g * (wave[i] - kappa)
			}
		}
	}
	return k
}

// transform returns the amplitudes of channel × time × … as channel ×
// frequency × time × ….
//
// Only every step-th result is wanted, so a direct product beats an FFT. The
// windows of a series overlap in memory, as the rows of a matrix whose stride
// is the step, and one product with the kernels gives all its coefficients.
func (b *bank) transform(ctx context.Context, x *tensor.Dense, threads int) (*tensor.Dense, error) {
	out, err := b.newResult(x)
	if err != nil {
		return nil, err
	}
	channels, samples, trials := around(x.Shape(), timeMode)
	kernels := b.kernels()
	p := pool.New(threads)
	defer p.Close()
	cost := float64(b.count*kernels.Rows) * linalg.ElementCost(kernels.Cols)
	p.Split(channels*trials, cost, func(_, lo, hi int) {
		padded := make([]float64, samples+2*b.half)
		windows := linalg.Matrix{Rows: b.count, Cols: kernels.Rows, Stride: b.step, Data: padded[b.first:]}
		coefficients := linalg.New(b.count, kernels.Cols)
		for s := lo; s < hi && ctx.Err() == nil; s++ {
			channel, trial := s/trials, s%trials
			mirror(padded, b.half, x.Values()[channel*samples*trials+trial:], trials)
			linalg.Mul(nil, coefficients, windows, kernels)
			storeAmplitudes(out.Values()[channel*len(b.frequencies)*b.count*trials+trial:], trials, coefficients)
		}
	})
	return out, ctx.Err()
}

func (b *bank) newResult(x *tensor.Dense) (*tensor.Dense, error) {
	shape, axes := slices.Clone(x.Shape()), slices.Clone(x.Axes())
	kept := make([]int, b.count)
	for t := range kept {
		kept[t] = b.first + t*b.step
	}
	shape[timeMode], axes[timeMode] = b.count, axes[timeMode].Select(kept)
	frequency := tensor.Axis{Name: "frequency", Unit: "Hz", Coords: b.frequencies}
	return newTensor(slices.Insert(shape, timeMode, len(b.frequencies)), slices.Insert(axes, timeMode, frequency), nil)
}

// mirror copies a strided series into the middle of padded, and reflects it
// over half samples at both ends, so that an offset makes no step there.
func mirror(padded []float64, half int, series []float64, stride int) {
	last := len(padded) - half - 1
	for t := half; t <= last; t++ {
		padded[t] = series[(t-half)*stride]
	}
	for t := 1; t <= half; t++ {
		padded[half-t], padded[last+t] = padded[half+t], padded[last-t]
	}
}

// storeAmplitudes writes frequency × time, with a stride between times.
func storeAmplitudes(out []float64, stride int, coefficients linalg.Matrix) {
	for f := range coefficients.Cols / 2 {
		for t := range coefficients.Rows {
			z := coefficients.Data[t*coefficients.Stride+2*f:][:2]
			out[(f*coefficients.Rows+t)*stride] = math.Sqrt(z[0]*z[0] + z[1]*z[1])
		}
	}
}
