package kernel

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
)

// Records holds a sparse tensor's entries, packed into Size bytes each.
//
// A record is a little-endian string of bits. Its indices start at the bottom,
// each as wide as its mode needs. Its value is at the top, without the low bits
// that are zero in every value: counts take two or three bytes and lose nothing.
// Fields are read as whole words, so Data has RecordPadding bytes at both ends.
type Records struct {
	Data      []byte
	Size      int
	ValueMask uint64
	// Ahead is how many records early rows are fetched, which pays if they are
	// not in cache. Data must end with that many spare records.
	Ahead int
}

// RecordPadding is the number of spare bytes before and after the records.
const RecordPadding = 8

// Values sets dst to the values of the records from first on.
func (r *Records) Values(dst []float64, first int) {
	_ = r.Data[(first+len(dst))*r.Size+7]
	end, size, mask := &r.Data[first*r.Size], r.Size, r.ValueMask
	for k := range dst {
		dst[k] = math.Float64frombits(word(end, (k+1)*size) & mask)
	}
}

// Index returns the index that record e holds for an operand.
func (r *Records) Index(e int, o Operand) int {
	return index(&r.Data[RecordPadding+e*r.Size], &o)
}

// An OperandOf is a factor with the place of its index in a record: in the word
// at Byte, starting at bit Bits&255 and Bits>>8 long, as BEXTR takes it. The
// caller vouches that the factor has every row that the records name.
type OperandOf[T Float] = struct {
	Rows       *T
	Byte, Bits uint64
}

// An Operand is the usual OperandOf.
type Operand = OperandOf[float64]

// NewOperand returns an operand, with no rows yet, whose index takes up width
// bits of a record from bit first on.
func NewOperand(first, width int) Operand {
	skip := 0
	if first+width > 64 {
		skip = first / 8
	}
	return Operand{Byte: uint64(skip), Bits: uint64(first - 8*skip | width<<8)}
}

// A Run is Count consecutive records, at least one, of one output row.
type Run = struct{ Row, Count uint32 }

// An accumulation is the routine of [Accumulate].
type accumulation[T Float] = func(out *T, records *byte, runs *Run, operands, shared *OperandOf[T],
	m, n, count, unrolled, size, ld, ahead int, valueMask uint64, alpha T)

// A RunBatch is the runs of the records from First on.
type RunBatch struct {
	First int
	Runs  []Run
	// Fibres says that the records of a run share their index in the first operand, which
	// must not be the only one. Its row then multiplies their sum, rather than each term.
	Fibres bool
}

// Accumulate adds, for each run of a batch,
// alpha · Σ value · (elementwise product of the operands' rows) to its row of out.
// The rows of out and of the operands have n columns and no gaps. In float32,
// n must be a [Table.PaddedWidth].
func Accumulate[T Float](t *Table, out []T, alpha T, r *Records, b RunBatch, operands []OperandOf[T], n int) {
	records := &r.Data[RecordPadding+b.First*r.Size]
	routine := *pick[accumulation[T]](&t.accumulate64, &t.accumulate32)
	eachPanel(t, operands, n, func(j, width int, operands []OperandOf[T]) {
		var shared *OperandOf[T]
		if b.Fibres {
			shared, operands = &operands[0], operands[1:]
		}
		routine(&out[j], records, &b.Runs[0], &operands[0], shared, len(b.Runs), width,
			len(operands), unrolled(operands), r.Size, n, r.Ahead*r.Size, r.ValueMask, alpha)
	})
}

// PaddedWidth returns the number of float32s in the whole vectors that hold n.
func (t *Table) PaddedWidth(n int) int {
	lanes := 2 * t.vector
	return (n + lanes - 1) / lanes * lanes
}

// unrolled returns the number of operands if all their indices lie in a record's first word, or else 0.
func unrolled[T Float](operands []OperandOf[T]) int {
	if operands[len(operands)-1].Byte != 0 {
		return 0
	}
	return len(operands)
}

