// Probe takes the benchmark's measurements that need Go code. Like the Python
// peers, it answers each line of standard input with one run, as JSON.
//
//	probe bandwidth|arithmetic THREADS
//	probe gonum FILE RANK
//
// It is a program of its own because Linux counts a parent's peak memory into
// its children's, so the benchmark itself must stay small.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func main() {
	log.SetFlags(0)
	measure, err := prepare(os.Args[1:])
	for lines := bufio.NewScanner(os.Stdin); err == nil && lines.Scan(); {
		err = json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": measure(), "version": describe(os.Args[1])})
	}
	if err != nil {
		log.Fatal(err)
	}
}

// describe names the CPU, as far as the system tells it, unless gonum is timed.
func describe(what string) string {
	if what == "gonum" {
		return ""
	}
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		cpu = string(name[1])
	}
	return fmt.Sprintf("%s, %s, %s, %s kernels", cpu, runtime.GOOS, runtime.Version(), kernel.Active.Name)
}

func prepare(args []string) (measure func() float64, err error) {
	usage := errors.New("usage: probe bandwidth THREADS | arithmetic THREADS | gonum FILE RANK")
	if len(args) < 2 {
		return nil, usage
	}
	n, err := strconv.Atoi(args[len(args)-1])
	switch {
	case err != nil || n < 1:
		return nil, usage
	case args[0] == "bandwidth":
		return secondsPerByte(n), nil
	case args[0] == "arithmetic":
		return secondsPerFlop(n), nil
	case args[0] == "gonum":
		return gonumSweep(args[1], n)
	}
	return nil, usage
}

// secondsPerByte reads an array far larger than any cache. Each thread follows
// several streams at once, as a pass over a tensor does.
func secondsPerByte(threads int) func() float64 {
	const streams, length = 12, 1 << 13
	p := pool.New(threads)
	x := ones(streams<<10, length)
	v := ones(length, 1)
	sums := linalg.New(x.Rows, 1)
	return func() float64 {
		product := fastest(5, func() { linalg.Mul(p, sums, x, v) })
		return min(product, fastest(5, func() { linalg.Norm(p, x.Data) })) / float64(8*len(x.Data))
	}
}

// secondsPerFlop repeats the product kernel on operands that stay in cache.
func secondsPerFlop(threads int) func() float64 {
	const depth, rounds = 96, 20_000
	p := pool.New(threads)
	tile := kernel.ProductOf[float64](kernel.Active)
	m, n := tile.Rows, tile.Cols
	a := kernel.Strided[float64]{Data: ones(m, depth).Data, Row: depth, Col: 1}
	b := ones(depth, n)
	work := func(int) {
		c := linalg.New(m, n)
		for range rounds {
			tile.Multiply(c.Data, n, a, b.Data, n, m, n, depth, 1, kernel.Replace, kernel.Next{})
		}
	}
	return func() float64 {
		return fastest(5, func() { p.Run(threads, work) }) / (2 * float64(m*n) * depth * rounds * float64(threads))
	}
}

// gonumSweep times the passes of a sweep on gonum's product, and nothing else
// of it: N/(N−1) contractions of the first or last mode, whichever is faster.
func gonumSweep(path string, rank int) (func() float64, error) {
	read, err := tensorio.Read(path, tensorio.Options{})
	if err != nil {
		return nil, err
	}
	x, ok := read.(*tensor.Dense)
	if !ok {
		return nil, fmt.Errorf("%s is not dense", path)
	}
	shape, values := x.Shape(), x.Values()
	pass := func(unfolding mat.Matrix) float64 {
		rows, size := unfolding.Dims()
		partial, factor := linalg.Gonum(ones(rows, rank)), linalg.Gonum(ones(size, rank))
		return fastest(1, func() { partial.Mul(unfolding, factor) })
	}
	first := shape[0]
	last := shape[len(shape)-1]
	order := float64(len(shape))
	return func() float64 {
		return order / (order - 1) * min(
			pass(mat.NewDense(first, len(values)/first, values).T()),
			pass(mat.NewDense(len(values)/last, last, values)))
	}, nil
}

func ones(rows, cols int) linalg.Matrix {
	m := linalg.Wrap(rows, cols, memory.Make[float64](rows*cols))
	m.Fill(1)
	return m
}

func fastest(tries int, work func()) float64 {
	best := math.Inf(1)
	for range tries {
		start := time.Now()
		work()
		best = min(best, time.Since(start).Seconds())
	}
	return best
}
