package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// onEveryTable checks a property of every table that the CPU can run. The
// operands are small whole numbers, so every table must give the naive answer,
// and hence that of its Go twin, exactly.
func onEveryTable(t *testing.T, property func(*rapid.T, *Table)) {
	for _, table := range Supported() {
		t.Run(table.Name, rapid.MakeCheck(func(t *rapid.T) {
			for range 4 {
				property(t, table)
			}
		}))
	}
}

func size(t *rapid.T, lo, hi int) int { return lo + source(t).IntN(hi-lo+1) }

func source(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

func numbers[T Float](t *rapid.T, n int) []T {
	rng, values := source(t), make([]T, n)
	for i := range values {
		values[i] = T(rng.IntN(7) - 3)
	}
	return guarded(t, values)
}

func mustEqual[T Float](t *rapid.T, got, want []T) {
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestMultiply64(t *testing.T) { onEveryTable(t, checkMultiply[float64]) }
func TestMultiply32(t *testing.T) { onEveryTable(t, checkMultiply[float32]) }

func checkMultiply[T Float](t *rapid.T, table *Table) {
	product := ProductOf[T](table)
	m, n, k, gap := size(t, 1, 31), size(t, 1, len(product.heights)*product.lanes), size(t, 1, 9), size(t, 0, 2)
	a := Strided[T]{Row: k + gap, Col: 1}
	if rapid.Bool().Draw(t, "transposed") {
		a = Strided[T]{Row: 1, Col: m + gap}
	}
	a.Data = numbers[T](t, (m-1)*a.Row+(k-1)*a.Col+1)
	ld, update, alpha := n+gap, Update(size(t, 0, 2)), T(size(t, -2, 1))
	b, c := numbers[T](t, (k-1)*ld+n), numbers[T](t, (m-1)*ld+n)
	want := slices.Clone(c)
	for i := range m {
		for j := range n {
			want[i*ld+j] *= []T{Replace: 0, Add: 1, Resume: alpha}[update]
			for s := range k {
				want[i*ld+j] += alpha * a.Data[i*a.Row+s*a.Col] * b[s*ld+j]
			}
		}
	}
	product.Multiply(c, ld, a, b, ld, m, n, k, alpha, update, Next{Offset: m * k, Parts: m % 3, Along: k%2 == 0})
	mustEqual(t, c, want)
}

func TestContract64(t *testing.T) { onEveryTable(t, checkContract[float64]) }
func TestContract32(t *testing.T) { onEveryTable(t, checkContract[float32]) }

func checkContract[T Float](t *rapid.T, table *Table) {
	m, n, terms := size(t, 1, 5), size(t, 1, 70), size(t, 1, 4)
	ld, add := n+size(t, 0, 2), rapid.Bool().Draw(t, "add")
	p := Stack[T]{Data: numbers[T](t, (m*terms-1)*ld+n), Row: terms * ld, Term: ld}
	w, out := numbers[T](t, (terms-1)*ld+n), numbers[T](t, (m-1)*ld+n)
	want := slices.Clone(out)
	for i := range m {
		for j := range n {
			if !add {
				want[i*ld+j] = 0
			}
			for s := range terms {
				want[i*ld+j] += p.Data[i*p.Row+s*p.Term+j] * w[s*ld+j]
			}
		}
	}
	Contract(table, out, ld, p, w, ld, m, n, terms, add)
	mustEqual(t, out, want)
}

func TestNarrowScalesAndFlushesAndWidenIsExact(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 80)
		wide, narrow, want := numbers[float64](t, n), numbers[float32](t, n), make([]float64, n)
		for i, v := range wide {
			wide[i], want[i] = v/3*0x1p500, float64(float32(v/3))
		}
		tiny := size(t, 0, n-1)
		wide[tiny], want[tiny] = 0x1p430, 0
		table.Narrow(narrow, wide, 0x1p-500)
		table.Widen(wide, narrow)
		mustEqual(t, wide, want)
	})
}

func TestSumSquares(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		x := numbers[float64](t, size(t, 1, rapid.SampledFrom([]int{20, 200, 20000}).Draw(t, "most")))
		want := 0.0
		for _, v := range x {
			want += v * v / 4
		}
		mustEqual(t, []float64{table.SumSquares(x, 0.5)}, []float64{want})
	})
}

