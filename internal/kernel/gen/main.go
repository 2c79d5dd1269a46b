// Command gen writes the amd64 assembly of package kernel. Each kernel is
// described once, in terms of a [target], and emitted for every instruction set.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	ConstraintExpr("!purego")
	defineLaneMasks()
	for _, set := range []instructionSet{avx512, avx2} {
		double, single := target{set, float64s}, target{set, float32s}
		product(double)
		product(single)
		contract(double)
		accumulate(double)
		gather(double)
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
		evaluate(double)
		scatter(double)
		adam(double.arithmetic())
		loss(double.arithmetic())
		expColumns(single.arithmetic())
		scaleColumns(single)
		adagrad(single.arithmetic())
	}
	transpose(target{avx2, float64s})
	Generate()
}
