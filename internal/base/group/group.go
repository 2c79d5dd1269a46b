// Package group joins the processes that share one fit.
//
// Every process runs the same code on its own block of the data, and they meet
// in sums. All must make the same calls in the same order, one at a time. A nil
// Group is a single process, for which each call does nothing.
package group

import (
	"cmp"
	"context"
	"errors"
	"math"
)

// ErrElsewhere is the error of a process that knows that another has met one.
var ErrElsewhere = errors.New("another process has failed")

// A transport carries the collective operations. A failure ends the whole job.
type transport interface {
	// reduce replaces values, in every process, by their sums or their maxima.
	reduce(values []float64, op operation)
	// exchange sends consecutive runs of words, sent[p] of them to process p, and
	// receives such runs from each.
	exchange(send []uint32, sent []int, receive []uint32, received []int)
	// first returns the transport of the first n processes, or nil in the others.
	first(n int) transport
}

type operation int

const (
	sum operation = iota
	maximum
)

// A Group is one process's view of all.
type Group struct {
	transport
	rank, size int
	traffic    *traffic
}

// traffic counts the bytes that a process has put into sums, and sent to others in exchanges.
type traffic struct{ reduced, exchanged int64 }

// Rank returns this process's number, from 0.
func (g *Group) Rank() int {
	if g == nil {
		return 0
	}
	return g.rank
}

// Size returns the number of processes.
func (g *Group) Size() int {
	if g == nil {
		return 1
	}
	return g.size
}

// Reduced returns how many bytes this process has put into sums and maxima.
func (g *Group) Reduced() int64 {
	if g == nil {
		return 0
	}
	return g.traffic.reduced
}

// Sent returns about how many bytes this process has sent to others. Of those that it puts
// into a sum, each of P processes sends 2(P − 1)/P (Thakur, Rabenseifner and Gropp 2005).
func (g *Group) Sent() int64 {
	if g == nil {
		return 0
	}
	return g.traffic.exchanged + 2*g.traffic.reduced*int64(g.size-1)/int64(g.size)
}

func (g *Group) combine(values []float64, op operation) []float64 {
	if g.Size() > 1 && len(values) > 0 {
		g.traffic.reduced += 8 * int64(len(values))
		g.reduce(values, op)
	}
	return values
}

// Sum replaces values by their sums over the processes, and returns them.
func (g *Group) Sum(values []float64) []float64 { return g.combine(values, sum) }

// Max replaces values by their maxima over the processes, and returns them.
func (g *Group) Max(values []float64) []float64 { return g.combine(values, maximum) }

// Total returns the sum of one number from each process.
func (g *Group) Total(v float64) float64 {
	if g == nil {
		return v
	}
	return g.Sum([]float64{v})[0]
}

// Norm returns the 2-norm of one number from each process, free of overflow.
func (g *Group) Norm(v float64) (norm float64) {
	for _, part := range g.Each(v) {
		norm = math.Hypot(norm, part)
	}
	return norm
}

// Each returns every process's number.
func (g *Group) Each(v float64) []float64 {
	all := make([]float64, g.Size())
	all[g.Rank()] = v
	return g.Sum(all)
}

// Any reports whether some process says yes.
func (g *Group) Any(yes bool) bool {
	if g == nil {
		return yes
	}
	if yes {
		return g.Total(1) > 0
	}
	return g.Total(0) > 0
}

// Cancelled returns an error in every process if the context of any is done.
func (g *Group) Cancelled(ctx context.Context) error {
	if !g.Any(ctx.Err() != nil) {
		return nil
	}
	return cmp.Or(ctx.Err(), context.Canceled)
}

// First returns the group of the first n processes. In the others it returns false.
func (g *Group) First(n int) (*Group, bool) {
	if n == g.Size() {
		return g, true
	}
	t := g.first(n)
	return &Group{t, g.rank, n, g.traffic}, t != nil
}
