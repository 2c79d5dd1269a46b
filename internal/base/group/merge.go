package group

import (
	"bytes"
	"encoding/gob"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Merge returns, in every process, what merge makes of one value from each. Merge's
// first argument comes from earlier processes than its second, and it may change both.
// Values travel as gobs, up a binomial tree and down again, so that no process holds
// more than two.
func Merge[T any](g *Group, value T, merge func(earlier, later T) T) T {
	rank, size := g.Rank(), g.Size()
	step := 1
	for ; step < size; step *= 2 {
		to := -1
		if rank%(2*step) == step {
			to = rank - step
		}
		if later, arrived := pass(g, to, value); arrived {
			value = merge(value, later)
		}
	}
	for step /= 2; step > 0; step /= 2 {
		to := -1
		if rank%(2*step) == 0 && rank+step < size {
			to = rank + step
		}
		if merged, arrived := pass(g, to, value); arrived {
			value = merged
		}
	}
	return value
}

// Gather returns every process's value.
func Gather[T any](g *Group, value T) []T {
	return Merge(g, []T{value}, func(earlier, later []T) []T { return append(earlier, later...) })
}

// pass sends a value to a process, or to none for −1, and returns any that arrives.
// Like a failure of the transport, one to encode or send it ends the job.
func pass[T any](g *Group, to int, value T) (received T, arrived bool) {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	var words []int32
	counts := make([]int, g.Size())
	if to >= 0 {
		var encoded bytes.Buffer
		must(gob.NewEncoder(&encoded).Encode(value))
		words = make([]int32, (encoded.Len()+3)/4)
		copy(memory.Bytes(words), encoded.Bytes())
		counts[to] = len(words)
	}
	route, err := g.NewRoute(counts)
	must(err)
	words = Exchange(route, words)
	if len(words) > 0 {
		must(gob.NewDecoder(bytes.NewReader(memory.Bytes(words))).Decode(&received))
	}
	return received, len(words) > 0
}