// eachPanel calls use on panels of about equal width, with the operands moved to
// the panel's first column j.
func eachPanel[T Float](t *Table, operands []OperandOf[T], n int, use func(j, width int, operands []OperandOf[T])) {
	perFloat64 := 8 / int(unsafe.Sizeof(T(0)))
	width := perFloat64 * t.evenPanel(n/perFloat64)
	use(0, min(width, n), operands)
	for j := width; j < n; j += width {
		operands = slices.Clone(operands)
		for k := range operands {
			operands[k].Rows = element(operands[k].Rows, width)
		}
		use(j, min(width, n-j), operands)
	}
}

// A gathering is the routine of [Gather].
type gathering[T Float] = func(z *T, records *byte, operands *OperandOf[T],
	m, n, count, unrolled, size, ld, ldz, ahead int)

// Gather sets each of m rows of z to the elementwise product of the operands'
// rows for one record, from first on. The operands have n columns and no gaps.
// In float32, n must be a [Table.PaddedWidth].
func Gather[T Float](t *Table, z []T, ldz int, r *Records, first, m int, operands []OperandOf[T], n int) {
	_, _ = z[(m-1)*ldz+n-1], r.Data[2*RecordPadding+(first+m)*r.Size-1]
	records := &r.Data[RecordPadding+first*r.Size]
	routine := *pick[gathering[T]](&t.gather64, &t.gather32)
	eachPanel(t, operands, n, func(j, width int, operands []OperandOf[T]) {
		routine(&z[j], records, &operands[0], m, width,
			len(operands), unrolled(operands), r.Size, n, ldz, r.Ahead*r.Size)
	})
}

const goPanel = 64

func word(p *byte, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(p), offset))[:])
}

func index[T Float](record *byte, o *OperandOf[T]) int {
	return int(word(record, int(o.Byte)) >> (o.Bits & 63) & (1<<(o.Bits>>8&63) - 1))
}

// factorRow returns n columns of an operand's row for a record.
func factorRow[T Float](record *byte, o *OperandOf[T], ld, n int) []T {
	return span(o.Rows, index(record, o)*ld, n)
}

// rowProduct returns the elementwise product of the operands' rows: in z,
// unless there is only one.
func rowProduct[T Float](z []T, record *byte, operands []OperandOf[T], ld int) []T {
	product := factorRow(record, &operands[0], ld, len(z))
	for k := 1; k < len(operands); k++ {
		for j, v := range factorRow(record, &operands[k], ld, len(z)) {
			z[j] = product[j] * v
		}
		product = z
	}
	return product
}

func accumulateGo[T Float](
	out *T, record *byte, runs *Run, operands, shared *OperandOf[T],
	m, n, count, _, size, ld, _ int, valueMask uint64, alpha T,
) {
	var buffer, fibre [2 * goPanel]T
	last, others := element(operands, count-1), span(operands, 0, count-1)
	for _, run := range span(runs, 0, m) {
		target := span(out, int(run.Row)*ld, n)
		sums := target
		if shared != nil {
			sums = fibre[:n]
			clear(sums)
		}
		for range run.Count {
			value := alpha * T(math.Float64frombits(word(record, size-8)&valueMask))
			row := factorRow(record, last, ld, n)
			if count == 1 {
				for j, v := range row {
					sums[j] += value * v
				}
			} else {
				for j, v := range rowProduct(buffer[:n], record, others, ld)[:n] {
					sums[j] += value * v * row[j]
				}
			}
			record = element(record, size)
		}
		if shared != nil {
			for j, v := range factorRow(element(record, -size), shared, ld, n) {
				target[j] += v * sums[j]
			}
		}
	}
}

func gatherGo[T Float](z *T, records *byte, operands *OperandOf[T], m, n, count, _, size, ld, ldz, _ int) {
	for e := range m {
		row := span(z, e*ldz, n)
		copy(row, rowProduct(row, element(records, e*size), span(operands, 0, count), ld))
	}
}
