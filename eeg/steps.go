package eeg

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

func (p *preparation) transform(ctx context.Context, rate float64) error {
	if p.o.Wavelets == nil {
		return nil
	}
	start := p.times()[0]
	b, err := newBank(*p.o.Wavelets, rate, len(p.times()))
	if err != nil {
		return err
	}
	p.Tensor, err = b.transform(ctx, p.Tensor, p.o.Threads)
	if err != nil {
		return err
	}
	p.TimeMode = timeMode + 1
	p.Signed = false
	edge := p.times()[0] - start
	last := len(b.frequencies) - 1
	cycles := func(j int) float64 { return 2 * math.Pi * b.frequencies[j] * b.sigmas[j] / rate }
	p.did("Morlet amplitudes at %d frequencies from %g to %g Hz (%.3g to %.3g cycles), "+
		"every %.3g ms, without %.0f ms at either end",
		last+1, b.frequencies[0], b.frequencies[last], cycles(0), cycles(last), 1000*float64(b.step)/rate, edge)
	if start < 0 && start+edge >= 0 && !p.o.NoBaseline && p.o.Baseline.isZero() {
		p.Warnings = append(p.Warnings, "the wavelets leave nothing before time 0, so there is no baseline: "+
			"raise the lowest of `freqs`, or lower `cycles`")
	}
	return nil
}

func (p *preparation) correctBaseline() error {
	times := p.times()
	lo, hi := p.o.Baseline.span(times)
	if p.o.Baseline.isZero() {
		lo, hi = 0, lo
	}
	switch asked := !p.o.Baseline.isZero() || p.o.Change != ""; {
	case p.o.NoBaseline || lo == hi && !asked:
		p.did("no baseline correction")
	case lo == hi:
		return p.outside("`baseline`")
	case p.o.Wavelets == nil:
		subtractBaseline(p.Tensor, lo, hi)
		p.did("subtracted each trial's mean from %.0f to %.0f ms", times[lo], times[hi-1])
	default:
		change := cmp.Or(p.o.Change, Percent)
		change.apply(p.Tensor, lo, hi)
		p.Unit = change.unit(p.Unit)
		p.Signed = true
		p.did("change (%s) from the baseline of %.0f to %.0f ms", change, times[lo], times[hi-1])
	}
	return nil
}

func (p *preparation) outside(option string) error {
	times := p.times()
	return fmt.Errorf("%s holds none of the times, which run from %.6g to %.6g ms",
		option, times[0], times[len(times)-1])
}

func (p *preparation) crop() (err error) {
	if p.o.Window.isZero() {
		return nil
	}
	lo, hi := p.o.Window.span(p.times())
	if lo == hi {
		return p.outside("`window`")
	}
	p.did("kept %.0f to %.0f ms", p.times()[lo], p.times()[hi-1])
	kept := make([]int, hi-lo)
	for t := range kept {
		kept[t] = lo + t
	}
	p.Tensor, err = tensor.Select(p.Tensor, p.TimeMode, kept)
	return err
}

// average turns the mode of trials into one of groups, or removes it.
func (p *preparation) average() error {
	if !p.o.Average {
		return nil
	}
	mode := p.TimeMode + 1
	shape, axes := slices.Clone(p.Tensor.Shape()), slices.Clone(p.Tensor.Axes())
	outer, trials, inner := around(shape, mode)
	groupOf, groups := make([]int32, trials), 1
	if p.Groups != nil && mode == len(shape)-1 {
		names, places := table.Unite(p.Groups)
		groupOf, groups = places[0], len(names)
		p.Groups = nil
		shape[mode], axes[mode] = groups, tensor.Axis{Name: "group", Labels: names}
		p.did("averaged the trials within %s", spell.Count(groups, "group"))
	} else {
		shape, axes = slices.Delete(shape, mode, mode+1), slices.Delete(axes, mode, mode+1)
		p.did("averaged %s", spell.Count(trials, "trial"))
	}
	x, err := newTensor(shape, axes, nil)
	if err != nil {
		return err
	}
	means := make([]mean, groups*inner)
	for k := range outer {
		clear(means)
		for trial, group := range groupOf {
			for i, v := range p.Tensor.Values()[(k*trials+trial)*inner:][:inner] {
				means[int(group)*inner+i].add(v)
			}
		}
		for i, m := range means {
			x.Values()[k*len(means)+i] = m.value()
		}
	}
	p.Tensor = x
	return nil
}
