package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// BenchmarkCosts times, on operands in cache, the items of work that [Costs] describes,
// at two numbers of columns. It shows how the tables compare.
func BenchmarkCosts(b *testing.B) {
	const rows, items = 240, 1024
	rng := rand.New(rand.NewPCG(1, 0))
	records := Records{Data: make([]byte, 8*items+2*RecordPadding), Size: 8, ValueMask: 0xffff << 48}
	index := make([]int32, items)
	for e := range index {
		index[e] = rng.Int32N(rows)
		copy(records.Data[RecordPadding+8*e:], []byte{byte(index[e]), byte(rng.IntN(rows)), 6: 0xf0, 7: 0x3f})
	}
	for _, table := range Supported() {
		for _, n := range []int{8, 48} {
			a, factor := slices.Repeat([]float64{1}, rows*rows), slices.Repeat([]float64{1}, rows*n)
			out := make([]float64, max(rows*n, items))
			run := func(name string, items int, call func()) {
				b.Run(fmt.Sprintf("%s/%s/%d", table.Name, name, n), func(b *testing.B) {
					for b.Loop() {
						call()
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items), "ns/item")
				})
			}

			product := ProductOf[float64](table)
			run("product", rows*rows, func() {
				for j := 0; j < n; j += product.Panel(n - j) {
					product.Multiply(out[j:], n, Strided[float64]{a, rows, 1}, factor[j:], n,
						rows, product.Panel(n-j), rows, 1, Replace, Next{})
				}
			})

			operands := []Operand{NewOperand(0, 8), NewOperand(8, 8)}
			operands[0].Rows, operands[1].Rows = &factor[0], &factor[0]
			runs := slices.Repeat([]Run{{Count: 32}}, items/32)
			run("record", 2*items, func() { Accumulate(table, out, 1, &records, RunBatch{Runs: runs}, operands, n) })

			lookups := slices.Repeat([]Lookup{{&factor[0], &index[0]}}, 3)
			run("cell", items, func() { table.Evaluate(out, lookups, 0, items, n) })

			identities, x := make([]float64, n*n*Batch), make([]float64, n*Batch)
			for i := range n {
				copy(identities[i*(n+1)*Batch:], a[:Batch])
			}
			run("solve", n*n*Batch, func() {
				table.Cholesky(identities, n, 0)
				table.SolveLower(identities, x, n)
				table.SolveUpper(identities, x, n)
			})
		}
	}
}
