// Command gen writes the assembly of package kernel. Each kernel is described once,
// in terms of a [target], and emitted for every instruction set. The descriptions
// use amd64's instructions, and package arm64 translates them for NEON.
package main

import (
	"flag"
	"fmt"
	"os"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	neonPath := flag.String("neon", "", "write the NEON kernels to this `file`, and none for amd64")
	flag.Parse()
	ConstraintExpr("!purego")
	if *neonPath == "" {
		defineLaneMasks()
		routines(avx512)
		routines(avx2)
		transpose(target{avx2, float64s})
		Generate()
		return
	}
	routines(neon)
	transpose(target{neon, float64s})
	if err := generateNEON(*neonPath); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// routines emits those that every instruction set has.
func routines(set instructionSet) {
	double, single := target{set, float64s}, target{set, float32s}
	product(double)
	product(single)
	contract(double)
	contract(single)
	widen(double)
	narrow(double)
	accumulate(double)
	accumulate(single)
	gather(double)
	gather(single)
	descend(double)
	extrapolate(double)
	lift(double)
	rescale(double.arithmetic())
	substitute(double.arithmetic())
	pivot(double.arithmetic())
	sumSquares(double)
	exp(double.arithmetic())
	log(double.arithmetic())
	quotient(double.arithmetic())
	sumLogs(double.arithmetic())
	dots(double)
	combine(double)
	dotRuns(double)
	sumRuns(double)
	spreadRuns(double)
	evaluate(double)
	scatter(double)
	adam(double.arithmetic())
	loss(double.arithmetic())
	expColumns(single.arithmetic())
	scaleColumns(single)
	adagrad(single.arithmetic())
}
