package kernel

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAccumulateBatches64(t *testing.T) { onEveryTable(t, checkBatches[float64]) }
func TestAccumulateBatches32(t *testing.T) { onEveryTable(t, checkBatches[float32]) }

// checkBatches uses records with two bytes for each index, and two for the value.
func checkBatches[T Float](t *rapid.T, table *Table) {
	const rows = 4
	n, count := size(t, 1, 140), size(t, 2, 7)
	if _, single := any(T(0)).(float32); single {
		n = table.PaddedWidth(n)
	}
	var factors [][]T
	var operands []OperandOf[T]
	for k := range count {
		field := NewOperand(16*k, 16)
		factors = append(factors, numbers[T](t, rows*n))
		operands = append(operands, OperandOf[T]{Rows: &factors[k][0], Byte: field.Byte, Bits: field.Bits})
	}
	batch := RunBatch{Fibres: rapid.Bool().Draw(t, "fibres")}
	batch.Runs = guarded(t, []Run{{Row: 2, Count: 3}, {Row: 0, Count: 1}, {Row: 2, Count: 2}})
	rng, out := source(t), numbers[T](t, 3*n)
	want, data := slices.Clone(out), slices.Repeat([]byte{0}, RecordPadding)
	for _, run := range batch.Runs {
		fibre := rng.IntN(rows)
		for range run.Count {
			value := float64(rng.IntN(7) - 3)
			term := slices.Repeat([]T{T(-2 * value)}, n)
			for k, factor := range factors {
				i := rng.IntN(rows)
				if k == 0 && batch.Fibres {
					i = fibre
				}
				data = binary.LittleEndian.AppendUint16(data, uint16(i))
				for j := range term {
					term[j] *= factor[i*n+j]
				}
			}
			data = binary.LittleEndian.AppendUint16(data, uint16(math.Float64bits(value)>>48))
			for j, v := range term {
				want[int(run.Row)*n+j] += v
			}
		}
	}
	r := Records{Size: 2*count + 2, ValueMask: 0xffff << 48, Ahead: size(t, 0, 2)}
	r.Data = guarded(t, append(data, make([]byte, r.Ahead*r.Size+RecordPadding)...))
	Accumulate(table, out, -2, &r, batch, operands, n)
	mustEqual(t, out, want)
}
