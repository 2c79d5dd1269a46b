package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A cell of a run names a row of z by index and, if the argument pair is set, a row of
// z2 by index2.
var lookupSuffixes = []string{"", "2"}

// byFlag emits body for an argument flag that is set and for one that is not, and the jump
// between them.
func (t target) byFlag(flag string, body func(set bool)) {
	when(flag, func() {
		body(true)
		t.end()
	})
	body(false)
}

// byLookups emits body for cells of two lookups and of one, and the jump between them.
func (t target) byLookups(body func(suffixes []string)) {
	t.byFlag("pair", func(pair bool) {
		if pair {
			body(lookupSuffixes)
		} else {
			body(lookupSuffixes[:1])
		}
	})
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

// rowAt returns the row of a matrix that lies at an offset, which it overwrites.
func rowAt(matrix Op, offset reg.Register) Mem {
	ADDQ(matrix, offset)
	return at(offset)
}

// indexedRow returns the row of a matrix that an index in memory names.
func indexedRow(matrix reg.Register, index Mem, rowBytes reg.Register) Mem {
	row := GP64()
	MOVL(index, row.As32())
	IMULQ(rowBytes, row)
	return rowAt(matrix, row)
}

// dotRuns emits out[e] (+)= Σ a[row]∘(the product of cell e's rows), for each cell of each run.
func dotRuns(t target) {
	t.begin("dotRuns", "func(out, a, z, z2 *%[1]s, index, index2 *int32, runs *"+runType+
		", m, n, ld, ahead int, pair, add bool)")
	t.byWidth(t.recordVectors, func(width int) {
		t.byLookups(func(suffixes []string) {
			t.byFlag("add", func(add bool) { dotCells(t, width, suffixes, add) })
		})
	})
}

// dotCells emits one case of dotRuns.
func dotCells(t target, width int, suffixes []string, add bool) {
	v := t.bank()
	sums, term, scratch, a := v.many(1+width/5), v.one(), v.one(), v.many(width)
	out, rowBytes, cell := argument("out"), t.stride("ld"), GP64()
	var matrices, indices []reg.Register
	for _, suffix := range suffixes {
		matrices = append(matrices, argument("z"+suffix))
		indices = append(indices, argument("index"+suffix))
	}
	rowOf := func(k int, cell reg.Register) Mem {
		return indexedRow(matrices[k], at(indices[k]).Idx(cell, 4), rowBytes)
	}
	fetch := func(ahead reg.Register) {
		ADDQ(cell, ahead)
		t.fetchRow(rowOf(0, ahead), width)
	}
	XORQ(cell, cell)
	overRuns(rowBytes, func(offset func() reg.Register, count reg.Register) {
		own := rowAt(slot("a"), offset())
		for j := range a {
			t.load(own, j, width, a[j])
		}
		repeatFetching(count, fetch, func() {
			var rows []Mem
			for k := range matrices {
				rows = append(rows, rowOf(k, cell))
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
			if add {
				VADDSD(result, low, low)
			}
			VMOVSD(low, result)
			INCQ(cell)
		})
	})
}

// sumRuns emits out[row] += Σ y[e]·z[index[e]] over the cells e of each run.
func sumRuns(t target) {
	t.begin("sumRuns", "func(out, y, z *%[1]s, index *int32, runs *"+runType+", m, n, ld int)")
	t.byWidth(t.recordVectors, func(width int) {
		v := t.bank()
		sums, weight, scratch := v.many(width), v.one(), v.one()
		y, z, index, rowBytes := argument("y"), argument("z"), argument("index"), t.stride("ld")
		overRuns(rowBytes, func(offset func() reg.Register, count reg.Register) {
			own := rowAt(slot("out"), offset())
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
			y, rowBytes, cell := argument("y"), t.stride("ld"), GP64()
			// Loads set the pace, so the matrices' addresses stay in registers if there are enough.
			address := func(name string) Op {
				if len(suffixes) == 1 {
					return argument(name)
				}
				return slot(name)
			}
			var matrices, gradients []Op
			var indices []reg.Register
			for _, suffix := range suffixes {
				matrices = append(matrices, address("z"+suffix))
				gradients = append(gradients, address("grad"+suffix))
				indices = append(indices, argument("index"+suffix))
			}
			next := []reg.GPVirtual{GP64(), GP64()}[:len(suffixes)]
			find := func(after int) {
				for k, index := range indices {
					MOVL(at(index).Idx(cell, 4).Offset(4*after), next[k].As32())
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
				own := rowAt(slot("a"), offset())
				for j := range a {
					t.move(own.Offset(j*t.bytes), a[j])
				}
				t.zero(sums...)
				repeat(count, func() {
					var rows, grads []Mem
					for k, offset := range next {
						rows = append(rows, rowAt(matrices[k], copyOf(offset)))
						grads = append(grads, rowAt(gradients[k], copyOf(offset)))
					}
					find(1)
					t.broadcast(at(y).Idx(cell, 8), weight)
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
				own = rowAt(slot("sums"), offset())
				for j, sum := range sums {
					t.move(sum, own.Offset(j*t.bytes))
				}
			})
		})
	})
}
