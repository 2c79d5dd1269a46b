package main

import (
	"context"
	"errors"
	"math"
	"strconv"
)

var probeCommand = command{program: probeProgram, threads: threads}

// A machine is the least time in which its threads read a byte from memory and
// do a floating-point operation.
type machine struct{ bandwidth, arithmetic record }

func (b *bench) measureMachine() machine {
	probe := func(what string) record {
		runs := probeCommand.converse(func(*bench) ([]string, error) { return []string{what, str(threads)}, nil })
		return b.obtain(job{tool: "machine", variant: what, runs: runs}, b.repeats)
	}
	return machine{probe("bandwidth"), probe("arithmetic")}
}

func (m machine) failure() string {
	if m.bandwidth.Failure != "" {
		return m.bandwidth.Failure
	}
	return m.arithmetic.Failure
}

// sweepLimit is the least time for a sweep over a dense tensor of order N. That
// takes N/(N−1) passes, each bound by reading the cells or by 2·rank operations
// on each.
func (m machine) sweepLimit(cells, order, rank float64) float64 {
	return order / (order - 1) * cells * max(8*perSweep.of(m.bandwidth), 2*rank*perSweep.of(m.arithmetic))
}

// computed is a peer whose figures follow from the shape of a dense input.
func computed(tool string, figures func(b *bench, p problem, cells, order float64) (sample, error)) contenders {
	return func(p problem) []job {
		p.cost = 0
		return []job{{tool: tool, problem: p, runs: eachSeed(func(_ context.Context, b *bench, _ int) (sample, error) {
			header, err := b.header(p.input)
			if err != nil {
				return sample{}, err
			}
			return figures(b, p, header.Count(), float64(len(header.Shape)))
		})}}
	}
}

var tensorSize = computed("the tensor's size", func(b *bench, p problem, _, _ float64) (sample, error) {
	header, err := b.header(p.input)
	return sample{Peak: header.Bytes()}, err
})

// plantedTucker is the Tucker model that has the problem's rank in every mode.
var plantedTucker = computed("the planted ranks", func(b *bench, p problem, _, order float64) (sample, error) {
	header, err := b.header(p.input)
	if err != nil {
		return sample{}, err
	}
	rank, err := strconv.ParseFloat(p.rank, 64)
	numbers := math.Pow(rank, order)
	for _, size := range header.Shape {
		numbers += rank * float64(size)
	}
	return sample{Model: 8 * numbers}, err
})

var machineLimit = computed("the machine's limit", func(b *bench, p problem, cells, order float64) (sample, error) {
	m := b.measureMachine()
	if m.failure() != "" {
		return sample{}, errors.New("the machine was not measured")
	}
	rank, err := strconv.ParseFloat(p.rank, 64)
	return sample{Seconds: m.sweepLimit(cells, order, rank)}, err
})

func gonumProduct(p problem) []job {
	return []job{{tool: "gonum's product", problem: p, runs: probeCommand.converse(func(b *bench) ([]string, error) {
		path, err := b.path(p.input)
		return []string{"gonum", path, p.rank}, err
	})}}
}
