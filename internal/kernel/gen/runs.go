package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A cell of a run names a row of z by index and, if the argument pair is set, a row of
// z2 by index2.
var lookupSuffixes = []string{"", "2"}

// byLookups emits body for cells of two lookups and of one, and the jump between them.
func (t target) byLookups(body func(suffixes []string)) {
	when("pair", func() {
		body(lookupSuffixes)
		t.end()
	})
	body(lookupSuffixes[:1])
}

// overRuns emits body for each of m runs, with the offset of the run's row and its count.
func overRuns(rowBytes reg.Register, body func(offset func() reg.Register, count reg.Register)) {
	offset := func() reg.Register {
		row := GP64()
		MOVL(at(argument("runs")), row.As32())
		IMULQ(rowBytes, row)
		return row
	}
	repeat(slot("m"), func() {
		count := GP64()
		MOVL(at(argument("runs")).Offset(runCount), count.As32())
		body(offset, count)
		ADDQ(U8(runSize), slot("runs"))
	})
}

// rowAt returns the row of a matrix argument that lies at an offset, which it overwrites.
func rowAt(matrix string, offset reg.Register) Mem {
	ADDQ(slot(matrix), offset)
	return at(offset)
}

// indexedRow returns the row of a matrix that an index in memory names.
func indexedRow(matrix reg.Register, index Mem, rowBytes reg.Register) Mem {
	row := GP64()
	MOVL(index, row.As32())
	IMULQ(rowBytes, row)
	ADDQ(matrix, row)
	return at(row)
}

// dotRuns emits out[e] (+)= Σ a[row]∘(the product of cell e's rows), for each cell of each run.
func dotRuns(t target) {
	t.begin("dotRuns", "func(out, a, z, z2 *%[1]s, index, index2 *int32, runs *"+runType+
		", m, n, ld, ahead int, pair, add bool)")
	t.byWidth(t.recordVectors, func(width int) {
		t.byLookups(func(suffixes []string) {
			v := t.bank()
			sums, term, scratch, a := v.many(1+width/5), v.one(), v.one(), v.many(width)
			out, ahead, rowBytes, cell := argument("out"), argument("ahead"), t.stride("ld"), GP64()
			var matrices, indices []reg.Register
			for _, suffix := range suffixes {
				matrices = append(matrices, argument("z"+suffix))
				indices = append(indices, argument("index"+suffix))
			}
			XORQ(cell, cell)
			overRuns(rowBytes, func(offset func() reg.Register, count reg.Register) {
				own := rowAt("a", offset())
				for j := range a {
					t.load(own, j, width, a[j])
				}
				repeat(count, func() {
					t.fetchIndexed(matrices[0], indices[0], cell, ahead, rowBytes, width)
					var rows []Mem
					for k := range matrices {
						rows = append(rows, indexedRow(matrices[k], at(indices[k]).Idx(cell, 4), rowBytes))
					}
					t.zero(sums...)
					for j := range a {
						sum := sums[j%len(sums)]
						if len(rows) == 1 {
							t.apply(t.mulAdd, rows[0], j, width, a[j], sum, scratch)
							continue
						}
						t.load(rows[0], j, width, term)
						t.mul(a[j], term, term)
						t.apply(t.mulAdd, rows[1], j, width, term, sum, scratch)
					}
					for _, sum := range sums[1:] {
						t.add(sum, sums[0], sums[0])
					}
					low, result := t.sumLanes(sums[0], term), at(out).Idx(cell, 8)
					when("add", func() { VADDSD(result, low, low) })
					VMOVSD(low, result)
					INCQ(cell)
				})
			})
		})
	})
}

// fetchIndexed emits the prefetch of the row of the cell that lies ahead, unless that is 0.
func (t target) fetchIndexed(matrix, index, cell, ahead, rowBytes reg.Register, width int) {
	skip, later := newLabel("skip"), GP64()
	CMPQ(ahead, U8(0))
	JE(skip)
	LEAQ(at(cell).Idx(ahead, 1), later)
	row := indexedRow(matrix, at(index).Idx(later, 4), rowBytes)
	for offset := 0; offset < width*t.bytes; offset += 64 {
		PREFETCHT0(row.Offset(offset))
	}
	Label(string(skip))
}

