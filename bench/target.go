package main

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A target is what polyad must reach against a peer, on each of some problems.
type target struct {
	name      string
	measure   measure
	must, aim float64 // ratios; a must of zero is none
	problems  []problem
	peers     contenders // of which the best counts
	standIn   contenders // if those are not installed
	ours      invocation
}

// A problem is an input and a rank, as the command line spells it.
type problem struct {
	input input
	rank  string
	cost  float64
}

func (p problem) String() string { return join(", rank ", p.input.name, p.rank) }

// contenders are the programs or settings among which to find a row's peer.
type contenders func(problem) []job

func either(all ...contenders) contenders {
	return func(p problem) (jobs []job) {
		for _, c := range all {
			jobs = append(jobs, c(p)...)
		}
		return jobs
	}
}

// A row is one line of the table.
type row struct {
	target
	problem problem
}

func (r row) String() string {
	return join("/", r.name, r.measure.name, r.problem.String(), r.peers(r.problem)[0].tool)
}

func selectRows(targets []target, pattern *regexp.Regexp) (rows []row) {
	for _, t := range targets {
		for _, p := range t.problems {
			if r := (row{t, p}); pattern.MatchString(r.String()) {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

// A measure draws one figure from a job's runs.
type measure struct {
	name      string
	figure    func([]sample) float64
	overSeeds bool // the runs are different starts, not repeats
	bytes     bool // the ratio is polyad's figure over the peer's, and low is good
}

var (
	perSweep      = measure{name: "per sweep", figure: leastSeconds}
	perEpoch      = measure{name: "one epoch", figure: leastSeconds}
	shareOfLimit  = measure{name: "share of the limit", figure: leastSeconds}
	tableToTensor = measure{name: "table to tensor", figure: leastSeconds}
	fileToModel   = measure{name: "file to model", figure: least(func(s sample) float64 { return s.Wall })}
	peakMemory    = measure{name: "peak memory", figure: least(func(s sample) float64 { return s.Peak }), bytes: true}
	modelSize     = measure{name: "model's size", figure: least(func(s sample) float64 { return s.Model }), bytes: true}
	toAnswer      = measure{name: "to an answer", figure: medianSeconds, overSeeds: true}
	// A run of allStarts fits every rank from one start.
	allStarts = measure{
		name:      "five starts",
		overSeeds: true,
		figure:    func(s []sample) float64 { return sweepStarts * meanSeconds(s) },
	}

	leastSeconds = least(func(s sample) float64 { return s.Seconds })
)

func least(of func(sample) float64) func([]sample) float64 {
	return func(samples []sample) float64 {
		return of(slices.MinFunc(samples, func(a, b sample) int { return cmp.Compare(of(a), of(b)) }))
	}
}

// medianSeconds counts a run that missed its target as endless.
func medianSeconds(samples []sample) float64 {
	seconds := make([]float64, len(samples))
	for i, s := range samples {
		seconds[i] = s.Seconds
		if s.Missed {
			seconds[i] = math.Inf(1)
		}
	}
	return numbers.Median(seconds)
}

func meanSeconds(samples []sample) (mean float64) {
	for _, s := range samples {
		mean += s.Seconds / float64(len(samples))
	}
	return mean
}

// best returns the fastest record, or the first if all have failed. Memory too
// is that of the fastest setting.
func (m measure) best(records []record) record {
	if m.bytes {
		m = perSweep
	}
	return slices.MinFunc(records, func(a, b record) int { return cmp.Compare(m.of(a), m.of(b)) })
}

func (m measure) of(r record) float64 {
	if len(r.Samples) == 0 {
		return math.Inf(1)
	}
	return m.figure(r.Samples)
}

// A result is a row with what was measured for it.
type result struct {
	row
	peer, ours record
}

// ratio is NaN unless both sides have a figure.
func (r result) ratio() float64 {
	peer, ours := r.measure.of(r.peer), r.measure.of(r.ours)
	switch {
	case r.peer.Failure != "" || r.ours.Failure != "" || peer == 0 || ours == 0:
		return math.NaN()
	case r.measure.bytes:
		return ours / peer
	}
	return peer / ours
}

func (r result) reaches(bound float64) bool {
	if r.measure.bytes {
		return r.ratio() <= bound
	}
	return r.ratio() >= bound
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(present(parts), separator)
}

func present(parts []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" })
}

func str(v any) string { return fmt.Sprint(v) }
