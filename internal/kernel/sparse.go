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

// An Operand is a factor with the place of its index in a record: in the word
// at Byte, starting at bit Bits&255 and Bits>>8 long, as BEXTR takes it. The
// caller vouches that the factor has every row that the records name.
type Operand = struct {
	Rows       *float64
	Byte, Bits uint64
}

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

// Accumulate adds, for each run of the records from first on,
// alpha · Σ value · (elementwise product of the operands' rows) to its row of out.
// The rows of out and of the operands have n columns and no gaps.
func (t *Table) Accumulate(out []float64, alpha float64, r *Records, first int, runs []Run, operands []Operand, n int) {
	records := &r.Data[RecordPadding+first*r.Size]
	t.eachPanel(operands, n, func(j, width int, operands *Operand, count, unrolled int) {
		t.accumulate(&out[j], records, &runs[0], operands, len(runs), width,
			count, unrolled, r.Size, n, r.Ahead*r.Size, r.ValueMask, alpha)
	})
}

// eachPanel calls use on panels of about equal width, with the operands moved to
// the panel's first column j.
func (t *Table) eachPanel(operands []Operand, n int, use func(j, width int, operands *Operand, count, unrolled int)) {
	count, unrolled := len(operands), len(operands)
	if operands[count-1].Byte != 0 {
		unrolled = 0
	}
	width := t.evenPanel(n)
	use(0, min(width, n), &operands[0], count, unrolled)
	for j := width; j < n; j += width {
		operands = slices.Clone(operands)
		for k := range operands {
			operands[k].Rows = element(operands[k].Rows, width)
		}
		use(j, min(width, n-j), &operands[0], count, unrolled)
	}
}

// Gather sets each of m rows of z to the elementwise product of the operands'
// rows for one record, from first on. The operands have n columns and no gaps.
func (t *Table) Gather(z []float64, ldz int, r *Records, first, m int, operands []Operand, n int) {
	_, _ = z[(m-1)*ldz+n-1], r.Data[2*RecordPadding+(first+m)*r.Size-1]
	records := &r.Data[RecordPadding+first*r.Size]
	t.eachPanel(operands, n, func(j, width int, operands *Operand, count, unrolled int) {
		t.gather(&z[j], records, operands, m, width, count, unrolled, r.Size, n, ldz, r.Ahead*r.Size)
	})
}

const goPanel = 64

func word(p *byte, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(p), offset))[:])
}

func index(record *byte, o *Operand) int {
	return int(word(record, int(o.Byte)) >> (o.Bits & 63) & (1<<(o.Bits>>8&63) - 1))
}

// factorRow returns n columns of an operand's row for a record.
func factorRow(record *byte, o *Operand, ld, n int) []float64 {
	return span(o.Rows, index(record, o)*ld, n)
}

// rowProduct returns the elementwise product of the operands' rows: in z,
// unless there is only one.
func rowProduct(z []float64, record *byte, operands []Operand, ld int) []float64 {
	product := factorRow(record, &operands[0], ld, len(z))
	for k := 1; k < len(operands); k++ {
		for j, v := range factorRow(record, &operands[k], ld, len(z)) {
			z[j] = product[j] * v
		}
		product = z
	}
	return product
}

func accumulateGo(
	out *float64,
	record *byte,
	runs *Run,
	operands *Operand,
	m, n, count, _, size, ld, _ int,
	valueMask uint64,
	alpha float64,
) {
	var buffer [goPanel]float64
	last, others := element(operands, count-1), span(operands, 0, count-1)
	for _, run := range span(runs, 0, m) {
		sums := span(out, int(run.Row)*ld, n)
		for range run.Count {
			value := alpha * math.Float64frombits(word(record, size-8)&valueMask)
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
	}
}

func gatherGo(z *float64, records *byte, operands *Operand, m, n, count, _, size, ld, ldz, _ int) {
	for e := range m {
		row := span(z, e*ldz, n)
		copy(row, rowProduct(row, element(records, e*size), span(operands, 0, count), ld))
	}
}