// sumRuns emits out[row] += Σ y[e]·z[index[e]] over the cells e of each run.
func sumRuns(t target) {
	t.begin("sumRuns", "func(out, y, z *%[1]s, index *int32, runs *"+runType+", m, n, ld int)")
	t.byWidth(t.recordVectors, func(width int) {
		v := t.bank()
		sums, weight, scratch := v.many(width), v.one(), v.one()
		y, z, index, rowBytes := argument("y"), argument("z"), argument("index"), t.stride("ld")
		overRuns(rowBytes, func(offset func() reg.Register, count reg.Register) {
			own := rowAt("out", offset())
			for j, sum := range sums {
				t.load(own, j, width, sum)
			}
			repeat(count, func() {
				row := indexedRow(z, at(index), rowBytes)
				t.broadcast(at(y), weight)
				for j, sum := range sums {
					t.apply(t.mulAdd, row, j, width, weight, sum, scratch)
				}
				ADDQ(U8(4), index)
				ADDQ(U8(t.size), y)
			})
			for j, sum := range sums {
				t.store(sum, own, j, width)
			}
		})
	})
}

// spreadRuns emits the gradient of Σ y[e]·(dotRuns' out[e]): that by a is stored in sums, and
// those by z and z2 are added to grad and grad2. Rows are whole vectors. As scatter does, it
// finds each cell's rows a cell early.
func spreadRuns(t target) {
	t.begin("spreadRuns", "func(sums, grad, grad2, y, a, z, z2 *%[1]s, index, index2 *int32, runs *"+runType+
		", m, n, ld int, pair bool)")
	t.byWidth(t.panelVectors+1, func(width int) { // so that no panel need be a single vector
		t.byLookups(func(suffixes []string) {
			v := t.bank()
			sums, a, weight, terms := v.many(width), v.many(width), v.one(), v.many(4)
			rowBytes, cell := t.stride("ld"), GP64()
			next := []reg.GPVirtual{GP64(), GP64()}[:len(suffixes)]
			find := func(after int) {
				for k, suffix := range suffixes {
					MOVL(at(argument("index"+suffix)).Idx(cell, 4).Offset(4*after), next[k].As32())
					IMULQ(rowBytes, next[k])
				}
			}
			addProduct := func(to Mem, left, right, scratch reg.Register) {
				t.move(to, scratch)
				t.mulAdd(left, right, scratch)
				t.move(scratch, to)
			}
			XORQ(cell, cell)
			find(0)
			overRuns(rowBytes, func(offset func() reg.Register, count reg.Register) {
				own := rowAt("a", offset())
				for j := range a {
					t.move(own.Offset(j*t.bytes), a[j])
				}
				t.zero(sums...)
				repeat(count, func() {
					var rows, grads []Mem
					for k, suffix := range suffixes {
						rows = append(rows, rowAt("z"+suffix, copyOf(next[k])))
						grads = append(grads, rowAt("grad"+suffix, copyOf(next[k])))
					}
					find(1)
					t.broadcast(at(argument("y")).Idx(cell, 8), weight)
					for j, sum := range sums {
						column := j * t.bytes
						if len(rows) == 1 {
							t.mulAdd(rows[0].Offset(column), weight, sum)
							addProduct(grads[0].Offset(column), a[j], weight, terms[0])
							continue
						}
						first, second, weighted := terms[1], terms[2], terms[3]
						t.mul(rows[0].Offset(column), weight, first)
						t.move(rows[1].Offset(column), second)
						t.mul(a[j], weight, weighted)
						t.mulAdd(first, second, sum)
						addProduct(grads[0].Offset(column), weighted, second, terms[0])
						addProduct(grads[1].Offset(column), a[j], first, terms[0])
					}
					INCQ(cell)
				})
				own = rowAt("sums", offset())
				for j, sum := range sums {
					t.move(sum, own.Offset(j*t.bytes))
				}
			})
		})
	})
}