// sparseCase is a list of records, with each one's value and product of rows.
type sparseCase struct {
	records  Records
	operands []Operand
	values   []float64
	products [][]float64
}

func newSparseCase(t *rapid.T, entries, n int) sparseCase {
	const rows, valueBits = 4, 14
	rng := source(t)
	var c sparseCase
	var factors [][]float64
	var firstBits []int
	bits, widest := 0, size(t, 2, 31)
	for k := range size(t, 1, 7) {
		width := size(t, 2, widest)
		factors, firstBits = append(factors, numbers[float64](t, rows*n)), append(firstBits, bits)
		c.operands = append(c.operands, NewOperand(bits, width))
		c.operands[k].Rows = &factors[k][0]
		bits += width
	}
	c.records = Records{Size: (bits + valueBits + 7) / 8, ValueMask: math.MaxUint64 &^ (1<<(64-valueBits) - 1)}
	data := slices.Repeat([]byte{0}, RecordPadding)
	for range entries {
		value, product := float64(rng.IntN(7)-3), slices.Repeat([]float64{1}, n)
		record := new(big.Int).SetUint64(math.Float64bits(value) >> (64 - valueBits))
		record.Lsh(record, uint(8*c.records.Size-valueBits))
		for k, factor := range factors {
			i := rng.IntN(rows)
			record.Or(record, new(big.Int).Lsh(big.NewInt(int64(i)), uint(firstBits[k])))
			for j := range product {
				product[j] *= factor[i*n+j]
			}
		}
		bytes := record.FillBytes(make([]byte, c.records.Size))
		slices.Reverse(bytes)
		data, c.values, c.products = append(data, bytes...), append(c.values, value), append(c.products, product)
	}
	c.records.Data = guarded(t, append(data, make([]byte, RecordPadding)...))
	return c
}

func TestAccumulate(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := size(t, 1, 140)
		runs := guarded(t, []Run{{Row: 2, Count: 3}, {Row: 0, Count: 1}, {Row: 2, Count: 2}})
		c, out := newSparseCase(t, 9, n), numbers[float64](t, 3*n)
		c.records.Ahead = size(t, 0, 2)
		want := slices.Clone(out)
		for e, row := range []int{2, 2, 2, 0, 2, 2} {
			for j, v := range c.products[e+1] {
				want[row*n+j] -= 2 * c.values[e+1] * v
			}
		}
		Accumulate(table, out, -2, &c.records, RunBatch{First: 1, Runs: runs}, c.operands, n)
		mustEqual(t, out, want)
	})
}

func TestGather(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		m, n := size(t, 1, 4), size(t, 1, 70)
		ld := n + size(t, 0, 2)
		c, z := newSparseCase(t, m, n), numbers[float64](t, (m-1)*ld+n)
		want := slices.Clone(z)
		for e, product := range c.products {
			copy(want[e*ld:], product)
			values := make([]float64, m-e)
			c.records.Values(values, e)
			mustEqual(t, values, c.values[e:m])
		}
		Gather(table, z, ld, &c.records, 0, m, c.operands, n)
		mustEqual(t, z, want)
	})
}

func TestGatherInFloat32(t *testing.T) {
	onEveryTable(t, func(t *rapid.T, table *Table) {
		n := table.PaddedWidth(size(t, 1, 140))
		ld := n + size(t, 0, 2)
		factor, z := numbers[float32](t, 3*n), numbers[float32](t, ld+n)
		padding := make([]byte, RecordPadding)
		records := Records{Data: guarded(t, slices.Concat(padding, []byte{2, 0}, padding)), Size: 1}
		want := slices.Concat(factor[2*n:], z[n:ld], factor[:n])
		Gather(table, z, ld, &records, 0, 2, []OperandOf[float32]{{Rows: &factor[0], Bits: 8 << 8}}, n)
		mustEqual(t, z, want)
	})
}

func TestChoose(t *testing.T) {
	if table, err := choose("Go"); err != nil || table != goTable {
		t.Errorf(`choose("Go") = %v, %v`, table.Name, err)
	}
	if table, err := choose("sse"); err == nil || !strings.Contains(err.Error(), "POLYAD_KERNELS") ||
		table != Supported()[0] {
		t.Errorf(`choose("sse") = %v, %v`, table.Name, err)
	}
}
